"""Neither pruning nor damage turns red into green."""

from pathlib import Path

import pytest

from opboard.history import History
from opboard.load.stored import replay
from support.commands import command
from support.nights import WRONG, case
from support.stories import (
    BOTH,
    EAGER,
    NIGHTLY,
    QUICK,
    alter,
    board,
    cut,
    healthy,
    site_is_green,
    status,
    store,
    write,
)

WITH_A_SUITE = {"eager": [case("test_solve", "pass", "test_linalg.TestLinalg"), *healthy()]}


def store_all(*nights):
    for number, backends in enumerate(nights):
        store(number, backends)


def pruned_to(keep):
    command("history", "prune", "--keep", keep, "--yes")
    return [run.info.id for run in History("history").runs()]


def one_test(marks):
    results = {"P": "pass", "R": "flaky", "F": WRONG}
    return [{"eager": [case("test_x", results[mark]), *healthy(2)]} for mark in marks]


def test_pruning_keeps_the_last_run_with_a_lost_backend():
    store_all(BOTH, BOTH, EAGER, EAGER, EAGER)
    assert (pruned_to(1), status("gate", "n4"), site_is_green()) == (["n1", "n4"], 1, False)
    Path("opboard.yml").write_text("expected:\n  backends: [eager]\n")
    assert (pruned_to(1), site_is_green()) == (["n4"], True)


def test_pruning_keeps_the_last_run_with_a_lost_suite():
    store_all(WITH_A_SUITE, WITH_A_SUITE, EAGER, EAGER)
    assert (pruned_to(1), site_is_green()) == (["n1", "n3"], False)


def test_pruning_invents_no_loss_after_a_release():
    store_all(*({"eager": healthy(30)[deleted:]} for deleted in range(0, 17, 4)))
    command("history", "label", "n0", "v1")
    assert (pruned_to(1), site_is_green()) == (["n0", "n2", "n4"], True)


def test_pruning_keeps_the_run_that_a_report_was_left_by():
    store_all(EAGER, EAGER)
    command("ingest", "reports", "--run", "n2")
    assert (pruned_to(1), site_is_green()) == (["n1", "n2"], False)


def test_pruning_excuses_no_failure():
    """Without its first failure, a break and its fix would look like one of two short spells."""
    store_all(*one_test("FFFPFPF"))
    assert status("gate", "n6") == 1
    assert ("n0" in pruned_to(6), status("gate", "n6")) == (True, 1)


def test_pruning_does_not_turn_a_flake_into_an_old_failure():
    store_all(*one_test("PFPFPPPPF"))
    pruned_to(1)
    store(9, *one_test("F"))
    assert "1 flak" in command("gate", "n9", "--base", "n8").stdout


def test_evidence_is_removed_only_by_force():
    store_all(BOTH, BOTH, EAGER)
    command("history", "remove", "n0")
    assert "--force" in command("history", "remove", "n1", status=2).stderr
    command("history", "remove", "n1", "--force")
    assert site_is_green()


@pytest.mark.parametrize("damage", [cut, alter])
def test_damaged_evidence_fails_every_verdict_until_it_is_mended_or_removed(damage):
    store_all(BOTH, EAGER, EAGER)
    board()
    damage("n0")
    for arguments in (["n1", "--base", "n0"], ["n2"], [write(3, EAGER), "--base", "n2"]):
        assert "opboard history remove n0" in command("gate", *arguments, status=1).stdout
    assert ("n0" in pruned_to(1), site_is_green()) == (True, False)
    store(0, BOTH)
    assert [problem.code for problem in board().latest.problems] == ["lost-backend"]
    damage("n0")
    command("history", "remove", "n0")
    assert site_is_green()


def test_damage_stops_mattering_once_a_run_has_the_same_tests():
    store_all(BOTH, BOTH, BOTH)
    cut("n0")
    assert [run.complete for run in board().runs] == [False, False, True]
    assert (status("gate", "n2"), status("gate", "n2", "--base", "n0")) == (0, 1)


@pytest.mark.parametrize(("size", "expected"), [(31, 0), (15, 1)])
def test_a_suite_may_grow_after_the_damage_but_not_shrink(size, expected):
    store_all(*({"eager": healthy(count)} for count in (30, size, size)))
    cut("n0")
    assert status("gate", "n2") == expected


def test_a_damaged_pull_request_is_in_no_series():
    store(0, EAGER, "--pull-request", "5")
    store(1, BOTH)
    cut("n0")
    assert site_is_green()


def test_damage_stays_in_its_series():
    store(0, BOTH, workflow=NIGHTLY)
    for hour in (0.1, 0.2):
        store(hour, EAGER, workflow=QUICK)
    store(1, BOTH, workflow=NIGHTLY)
    cut("n0.2")
    assert site_is_green()


def test_damage_excuses_no_failure():
    store_all(*one_test("FFFPFPF"))
    cut("n1")
    assert status("gate", "n6") == 1


def test_a_night_reads_only_recent_runs_in_full(monkeypatch):
    monkeypatch.setattr(replay, "RECENT_RUNS", 1)
    store_all(*[EAGER] * 4)
    board()
    store(4, EAGER)
    read = []
    monkeypatch.setattr(
        Path, "read_bytes", lambda path, real=Path.read_bytes: read.append(path) or real(path)
    )
    board()
    assert {path.parent.name for path in read if path.suffix == ".parquet"} == {"run-n3", "run-n4"}
