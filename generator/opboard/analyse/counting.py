"""Counts and rates."""

import polars as pl

from opboard.analyse.model import Counts
from opboard.records import FAILING, PASSING, STATUSES

IS_FAILING = pl.col("status").is_in(FAILING)
IS_PASSING = pl.col("status").is_in(PASSING)

# In the order of the fields of Counts.
TALLIES = (
    pl.len().alias("tests"),
    *((pl.col("status") == status).sum().alias(status) for status in STATUSES),
    pl.col("flaky").sum(),
    # Whole milliseconds add up the same in any order, so a site is the same in every build.
    ((pl.col("seconds") * 1000).round().sum() / 1000).alias("seconds"),
)


def count(tests: pl.DataFrame) -> Counts:
    return Counts(*tests.select(TALLIES).row(0))


def count_by(tests: pl.DataFrame, column: str) -> dict[str, Counts]:
    groups = tests.lazy().group_by(column).agg(TALLIES).drop_nulls(column).sort(column)
    return {name: Counts(*numbers) for name, *numbers in groups.collect().iter_rows()}


def largest_first(values: pl.Series, most: int | None = None) -> pl.DataFrame:
    """Each value and how often it occurs. Ties go by value, to keep the order fixed."""
    sizes = values.drop_nulls().rename("value").value_counts().lazy()
    return sizes.sort("count", "value", descending=[True, False]).slice(0, most).collect()


def most_common(values: pl.Series, most: int | None = None) -> list[str]:
    """The distinct values, the most frequent first."""
    return largest_first(values, most).to_series().to_list()
