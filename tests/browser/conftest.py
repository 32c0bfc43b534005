import os
from datetime import timedelta

import pytest
from playwright.sync_api import expect, sync_playwright

from support import sites
from support.programs import program

PATIENCE_MS = 20_000
IN_FIREFOX = os.environ.get("TEST_BROWSER") == "firefox"


@pytest.fixture(scope="session")
def example_site(tmp_path_factory, examples):
    return sites.build_example(tmp_path_factory.mktemp("example"), examples)


@pytest.fixture(scope="session")
def hostile_site(tmp_path_factory):
    return sites.build_hostile(tmp_path_factory.mktemp("hostile"))


@pytest.fixture(scope="session")
def small_site(tmp_path_factory):
    return sites.build_small(tmp_path_factory.mktemp("small"))


@pytest.fixture(scope="session")
def example_url(example_site):
    with sites.served(example_site) as url:
        yield url


# Playwright runs an event loop in this thread, which must not outlast the browser tests.
@pytest.fixture(scope="module")
def browser():
    name = "firefox-esr" if IN_FIREFOX else "chromium"
    path = program(name, f"apt-get install {name}")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        if IN_FIREFOX:  # a stock one, over WebDriver BiDi
            # Playwright would wait in vain for a page from the back-forward cache to load.
            no_cache = {"browser.sessionhistory.max_total_viewers": 0}
            yield playwright.firefox.launch(
                channel="moz-firefox", executable_path=path, firefox_user_prefs=no_cache
            )
        else:
            yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def faults():
    """What went wrong in the browser. Any entry that is left at the end fails the test."""
    found = []
    yield found
    assert not found


@pytest.fixture
def open_site(browser, faults):
    """Open a page of a site, given as a folder or a URL, an hour after the fourth night."""
    contexts = []

    def open_page(site, path="index.html", hours=1, **options):
        if IN_FIREFOX and not options.get("java_script_enabled", True):
            pytest.skip("Playwright cannot turn scripts off in a stock Firefox")
        base = site if isinstance(site, str) else f"{site.as_uri()}/"
        context = browser.new_context(base_url=base, **options)
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        now = sites.FIRST_NIGHT + timedelta(days=3, hours=hours)
        context.add_init_script(f"Date.now = () => {now.timestamp() * 1000}")
        page = context.new_page()
        _watch(page, base, faults)
        page.goto(path)
        return page

    yield open_page
    for context in contexts:
        context.close()


@pytest.fixture
def visit(open_site, example_url):
    """Open a page of the example site."""
    return lambda *path, **options: open_site(example_url, *path, **options)


def _watch(page, base, faults):
    def check(is_fault, text):
        if is_fault:
            faults.append(text)

    page.on("console", lambda line: check(line.type == "error", line.text))
    page.on("pageerror", lambda error: check(True, error.stack))
    page.on("dialog", lambda dialog: (check(True, dialog.message), dialog.dismiss()))
    page.on("request", lambda sent: check(not sent.url.startswith((base, "data:")), sent.url))
    page.on("response", lambda reply: check(reply.status >= 400, f"{reply.status} {reply.url}"))
    # Leaving a page aborts whatever it was still loading.
    page.on("requestfailed", lambda sent: check(sent.failure != "net::ERR_ABORTED", sent.url))
