"""`opboard tolerances`."""

import ast
import json
from math import nan

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opboard.analyse.numerics.tolerances import smallest_tolerances
from support.commands import command
from support.mismatches import history_of, not_close, report_of


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    cut = not_close(4e-5).partition("\n")[0]
    return history_of(
        tmp_path_factory.mktemp("tolerances"),
        {"add": (4.2e-5, 1), "cos": (9, 3e-6), "exp": nan, "log": 4e-5, "mul": 7.0, "sin": cut},
        {"add": (1.5e-5, 1), "cos": "pass", "exp": 4e-5, "log": 1e-2, "mul": 4e-5, "sin": 4e-5},
    )


def test_a_proposal_covers_every_night_and_only_near_misses(history):
    found = json.loads(command("tolerances", "--history", history, "--format", "json").stdout)
    assert found["runs"] == 2
    assert [(p["op"], p["atol"], p["rtol"]) for p in found["proposals"]] == [
        ("add", 5e-5, 1.3e-6),
        ("cos", 1e-5, 5e-6),
    ]
    assert [(r["op"], r["size"], r["reason"]) for r in found["refused"]] == [
        ("exp", "non-finite", "not-near"),
        ("mul", "wrong", "not-near"),
        ("log", "imprecise", "not-near"),
        ("sin", "near", "no-numbers"),
    ]


def test_the_table_for_one_run(history):
    table = command("tolerances", "night-2", "--history", history).stdout
    assert "add float32 cuda 1e-5 -> 2e-5 1.3e-6 1 1" in " ".join(table.split())
    assert "4 tolerances proposed and 1 refused, from 1 run." in table


def test_overrides_are_python_and_name_what_was_refused(history):
    module = command("tolerances", "--history", history, "--format", "pytorch").stdout
    ast.parse(module)
    assert (
        "DecorateInfo(toleranceOverride({torch.float32: tol(atol=5e-5, rtol=1.3e-6)}), "
        '"TestCommon", "test_out", device_type="cuda", dtypes=[torch.float32])'
    ) in module
    assert "# Refused: mul float32 cuda: wrong" in module


def test_no_tolerance_is_so_loose_that_wrong_results_pass(tmp_path):
    report = report_of(tmp_path / "a.xml", add=not_close(3.0, 0.4).replace("1.3e-06", "0.1"))
    found = json.loads(command("tolerances", report, "--format", "json").stdout)
    assert (found["proposals"], found["refused"][0]["reason"]) == ([], "too-loose")


def test_a_run_without_mismatches(tmp_path):
    report = report_of(tmp_path / "a.xml", add="RuntimeError: no")
    assert "0 tolerances proposed and 0 refused" in command("tolerances", report).stdout


def near_misses(tolerance):
    return st.floats(tolerance * 1.001, tolerance * 10)


FAR = st.floats(1e-2, 1e9) | st.none()


@given(st.lists(st.tuples(near_misses(1e-5), FAR) | st.tuples(FAR, near_misses(1e-6)), min_size=1))
def test_a_cover_passes_every_miss_and_grows_at_most_tenfold(misses):
    atol, rtol = smallest_tolerances(misses, 1e-5, 1e-6)
    assert all((a and a <= atol) or (r and r <= rtol) for a, r in misses)
    assert 1e-5 <= atol <= 2e-4
    assert 1e-6 <= rtol <= 2e-5
