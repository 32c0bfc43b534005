"""A run is what it claims to be: its reports are its own, and so are its id and its time."""

import shutil
from datetime import UTC, datetime
from itertools import permutations
from pathlib import Path

import pytest
from msgspec.structs import replace

from opboard.history import History
from opboard.read import read_inputs
from opboard.read.reading import Reading
from support.commands import command
from support.nights import case, write_report
from support.stories import (
    BOTH,
    EAGER,
    NIGHTLY,
    as_0_1_0,
    board,
    broken,
    day,
    healthy,
    in_ci,
    shown,
    site_is_green,
    status,
    store,
    write,
)


def leftovers():
    return {
        run.info.id: [problem.source for problem in run.problems]
        for run in History("history").runs()
    }


@pytest.mark.parametrize("run_id", ["n1", "again"])
def test_last_nights_reports_are_no_new_run(run_id):
    store(0, EAGER)
    said = command("ingest", "reports", "--run", run_id).stdout
    assert "reports/eager/junit.xml is left over from an earlier run (n0)" in said
    assert (status("gate", "n0"), status("gate", run_id), site_is_green()) == (0, 1, False)


def test_leftovers_and_dates_do_not_depend_on_the_order_of_ingesting():
    write(0, BOTH, "c")
    for number, (old, new) in enumerate(("cb", "ba"), 1):
        write(number, EAGER, shutil.copytree(old, new), clean=False)
    for order in permutations("abc"):
        shutil.rmtree("history", ignore_errors=True)
        for name in order:
            command("ingest", name, "--run", name)
        assert [run.time.isoformat() for run in History("history").runs()] == [*map(day, range(3))]
        assert leftovers() == {
            "c": [],
            "b": ["b/inductor/junit.xml"],
            "a": ["a/inductor/junit.xml"],
        }


@pytest.mark.parametrize(("durations", "is_left"), [(range(30), True), ([1] * 30, False)])
def test_durations_give_away_a_report_with_no_time(durations, is_left):
    write_report(Path("r/junit.xml"), [case(f"test_{n}", s) for n, s in enumerate(durations)])
    for name in ("first", "second"):
        command("ingest", "r", "--run", name)
    assert leftovers() == {"first": [], "second": ["r/junit.xml"] * is_left}


def test_a_later_attempt_makes_up_for_a_leftover():
    store(0, BOTH)
    command("ingest", write(1, EAGER, clean=False), "--run", "n1")
    assert not site_is_green()
    command("ingest", write(1.1, BOTH), "--run", "n1", "--attempt", "2")
    assert site_is_green()


def test_the_gate_sees_leftovers_in_files():
    store(0, BOTH, workflow=NIGHTLY)
    shutil.copytree("reports", "base")
    for run_id, expected in (("n0", 0), ("n1", 1)):
        with in_ci(run_id, NIGHTLY):
            assert status("gate", "reports") == expected
    write(1, EAGER, clean=False)
    assert "left over" in command("gate", "reports", status=1).stdout
    assert status("gate", "reports", "--base", "base", "--history", "none") == 1


@pytest.mark.parametrize(
    ("number", "backends", "flags", "expected"),
    [
        (5, EAGER, (), 2),
        (0.01, EAGER, ("--commit", "bbbbbbb"), 2),
        (5, EAGER, ("--job", "other"), 2),
        (5, EAGER, ("--attempt", "2"), 0),
        (5, EAGER, ("--configuration", "h100"), 0),
        (5, {"inductor": healthy()}, (), 0),
        (5, {"eager": [*healthy(1), case("test_a", "pass"), case("test_b", "pass")]}, (), 0),
        (0, EAGER, (), 0),
        (5, BOTH | {"nvfuser": healthy()}, (), 2),
        (5, {"eager": healthy(40)}, (), 2),
    ],
    ids=[
        "days later",
        "commit",
        "job",
        "attempt",
        "declared",
        "late backend",
        "late shard",
        "same",
        "with more backends",
        "with more tests",
    ],
)
def test_an_id_is_not_used_again_for_the_same_tests(number, backends, flags, expected):
    store(0, EAGER, "--commit", "aaaaaaa")
    assert status("ingest", write(number, backends), "--run", "n0", *flags) == expected


def test_an_id_is_not_used_again_from_another_folder():
    for number, folder, expected in ((0, "monday", 0), (4, "friday", 2)):
        write(number, {folder: healthy()})
        assert status("ingest", f"reports/{folder}", "--run", "nightly") == expected


def test_no_time_after_the_ingesting_is_trusted():
    store(1500, EAGER)
    assert History("history").runs()[0].time <= datetime.now(UTC)
    command("ingest", write(101, {"eager": broken()}), "--run", "later")
    command("history", "prune", "--keep", "1", "--yes")
    assert (shown(), site_is_green()) == (["later"], False)


@pytest.mark.parametrize("ids", [("n1", "n2", "n3"), ("red", "green", "blue")])
def test_a_wrong_clock_does_not_overtake_the_runs_stored_after_it(ids):
    for number, run_id in zip((0, 1500, 2), ids, strict=True):
        command("ingest", write(number, EAGER), "--run", run_id)
    assert shown() == list(ids)


@pytest.mark.parametrize("ids", [("n1", "n2", "n3"), ("red", "green", "blue")])
@pytest.mark.parametrize("wrong", [0, 1, 2])
def test_a_future_time_that_0_1_0_stored_freezes_nothing(ids, wrong):
    for number, run_id in enumerate(ids):
        reading = read_inputs([write(1500 if number == wrong else number, EAGER)])
        facts = replace(reading.facts, run=replace(reading.facts.run, id=run_id))
        with as_0_1_0():
            History("history").add(Reading(facts, reading.results))
    assert shown() == list(ids)
    store(5, {"eager": broken()})
    assert board().latest.info.id == "n5"


def test_one_slow_clock_does_not_bury_a_run():
    store(0, BOTH)
    write(-500, {"inductor": healthy()})
    command("ingest", write(1, {"eager": broken()}, clean=False), "--run", "n1")
    assert shown() == ["n0", "n1"]


def test_a_password_in_the_address_of_an_old_run_is_masked(monkeypatch):
    with as_0_1_0(), monkeypatch.context() as patch:
        patch.setattr("opboard.history.ingest.masked_run", lambda run: run)
        store(0, EAGER, "--url", "https://ci.example/?password=***&chips")
    assert "chips" not in command("history", "--format", "json").stdout


@pytest.mark.parametrize("flags", [(), ("--run", "n0")])
def test_files_that_0_1_0_stored_are_not_stored_again(flags, monkeypatch):
    with as_0_1_0(), monkeypatch.context() as patch:
        patch.setattr("opboard.history.ingest.digest_of", lambda _: "0" * 20)
        command("ingest", write(0, BOTH), *flags)
    assert "nothing changed" in command("ingest", "reports", *flags).stdout
    assert [len(run.parts) for run in History("history").runs()] == [1]
