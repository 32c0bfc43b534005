"""The test explorer and the compare page, which scripts fill from the files in data/."""

from collections.abc import Iterator

from opboard.render.site import urls
from opboard.render.site.page import Page
from opboard.render.site.site import Site

_FILTERS = {
    "backend": "Backend",
    "config": "Configuration",
    "op": "Op",
    "dtype": "Dtype",
    "check": "Check",
    "suite": "Suite",
    "cause": "Cause",
    "size": "Size of error",
    "change": "Change",
}


def pages(site: Site) -> Iterator[Page]:
    yield Page(urls.EXPLORER, "explorer.md", "Test explorer", {"filters": _FILTERS}, tab="Explorer")
    can_compare = len(site.board.runs) > 1 or len(site.backends) > 1
    yield Page(urls.COMPARE, "compare.md", "Compare", tab="Compare" if can_compare else "")
