"""The front page: the verdict, the findings, and a row per backend."""

from collections.abc import Iterator

from opboard.render.site import urls
from opboard.render.site.page import Page
from opboard.render.site.pages.changes import changed_tests
from opboard.render.site.site import Site
from opboard.render.site.views.causes import by_family, cause_rows
from opboard.render.site.views.counts import CountsRow, backend_rows
from opboard.render.site.views.listing import NOTHING

_TESTS_SHOWN = 5
_CAUSES_SHOWN = 6


def pages(site: Site) -> Iterator[Page]:
    changes = changed_tests(site, most=_TESTS_SHOWN)
    comparison = site.board.comparison
    data = {
        "backends": [row for row in backend_rows(site) if _is_in_use(site, row)],
        "causes": [
            row for row in cause_rows(site, by_family(site, _CAUSES_SHOWN)) if row.is_current
        ],
        "broke": changes.get("broke", NOTHING),
        "broke_as_fallout": comparison.tests("broke")["victim"].sum() if comparison else 0,
        "fixed": changes.get("fixed", NOTHING),
    }
    yield Page(urls.HOME, "front.md", "Overview", data, tab="Overview")


def _is_in_use(site: Site, row: CountsRow) -> bool:
    """A backend that was given up long ago keeps its page, but not its row."""
    expected = {urls.backend(name) for name in site.settings.expected.backends}
    return bool(row.counts.tests or row.missing or row.url in expected)
