"""Which runs are compared with each other, and which the site shows."""

import json
from contextlib import nullcontext
from pathlib import Path

import pytest

from support.commands import command
from support.stories import (
    BOTH,
    EAGER,
    NIGHTLY,
    QUICK,
    as_0_1_0,
    board,
    broken,
    cut,
    healthy,
    in_ci,
    shown,
    site_is_green,
    status,
    store,
    write,
)

RENAMED = NIGHTLY | {"GITHUB_WORKFLOW": "every night"}
BY_HAND = {"GITHUB_EVENT_NAME": "workflow_dispatch"}
PULL = {"GITHUB_REF": "refs/pull/5/merge", "GITHUB_EVENT_NAME": "pull_request"}


@pytest.fixture
def _two_workflows():
    store(0, EAGER | {"inductor": broken()}, workflow=NIGHTLY)
    for hour in (0.1, 0.2, 0.9):
        store(hour, EAGER, workflow=QUICK)


@pytest.mark.usefixtures("_two_workflows")
def test_commits_do_not_bury_the_nightly_and_may_test_a_subset():
    assert (shown(), site_is_green()) == (["n0"], False)
    assert [status("gate", run) for run in ("n0", "n0.1", "n0.2")] == [1, 0, 0]


@pytest.mark.usefixtures("_two_workflows")
@pytest.mark.parametrize(
    ("workflow", "backends", "expected"),
    [
        (QUICK, EAGER, 0),
        (QUICK | PULL, EAGER, 0),
        (PULL | {"GITHUB_WORKFLOW": "pull"}, EAGER, 0),
        (PULL | {"GITHUB_WORKFLOW": "pull"}, {"inductor": healthy(13)}, 1),
        (QUICK | PULL, {"eager": healthy(1)}, 1),
        (NIGHTLY, EAGER, 1),
        (NIGHTLY | BY_HAND, EAGER, 1),
        (RENAMED, EAGER, 1),
        ({}, EAGER, 1),
    ],
)
def test_files_are_judged_by_the_fitting_series(workflow, backends, expected):
    with in_ci(99, workflow):
        assert status("gate", write(1, backends)) == expected


@pytest.mark.usefixtures("_two_workflows")
def test_the_site_shows_the_latest_run_of_each_other_series():
    store(0.95, {"eager": broken()}, workflow=QUICK)
    command("build")
    index = json.loads(Path("site/api/index.json").read_text())
    (other,) = index["other_series"]
    assert (index["run"]["series"], other["series"]) == ("nightly (scheduled)", "quick")
    assert "Tensor-likes are not close" in Path("site", other["page"]).read_text()
    for page in ("index.html", "runs/index.html"):
        assert f'{Path(other["page"]).name}"' in Path("site", page).read_text()


@pytest.mark.usefixtures("_two_workflows")
def test_the_settings_can_choose_the_leading_series():
    Path("opboard.yml").write_text("series: quick")
    assert shown() == ["n0.1", "n0.2", "n0.9"]


@pytest.mark.usefixtures("_two_workflows")
def test_pruning_counts_within_a_series():
    command("history", "prune", "--keep", "1", "--yes")
    listed = command("history").stdout
    assert [run in listed for run in ("n0 ", "n0.1", "n0.2", "n0.9")] == [True, False, False, True]


@pytest.mark.parametrize("workflow", [NIGHTLY | BY_HAND, None])
def test_a_nightly_that_is_started_another_way_keeps_its_losses(workflow):
    store(0, BOTH, workflow=NIGHTLY)
    store(0.1, EAGER, workflow=QUICK)
    store(1, EAGER, workflow=workflow)
    assert (shown(), site_is_green(), status("gate", "n1")) == (["n0", "n1"], False, 1)


@pytest.mark.parametrize("workflow", [RENAMED, RENAMED | BY_HAND])
def test_a_renamed_nightly_keeps_its_losses(workflow):
    store(0, BOTH, workflow=NIGHTLY)
    store(1, EAGER, workflow=NIGHTLY)
    store(2, EAGER, workflow=workflow)
    assert (shown(), status("gate", "n2")) == (["n0", "n1", "n2"], 1)


@pytest.mark.parametrize("workflow", [RENAMED, QUICK | BY_HAND])
def test_a_new_workflow_with_fewer_tests_has_lost_them_only_if_the_old_one_ends(workflow):
    for night in range(2):
        store(night, BOTH, workflow=NIGHTLY)
    for night, expected in ((2, 0), (5, 1)):
        store(night, EAGER, workflow=workflow)
        assert status("gate", f"n{night}") == expected


