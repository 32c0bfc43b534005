"""What changed in the latest run, test by test."""

from collections.abc import Iterator

import polars as pl

from opboard.analyse.model import Change
from opboard.analyse.timeline import letters
from opboard.render.site import urls
from opboard.render.site.page import Page
from opboard.render.site.site import Site
from opboard.render.site.views.listing import Listing, Row, listed_changes


def pages(site: Site) -> Iterator[Page]:
    if site.board.comparison:
        data = {"changes": changed_tests(site, most=400)}
        tab = "Changes" if data["changes"] or site.board.findings else ""
        yield Page(urls.CHANGES, "changes.md", "Changes", data, tab=tab)


def changed_tests(site: Site, most: int) -> dict[Change, Listing[Row]]:
    """The lists of changed tests, with those that had been steady first and fallout last."""
    if site.board.comparison is None:
        return {}
    changes = site.with_history(site.board.comparison.changes)
    unsteady = pl.col("recent").str.count_matches(f"[{letters.FAILING}]+|{letters.RETRIED}")
    return listed_changes(changes, most, unsteady)
