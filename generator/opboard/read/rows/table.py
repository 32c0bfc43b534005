"""Turn the cases of many files into the table of results."""

from collections.abc import Sequence
from concurrent.futures import Future, wait
from functools import reduce
from operator import iadd

import polars as pl

from opboard.background import in_background
from opboard.columns import RESULTS, with_defaults
from opboard.read.report import Case, Columns
from opboard.read.rows.cleaning import clean_rows
from opboard.read.rows.retries import merge_attempts

_BATCH = 30_000  # cases; small files share one conversion
_CASE_COLUMNS = {name: {**RESULTS, "attempt": pl.UInt32()}[name] for name in Case.__struct_fields__}
_SUBTEST = r"(?s)^(test[0-9A-Za-z_]*) [\[(].*[\])]$"
_ONE_TEST = ("source", "backend", "config", "suite", "classname", "name")


class Table:
    """Cases become rows batch by batch, on another core while the caller reads on."""

    def __init__(self) -> None:
        self._batches: list[Future[pl.DataFrame]] = []
        self._pieces: list[Columns] = []
        self._sizes: dict[str, int] = {}  # how many of the waiting cases each source has
        self._waiting = 0

    def add(self, source: str, cases: list[Columns]) -> None:
        """Move the cases out of the list and into the table, so that none is held twice."""
        if not cases:
            return
        self._sizes[source] = sum(len(piece[0]) for piece in cases)
        self._waiting += self._sizes[source]
        self._pieces += cases
        cases.clear()
        if self._waiting >= _BATCH:
            wait(self._batches[-2:-1])  # or batches pile up behind a fast reader
            self._batches.append(in_background(_convert, self._pieces, self._sizes))
            self._pieces, self._sizes, self._waiting = [], {}, 0

    def results(self, logs: Sequence[str] = ()) -> pl.DataFrame:
        """The rows of all files. `logs` are the sources that are console logs."""
        last = _convert(self._pieces, self._sizes) if self._pieces else RESULTS.to_frame()
        rows = pl.concat([*(batch.result() for batch in self._batches), last])
        return _with_subtests_as_logged(rows, logs) if logs else rows


def _convert(pieces: list[Columns], sizes: dict[str, int]) -> pl.DataFrame:
    places = (
        pl.DataFrame({"source": list(sizes), "size": list(sizes.values())})
        .select("source", position=pl.int_ranges("size", dtype=pl.UInt32))
        .explode("position")
    )
    columns = zip(_CASE_COLUMNS.items(), zip(*pieces, strict=True), strict=True)
    cases = [pl.Series(name, reduce(iadd, parts, []), kind) for (name, kind), parts in columns]
    pieces.clear()
    seconds = pl.when(pl.col("seconds").is_finite()).then("seconds")
    return _merged(clean_rows(with_defaults(places.hstack(cases).with_columns(seconds))))


def _with_subtests_as_logged(rows: pl.DataFrame, logs: Sequence[str]) -> pl.DataFrame:
    """The rows with the subtests that a report lists merged into the one test that its log has."""
    if not rows["name"].str.contains(" ", literal=True).any():
        return rows
    name = pl.col("name")
    test = name.str.extract(_SUBTEST)
    is_logged = test.is_in(name.filter(pl.col("source").is_in(logs)).implode())
    names = rows.select(name=pl.when(is_logged).then(test).otherwise(name))["name"]
    return rows if names.equals(rows["name"]) else _merged(rows.with_columns(names, attempt=1))


def _merged(rows: pl.DataFrame) -> pl.DataFrame:
    merged = merge_attempts(rows.with_columns(from_log=False), _ONE_TEST).select(RESULTS.names())
    return merged if len(merged) == len(rows) else merged.sort("source", "position")
