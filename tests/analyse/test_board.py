import polars as pl
import pytest

from opboard.analyse.model import IDENTITY
from opboard.render.text.findings import summary
from support.nights import OPS, STICKY, WRONG, board_of

ONE = ("eager", "sum", "bool")


def one_test(result):
    """A night on which one test has this result; None loses its shard, and STICKY poisons it."""

    def rule(backend, op, dtype):
        if result in {None, STICKY} and backend == "eager" and op in OPS[6:]:
            return result
        return result if (backend, op, dtype) == ONE else "pass"

    return rule


def timeline_of(*histories):
    tests = dict.fromkeys((*IDENTITY, "op", "dtype_column"), "x")
    return pl.DataFrame([tests | {"letters": history} for history in histories])


@pytest.mark.parametrize(
    ("results", "change"),
    [
        (["pass", WRONG], "broke"),
        ([WRONG, "pass"], "fixed"),
        ([WRONG, "skip"], "silenced"),
        ([WRONG, "xfail"], "silenced"),
        ([WRONG, "skip", "skip"], None),
        ([WRONG, "skip", WRONG], None),
        ([WRONG, "skip", "pass"], "fixed"),
        ([WRONG, "KeyError: 'x'"], "different"),
        ([WRONG, None], "missing"),
        (["pass", None, WRONG], "broke"),
        ([WRONG, None, WRONG], None),
        ([WRONG, None, "pass"], "fixed"),
        (["pass", None, "pass"], None),
        (["pass", STICKY, "pass"], None),
        (["pass", STICKY, WRONG], "broke"),
        ([None, WRONG], "added"),
    ],
)
def test_a_test_is_compared_with_the_last_run_that_really_ran_it(tmp_path, results, change):
    board = board_of(tmp_path, *map(one_test, results))
    rows = board.comparison.changes.filter(backend="eager", op="sum", dtype="bool")
    assert rows["change"].to_list() == ([change] if change else [])


def test_passes_that_become_expected_failures_are_a_finding(tmp_path):
    (finding,) = board_of(tmp_path, one_test("pass"), one_test("xfail")).findings
    assert summary(finding).startswith("1 passing test became xfailed")
