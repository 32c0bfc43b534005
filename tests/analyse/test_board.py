import shutil

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import astuple

from opboard.analyse.tables import IDENTITY
from opboard.analyse.timeline import letters
from opboard.analyse.timeline.flakiness import rank_flaky
from opboard.load.board import load_board
from opboard.load.stored import replay
from opboard.render.text.findings import summary
from opboard.render.text.phrases import percent
from opboard.render.text.problems import message
from opboard.settings import Settings
from support.nights import OPS, STICKY, WRONG, board_of, store, write_night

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


def test_the_parts_of_a_rate_move_add_up(tmp_path):
    before = {"abs": WRONG, "add": WRONG, "cos": WRONG}
    after = {"abs": "pass", "add": "skip", "cos": None, "exp": WRONG}
    board = board_of(tmp_path, *(lambda _, op, __, n=n: n.get(op, "pass") for n in (before, after)))
    move = board.comparison.rate_move
    assert move.fixes == pytest.approx(100 / 12)
    assert move.breaks < 0 < min(move.new_skips, move.vanished)
    assert sum(astuple(move)) == pytest.approx(100 * (9 / 10 - 9 / 12))


def test_other_branches_and_pull_requests_stay_out_of_the_trends(tmp_path):
    night = write_night(tmp_path / "night")
    store(tmp_path / "history", night, 1, branch="main")
    store(tmp_path / "history", night, 2, branch="main", pull_request="7")
    store(tmp_path / "history", night, 3, branch="topic")
    assert [r.info.id for r in load_board(str(tmp_path / "history"), Settings()).runs] == [
        "night-1"
    ]


def test_neither_the_cache_nor_the_order_of_ingesting_changes_a_result(tmp_path, monkeypatch):
    monkeypatch.setattr(replay, "KEPT_RUNS", 2)
    results = ["pass", WRONG, None, "flaky", "skip"]
    nights = [write_night(tmp_path / f"n{n}", one_test(r)) for n, r in enumerate(results)]

    def shown(history):
        board = load_board(str(history), Settings())
        nights = {index: night.tests.rows() for index, night in board.nights.items()}
        return board.runs, nights, board.timeline.rows(), board.comparison.changes.rows()

    for number in (0, 1, 3, 2, 4):
        store(tmp_path / "history", nights[number], number)
        if number:
            cached = shown(tmp_path / "history")
    assert shown(tmp_path / "history") == cached
    for file in (tmp_path / "history/cache").glob("*.cache"):
        file.write_bytes(file.read_bytes()[:-9])
    assert shown(tmp_path / "history") == cached
    shutil.rmtree(tmp_path / "history/cache")
    assert shown(tmp_path / "history") == cached


@pytest.mark.parametrize("night", [0, 1, 2])
def test_a_damaged_run_is_a_named_gap_even_with_a_cache(tmp_path, night):
    board_of(tmp_path, *[one_test("pass")] * 3)
    file = sorted((tmp_path / "history").rglob("*.parquet"))[night]
    file.write_bytes(b"PAR1xxxx" + file.read_bytes()[8:])
    board = load_board(str(tmp_path / "history"), Settings())
    # The next run cannot be judged without it.
    assert [run.complete for run in board.runs] == [n not in {night, night + 1} for n in range(3)]
    assert file.name in message(board.runs[night].problems[0])


@pytest.mark.parametrize(
    ("history", "first_bad", "last_good"),
    [("PPFF", 2, 1), ("PF.sE", 1, 0), ("FPvF", 3, 1), ("..F", 2, None), ("FFP", None, 2)],
)
def test_first_bad_and_last_good(history, first_bad, last_good):
    assert timeline_of(history).select(letters.first_bad(), letters.last_good()).row(0) == (
        first_bad,
        last_good,
    )


@pytest.mark.parametrize(
    ("history", "flaky"),
    [
        ("PPRP", True),
        ("PFPFP", True),
        ("PF.PsFP", True),
        ("PPf", True),
        ("PFPF", False),
        ("PFFFPFFFP", False),
        ("PPFF", False),
        ("PFFP", False),
        ("RPFPFFF", False),
        ("PvPvPvP", False),
        ("R" + "P" * 30, False),
    ],
)
def test_flakiness(history, flaky):
    assert rank_flaky(timeline_of(history)).height == flaky


@given(st.integers(1, 10**7), st.integers(1, 10**7))
def test_a_rate_never_rounds_to_either_end(passing, failing):
    assert 0 < float(percent(passing, passing + failing).rstrip("%")) < 100


def test_passes_that_become_expected_failures_are_a_finding(tmp_path):
    (finding,) = board_of(tmp_path, one_test("pass"), one_test("xfail")).findings
    assert summary(finding).startswith("1 passing test became xfailed")
