"""The ranking of flaky tests."""

from collections.abc import Iterator

from opboard.analyse.timeline.flakiness import RECENT_RUNS
from opboard.render.site import urls
from opboard.render.site.page import Page
from opboard.render.site.site import Site
from opboard.render.site.views.listing import listing


def pages(site: Site) -> Iterator[Page]:
    if site.board.timeline.is_empty():
        return
    tests = listing(site.flaky, most=500)
    data = {"tests": tests, "window": min(RECENT_RUNS, len(site.board.runs))}
    yield Page(urls.FLAKY, "flaky.md", "Flaky tests", data, tab="Flaky" if tests else "")
