"""The test explorer and the compare page, which scripts fill from the files in data/."""

from collections.abc import Iterator

from opboard.render.site import urls
from opboard.render.site.data.filters import FILTERS
from opboard.render.site.page import Page
from opboard.render.site.site import Site


def pages(site: Site) -> Iterator[Page]:
    labels = {name: one.label for name, one in FILTERS.items()}
    yield Page(urls.EXPLORER, "explorer.md", "Test explorer", {"filters": labels}, tab="Explorer")
    can_compare = len(site.board.runs) > 1 or len(site.backends) > 1
    # Compare has buttons for its changes.
    data = {"filters": {name: label for name, label in labels.items() if name != "change"}}
    yield Page(urls.COMPARE, "compare.md", "Compare", data, tab="Compare" if can_compare else "")
