"""A test keeps its op and backend on a night that shows too little to learn them."""

import json

import polars as pl
import pytest

from opboard.analyse.ids.remembered import ID, split_with_earlier, with_raw_id
from opboard.load.board import load_board
from opboard.settings import Settings
from support.commands import command
from support.reports import suite, write

OPS = ["cumsum", "argmax", "log1p", "matmul", "tanh", "softmax", "erfinv", "blit"]
WHOLE = [f"test_{op}[{backend}]" for op in OPS for backend in ("acme", "zenith")]
SUBSET = ["test_blit[acme]", "test_blit_large[acme]"]


def report(folder, names):
    cases = "".join(f'<testcase classname="tests.test_a" name="{name}"/>' for name in names)
    return write(folder, {"r.xml": suite(cases)}) / "r.xml"


def described(tests):
    return {(test["name"], test["op"], test["backend"]) for test in tests}


def test_the_subset_alone_shows_neither(tmp_path):
    shown = json.loads(command("show", report(tmp_path, SUBSET), "--format", "json").stdout)
    assert described(shown["tests"]) == {(name, None, "default") for name in SUBSET}


@pytest.mark.parametrize("is_cached", [False, True])
def test_a_history_shows_both(tmp_path, is_cached):
    history = tmp_path / "history"
    for run, names in enumerate([WHOLE, SUBSET[:1], SUBSET]):
        command("ingest", report(tmp_path / "in", names), "--history", history, "--run", run)
        if is_cached:
            load_board(str(history), Settings())
    tests = load_board(str(history), Settings()).latest.tests
    assert described(tests.to_dicts()) == {(name, "blit", "acme") for name in SUBSET}


def test_two_runs_are_compared_under_the_same_names(tmp_path):
    runs = report(tmp_path / "1", WHOLE), report(tmp_path / "2", SUBSET)
    changes = json.loads(command("diff", *runs, "--format", "json").stdout)
    assert described(changes["added"]) == {("test_blit_large[acme]", "blit", "acme")}


def test_ids_that_stay_away_are_forgotten():
    ids = None
    for night in range(30):
        rows = pl.DataFrame([("", "a", f"test_{night}")], ID, orient="row")
        ids = split_with_earlier(with_raw_id(rows), Settings(), ids)
    assert ids.height == 11
