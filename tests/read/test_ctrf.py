import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opboard.read.formats.ctrf import read_ctrf
from opboard.read.report import take_columns
from opboard.read.rows.table import Table
from support.reports import kinds, read_data


def ctrf(tests, /, **summary):
    results = {"tool": {"name": "runner"}, "summary": summary, "tests": tests}
    return json.dumps({"reportFormat": "CTRF", "results": results}).encode()


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"status": "pending"}, ("skipped", False, 1)),
        ({"status": "skipped", "retryAttempts": [{"status": "failed"}]}, ("failed", False, 2)),
        ({"status": "other"}, ("error", False, 1)),
        ({"status": "failed", "rawStatus": "xpassed"}, ("failed", False, 1)),
        ({"status": "passed", "rawStatus": "xpassed"}, ("xpassed", False, 1)),
        ({"status": "passed", "retries": 2}, ("passed", True, 3)),
        ({"status": "failed", "retries": 2, "flaky": True}, ("failed", False, 3)),
    ],
)
def test_outcome(tmp_path, fields, expected):
    reading = read_data(tmp_path, ctrf([{"name": "t", "duration": 250} | fields]), "report")
    rows = reading.results.select("status", "flaky", "attempts", "seconds").rows()
    assert rows == [(*expected, 0.25)]


@pytest.mark.parametrize(
    ("summary", "problems"),
    [({"tests": 1}, []), ({"tests": 2}, ["partial"]), ({"failed": 1}, ["partial"])],
)
def test_summary_tells_what_is_absent(tmp_path, summary, problems):
    data = ctrf([{"name": "t", "status": "passed"}], **summary)
    assert kinds(read_data(tmp_path, data, "report.json")) == problems


def test_a_cut_keeps_earlier_tests(tmp_path):
    data = ctrf([{"name": name, "status": "passed"} for name in "abc"])
    reading = read_data(tmp_path, data[:-10], "report.json")
    assert (reading.results["name"].to_list(), kinds(reading)) == (["a", "b"], ["cut"])


KEYS = (
    "name",
    "status",
    "duration",
    "suite",
    "line",
    "retries",
    "retryAttempts",
    "extra",
    "opboard",
)
ANYTHING = st.recursive(
    st.none() | st.integers() | st.floats() | st.sampled_from(["passed", "\ud800", "a.py::b", ""]),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=8,
)


@given(st.lists(st.dictionaries(st.sampled_from(KEYS), ANYTHING), min_size=1, max_size=3))
def test_fields_of_the_wrong_type_lose_no_test(tests):
    cases = read_ctrf(ctrf(tests).decode(), "report.json").cases
    table = Table()
    table.add("report.json", take_columns(cases.copy()))
    assert len(cases) == len(tests)
    assert set(table.results()["name"]) == {case.name for case in cases}
