"""Every kind of page works with a screen reader, a keyboard and a phone."""

import pytest
from playwright.sync_api import expect

from support.browsing import kinds_of_page, ready, tally
from support.programs import TOOLS, lacking

PHONE = {"width": 360, "height": 740}

# axe takes seconds on a long page, whose rows are all alike. One of each look is enough.
THIN_OUT = """() => {
  const look = (part) => [...new Set([...part.querySelectorAll("*")].map((e) => e.className))];
  for (const list of document.querySelectorAll("tbody, .tests, .names, .block, .charts")) {
    const seen = new Set();
    for (const part of list.querySelectorAll(":scope > :is(tr, li, a, article, figure)")) {
      const before = seen.size;
      for (const name of [part.className, ...look(part)]) seen.add(String(name));
      if (seen.size === before) part.remove();
    }
  }
}"""

VIOLATIONS = """async () => {
  const found = [];
  for (const theme of ["light", "dark"]) {
    document.documentElement.dataset.theme = theme;
    for (const transition of document.getAnimations()) transition.finish();
    // Only colours differ between the themes.
    const only = theme === "dark" && { runOnly: ["color-contrast", "link-in-text-block"] };
    const { violations } = await axe.run({ resultTypes: ["violations"], preload: false, ...only });
    for (const { id, impact, nodes } of violations) {
      if (["serious", "critical"].includes(impact)) found.push([theme, id, nodes[0].html].join());
    }
  }
  return found;
}"""


def each_kind(page, site):
    """Go to each kind of page in turn, with all that scripts add to it."""
    for url in kinds_of_page(site):
        page.goto(url)
        if page.locator(".tool").count():
            ready(page).locator(".test summary").first.click()
            page.locator(".test-links").first.wait_for()
        if page.locator("[data-filter]").count():
            page.locator(".table-filter").first.wait_for()
        yield url


def test_axe_finds_nothing_serious_in_either_theme(visit, open_site, example_site, hostile_site):
    axe = TOOLS / "node_modules/axe-core/axe.min.js"
    if not axe.is_file():
        lacking("axe-core")
    script = axe.read_text(encoding="utf-8")

    def violations(page):
        page.evaluate(THIN_OUT)
        page.evaluate(script)
        return page.evaluate(VIOLATIONS)

    page = visit(hours=100)
    page.locator("#search").fill("conv2d")
    page.locator("#search-results .detail").first.wait_for()
    found = {"search": violations(page)}
    found |= {url: violations(page) for url in each_kind(page, example_site)}
    # Every example test has an op, so only the other site has suites.
    for url in [url for url in kinds_of_page(hostile_site) if url.startswith("suites/")]:
        found[url] = violations(open_site(hostile_site, url))
    assert len(found) > 20
    assert not [f"{url}: {fault}" for url, faults in found.items() for fault in faults]


@pytest.mark.parametrize("name", ["example_site", "hostile_site"])
def test_no_page_scrolls_sideways_on_a_phone(request, open_site, name):
    site = request.getfixturevalue(name)
    page = open_site(site, viewport=PHONE)
    width = "document.documentElement.scrollWidth"
    assert not [url for url in each_kind(page, site) if page.evaluate(width) > PHONE["width"]]


def tab_to(page, target):
    for _ in range(40):
        page.keyboard.press("Tab")
        if target.evaluate("e => e === document.activeElement"):
            assert target.evaluate("e => getComputedStyle(e).outlineStyle") != "none"
            return
    pytest.fail(f"the keyboard does not reach {target}")


def test_the_keyboard_alone_gets_to_a_tests_message(visit):
    page = visit()
    page.keyboard.press("/")
    page.keyboard.type("addcdiv")
    expect(page.locator("#search-results a").last).to_contain_text("addcdiv")
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")

    failing = ready(page).get_by_role("button", name="failing")
    tab_to(page, failing)
    page.keyboard.press("Space")
    assert tally(page) == "1 test"
    expect(failing).to_be_focused()
    tab_to(page, page.locator(".test > summary"))
    expect(page.locator("pre.message")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.locator("pre.message")).to_be_hidden()
