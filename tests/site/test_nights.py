"""Earlier nights stay readable, at no further cost to later builds."""

import json
import shutil
from unittest import mock

import pytest

from opboard.analyse.timeline import night
from opboard.history import History
from opboard.load.stored import replay
from opboard.render.site import urls
from opboard.render.site.data import data_files, nights
from opboard.render.site.site import load_site
from opboard.settings import Settings
from support.commands import command
from support.nights import case, name_of, store, write_report
from support.pages import Html, broken_links, build

SECRET = "ghp_" + "a1B2" * 9
GONE = f"KeyError: 'no lowering' with {SECRET}"
IDLE = "RuntimeError: driver mismatch"
# Results by night. The second shard holds the last two, and is lost on the last night.
STORY = {
    "add": ("pass", GONE, GONE, "pass"),
    "mul": ("pass", GONE, "pass", "pass"),
    "cos": ("pass",) * 4,
    "sin": (IDLE, IDLE, IDLE, None),
    "tan": ("pass", "pass", "pass", None),
}
ADD, MUL, SIN = (name_of(op, "float32") for op in ("add", "mul", "sin"))


def store_nights(folder, numbers):
    for number in numbers:
        reports = folder / f"night-{number}"
        for shard, ops in enumerate((["add", "mul", "cos"], ["sin", "tan"])):
            results = {name_of(op, "float32"): STORY[op][number - 1] for op in ops}
            if cases := [case(name, result) for name, result in results.items() if result]:
                write_report(reports / "eager" / f"shard-{shard}.xml", cases)
        (reports / "environment.txt").write_text(f"seed={number}\n")
        store(folder / "history", reports, number)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nights")
    store_nights(folder, range(1, 5))
    return build(folder, Settings(rerun="SEED={env.seed} run {name}"))


@pytest.fixture
def history(site, tmp_path):
    return shutil.copytree(site.parent / "history", tmp_path / "history")


def files_of(history, **settings):
    return dict(data_files(load_site(str(history), Settings(**settings))))


def cause_page(site, words):
    return next(page for page in map(Html, site.glob("causes/*.html")) if words in page.title)


def test_an_earlier_run_keeps_its_findings_changes_and_rate_move(site):
    page = Html(site / "runs/night-2.html")
    assert "2 tests broke" in page.text
    assert "KeyError: 'no lowering' with " in page.text
    assert "Breaks −40.00 points" in page.text
    assert set(page.rows("Broke")) == {ADD, MUL}
    to_explorer = [link for link in page.links if "explorer.html?" in link]
    assert f"../{urls.explorer(run='night-2', finding='1')}" in to_explorer
    assert all("run=night-2" in link for link in to_explorer)
    assert broken_links(site) == []


def test_each_run_has_its_failures_in_the_api_as_it_had_when_it_was_the_latest(site, tmp_path):
    store_nights(tmp_path, (1, 2))
    then = files_of(tmp_path / "history")
    kept = json.loads((site / "api/runs/night-2.json").read_text())
    assert kept == json.loads(then["api/runs/night-2.json"])
    assert kept["failures"] == json.loads(then["api/failures.json"])["failures"]
    assert kept["findings"] == json.loads(then["api/index.json"])["findings"]
    accounts = {test["name"]: test["account"] for test in kept["failures"]}
    assert accounts == {ADD: "new", MUL: "new", SIN: "base"}
    assert SECRET not in json.dumps(kept)


def test_a_cause_that_has_gone_keeps_its_tests_and_example(site):
    page = cause_page(site, "no lowering")
    assert "Not seen in the latest run Last seen night-3, 4 Jan 2026" in page.text
    assert set(page.rows("Tests")) == {ADD}
    assert f"SEED=3 run {ADD}" in page.text
    assert "night-4, 5 Jan 2026: 0" in page.text


def test_a_cause_whose_tests_did_not_run_has_not_gone(site):
    page = cause_page(site, "driver mismatch")
    assert "1 test that last failed with it did not run" in page.text
    assert "night-3, 4 Jan 2026: 1" in page.text
    assert "2026: 0" not in page.text
    index = Html(site / urls.CAUSES)
    assert [len(index.rows(label)) for label in ("Causes that did not run", "Past causes")] == [
        1,
        1,
    ]


def test_chart_points_and_each_since_have_a_date_and_a_link(site):
    point = '<a href="runs/night-2.html" tabindex="-1"><circle'
    assert point in (site / urls.TRENDS).read_text()
    assert "night-2, 3 Jan 2026: 40.0%" in Html(site / urls.TRENDS).text
    op = Html(site / urls.op("mul"))
    assert "since night-3, 4 Jan 2026" in op.text
    assert "../runs/night-3.html" in op.links


def test_a_new_night_redoes_no_earlier_one_and_the_cache_changes_no_byte(tmp_path):
    history = tmp_path / "history"
    store_nights(tmp_path, (1, 2, 3))
    files_of(history)
    store_nights(tmp_path, (4,))
    with mock.patch.object(History, "write_cache", autospec=True) as write:
        cached = files_of(history)
    written = [call.args[1].partition("-")[0] for call in write.call_args_list]
    assert (written.count("night"), written.count("rendered")) == (1, 1)
    min(history.glob("cache/night-*")).write_bytes(b"damaged")
    assert files_of(history) == cached
    shutil.rmtree(history / "cache")
    assert files_of(history) == cached


def test_a_new_known_entry_reaches_earlier_nights(history, tmp_path):
    files_of(history)
    (tmp_path / "known-failures.yml").write_text("- op: mul\n  reason: later\n")
    failures = json.loads(files_of(history)["api/runs/night-2.json"])["failures"]
    assert [test["name"] for test in failures if test["account"] == "known"] == [MUL]


def test_a_release_keeps_its_details_even_if_it_is_labelled_late(history, monkeypatch):
    monkeypatch.setattr(replay, "KEPT_RUNS", 1)
    assert [path for path in files_of(history) if "api/runs/" in path] == ["api/runs/night-4.json"]
    History(str(history)).label("night-2", "v1")
    site = build(history.parent)
    assert sorted(path.stem for path in site.glob("api/runs/*")) == ["night-2", "night-4"]
    assert "2 tests broke" in Html(site / "runs/night-2.html").text
    assert "Only recent runs and releases keep" in Html(site / "runs/night-3.html").text
    assert "too old to have its tests" in cause_page(site, "no lowering").text


def test_limits_keep_new_failures_and_say_what_they_cut(history, monkeypatch):
    monkeypatch.setattr(nights, "API_BYTES", 1_800)
    monkeypatch.setattr(nights, "LISTED_CHANGES", 1)
    site = build(history.parent)
    kept = json.loads((site / "api/runs/night-2.json").read_text())
    assert (kept["total"], [test["name"] for test in kept["failures"]]) == (3, [ADD])
    assert "1 more test left out of this page" in Html(site / "runs/night-2.html").text


def test_a_night_with_too_many_tests_keeps_those_that_changed(history, monkeypatch):
    monkeypatch.setattr(night, "MOST_TESTS", 2)
    second = load_site(str(history), Settings()).board.nights[1]
    assert (second.tests["name"].to_list(), second.left_out) == ([ADD, MUL], 1)


@pytest.mark.parametrize(
    ("run", "failed", "complete"), [("night-2", 3, True), ("night-4", 0, False)]
)
def test_show_takes_a_stored_run_and_knows_what_it_lost(history, run, failed, complete):
    shown = json.loads(command("show", run, "--history", history, "--format=json").stdout)
    assert (shown["counts"]["failed"], shown["complete"]) == (failed, complete)
