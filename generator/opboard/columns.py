"""The columns of the table of tests: those that the history stores, and those derived from them.

To store another, add a line to `STORED` and a field to `read.report.Case`. Older parts read as its
default, its text is masked, and it reaches every row of `Run.tests`.
"""

from typing import NamedTuple

import polars as pl

from opboard.records import STATUSES

STATUS = pl.Enum(STATUSES)
NAMES = pl.List(pl.String)


class Column(NamedTuple):
    dtype: pl.DataType
    default: object = None  # where the input, or a part from an older release, does not say
    from_any_try: bool = False  # if the result that stands lacks it, another of the test may tell


# One row per test per file, with that file's retries already merged.
STORED = {
    "source": Column(pl.String()),  # the path of one of the reading's sources
    "position": Column(pl.UInt32()),  # the order of running within the source
    "suite": Column(pl.String()),
    "classname": Column(pl.String()),
    "name": Column(pl.String()),
    "status": Column(STATUS),
    "flaky": Column(pl.Boolean(), default=False),  # it passed on a retry
    "attempts": Column(pl.UInt16(), default=1),
    "seconds": Column(pl.Float64(), from_any_try=True),
    "message": Column(pl.String()),
    "trace": Column(pl.String()),
    "file": Column(pl.String(), from_any_try=True),
    "line": Column(pl.UInt32(), from_any_try=True),
    # Stored only where the report declares them. Analysis fills in the rest.
    "backend": Column(pl.String()),
    "config": Column(pl.String()),
    "op": Column(pl.String(), from_any_try=True),
    "dtype": Column(pl.String(), from_any_try=True),
}
RESULTS = pl.Schema({name: column.dtype for name, column in STORED.items()})

# What joining a run's parts adds to each test.
ASSEMBLED = (
    "key",  # a hash of the test's identity, for joins; it varies with polars, so never publish it
    "check",  # as the id spells it, like `device` and `dtype`
    "device",
    "op_in_id",  # the id's own spelling, where `op` is another test's
    "dtype_column",  # the one name that all spellings of the dtype share
    "job",  # where it ran, like `shard` and `url`
    "shard",
    "url",
)

# What analysing the run adds.
ANALYSED = (
    "cause",  # for a failure, its id in `Run.causes`
    "retried_cause",  # for a retried test, the cause of its failed try, where that is recorded
    "mismatch",  # how far off a failure's numbers were, or a failed try's
    "size",  # for a failure, the size of its mismatch; sizes compare by how serious they are
    "victim",  # the test failed only as fallout, so it says nothing about its op
    "owners",  # a list of names, which `load.owners` fills
    # Once the run is judged on a timeline:
    "letter",  # its result, as `analyse.timeline.letters` spells it
    "why_no_flake",  # why the failure of a flaky test is no flake
)


def with_defaults(rows: pl.DataFrame) -> pl.DataFrame:
    """The rows with every stored column, and its default wherever they give no value."""
    return rows.with_columns(
        pl.col(name).fill_null(column.default)
        if name in rows
        else pl.lit(column.default, column.dtype).alias(name)
        for name, column in STORED.items()
        if name not in rows or column.default is not None
    )
