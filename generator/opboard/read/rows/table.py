"""Turn the cases of many files into the table of results."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from io import BytesIO
from typing import IO

import msgspec
import polars as pl

from opboard.columns import RESULTS, with_defaults
from opboard.read.report import Case
from opboard.read.rows.cleaning import clean_rows
from opboard.read.rows.retries import merge_attempts

_BATCH = 15_000  # cases; small files share one conversion
_CASE_COLUMNS = {
    **{column: kind for column, kind in RESULTS.items() if column in Case.__struct_fields__},
    "attempt": pl.UInt32(),
}
_SUBTEST = r"(?s)^(test[0-9A-Za-z_]*) [\[(].*[\])]$"
_ONE_TEST = ("source", "backend", "config", "suite", "classname", "name")


class Table:
    """Cases reach polars as JSON lines, which it converts on another core while Python reads on."""

    def __init__(self) -> None:
        self._converter = ThreadPoolExecutor(1)
        self._batches: list[Future[pl.DataFrame]] = []
        self._lines: list[IO[bytes]] = []
        self._sizes: dict[str, int] = {}  # how many of the lines each source has
        self._waiting = 0

    def add(self, source: str, cases: list[Case]) -> None:
        """Move the cases out of the list and into the table, so that none is held twice."""
        if not cases:
            return
        self._sizes[source] = len(cases)
        self._waiting += len(cases)
        while cases:
            self._lines.append(BytesIO(msgspec.json.Encoder().encode_lines(cases[:_BATCH])))
            del cases[:_BATCH]
        if self._waiting >= _BATCH:
            self._batches.append(self._converter.submit(_convert, self._lines, self._sizes))
            self._lines, self._sizes, self._waiting = [], {}, 0

    def results(self, logs: Sequence[str] = ()) -> pl.DataFrame:
        """The rows of all files. `logs` are the sources that are console logs."""
        last = _convert(self._lines, self._sizes) if self._lines else RESULTS.to_frame()
        self._converter.shutdown()
        rows = pl.concat([*(batch.result() for batch in self._batches), last])
        return _with_subtests_as_logged(rows, logs) if logs else rows


def _convert(lines: list[IO[bytes]], sizes: dict[str, int]) -> pl.DataFrame:
    places = (
        pl.LazyFrame({"source": list(sizes), "size": list(sizes.values())})
        .select("source", position=pl.int_ranges("size", dtype=pl.UInt32))
        .explode("position")
    )
    cases = pl.scan_ndjson(lines, schema=_CASE_COLUMNS).with_columns(pl.col("attempt").fill_null(1))
    rows = pl.concat([places, cases], how="horizontal").collect()
    return _merged(clean_rows(with_defaults(rows)))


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
