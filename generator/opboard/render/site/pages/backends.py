"""The backends side by side, and a page for each."""

from collections import Counter
from collections.abc import Iterator

import polars as pl

from opboard.analyse.model import RateMove
from opboard.analyse.timeline import letters
from opboard.analyse.timeline.changes import rate_move
from opboard.render.site import urls
from opboard.render.site.page import Page
from opboard.render.site.site import Site
from opboard.render.site.views import grids
from opboard.render.site.views.charts import supported_chart
from opboard.render.site.views.counts import (
    Accounts,
    accounts_by_backend,
    backend_rows,
    backends_in_use,
    problems_of,
)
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
from opboard.render.site.views.losses import in_brief

_CAUSES = 6
_SLOWEST = 15
_OPS_PER_REASON = 60
_NO_TEST = "No test was reported"


def pages(site: Site) -> Iterator[Page]:
    accounts, ops = accounts_by_backend(site), grids.op_cells(site, "backend")
    if site.has_backends:
        yield _side_by_side(site, accounts, ops)
    failures = listings(site.failures, "backend", most=250, budget=2_500)
    only_here = listings(site.failures.filter("only_here"), "backend", most=150, budget=1_500)
    missing = listings(site.missing, "backend", most=50, budget=500)
    slowest = listings(_slowest(site), "backend", most=_SLOWEST, budget=1_500)
    changes, moves = _change_counts(site), _rate_moves(site)
    causes, never_run = _causes(site), _never_run(site)
    by_dtype = not grids.has_few_dtypes(site)
    matrices = _op_by_dtype(site) if by_dtype else _op_by_backend(site, ops)
    for row in backend_rows(site):
        name, grid = row.name, matrices.get(row.name)
        data = {
            "name": name,
            "row": row,
            "problems": in_brief(problems_of(site, name, site.board.runs[-1]), site.board.findings),
            "accounts": accounts[name],
            "changes": changes.get(name, {}),
            "rate_move": moves.get(name),
            "supported": grid and supported_chart(row.trend.runs, name),
            "causes": causes.get(name, NOTHING),
            "failing": failures.get(name, NOTHING),
            "only_here": only_here.get(name, NOTHING),
            "missing": missing.get(name, NOTHING),
            "slowest": slowest.get(name, NOTHING),
            "never_run": never_run.get(name, NOTHING),
            "by_dtype": by_dtype,
            "grid": grid,
            "concerns": grid and grids.by_concern(grid, None if by_dtype else 1),
        }
        aliases = (name,) if name != row.label else ()
        yield Page(row.url, "backend.md", row.label, data, kind="Backend", aliases=aliases)


def _side_by_side(site: Site, accounts: dict[str, Accounts], ops: grids.OpCells) -> Page:
    rows = backends_in_use(site)
    names = [row.name for row in rows]
    # Where one backend runs only some dtypes, a whole op's state would differ for that alone.
    alone = set(site.failures.filter("only_here")["op"])
    differing = {op: ops[op] for op in alone & ops.keys()}
    states = {
        name: Counter(cells[name].state if name in cells else None for cells in ops.values())
        for name in names
    }
    data = {
        "rows": rows,
        "accounts": accounts,
        "incomplete": {name for name in names if problems_of(site, name, site.board.runs[-1])},
        "only_here": sizes_of(site.failures.filter("only_here"), "backend"),
        "states": states,
        "present": set().union(*states.values()),
        "grid": grids.fitted(grids.by_backend(site, differing)),
    }
    return Page(urls.BACKENDS, "backends.md", "Backends", data, tab="Backends")


def _op_by_dtype(site: Site) -> dict[str | None, grids.Grid]:
    within = grids.op_cells_within(site, "backend", "dtype_column")
    return {name: grids.fitted(grids.by_dtype(site, cells)) for name, cells in within.items()}


def _op_by_backend(site: Site, ops: grids.OpCells) -> dict[str | None, grids.Grid]:
    """For each backend, its own ops with its own column first."""
    own = {name: {op: row for op, row in ops.items() if name in row} for name in site.backends}
    return {
        name: grids.fitted(grids.by_backend(site, cells, first=name))
        for name, cells in own.items()
        if cells
    }


def _causes(site: Site) -> dict[str, Listing[Row]]:
    """By backend, its largest causes."""
    by = ["backend", "cause"]
    causes = site.failures.group_by(by).len("tests").drop_nulls("cause")
    causes = causes.sort("tests", "cause", descending=[True, False])
    kept, sizes = first_of_each(causes, "backend", most=_CAUSES, budget=1_000)
    more = (
        site.failures.lazy()
        .filter(pl.col("cause").is_in(kept["cause"].implode()))
        .group_by(by)
        .agg(
            new=(pl.col("account") == "new").sum(),
            ops=pl.col("op").filter(~pl.col("victim")).drop_nulls().n_unique(),
        )
    )
    return grouped(kept.join(more.collect(), on=by, maintain_order="left"), "backend", sizes)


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
    """By backend and reason, the ops that are only skipped, or that only other backends test."""
    states = site.op_states
    skipped = (
        site.run.tests.lazy()
        .select("backend", "op", "status", "message")
        .filter(status="skipped")
        .join(states.lazy().filter(state="skipped"), on=["backend", "op"], how="semi")
        .select("backend", "op", gist(length=300))
    )
    tested = states.filter(pl.col("pairs") > 0).select("backend", "op")
    untested = (
        tested.select("backend")
        .unique()
        .join(tested.select("op").unique(), how="cross")
        .join(tested, on=["backend", "op"], how="anti")
        .with_columns(message=pl.lit(_NO_TEST))
    )
    reasons = (
        pl.concat([skipped, untested.lazy()])
        .group_by("backend", "message")
        .agg(ops=pl.col("op").unique().sort().head(_OPS_PER_REASON), total=pl.col("op").n_unique())
        .with_columns(is_skip=pl.col("message").ne_missing(_NO_TEST))
        .sort("is_skip", "total", "message", descending=[False, True, False])
        .collect()
    )
    kept, sizes = first_of_each(reasons, "backend", most=40, budget=1_000)
    return grouped(kept, "backend", sizes)
