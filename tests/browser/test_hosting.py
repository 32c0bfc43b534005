"""The site works wherever it is put, and its pages are complete without JavaScript."""

import json
import re
import shutil
from html.parser import HTMLParser
from urllib.parse import unquote, urljoin, urlsplit

import pytest
from playwright.sync_api import expect

from support.browsing import follow, ready, search, tab, table, tally


@pytest.fixture(params=["example_url", "example_site"], ids=["sub-path", "file"])
def site(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize("scripts", [True, False], ids=["scripts", "no scripts"])
def test_from_the_front_page_to_a_failures_message(open_site, site, scripts):
    page = open_site(site, java_script_enabled=scripts)
    follow(page, "eager")
    table(page, "Op by dtype").get_by_role("link", name="index_select", exact=True).click()
    expect(page.locator("h1")).to_have_text("index_select")
    expect(page.locator(".failure .message").first).to_be_visible()
    expect(page.locator(".failure .message").first).to_contain_text("device-side assert")


def test_search_and_explorer_work_from_any_depth(open_site, site):
    page = open_site(site, "backends/inductor.html")
    for typed in ("conv2d", "nn.functional.conv2d"):
        search(page, typed).filter(has=page.get_by_text("Op", exact=True)).first.click()
        expect(page.locator("h1")).to_have_text("nn_functional_conv2d")
    search(page, "device-side assert").filter(has_text="242 tests").click()
    assert tally(page).startswith("242 tests")
    expect(page.locator("pre.message")).to_contain_text("device-side assert triggered")


def test_scripted_pages_point_elsewhere_without_scripts(visit):
    page = visit("explorer.html", java_script_enabled=False)
    expect(page.locator(".tool")).to_be_hidden()
    follow(page, "inductor")
    expect(table(page, "Failures")).to_contain_text("item_cuda_float32")
    tab(page, "Compare")
    follow(page, "what changed in the latest run")
    expect(page.locator("main")).to_contain_text("addcdiv_cuda_float16")


def test_data_of_two_builds_is_never_mixed(open_site, hostile_site, example_site, tmp_path):
    site = shutil.copytree(hostile_site, tmp_path / "site")
    page = ready(open_site(site, "explorer.html"))
    shutil.copy(example_site / "data/details.js", site / "data")
    page.locator(".test summary").first.click()
    expect(page.get_by_role("alert")).to_contain_text("has been updated")


def test_data_that_fails_to_load_is_reported(open_site, hostile_site, tmp_path, faults):
    site = shutil.copytree(hostile_site, tmp_path / "site")
    (site / "data/tests.js").unlink()
    page = open_site(site, "explorer.html#main")
    expect(page.get_by_role("alert")).to_contain_text("data/tests.js could not be loaded")
    shutil.copy(hostile_site / "data/tests.js", site / "data")
    page.get_by_role("button", name="Reload the page").click()
    assert tally(page) == "8 tests"
    faults[:] = [fault for fault in faults if not re.search("data/tests.js|NOT_FOUND", fault)]


@pytest.mark.parametrize(("hours", "warning"), [(37, "37 hours old"), (250, "10 days old")])
def test_an_overdue_run_is_announced(visit, hours, warning):
    expect(visit("ops/abs.html", hours=hours).locator(".stale")).to_contain_text(warning)


def test_a_run_on_schedule_is_not(visit):
    page = visit("runs/index.html", hours=35)
    page.evaluate("opboard.load('assets/js/stale.js').then(() => new Promise(setTimeout))")
    expect(page.locator(".stale")).to_have_count(0)


class Links(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.targets, self.ids = set(), {""}
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, _tag, attrs):
        self.targets |= {value for name, value in attrs if name in {"href", "src"}}
        self.ids |= {value for name, value in attrs if name == "id"}


@pytest.mark.parametrize("name", ["example_site", "hostile_site"])
def test_no_link_is_broken(request, name):
    site = request.getfixturevalue(name)
    files = {f"/sub/{path.relative_to(site).as_posix()}": path for path in site.rglob("*.*")}
    # A server shows 404.html at any depth, so only site_url could make its links right.
    pages = {url: Links(p) for url, p in files.items() if p.suffix == ".html" and p.stem != "404"}
    index = json.loads((site / "search/search_index.json").read_bytes())
    pages["/sub/index.html"].targets |= {doc["location"] for doc in index["docs"]}
    broken = set()
    for url, links in pages.items():
        for target in links.targets:
            _, host, path, _, fragment = urlsplit(urljoin(url, target))
            ids = pages[path].ids if path in pages else {""}
            if not host and not (unquote(path) in files and fragment in ids):
                broken.add((url, target))
    assert len(pages) > 15
    assert not broken


@pytest.mark.parametrize("gone", ["gone.html", "runs/gone.html"])
def test_the_not_found_page_leads_home_under_a_sub_path(visit, example_site, example_url, gone):
    page = visit()
    page.route(f"**/{gone}", lambda route: route.fulfill(path=example_site / "404.html"))
    page.goto(gone)
    follow(page, "Go to the overview")
    expect(page).to_have_url(f"{example_url}index.html")
