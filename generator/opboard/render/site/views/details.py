"""What an op's or a suite's page tells about its tests, computed for all such pages at once."""

from dataclasses import dataclass
from typing import Literal

import polars as pl

from opboard.analyse.counting import count_by
from opboard.analyse.model import Counts
from opboard.analyse.tables import is_among
from opboard.render.site.site import Site
from opboard.render.site.views.listing import (
    NOTHING,
    Listing,
    Row,
    first_of_each,
    gist,
    grouped,
    listings,
    sizes_of,
)

_COUNTED = ("op", "suite", "backend", "dtype_column", "status", "flaky", "seconds", "message")


@dataclass(frozen=True)
class Details:
    counts: Counts
    fallout: int  # failures that say nothing about their own test
    failures: Listing[Row]  # in full, with message and trace
    missing: Listing[Row]
    flaky: Listing[Row]
    reasons: Listing[Row]  # for skips and expected failures


def details(site: Site, by: Literal["op", "suite"], names: list[str]) -> dict[str, Details]:
    """The details of each named op or suite. A suite's are about its tests that have no op."""
    if not names:
        return {}
    has_op = pl.col("op").is_not_null()
    belongs = has_op if by == "op" else ~has_op & pl.col("suite").is_in(names)
    tests = site.run.tests.select(_COUNTED).filter(belongs)
    counts = count_by(tests, by)
    failing = site.failures.select("op", "suite").filter(belongs)
    is_shown = is_among(pl.Series(list(site.shown_in_full), dtype=pl.UInt64))
    shown = site.failures.filter(belongs & is_shown)
    failures = grouped(shown, by, sizes_of(failing, by))
    fallout = sizes_of(site.victims.filter(belongs), by)
    missing = listings(site.missing.filter(belongs), by, most=100, budget=3_000)
    retried = site.with_history(site.run.tests.filter("flaky", belongs))
    flaky = listings(retried, by, most=100, budget=2_000)
    reasons = _reasons(tests, by)
    return {
        name: Details(
            counts.get(name, Counts()),
            fallout.get(name, 0),
            *(part.get(name, NOTHING) for part in (failures, missing, flaky, reasons)),
        )
        for name in names
    }


def _reasons(tests: pl.DataFrame, by: str) -> dict[str, Listing[Row]]:
    reasons = (
        tests.lazy()
        .filter(pl.col("status").is_in(["skipped", "xfailed"]))
        .group_by(by, "status", "message")
        .agg(
            tests=pl.len(),
            backends=pl.col("backend").unique().sort().head(20).str.join(", "),
            dtypes=pl.col("dtype_column").drop_nulls().unique().sort().head(30).str.join(", "),
        )
        .sort("tests", "status", "message", descending=[True, False, False])
        .collect()
    )
    kept, sizes = first_of_each(reasons, by, most=30, budget=10_000)
    return grouped(kept.with_columns(gist(length=500)), by, sizes)
