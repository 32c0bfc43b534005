"""Known failures, the stale ones first, and the failures that no entry covers."""

from collections.abc import Iterator

import polars as pl
from msgspec.structs import asdict

from opboard.analyse.known import Entry, match, review
from opboard.render.site import urls
from opboard.render.site.page import Page
from opboard.render.site.site import Site
from opboard.render.site.views.listing import Listing, Row, first_of_each, grouped, listing
from opboard.render.text.known import STALE_WORDS, describe_entry

_MOST_ENTRIES = 800
_CAUSES_PER_ENTRY = 2


class DescribedEntry(Entry, frozen=True):
    """An entry with the method `describe`, which templates call."""

    describe = describe_entry


def pages(site: Site) -> Iterator[Page]:
    if not site.known:
        return
    entries = [DescribedEntry(**asdict(entry)) for entry in site.known]
    states = review(entries, site.run, site.today, site.board.timeline)
    stale = [state for state in states if state.stale]
    current = [state for state in states if not state.stale]
    data = {
        "stale_words": STALE_WORDS,
        "stale": Listing(stale[:_MOST_ENTRIES], len(stale)),
        "current": Listing(current[:_MOST_ENTRIES], len(current)),
        "indexes": {entry: index for index, entry in reversed(list(enumerate(entries)))},
        "causes": _causes(site),
        "unknown": listing(site.failures.filter(pl.col("known").is_null()), most=200),
    }
    yield Page(urls.KNOWN, "known.md", "Known failures", data, tab="Known")


def _causes(site: Site) -> dict[int, Listing[Row]]:
    """By the index of an entry, the commonest causes of the failures that it covers."""
    failures = site.failures.remove("victim")
    covered = match(site.known, failures)
    sizes = covered.with_columns(failures["cause"][covered["row"]]).group_by("entry", "cause").len()
    ranked = sizes.drop_nulls().sort("len", "cause", descending=[True, False])
    kept, totals = first_of_each(ranked, "entry", _CAUSES_PER_ENTRY, budget=2 * _MOST_ENTRIES)
    return grouped(kept, "entry", totals)
