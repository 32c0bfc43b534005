"""Whether a failure's error has grown, given the test's earlier failures.

A *step* is a failure that has become non-finite, or is far worse than any before it.
"""

import polars as pl

from opboard.analyse.numerics.sizes import MISMATCH, SIZE_TYPE, SIZES, is_worse
from opboard.analyse.tables import is_among

_WRONG = pl.lit(pl.Series([{"size": "wrong"}], dtype=MISMATCH)).first()
# A comparison that fails in full and gives no numbers, as for a wrong shape, is no small miss.
# Without a trace the numbers may only have been cut off.
MISMATCH_OR_WRONG = pl.coalesce("mismatch", pl.when(pl.col("trace").is_not_null()).then(_WRONG))

_NOW = pl.col("is_now")


def steps(failures: pl.DataFrame, failed_tries: pl.DataFrame) -> pl.Series:
    """The keys of the failures that are a step. `failed_tries` is the timeline's."""
    if failures.is_empty():
        return failures["key"]
    return _records(failures, failed_tries).filter("is_step", _NOW)["key"]


def grown(failures: pl.DataFrame, failed_tries: pl.DataFrame) -> pl.DataFrame:
    """The failures that are a step, or have not come back from an earlier one.

    Each has its `key`, and the mismatch of its latest step as `grown_to`.
    """
    records, mismatch = _records(failures, failed_tries), pl.col("mismatch")
    jumps = records.filter("is_step").group_by("key")
    now = records.filter(_NOW).join(
        jumps.agg(settled=pl.first("worst"), grown_to=mismatch.last()), on="key"
    )
    return now.filter(pl.col("is_step") | is_worse(mismatch, pl.col("settled"))).select(
        "key", "grown_to"
    )


def with_worst(mismatches: pl.DataFrame) -> pl.DataFrame:
    """Rows of `key` and `mismatch` in order of time, with the test's `worst` so far."""
    field = pl.col("mismatch").struct.field
    is_finite = field("size") != "non-finite"
    size, absolute, relative = (
        pl.when(is_finite).then(value).cum_max().forward_fill().over("key")
        for value in (field("size").to_physical(), field("abs"), field("rel"))
    )
    # A NaN of long ago excuses nothing, but one in the last failure does.
    size = pl.when(~is_finite).then(SIZES.index("non-finite")).otherwise(size)
    size = size.replace_strict(range(len(SIZES)), SIZES, return_dtype=SIZE_TYPE)
    return mismatches.with_columns(worst=pl.struct(size=size, abs=absolute, rel=relative))


def _records(failures: pl.DataFrame, failed_tries: pl.DataFrame) -> pl.DataFrame:
    """Each test's mismatches in order, with the `worst` before each and whether it `is_step`.

    A test whose mismatch never varied has no step, and is left out, as work by test is slow.
    """
    now = failures.select("key", MISMATCH_OR_WRONG, is_now=True)
    tests = failures.select("key", cause_now="cause", is_measured=pl.col("mismatch").is_not_null())
    past = (
        failed_tries.select("key", "cause", "run", "mismatch")
        .join(tests, on="key")
        .filter(pl.col("mismatch").is_not_null())
        .filter(pl.col("is_measured") | (pl.col("cause") == pl.col("cause_now")))
        .sort("run")
        .select("key", "mismatch", is_now=False)
    )
    records = pl.concat([past, now])
    keys = records["key"].filter(records.select("key", "mismatch").hash_rows().is_first_distinct())
    return (
        with_worst(records.filter(is_among(keys.filter(keys.is_duplicated()))))
        .with_columns(pl.col("worst").shift().over("key"))
        .with_columns(is_step=is_worse(pl.col("mismatch"), pl.col("worst")))
    )
