"""Make one row of all the rows that tell of one test."""

from collections.abc import Sequence

import polars as pl

from opboard.columns import STATUS, STORED
from opboard.read import limits
from opboard.records import FAILING, PASSING

_SEVERITY = {"skipped": 0, "passed": 1, "xpassed": 2, "xfailed": 3, "error": 4, "failed": 5}
_status = pl.col("status")
_failing = _status.is_in(FAILING)

# The row with the greatest of these stands.
_PRECEDENCE = {
    "ran": _status != "skipped",
    "latest": pl.col("attempt"),
    "failing": _failing,
    "from_report": ~pl.col("from_log"),
    "severity": _status.replace_strict(_SEVERITY, return_dtype=pl.UInt8),
}
_DETAILS = tuple(name for name, column in STORED.items() if column.from_any_try)
# These explain one outcome, so a skip's reason never lands on a pass.
_TEXTS = ("message", "trace")


def merge_attempts(rows: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
    """One row for each value of `keys`, in no promised order.

    `rows` has the columns of RESULTS, `attempt` (higher only for an evidenced retry) and
    `from_log`. Any other column keeps the value of the row that stands.
    """
    # Equal hashes only send a row the long way, where the keys themselves are compared.
    hashes = rows.select(keys).hash_rows()
    if hashes.n_unique() == rows.height:
        return rows
    repeated = hashes.is_duplicated()
    return pl.concat([rows.filter(~repeated), _merge(rows.filter(repeated), keys)], rechunk=True)


def _merge(rows: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
    """Decide on a table of small numbers, then fetch each value from the row that supplies it."""
    outcomes = _outcomes(_ranked(rows, keys))
    return rows[outcomes["row"]].with_columns(
        *outcomes.select("status", "flaky", "attempts"),
        *(rows[column].gather(outcomes[column]) for column in (*_DETAILS, *_TEXTS)),
    )


def _ranked(rows: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
    """The rows of each test together, the one that stands first. A value is shown by its row."""
    row = pl.col("row")
    return (
        rows.with_row_index("row")
        .select(
            "row",
            "status",
            "flaky",
            "attempts",
            "position",
            *(pl.when(pl.col(c).is_not_null()).then(row).alias(c) for c in (*_DETAILS, *_TEXTS)),
            test=row.first().over(keys),
            source=pl.col("source").rank("dense"),
            content=rows.hash_rows(),  # settles the last ties, whatever the order of the rows
            **_PRECEDENCE,
        )
        .sort(
            ["test", *_PRECEDENCE, "source", "position", "content"],
            descending=[False, *[True] * len(_PRECEDENCE), False, False, False],
        )
    )


def _outcomes(ranked: pl.DataFrame) -> pl.DataFrame:
    stands = _status.first().over("test")
    is_last_try = pl.col("latest") == pl.col("latest").first().over("test")
    failed_before = _failing | pl.col("flaky")
    explains = (_status == stands) | (failed_before & stands.is_in([*FAILING, *PASSING]))
    # A report and a log of one attempt count the same tries.
    attempt = ["test", "latest"]
    tries = pl.when(pl.col("row") == pl.col("row").first().over(attempt)).then(
        pl.col("attempts").cast(pl.UInt32).max().over(attempt)
    )
    return (
        ranked.with_columns(
            *(pl.when(explains).then(column).alias(column) for column in _TEXTS),
            # pytest's XML cannot tell an unexpected pass from a pass.
            xpassed=is_last_try & (_status == "xpassed"),
            flaky=failed_before,
            attempts=tries,
        )
        .group_by("test", maintain_order=True)
        .agg(
            pl.col("row", "status").first(),
            pl.col("xpassed", "flaky").any(),
            pl.col("attempts").sum(),
            pl.col(*_DETAILS, *_TEXTS).first(ignore_nulls=True),
        )
        .with_columns(
            status=pl.when((_status == "passed") & pl.col("xpassed"))
            .then(pl.lit("xpassed", STATUS))
            .otherwise(_status),
            flaky=pl.col("flaky") & _status.is_in(PASSING),
            attempts=pl.col("attempts").clip(1, limits.ATTEMPTS).cast(pl.UInt16),
        )
    )
