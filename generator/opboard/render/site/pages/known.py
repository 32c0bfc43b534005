"""Known failures, the stale ones first, and the failures that no entry covers."""

from collections.abc import Iterator

import polars as pl

from opboard.analyse.known import review
from opboard.render.site import urls
from opboard.render.site.page import Page
from opboard.render.site.site import Site
from opboard.render.site.views.listing import Listing, listing
from opboard.render.text.known import STALE_WORDS

_MOST_ENTRIES = 800


def pages(site: Site) -> Iterator[Page]:
    if not site.known:
        return
    states = review(site.known, site.run, site.today, site.board.timeline)
    stale = [state for state in states if state.stale]
    current = [state for state in states if not state.stale]
    data = {
        "stale_words": STALE_WORDS,
        "stale": Listing(stale[:_MOST_ENTRIES], len(stale)),
        "current": Listing(current[:_MOST_ENTRIES], len(current)),
        "unknown": listing(site.failures.filter(pl.col("known").is_null()), most=200),
    }
    yield Page(urls.KNOWN, "known.md", "Known failures", data, tab="Known")
