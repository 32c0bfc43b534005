"""A failing test's error over the recent runs."""

from collections.abc import Sequence
from math import log10

import polars as pl

from opboard.analyse.model import Board, RunSummary
from opboard.analyse.timeline import letters
from opboard.render.site.views.charts import Chart, Value, chart
from opboard.render.text.mismatches import Mismatch, amount

_RUNS = 30
_MOST_TESTS = 1_000


def error_trends(board: Board, failures: pl.DataFrame) -> dict[int, Chart]:
    """By key, for the first numerical `failures`, if they have an earlier result to show."""
    runs = board.runs[-_RUNS:]
    first = len(board.runs) - len(runs)
    recent = letters.LETTERS.str.tail(len(runs))
    has_a_past = recent.str.count_matches(f"[{letters.PASSING}{letters.FAILING}]") > 1
    tests = failures.lazy().filter(pl.col("size").is_not_null(), has_a_past).head(_MOST_TESTS)
    rows = (
        board.failed_tries.lazy()
        .filter(pl.col("run") >= first, pl.col("mismatch").is_not_null())
        .select("key", "mismatch", index=pl.col("run") - first)
        .join(tests.select("key", recent), on="key")
        .group_by("key", "letters")
        .agg("index", "mismatch")
    )
    return {
        key: _trend(runs, results, dict(zip(indexes, mismatches, strict=True)))
        for key, results, indexes, mismatches in rows.collect().iter_rows()
    }


def _trend(runs: Sequence[RunSummary], results: str, mismatches: dict[int, Mismatch]) -> Chart:
    """One test's chart, on a logarithmic scale from passing up to NaN."""
    finite = {index: m for index, m in mismatches.items() if m["size"] != "non-finite"}
    has_tolerance = all(mismatch["times"] is not None for mismatch in finite.values())
    if not has_tolerance:
        finite = {index: {**mismatch, "times": None} for index, mismatch in finite.items()}
    values = {
        index: Value(log10(m["times"] or m["abs"] or m["rel"] or 1), amount(m))
        for index, m in finite.items()
    }
    heights = [value.number for value in values.values()]
    passing = Value(min([0, *heights]) if has_tolerance else min(heights) - 1, "passes")
    top = max([passing.number, *heights]) + 1
    values = {index: Value(top, amount(m)) for index, m in mismatches.items()} | values
    points = [
        values.get(index) or (passing if letter in letters.PASSING else None)
        for index, letter in enumerate(results)
    ]
    return chart("Error over the runs", runs, points, floor=passing)
