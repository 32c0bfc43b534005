"""Tests that have no op, by suite."""

from collections.abc import Iterator

import polars as pl

from opboard.analyse.tables import IDENTITY
from opboard.render.site import urls
from opboard.render.site.page import Page
from opboard.render.site.site import Site
from opboard.render.site.views.details import details
from opboard.render.site.views.listing import NOTHING, listings

_LISTED = ("key", *IDENTITY, "op", "status", "flaky", "victim", "seconds")


def pages(site: Site) -> Iterator[Page]:
    if not site.suites:
        return
    about = details(site, "suite", sorted(site.suites))
    ranked = sorted(about.items(), key=lambda item: -item[1].counts.failing)
    everything = site.board.timeline["suite"].filter(site.board.timeline["op"].is_null()).n_unique()
    data = {"suites": ranked, "left_out": everything - len(ranked)}
    yield Page(urls.SUITES, "suites.md", "Suites", data, tab="Suites")

    tests = site.run.tests.select(_LISTED).filter(
        pl.col("op").is_null(), pl.col("suite").is_in(list(about))
    )
    lists = listings(site.with_history(tests), "suite", most=500, budget=6_000)
    for suite, detail in about.items():
        page = {"filters": {"suite": suite}, "details": detail, "tests": lists.get(suite, NOTHING)}
        title, is_spared = suite or "No suite", site.is_spared("suite", suite)
        yield Page(urls.suite(suite), "suite.md", title, page, kind="Suite", is_spared=is_spared)
