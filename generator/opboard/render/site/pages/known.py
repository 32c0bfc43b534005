"""Known failures, the stale ones first, and the failures that no entry covers."""

from collections.abc import Iterator

import polars as pl

from opboard.analyse.known import review
from opboard.analyse.known.staleness import STALE_WORDS
from opboard.render.site import urls
from opboard.render.site.page import Page
from opboard.render.site.site import Site
from opboard.render.site.views.listing import Listing, listing

_MOST_ENTRIES = 800


def pages(site: Site) -> Iterator[Page]:
    if not site.known:
        return
    standings = review(site.known, site.run, site.today)
    stale = [standing for standing in standings if standing.stale]
    current = [standing for standing in standings if not standing.stale]
    data = {
        "stale_words": STALE_WORDS,
        "stale": Listing(stale[:_MOST_ENTRIES], len(stale)),
        "current": Listing(current[:_MOST_ENTRIES], len(current)),
        "unknown": listing(site.failures.filter(pl.col("known").is_null()), most=200),
    }
    yield Page(urls.KNOWN, "known.md", "Known failures", data, tab="Known")
