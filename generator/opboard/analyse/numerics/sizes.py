"""The size of a mismatch: whether it is rounding, lost precision, a wrong result or NaN."""

from typing import Literal, get_args

import polars as pl

Size = Literal["near", "imprecise", "wrong", "non-finite"]
SIZES: tuple[Size, ...] = get_args(Size)  # the least serious first
SIZE_TYPE = pl.Enum(SIZES)

# The `mismatch` column of a run's tests. A number that the message does not give is null.
MISMATCH = pl.Struct(
    {
        "size": SIZE_TYPE,
        "times": pl.Float64,  # by what factor one tolerance must grow for the test to pass
        "abs": pl.Float64,
        "rel": pl.Float64,  # infinite where zero was expected
        "atol": pl.Float64,
        "rtol": pl.Float64,
        "differing": pl.UInt32,
        "elements": pl.UInt32,
    }
)

NEAR = 10  # times the tolerance
# docs/numerics.md says how these were chosen.
_SMALL = 0.05
_COARSE, _MOST_COARSE = 30, 0.3  # times `rtol`, for dtypes with few digits
_NOISE = 5_000  # times `atol`
_NOISE_AT_ZERO = 1e-6
# Random inputs move an error, but seldom both its differences by so much.
_FAR = 100
_FAR_INTO_WRONG = 5
# Less than 10, so that an entry for errors of one power of ten holds none that grew by `_FAR`.
_ALIKE = 5


def times_tolerance() -> pl.Expr:
    """The lesser of `abs` / `atol` and `rel` / `rtol`; null without a tolerance."""
    ratios = (pl.col("abs") / pl.col("atol"), pl.col("rel") / pl.col("rtol"))
    return pl.min_horizontal(pl.when(ratio.is_finite()).then(ratio) for ratio in ratios)


def size_of(*, non_finite: pl.Expr, integers: pl.Expr) -> pl.Expr:
    """The size, from the columns `times`, `abs`, `rel`, `atol` and `rtol`."""
    absolute, relative = pl.col("abs"), pl.col("rel")
    # Relative error misleads near zero, but only `atol` says what counts as zero in this test.
    is_noise = (absolute <= _SMALL) & (absolute <= _NOISE * pl.col("atol"))
    is_noise |= relative.is_infinite() & (absolute <= _NOISE_AT_ZERO)
    small = (_COARSE * pl.col("rtol").fill_null(0)).clip(_SMALL, _MOST_COARSE)
    return (
        pl.when(non_finite)
        .then(pl.lit("non-finite"))
        .when(pl.col("times") <= NEAR * (1 + 1e-9))
        .then(pl.lit("near"))
        .when(~integers & ((relative <= small) | is_noise))
        .then(pl.lit("imprecise"))
        .otherwise(pl.lit("wrong"))
        .cast(SIZE_TYPE)
    )


def worst_first(failures: pl.DataFrame) -> pl.DataFrame:
    """The failures by size, then by times the tolerance. Those with no mismatch come last."""
    field = pl.col("mismatch").struct.field
    return failures.sort(
        "size", field("times"), field("rel"), descending=True, nulls_last=True, maintain_order=True
    )


def worst_of(mismatches: pl.Expr) -> pl.Expr:
    """The greatest `size`, `abs` and `rel` among some mismatches, for `is_worse`."""
    field = mismatches.struct.field
    size = field("size").sort(nulls_last=False).last()
    return pl.struct(size, field("abs").max(), field("rel").max())


def is_worse(mismatch: pl.Expr, worst: pl.Expr) -> pl.Expr:
    """Whether a mismatch is worse in kind than the `worst` before it, or far larger."""
    size, old_size = mismatch.struct.field("size"), worst.struct.field("size")
    pairs = [(mismatch.struct.field(name), worst.struct.field(name)) for name in ("abs", "rel")]
    # An infinite relative difference only says that a zero was expected.
    growths = [pl.when(new.is_finite(), old.is_finite()).then(new / old) for new, old in pairs]
    least, most = pl.min_horizontal(growths), pl.max_horizontal(growths)
    worse = (
        pl.when((size == "near") | (size < old_size) | (old_size == "non-finite"))
        .then(statement=False)
        .when((size > old_size) & ((size == "non-finite") | least.is_null()))
        .then(statement=True)
        .when((size == "wrong") & (size > old_size))
        .then(most >= _FAR_INTO_WRONG)
        .otherwise(least >= _FAR)
    )
    return worse.fill_null(value=False)


def is_within(mismatch: pl.Expr, limit: pl.Expr) -> pl.Expr:
    """Whether `limit` has the mismatch's size or a worse one, and a difference about as large."""
    size = mismatch.struct.field("size")
    pairs = [(mismatch.struct.field(name), limit.struct.field(name)) for name in ("abs", "rel")]
    is_measured = (size != "non-finite") & pl.any_horizontal(new.is_finite() for new, _ in pairs)
    is_alike = pl.coalesce(new <= _ALIKE * most for new, most in pairs).fill_null(value=False)
    within = (size <= limit.struct.field("size")) & (is_alike | ~is_measured.fill_null(value=False))
    return within.fill_null(value=False)
