"""What the pages say."""

import json
import os
import shutil
from pathlib import Path

import pytest

from opboard.render.site import site as site_module
from opboard.render.site import urls
from opboard.render.site.build.sources import make_records, make_sources
from opboard.render.site.site import load_site
from support.nights import STICKY, WRONG, case, name_of, store, write_night, write_report
from support.pages import Html, broken_links, build, snapshot

GOLDEN = Path(__file__).parent / "golden"


@pytest.fixture(scope="module")
def site(story, story_config):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(story)
        return build(story, story_config)


def test_the_markdown_is_as_saved(story, story_config, tmp_path):
    """After a change that is meant, save it with OPBOARD_SAVE_GOLDEN=1 and review the diff."""
    records = make_records(load_site(str(story / "history"), story_config))
    pages = make_sources(records, {}, tmp_path).pages
    if os.environ.get("OPBOARD_SAVE_GOLDEN"):
        shutil.rmtree(GOLDEN, ignore_errors=True)
        for name, text in pages.items():
            (GOLDEN / name).parent.mkdir(parents=True, exist_ok=True)
            (GOLDEN / name).write_bytes(text.encode())
    saved = {name: data.decode() for name, data in snapshot(GOLDEN).items()}
    assert sorted(pages) == sorted(saved)
    for name, text in pages.items():
        assert text == saved[name], name


def test_every_link_leads_somewhere(site):
    assert broken_links(site) == []


def test_the_front_page_tells_what_happened(site):
    page = Html(site / "index.html")
    assert "2 of 14" in page.text
    assert "driver 550 → 551" in page.text
    assert "551. RuntimeError: no kernel The tests The error" in page.text
    eager = page.rows("Backends")["eager"]
    assert [eager[key] for key in ("Missing", "Failing", "Pass rate")] == ["1", "1", "85.7%"]
    assert list(page.rows("Broke")) == [name_of("mul", "float32")]
    assert list(page.rows("Fixed")) == [name_of("mul", "float16")]


def test_a_failure_has_its_message_range_and_command(site):
    page = Html(site / urls.op("add"))
    assert WRONG in page.text
    assert "first bad night-2, 3 Jan 2026 last good night-1" in page.text
    assert "https://example.org/compare/c0ffee1...c0ffee2" in page.links
    assert "pytest test_ops.py::TestCommonCUDA::test_out_add_cuda_float16" in page.text
    assert "Known failure: loses precision" in page.text
    assert page.rows("Backend by dtype")["eager"]["float16"] == "✕ 0/1 since night-2, 3 Jan 2026"


def test_a_missing_op_keeps_its_page_and_is_not_green(site):
    page = Html(site / urls.op("cos"))
    assert (
        page.rows("Missing tests")[name_of("cos", "float32")]["Last seen"] == "night-2, 3 Jan 2026"
    )
    assert Html(site / urls.OPS).rows("Op by backend")["cos"] == {
        "Op": "cos",
        "eager": "? no result since night-3, 4 Jan 2026",
        "inductor": "never tested",
    }


def test_a_backend_page_answers_its_owner(site):
    page = Html(site / urls.backend("inductor"))
    assert list(page.rows("Fails only here")) == [name_of("mul", "float32")]
    assert page.rows("Ops that never run")["later"]["Which"] == "sin"
    assert "Fixes +20.00 points Breaks −20.00 points" in page.text


def test_a_release_lists_what_it_lost(site):
    assert Html(site / urls.release("v2")).rows("Lost")["add"]["Dtypes"] == "float16"
    assert Html(site / urls.RELEASES).rows("Gained")["mul"]["Backend"] == "inductor"


def test_stale_entries_and_flaky_tests_are_listed(site):
    (stale,) = Html(site / urls.KNOWN).rows("Stale entries").values()
    assert (stale["State"], stale["Reason"]) == ("passing again", "was slow")
    assert list(Html(site / urls.FLAKY).rows("Flaky tests")) == [name_of("mul", "float32")]


def test_the_search_index_has_every_op_and_backend(site):
    docs = json.loads((site / "search/search_index.json").read_text())["docs"]
    assert {"add", "mul", "sin", "cos", "eager", "inductor"} <= {doc["title"] for doc in docs}
    assert all((site / doc["location"]).is_file() for doc in docs)


def test_the_same_history_gives_the_same_bytes(site, story, tmp_path, opboard):
    (tmp_path / "opboard.yml").write_text(
        f"known_failures: {story / 'known-failures.yml'}\n"
        "links: {compare: 'https://example.org/compare/{base}...{head}'}\n"
    )
    opboard("build", "--history", story / "history", env={"SOURCE_DATE_EPOCH": "86400"})
    assert snapshot(tmp_path / "site") == snapshot(site)