@pytest.mark.parametrize(
    ("workflow", "options", "expected"),
    [
        (QUICK, (), 0),
        (QUICK, ("--series", "nightly"), 1),
        ({}, (), 1),
        ({}, ("--series", "smoke"), 0),
        (NIGHTLY, ("--base", "n0"), 1),
        (NIGHTLY, ("--base", "base"), 1),
        (QUICK, ("--base", "base"), 0),
        (NIGHTLY | PULL, ("--base", "base"), 0),
    ],
)
def test_files_must_have_the_backends_of_their_own_series(workflow, options, expected):
    store(0, EAGER, workflow=NIGHTLY)
    store(1, BOTH, workflow=NIGHTLY)
    write(2, EAGER, "base")
    with in_ci(99, workflow):
        assert status("gate", write(3, EAGER), *options) == expected


@pytest.mark.parametrize(("main", "first", "expected"), [(EAGER, BOTH, 1), (BOTH, EAGER, 0)])
def test_another_branch_is_held_to_its_own_runs(main, first, expected):
    store(0, main, "--branch", "main")
    for number, backends in enumerate((first, EAGER, EAGER), 1):
        store(number, backends, "--branch", "release/2")
    assert status("gate", "n3", "--base", "n2") == expected


def test_a_renamed_workflow_for_commits_goes_on():
    for number, workflow in enumerate((QUICK, QUICK, QUICK | {"GITHUB_WORKFLOW": "fast"})):
        store(number, BOTH, workflow=workflow)
    assert shown() == ["n0", "n1", "n2"]


def test_two_nightlies_stay_apart():
    for night in range(2):
        store(night, BOTH, workflow=NIGHTLY)
        store(night + 0.1, EAGER, workflow=RENAMED)
        assert (shown()[-1], status("gate", f"n{night + 0.1}")) == (f"n{night}", 0)


def test_a_series_that_has_ended_gives_up_the_lead_to_one_as_full():
    for number, workflow in ((0, QUICK), (0.5, NIGHTLY), (1, QUICK)):
        store(number, BOTH, workflow=workflow)
    assert shown() == ["n0.5"]
    store(22, BOTH, workflow=QUICK)
    assert shown() == ["n0", "n1", "n22"]


@pytest.mark.parametrize("workflow", [NIGHTLY, None])
def test_the_nightly_inherits_what_0_1_0_stored(workflow):
    with as_0_1_0():
        store(0, BOTH)
        store(1, EAGER)
    store(1.1, EAGER, workflow=QUICK)
    assert status("gate", "n1.1") == 0
    store(2, EAGER, workflow=workflow)
    store(2.1, EAGER, workflow=QUICK)
    assert (shown(), site_is_green()) == (["n0", "n1", "n2"], False)
    assert (status("gate", "n2"), status("gate", "n2.1")) == (1, 0)


@pytest.mark.parametrize("is_old", [False, True])
def test_a_run_that_is_mended_by_hand_stays_in_its_series(is_old):
    with as_0_1_0() if is_old else nullcontext():
        for number, backends in enumerate((EAGER, BOTH, EAGER)):
            store(number, backends, workflow=None if is_old else NIGHTLY)
    cut("n1")
    store(1, BOTH)
    assert (shown(), site_is_green()) == (["n0", "n1", "n2"], False)


@pytest.mark.parametrize("workflow", [NIGHTLY, None])
def test_the_site_does_not_stay_on_0_1_0_when_the_tests_change(workflow):
    with as_0_1_0():
        store(0, BOTH)
    store(1, {"nvfuser": broken()}, workflow=workflow)
    assert shown() == ["n0", "n1"]


def test_a_workflow_with_all_the_tests_of_0_1_0_takes_over_at_once():
    with as_0_1_0():
        store(0, BOTH)
    store(0.1, BOTH, workflow=QUICK)
    assert shown() == ["n0", "n0.1"]


def test_a_series_can_be_named():
    store(0, BOTH, "--series", "full")
    store(0.1, EAGER, "--series", "smoke")
    assert (shown(), status("gate", "n0.1")) == (["n0"], 0)


@pytest.mark.parametrize("main", ["main", "refs/heads/main", "origin/main"])
def test_main_takes_over_from_master_with_its_history(main):
    for number in range(2):
        store(number, BOTH, "--branch", "master")
    store(2, EAGER, "--branch", main)
    store(3, BOTH, "--branch", "topic")
    assert (shown(), board().latest.complete) == (["n0", "n1", "n2"], False)
