"""Rank the tests whose result changes for no reason of the code's."""

import polars as pl

from opboard.analyse.model import IDENTITY
from opboard.analyse.timeline.letters import FAILING, FLAKY, LETTERS, PASSING

RECENT_RUNS = 30
# A break and its fix are two flips, so flakiness starts at three.
FLIPS = 3
# This many failures in a row, up to now, are a break whatever came before.
STAYED_BROKEN = 2


def rank_flaky(timeline: pl.DataFrame) -> pl.DataFrame:
    """The timeline's flaky tests, worst first, with their `retries` and `flips`."""
    recent = LETTERS.str.tail(RECENT_RUNS)
    results = recent.str.replace_all(f"[^{PASSING}{FAILING}]", "")
    stretches = results.str.count_matches(f"[{PASSING}]+|[{FAILING}]+")
    retries, flips = pl.col("retries"), pl.col("flips")
    return (
        timeline.filter(recent.str.contains(f"[{FLAKY}{FAILING}]"))
        .filter(~results.str.contains(f"[{FAILING}]{{{STAYED_BROKEN}}}$"))
        .with_columns(retries=recent.str.count_matches(FLAKY), flips=stretches - 1)
        .filter((retries > 0) | (flips >= FLIPS))
        .sort(-(2 * retries + flips).cast(pl.Int64), *IDENTITY)
    )
