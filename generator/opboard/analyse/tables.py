"""What all tables of tests share: the columns that identify a test, and joins by its `key`."""

import polars as pl

# The columns that tell one test from another.
IDENTITY = ("backend", "config", "suite", "classname", "name")
BACKEND_CONFIG = ("backend", "config")

# The class without its module; empty for a plain function.
OWN_CLASS = (
    pl.col("classname")
    .str.strip_prefix(pl.col("suite"))
    .str.extract(r"([^.]*)$")
    .alias("own_class")
)

# The class that PyTorch made one for a device from: `TestCommon` for `test_ops.TestCommonCUDA`.
GENERIC_CLASS = (
    pl.col("classname")
    .str.replace(r"^.*\.", "")
    .str.strip_suffix(pl.col("device").fill_null("").str.to_uppercase())
    .str.strip_suffix("PRIVATEUSE1")
    .alias("generic_class")
)


def in_order(tests: pl.DataFrame) -> pl.DataFrame:
    """The tests sorted by `IDENTITY`. One struct sorts four times as fast as its columns do."""
    if tests.is_sorted(IDENTITY):
        return tests
    return tests[tests.select(pl.struct(IDENTITY).arg_sort()).to_series()]


def beside(tests: pl.DataFrame, more: pl.DataFrame) -> pl.DataFrame:
    """The tests with the columns of `more`, by a left join on `key`.

    It copies neither `tests`, nor `more` if that has the same rows.
    """
    keys = tests["key"]
    if not keys.equals(more["key"]):
        if more.height > 4 * tests.height:
            more = more.filter(is_among(keys))
        more = keys.to_frame().join(more, on="key", how="left", maintain_order="left")
    return tests.hstack(more.drop("key"))


def is_among(keys: pl.Series) -> pl.Expr:
    """Whether a row's test has one of these keys."""
    return pl.col("key").is_in(keys.implode())