def test_an_incomplete_run_says_so_on_every_page(tmp_path):
    store(tmp_path / "history", write_night(tmp_path / "1"), 1)
    store(tmp_path / "history", write_night(tmp_path / "2", backends=("eager", "nvfuser")), 2)
    site = build(tmp_path)
    assert [p.name for p in site.rglob("*.html") if "incomplete" not in Html(p).text] == [
        "404.html"
    ]
    lost = Html(site / "index.html").rows("Backends")["inductor no results"]
    assert (lost["Missing"], lost["Pass rate"]) == ("96", "–")
    for backend, state in (("eager", "complete"), ("inductor", "incomplete")):
        assert Html(site / urls.backend(backend)).rows("Trend")["night-2"]["State"] == state


@pytest.mark.parametrize("night", ["night-2", "night-3"])
def test_a_damaged_run_is_a_gap(story, tmp_path, night):
    shutil.copytree(story / "history/runs", tmp_path / "history/runs")
    (part,) = (tmp_path / "history/runs").glob(f"*{night}/*.parquet")
    part.write_bytes(b"damaged")
    site = build(tmp_path)
    row = Html(site / urls.TRENDS).rows("All tests")[night]
    assert (row["State"].split()[0], row["Pass rate"]) == ("incomplete", "no named tests")
    assert part.name in Html(site / urls.run(night)).text
    assert broken_links(site) == []


def test_fallout_does_not_mark_an_op_as_broken(tmp_path):
    def poisoned(backend, op, _dtype):
        return STICKY if backend == "eager" and op in {"exp", "log", "matmul"} else "pass"

    store(tmp_path / "history", write_night(tmp_path / "1"), 1)
    store(tmp_path / "history", write_night(tmp_path / "2", poisoned), 2)
    site = build(tmp_path)
    assert Html(site / urls.OPS).rows("Op by backend")["log"]["eager"].startswith("? no result")
    assert "Of which fallout 8" in Html(site / urls.op("log")).text
    assert "Of which fallout" in Html(site / urls.backend("eager")).text


def test_an_ordinary_project_gets_suites_and_no_op_pages(tmp_path):
    cases = [
        case("test_login", "pass", "tests.test_web"),
        case("test_quit", "Boom", "tests.test_web"),
    ]
    store(tmp_path / "history", write_report(tmp_path / "report.xml", cases), 1)
    site = build(tmp_path)
    assert not {"ops", "dtypes"} & {path.name for path in site.iterdir()}
    page = Html(site / urls.suite("tests.test_web"))
    assert list(page.rows("Tests")) == ["test_login", "test_quit"]
    assert "Boom" in page.text
    assert broken_links(site) == []


def test_a_list_of_failures_shows_no_rate(tmp_path):
    log = tmp_path / "grep.txt"
    log.write_text("FAIL: test_out_add_cuda_float32 (__main__.TestCommonCUDA)\n")
    store(tmp_path / "history", log, 1)
    site = build(tmp_path)
    assert [path.name for path in site.rglob("*.html") if "%" in Html(path).text] == []


def test_past_the_limits_the_explorer_stands_in(tmp_path, monkeypatch):
    monkeypatch.setattr(site_module, "MOST_CAUSES", 2)
    monkeypatch.setattr(site_module, "MOST_SUITES", 1)
    errors = ("KeyError", "OSError", "TypeError", "NameError")
    cases = [
        case(f"test_case{n}", f"{errors[n % 4]}: " + '"' * 3000, f"tests.test_part{n % 2}")
        for n in range(800)
    ]
    store(tmp_path / "history", write_report(tmp_path / "report.xml", cases), 1)
    site = build(tmp_path)
    assert max(path.stat().st_size for path in site.rglob("*.html")) < 2_000_000
    assert "2 more causes left out" in Html(site / urls.CAUSES).text
    assert "1 more suite left out" in Html(site / urls.SUITES).text
    assert "more failures left out" in Html(site / urls.suite("tests.test_part0")).text
    assert broken_links(site) == []


@pytest.mark.parametrize(
    ("log", "says"),
    [
        ("drci-comment.txt", "136 jobs failed"),
        ("easybuild-pytorch.txt", "268,397"),
        ("nvfuser-grepped-failures.txt", "failures only"),
        ("nvfuser-unittest.txt", "39 of 832"),
        ("thunder-xdist.txt", "Missing 4,716"),
    ],
)
def test_a_posted_log_gives_a_true_site(tmp_path, shared, log, says):
    store(tmp_path / "history", shared / "data/logs" / log, 1)
    site = build(tmp_path)
    assert says in Html(site / "index.html").text
    assert broken_links(site) == []
