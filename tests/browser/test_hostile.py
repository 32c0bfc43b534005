"""Users' text shows as typed."""

import shlex
from xml.etree import ElementTree as ET

from playwright.sync_api import expect

from opboard.render.site import urls
from support.browsing import downloaded, follow, search
from support.sites import HOSTILE, hostile, hostile_run

BACKEND, MESSAGE = hostile("backend"), hostile("ValueError: message")
OP_TEST, PLAIN_TEST = f"test_op[{HOSTILE}]", f"test_plain[{HOSTILE}]"


def assert_no_markup(page):
    made = page.locator("img, main script, main a[href=u], main b:text-is('x'), em:text-is('i')")
    assert made.count() == 0, page.url


def test_on_every_page(open_site, hostile_site):
    expected = {
        urls.HOME: [BACKEND, OP_TEST, hostile(2)],
        urls.CHANGES: [OP_TEST, MESSAGE],
        urls.CAUSES: ["</script><img src=x"],
        urls.OPS: [hostile("op"), BACKEND],
        urls.op(hostile("op")): [hostile("op"), OP_TEST, MESSAGE, hostile("trace")],
        urls.op("idle"): [hostile("skip")],
        urls.backend(BACKEND): [BACKEND, OP_TEST, hostile("skip")],
        urls.TRENDS: [BACKEND],
        urls.run(hostile_run(2)): [hostile(2)],
        urls.RELEASES: [hostile("release")],
        urls.release(hostile("release")): [hostile("release"), hostile("op")],
        urls.FLAKY: [f"test_flaky[{HOSTILE}]"],
        urls.KNOWN: [hostile("reason")],
    }
    by_folder = {"causes": [MESSAGE], "suites": [PLAIN_TEST, MESSAGE], "dtypes": [hostile("op")]}
    pages = {path.relative_to(hostile_site).as_posix() for path in hostile_site.rglob("*.html")}
    assert pages > expected.keys()

    page = open_site(hostile_site)
    for url in sorted(pages - {"404.html"}):
        page.goto(url)
        assert page.title().endswith(hostile("title"))
        text = page.locator("main").text_content()
        folder = "" if url.endswith("index.html") else url.split("/")[0]
        for typed in [hostile_run(2), *expected.get(url, by_folder.get(folder, []))]:
            assert typed in text, url
        assert_no_markup(page)


def test_in_search_the_explorer_and_compare(open_site, hostile_site):
    page = open_site(hostile_site)
    expect(search(page, MESSAGE).first).to_contain_text("</script><img src=x")
    found = search(page, f"FAILED a.py::B::{OP_TEST} - ValueError").first
    expect(found).to_contain_text(OP_TEST)
    assert_no_markup(page)
    found.click()

    expect(page.locator(".test .what code")).to_have_text(OP_TEST)
    expect(page.locator(".test .where")).to_have_text(BACKEND)
    expect(page.locator("pre.message")).to_have_text(MESSAGE)
    expect(page.locator(".trace pre")).to_have_text(hostile("trace"))
    command = page.locator("pre.command").text_content()
    assert shlex.split(command)[-1].endswith(OP_TEST)
    assert_no_markup(page)
    follow(page, f"Op {hostile('op')}")
    assert page.locator("pre.command").text_content() == command

    page.goto(urls.COMPARE)
    expect(page.locator(".environment")).to_contain_text(f"{hostile(1)} → {hostile(2)}")
    expect(page.locator(".test .what code")).to_have_text([OP_TEST, PLAIN_TEST])
    page.get_by_role("combobox", name="Compare").select_option("backend")
    expect(page.locator("[data-part=tally]")).to_contain_text(BACKEND)
    assert_no_markup(page)


def test_in_a_download(open_site, hostile_site):
    names = {row["name"] for row in downloaded(open_site(hostile_site, urls.EXPLORER))}
    assert names >= {OP_TEST, "'=1+1"}


def test_in_a_badge(open_site, hostile_site):
    page = open_site(hostile_site, f"badges/{urls.slug(BACKEND)}.svg")
    assert page.locator("text").all_text_contents() == [BACKEND, "2 failing"]


def test_in_the_feed(hostile_site):
    feed = ET.parse(hostile_site / "feed.xml").getroot()
    assert feed.findtext("{*}title").startswith(hostile("title"))
    assert any(BACKEND in title.text for title in feed.findall("{*}entry/{*}title"))
