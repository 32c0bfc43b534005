import pytest

from opboard.analyse.timeline.compare import compare
from opboard.load.board import load_board
from opboard.settings import Settings
from support import stored
from support.commands import command
from support.nights import WRONG, case, run_of, store, write_night, write_report


def suite(numbers, module="test_app", failing=()):
    return [case(f"test_{n}", WRONG if n in failing else "pass", module) for n in numbers]


def night(folder, *files):
    for number, cases in enumerate(files):
        write_report(folder / f"cpu/junit-{number}.xml", cases)
    return folder


HALVES = [suite(range(30)), suite(range(30, 60))]
KEPT = suite(range(5), "test_kept")


@pytest.mark.parametrize(
    ("before", "after", "complete"),
    [
        pytest.param(HALVES, [suite(range(60))], True, id="fewer shards, the same tests"),
        pytest.param(HALVES, [suite(range(0, 60, 2))], False, id="reshuffled, one shard lost"),
        pytest.param(HALVES, [suite(range(29)), HALVES[1]], True, id="the last test deleted"),
        pytest.param(HALVES, [suite(range(4)), HALVES[1]], False, id="a tail gone"),
        pytest.param(HALVES, [suite(range(28), failing=[27]), HALVES[1]], False, id="-x"),
        pytest.param(
            [suite(range(300))],
            [suite([*range(270), 272, 275], failing=[260])],
            False,
            id="-x under xdist",
        ),
        pytest.param(
            [suite(range(300), failing=[5, 280])],
            [suite(range(291), failing=[5, 280])],
            True,
            id="the last op deleted, after old failures",
        ),
        pytest.param(
            [suite(range(100), failing=[69])],
            [suite([*range(70), *range(200, 230)], failing=[69])],
            True,
            id="the last tests renamed",
        ),
        pytest.param(
            [suite(range(60))],
            [KEPT[:1] + [case(f"test_{n}", "skip", "test_app") for n in range(60)]],
            False,
            id="all skipped but one",
        ),
        pytest.param([suite(range(60))], [suite(range(0, 60, 2))], False, id="half gone"),
        pytest.param([suite(range(60))], [suite(range(100, 160))], False, id="none left"),
        pytest.param([suite(range(60))], [suite([0, *range(99, 158), 59])], True, id="new ids"),
        pytest.param([KEPT + suite([1])], [KEPT], False, id="a suite gone"),
        pytest.param([KEPT + suite([1])], [KEPT + suite([1], "test_new")], True, id="renamed"),
        pytest.param(
            [KEPT + suite([1], failing=[1])],
            [KEPT + suite([1], "test_new")],
            False,
            id="a failure gone, and a namesake passes",
        ),
        pytest.param(
            HALVES,
            [[case(f"test_{n}", "skip", "test_app") for n in range(60)]],
            False,
            id="all skipped",
        ),
    ],
)
def test_what_the_run_before_shows_to_be_lost(tmp_path, before, after, complete):
    base, head = night(tmp_path / "base", *before), night(tmp_path / "head", *after)
    assert compare(run_of(base), run_of(head), Settings()).head.complete == complete


@pytest.mark.parametrize(
    ("after", "complete"),
    [
        (KEPT + suite([1, 3]), True),
        (KEPT + suite([1, 2, 3], "test_new"), True),
        (KEPT, False),
    ],
)
def test_the_second_night_judges_as_the_first_did(tmp_path, after, complete):
    for number, cases in enumerate([KEPT + suite([1, 2, 3]), after, after]):
        store(tmp_path / "history", night(tmp_path / f"night-{number}", cases), number)
    runs = load_board(str(tmp_path / "history"), Settings()).runs
    assert [run.complete for run in runs] == [True, complete, complete]


def test_the_gate_sees_what_history_shows_to_be_lost(tmp_path):
    history = tmp_path / "history"
    store(history, write_night(tmp_path / "monday"), 1)
    tuesday = write_night(tmp_path / "tuesday", backends=("eager",))
    command("gate", tuesday, "--history", history, status=1)
    store(history, tuesday, 2)
    command("gate", "night-2", "--history", history, status=1)
    command("gate", "night-1", "--history", history)
    command("gate", night(tmp_path / "unrelated", KEPT), "--history", history)


@pytest.mark.parametrize(
    ("cpu", "cuda", "complete"),
    [
        ("02T02:00", "01T02:00", False),
        ("02T02:00", "02T02:00", True),
    ],
)
def test_a_report_of_the_night_before_is_no_result(tmp_path, cpu, cuda, complete):
    nights = {"1": {"cpu": "01T02:00", "cuda": "01T02:00"}, "2": {"cpu": cpu, "cuda": cuda}}
    for name, times in nights.items():
        for backend, time in times.items():
            stored.write_report(tmp_path / name / backend / "r.xml", time=f"2027-01-{time}:00Z")
        store(tmp_path / "history", tmp_path / name, int(name))
    assert load_board(str(tmp_path / "history"), Settings()).latest.complete == complete
