"""Which failures are far worse than in which other runs, for comparing any two in a browser."""

import polars as pl

from opboard.analyse.numerics.growth import with_worst
from opboard.analyse.numerics.sizes import is_worse
from opboard.analyse.timeline import letters
from opboard.analyse.timeline.record import KEPT_RUNS

# Each is set against every kept failure of its test, so the work needs a bound.
_MOST_SUSPECTS = 10_000


def worse_pairs(failed_tries: pl.DataFrame, runs: int) -> tuple[pl.DataFrame, int]:
    """Each failure's `key`, `run` and the `old_runs` than which it is `worse`, as `diff` has it.

    The number is the first of the `runs` from which on no pair is left out.
    """
    mismatch, run, old_run = pl.col("mismatch"), pl.col("run"), pl.col("old_run")
    measured = failed_tries.select("key", "run", "letter", "cause", "mismatch").drop_nulls(
        "mismatch"
    )
    least = pl.struct(mismatch.struct.field(name).min() for name in ("size", "abs", "rel"))
    suspects = (
        measured.join(measured.group_by("key").agg(least=least), on="key")
        .filter(is_worse(mismatch, pl.col("least")))
        .sort("run", descending=True)
    )
    first = max([0, runs - KEPT_RUNS, *(suspects["run"].slice(_MOST_SUSPECTS, 1) + 1)])
    earlier = with_worst(measured.join(suspects, on="key", how="semi").sort("run"))
    olds = earlier.filter(pl.col("letter").is_in([*letters.FAILING]), run >= first).select(
        "key", "cause", "worst", old_run="run", old_mismatch="mismatch"
    )
    # A base that is later than the head is taken by itself.
    is_step = is_worse(mismatch, pl.col("worst")) | (old_run > run)
    pairs = (
        suspects.lazy()
        .filter(run >= first)
        .join(olds.lazy(), on=["key", "cause"])
        .filter(is_worse(mismatch, pl.col("old_mismatch")), is_step)
        .group_by("key", "run")
        .agg(old_runs=old_run.sort())
        .sort("key", "run")
    )
    return pairs.collect(), first
