import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from opboard.columns import RESULTS
from opboard.read.rows.retries import merge_attempts
from opboard.records import FAILING, STATUSES

SCHEMA = {**RESULTS, "attempt": pl.Int64, "from_log": pl.Boolean, "shard": pl.Int64}
PLAIN = {"source": "a", "position": 0, "name": "t", "flaky": False, "attempts": 1}


def row(status, attempt=1, **fields):
    return PLAIN | {"status": status, "attempt": attempt, "from_log": False} | fields


def log(status, **fields):
    return row(status, from_log=True, **fields)


def merged(rows):
    return merge_attempts(pl.DataFrame(rows, SCHEMA), ["name"]).sort("name")


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([row("passed"), row("error"), row("failed")], ("failed", False, 1)),
        ([row("passed"), row("error")], ("error", False, 1)),
        ([row("skipped"), row("passed")], ("passed", False, 1)),
        ([row("failed"), row("passed", 2)], ("passed", True, 2)),
        ([row("passed"), row("failed", 2)], ("failed", False, 2)),
        ([row("passed"), row("passed", 2)], ("passed", False, 2)),
        ([row("failed"), row("skipped", 2)], ("failed", False, 2)),
        ([row("failed", attempts=3), row("passed", 2, attempts=2)], ("passed", True, 5)),
        ([row("passed", flaky=True), row("failed", 2)], ("failed", False, 2)),
        ([row("passed"), log("xpassed")], ("xpassed", False, 1)),
        ([row("passed", 2), log("xpassed")], ("passed", False, 2)),
        ([row("passed"), log("failed")], ("failed", False, 1)),
        ([row("error"), log("failed")], ("error", False, 1)),
        ([row("xfailed"), log("passed")], ("xfailed", False, 1)),
        ([row("passed", attempts=3), log("passed", flaky=True, attempts=3)], ("passed", True, 3)),
    ],
)
def test_outcome(rows, expected):
    assert merged(rows).select("status", "flaky", "attempts").rows() == [expected]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([row("failed"), log("failed", message="log")], "log"),
        ([row("failed", message="xml"), log("failed", message="log")], "xml"),
        ([row("failed", message="first"), row("passed", 2)], "first"),
        ([row("passed"), row("skipped", message="no kernel")], None),
    ],
)
def test_message(rows, message):
    assert merged(rows)["message"].to_list() == [message]


def test_each_adds_what_the_other_lacks():
    rows = [row("passed", seconds=2.0, shard=1), log("passed", file="a.py", seconds=9.0, shard=2)]
    assert merged(rows).select("seconds", "file", "shard").rows() == [(2.0, "a.py", 1)]


ROWS = st.lists(
    st.builds(
        row,
        st.sampled_from(STATUSES),
        st.integers(1, 2),
        name=st.sampled_from("ab"),
        from_log=st.booleans(),
        message=st.sampled_from([None, "x", "y"]),
        shard=st.integers(1, 2),
    ),
    min_size=1,
)


@given(ROWS.flatmap(lambda rows: st.tuples(st.just(rows), st.permutations(rows))))
def test_order_changes_nothing(orders):
    assert merged(orders[0]).equals(merged(orders[1]))


@given(ROWS)
def test_only_a_later_attempt_hides_a_failure(rows):
    for name, status, attempt in merged(rows).select("name", "status", "attempt").rows():
        failures = [r["attempt"] for r in rows if r["name"] == name and r["status"] in FAILING]
        assert status in FAILING or attempt > max(failures, default=0)
