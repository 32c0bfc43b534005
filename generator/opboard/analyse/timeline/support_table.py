"""The support matrix as a table for a library's users, with the reasons for what does not work."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import polars as pl

from opboard.analyse.causes import title_column
from opboard.analyse.counting import IS_FAILING, IS_PASSING
from opboard.analyse.ids import dtype_order, per_dtype
from opboard.analyse.known import Entry, mark_known
from opboard.analyse.model import Run
from opboard.analyse.timeline import support
from opboard.analyse.timeline.record import Timeline
from opboard.errors import InputError, SettingsError
from opboard.settings.schema import Expected

_MOST_REASONS = 3
_LONGEST_REASON = 300


@dataclass(frozen=True)
class SupportTable:
    run: Run
    backend: str  # if it is given, the columns are its dtypes; else they are the backends
    columns: list[str | None]  # None stands for the tests with no dtype
    cells: pl.DataFrame  # `op`, `column`, `state`, and `reasons` with the commonest first


def support_table(
    run: Run, timeline: Timeline, expected: Expected, results: pl.DataFrame, backend: str = ""
) -> SupportTable:
    """The state of each op by backend, or by dtype on one backend.

    `run` is the last of the timeline, and `results` are its tests `with_reasons`.
    """
    tests = support.op_tests(timeline.tests, support.is_removed(timeline.tests, run, expected))
    if tests.is_empty():
        raise InputError("No test of the run has an op. `opboard show` suggests what to set.")
    names = list(dict.fromkeys([*run.backends, *tests["backend"].unique().sort()]))
    column = "backend"
    if backend:
        chosen = next((name for name in names if name.lower() == backend.lower()), None)
        if chosen is None:
            raise SettingsError(f"There is no backend {backend}, only {', '.join(names)}.")
        backend, column = chosen, "dtype_column"
        tests, results = tests.filter(backend=backend), per_dtype(results.filter(backend=backend))
    by = support.PAIR if backend else ("op", "backend")
    reasons = (
        results.group_by("op", column, "reason")
        .agg(pl.len(), fails=IS_FAILING.any())
        .sort("fails", "len", "reason", descending=[True, True, False])
        .group_by("op", column)
        .agg(reasons=pl.col("reason").head(_MOST_REASONS))
    )
    states = support.support(support.pair_histories(tests), by)
    used = set(states[column])
    columns: list[str | None] = [None] * (None in used)
    columns += (
        sorted(used - {None}, key=dtype_order) if backend else [n for n in names if n in used]
    )
    rank = pl.col("column").replace_strict(columns, range(len(columns)))
    cells = states.join(reasons, ["op", column], "left", nulls_equal=True).select(
        "op",
        pl.col(column).alias("column"),
        "state",
        pl.when(pl.col("state") != "works").then("reasons").fill_null([]),
    )
    return SupportTable(
        run, backend, columns, cells.sort(pl.col("op").str.to_lowercase(), "op", rank)
    )


def with_reasons(run: Run, known: Sequence[Entry], today: date) -> pl.DataFrame:
    """The tests that did not pass, with a known failure's `reason`, else their cause or message."""
    tests = mark_known(
        run.tests.drop_nulls("op").remove(IS_PASSING | pl.col("victim")), known, today
    )
    reason = pl.coalesce(
        pl.lit(pl.Series([entry.reason for entry in known], dtype=pl.String)).gather("known"),
        title_column(run.causes.values()),
        pl.col("message").str.extract(r"\S.*", 0),
    )
    reasons = tests.select(*support.PAIR, "status", reason=reason.str.head(_LONGEST_REASON))
    return reasons.drop_nulls("reason")
