"""A page per suite: its tests that have no op, or else the way to its ops."""

from collections.abc import Iterator

import polars as pl

from opboard.analyse.tables import IDENTITY
from opboard.render.site import urls
from opboard.render.site.page import Page
from opboard.render.site.site import MOST_SUITES, Site
from opboard.render.site.views.details import details
from opboard.render.site.views.listing import NOTHING, Listing, listings

_MOST_OPS = 100
_LISTED = ("key", *IDENTITY, "op", "status", "flaky", "victim", "seconds")


def pages(site: Site) -> Iterator[Page]:
    if site.suites:
        yield from _with_tests(site)
    yield from _with_only_ops(site)


def _with_only_ops(site: Site) -> Iterator[Page]:
    pairs = site.board.timeline.select("suite", "op").unique()
    pairs = pairs.filter(pl.col("op").is_not_null().all().over("suite"))
    suites = pairs.group_by("suite").agg(pl.col("op").sort()).sort("suite")
    for suite, ops in suites.head(MOST_SUITES - len(site.suites)).iter_rows():
        page = {"filters": {"suite": suite}, "ops": Listing(ops[:_MOST_OPS], len(ops))}
        yield Page(urls.suite(suite), "suite-of-ops.md", suite or "No suite", page, kind="Suite")


def _with_tests(site: Site) -> Iterator[Page]:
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
