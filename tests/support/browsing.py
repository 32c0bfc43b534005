"""Steps that several browser tests take."""

import csv
from urllib.parse import urlencode

import pytest


def ready(page):
    """Wait until the explorer or the compare page shows what its address asks for."""
    page.locator(".tool[aria-busy=false]").wait_for()
    return page


def go(page, /, **filters):
    """Change the view as the back button does, which spares loading the data again."""
    script = "q => { history.pushState(null, '', q); dispatchEvent(new Event('popstate')) }"
    ready(page).evaluate(script, f"?{urlencode(filters)}")
    return page


def listed(page):
    """The names of the tests in the list."""
    return ready(page).locator(".test .what code").all_text_contents()


def downloaded(page):
    """The rows of the explorer's CSV."""
    if page.context.browser.browser_type.name != "chromium":
        pytest.skip("Playwright does not see this download in Firefox")
    with ready(page).expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    with download.value.path().open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def follow(page, link, within="main"):
    page.locator(within).get_by_role("link", name=link, exact=True).first.click()
    page.wait_for_load_state()


def tab(page, name):
    follow(page, name, within="nav")


def search(page, text):
    """The results of the box in the header."""
    page.get_by_role("searchbox", name="Search", exact=True).fill(text)
    return page.locator("#search-results[aria-busy=false] a")


def table(page, label):
    return page.get_by_role("region", name=label, exact=True)


def tally(page):
    return ready(page).locator("[data-part=tally]").inner_text()


def fact(page, label):
    return page.locator(f".test-body dt:text-is('{label}') + dd")


def kinds_of_page(site):
    """The largest page of each folder, and every page that is one of a kind."""
    pages = [*site.glob("*.html"), *site.glob("*/index.html")]
    for folder in {path.parent for path in site.glob("*/*.html")}:
        others = [path for path in sorted(folder.glob("*.html")) if path.stem != "index"]
        pages += sorted(others, key=lambda path: path.stat().st_size)[-1:]
    return sorted(path.relative_to(site).as_posix() for path in pages)
