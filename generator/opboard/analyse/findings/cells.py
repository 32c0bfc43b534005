"""The passing tests that a group of failures is set against, counted in cells."""

from math import exp, log

import polars as pl

from opboard.analyse.counting import IS_FAILING, IS_PASSING
from opboard.analyse.ids import per_dtype

NEARLY_ALL = 0.85
FEWEST = 3
# How unlikely by chance a concentration must be. Picking the best part of a group finds
# coincidences more easily than taking all of it, so a part needs more.
CHANCE_FOR_ALL = 1e-3
CHANCE_FOR_PART = 1e-6

# A test with no op is about its suite.
SUBJECT = pl.coalesce("op", "suite").alias("subject")
DTYPE = pl.col("dtype_column")


def tally_cells(tests: pl.DataFrame) -> pl.DataFrame:
    """How many tests `ran` and were `passing`, by `backend`, `subject` and `dtype_column`."""
    cells = (
        tests.lazy()
        .filter(IS_PASSING | IS_FAILING, ~pl.col("victim"))
        .group_by("backend", SUBJECT, DTYPE)
        .agg(passing=IS_PASSING.sum(), ran=pl.len())
    )
    return per_dtype(cells.collect())


def cells_like(cells: pl.DataFrame, tests: pl.DataFrame, *columns: str) -> pl.DataFrame:
    """The cells that agree with some of the tests in these columns."""
    wanted = per_dtype(tests.select(columns)) if "dtype_column" in columns else tests
    values = {column: wanted[column].unique().to_list() for column in columns}
    cells = cells.filter(_is_one_of(column, some) for column, some in values.items())
    # A join costs far more, and adds nothing unless two columns vary.
    if sum(len(some) > 1 for some in values.values()) < 2:
        return cells
    return cells.join(wanted.select(columns), on=columns, how="semi", nulls_equal=True)


def count_ran(cells: pl.DataFrame) -> int:
    return int(cells["ran"].sum())


def pass_share(cells: pl.DataFrame) -> float:
    """The share of the cells' tests that passed; 0 if none ran."""
    return int(cells["passing"].sum()) / max(count_ran(cells), 1)


def on_main_backend(tests: pl.DataFrame) -> pl.DataFrame:
    """The tests of the backend that has nearly all of them, or all if none has."""
    if tests["backend"].n_unique() == 1:
        return tests
    main = tests.filter(pl.len().over("backend") >= NEARLY_ALL * tests.height)
    return main if main.height else tests


def stands_out(hits: int, size: int, share: float) -> bool:
    """Whether `hits` of `size` failures is far more than their `share` of the tests explains."""
    seen = hits / size
    if not 0 < share < seen:
        return False
    # Chernoff's bound on the binomial tail.
    divergence = seen * log(seen / share)
    if seen < 1:
        divergence += (1 - seen) * log((1 - seen) / (1 - share))
    chance = exp(-size * divergence)
    if seen >= NEARLY_ALL:
        return chance < CHANCE_FOR_ALL
    return chance < CHANCE_FOR_PART and seen >= 3 * share


def _is_one_of(column: str, values: list[str | None]) -> pl.Expr:
    if len(values) == 1:
        return pl.col(column).eq_missing(pl.lit(values[0]))  # far quicker than a look-up
    return pl.col(column).is_in(values, nulls_equal=True)
