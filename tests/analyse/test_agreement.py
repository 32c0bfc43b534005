"""The site, `diff` and `gate` agree on random histories. tests/browser does so for Compare."""

import json

import polars as pl
import pytest

from opboard.analyse.model import CHANGES
from opboard.analyse.timeline import letters
from opboard.render.site.site import load_site
from opboard.settings import Settings
from support.commands import command
from support.histories import store_random_history
from support.nights import case, store, write_report

NIGHTS = 8
LAST, BEFORE = f"night-{NIGHTS - 1}", f"night-{NIGHTS - 2}"


@pytest.fixture(scope="module", params=[1, 2])
def history(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("random")
    store_random_history(folder, request.param, NIGHTS)
    return folder / "history"


@pytest.fixture(scope="module")
def site(history):
    return load_site(str(history), Settings())


def printed(history, *arguments, status=0):
    result = command(*arguments, "--history", history, "--format=json", status=status)
    return json.loads(result.stdout)


def changes_of(diff):
    return {test["name"]: change for change in CHANGES for test in diff[change]}


def test_diff_gives_each_night_the_changes_that_the_site_keeps(history, site):
    nights = [night.tests.with_columns(run=index) for index, night in site.board.nights.items()]
    kept = pl.concat(nights, how="diagonal").drop_nulls("change")
    assert set(kept["change"]) >= set(CHANGES) - {"slower"}
    for night in range(1, NIGHTS):
        diff = printed(history, "diff", f"night-{night - 1}", f"night-{night}")
        assert changes_of(diff) == dict(kept.filter(run=night).select("name", "change").rows())


def test_the_gate_gives_the_accounts_of_the_site(history, site):
    failures = printed(history, "gate", LAST, "--base", BEFORE, status=1)["failures"]
    accounts = {test["name"]: test["account"] for test in failures}
    assert accounts == dict(site.failures.select("name", "account").rows())
    assert set(accounts.values()) == {"new", "base", "flaky"}


@pytest.mark.parametrize(("base", "head"), [(6, 7), (2, 6), (7, 4)])
def test_the_gate_excuses_no_test_that_diff_shows_as_broken(history, base, head):
    changes = changes_of(printed(history, "diff", f"night-{base}", f"night-{head}"))
    gate = printed(history, "gate", f"night-{head}", "--base", f"night-{base}", status=1)
    possible = {None: {"base", "new"}, "flaky": {"flaky"}, "added": {"new", "flaky"}}
    for test in gate["failures"]:
        assert test["account"] in possible.get(changes.get(test["name"]), {"new"})


def test_the_table_of_failed_tries_has_the_results_that_the_letters_show(site):
    spelled = site.board.timeline.select("key", letter=letters.LETTERS.str.split(""))
    results = spelled.explode("letter").with_columns(run=pl.int_range(pl.len()).over("key"))
    troubled = results.filter(letters.LETTER.is_in([*letters.FAILING, "R", "v"]))
    columns = ["key", "run", "letter"]
    assert sorted(site.board.failed_tries[columns].rows()) == sorted(troubled[columns].rows())


def test_diff_looks_past_a_run_that_states_no_environment_as_the_site_does(tmp_path):
    for number, seed in enumerate(["seed=1", "", "seed=2"]):
        folder = write_report(tmp_path / str(number) / "r.xml", [case("test_x", "pass")]).parent
        if seed:
            (folder / "environment.txt").write_text(seed)
        store(tmp_path / "history", folder, number)
    (shown,) = load_site(str(tmp_path / "history"), Settings()).board.comparison.environment
    (change,) = printed(tmp_path / "history", "diff", "night-1", "night-2")["environment"]
    assert (change["old"], change["new"]) == (shown.old, shown.new) == ("1", "2")
