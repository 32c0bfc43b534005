"""A page per backend."""

from collections.abc import Iterator

import polars as pl

from opboard.analyse.model import RateMove
from opboard.analyse.timeline import letters
from opboard.analyse.timeline.changes import rate_move
from opboard.render.site.page import Page
from opboard.render.site.site import Site
from opboard.render.site.views import grids
from opboard.render.site.views.charts import supported_chart
from opboard.render.site.views.counts import backend_rows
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

_SLOWEST = 15
_OPS_PER_REASON = 60


def pages(site: Site) -> Iterator[Page]:
    failures = listings(site.failures, "backend", most=250, budget=2_500)
    only_here = listings(site.failures.filter("only_here"), "backend", most=150, budget=1_500)
    missing = listings(site.missing, "backend", most=50, budget=500)
    slowest = listings(_slowest(site), "backend", most=_SLOWEST, budget=1_500)
    changes, moves = _change_counts(site), _rate_moves(site)
    never_run = _never_run(site)
    cells = grids.op_cells_within(site, "backend", "dtype_column")
    for name, row in zip(site.backends, backend_rows(site), strict=True):
        data = {
            "name": name,
            "row": row,
            "changes": changes.get(name, {}),
            "rate_move": moves.get(name),
            "supported": supported_chart(row.trend.runs, name) if name in cells else None,
            "failing": failures.get(name, NOTHING),
            "only_here": only_here.get(name, NOTHING),
            "missing": missing.get(name, NOTHING),
            "slowest": slowest.get(name, NOTHING),
            "never_run": never_run.get(name, NOTHING),
            "grid": grids.fitted(grids.by_dtype(site, cells[name])) if name in cells else None,
        }
        aliases = (name,) if name != row.label else ()
        yield Page(row.url, "backend.md", row.label, data, kind="Backend", aliases=aliases)


def _change_counts(site: Site) -> dict[str, dict[str, int]]:
    if site.board.comparison is None:
        return {}
    groups = site.board.comparison.changes.select("backend", "change").group_by("backend")
    return {str(name): sizes_of(changes, "change") for (name,), changes in groups}


def _rate_moves(site: Site) -> dict[str, RateMove | None]:
    if not (site.board.comparison and site.board.comparison.rate_move):
        return {}
    previous, status = (
        letters.LETTERS.str.slice(run, 1).replace_strict(letters.STATUS_OF, default=None)
        for run in (-2, -1)
    )
    pairs = site.board.timeline.select("backend", previous=previous, status=status)
    return {str(name): rate_move(group) for (name,), group in pairs.group_by("backend")}


def _slowest(site: Site) -> pl.DataFrame:
    seconds = pl.col("seconds")
    timed = site.run.tests.filter(
        seconds > 0, seconds >= seconds.top_k(_SLOWEST).min().over("backend")
    )
    ranked = timed.sort("seconds", descending=True, maintain_order=True)
    return ranked.filter(pl.int_range(pl.len()).over("backend") < _SLOWEST)


def _never_run(site: Site) -> dict[str, Listing[Row]]:
    """By backend and skip reason, the ops of which every test was skipped."""
    skipped = pl.col("status") == "skipped"
    reasons = (
        site.run.tests.lazy()
        .select("backend", "op", "status", "message")
        .drop_nulls("op")
        .filter(skipped.all().over("backend", "op"))
        .group_by("backend", gist(length=300))
        .agg(ops=pl.col("op").unique().sort().head(_OPS_PER_REASON), total=pl.col("op").n_unique())
        .sort("total", "message", descending=[True, False])
        .collect()
    )
    kept, sizes = first_of_each(reasons, "backend", most=40, budget=1_000)
    return grouped(kept, "backend", sizes)
