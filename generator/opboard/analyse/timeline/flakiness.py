"""Which tests are flaky, and which failures are flakes.

A *streak* is a test's failed attempts in a row, up to the pass that ends them. A retry is a streak
within one run. A streak of more than `SHORT_STREAK` failed runs looks like a break and its fix, so
it is no sign of flakiness.
"""

from typing import Literal

import polars as pl

from opboard.analyse.numerics.growth import MISMATCH_OR_WRONG
from opboard.analyse.numerics.sizes import is_worse, worst_of
from opboard.analyse.tables import IDENTITY, beside, is_among
from opboard.analyse.timeline import letters
from opboard.analyse.timeline.letters import FAILING, LETTER, LETTERS, PASSING, RETRIED
from opboard.analyse.timeline.record import FAILED_TRY, Timeline

RECENT_RUNS = 30
SHORT_STREAK = 2
PASSES_FOR_ONE_STREAK = 16
# So many tests do not fail and recover in the very same runs by chance.
MANY_IN_STEP = 10
# Chance explains a streak that is at least this likely. With the rate capped, seven failed
# attempts in a row are a break for any test.
LEAST_CHANCE = 0.006
HIGHEST_RATE = 0.48

# Why the failure of a flaky test is no flake.
WhyNoFlake = Literal["flaky-other-cause", "flaky-too-long", "flaky-in-step"]

_RECENT = LETTERS.str.tail(RECENT_RUNS)
_RESULTS = _RECENT.str.replace_all(f"[^{PASSING}{FAILING}]", "")
_IS_BROKEN = _RESULTS.str.contains(f"[{letters.BROKEN}]$")
HAS_RECOVERED = _RECENT.str.contains(f"{RETRIED}|[{FAILING}].*[{PASSING}]")
_SHORT_STREAKS = _RESULTS.str.replace_all(f"[{FAILING}]{{{SHORT_STREAK + 1},}}", "")
_IS_FLAKY = (
    _RESULTS.str.contains(f"[{RETRIED}{letters.FLAKES}]")
    | (_SHORT_STREAKS.str.count_matches(f"[{FAILING}]+") >= 2)
) & ~_IS_BROKEN


def rank_flaky(tests: pl.DataFrame) -> pl.DataFrame:
    """The flaky ones of `Timeline.tests`, worst first, with their `retries` and `flips`."""
    stretches = _RESULTS.str.count_matches(f"[{PASSING}]+|[{FAILING}]+")
    return (
        tests.filter(_RECENT.str.contains(f"[{RETRIED}{FAILING}]"))
        .filter(_IS_FLAKY)
        .with_columns(retries=_RECENT.str.count_matches(RETRIED), flips=stretches - 1)
        .sort(-(2 * pl.col("retries") + pl.col("flips")).cast(pl.Int64), *IDENTITY)
    )


def unstable(tests: pl.DataFrame) -> pl.DataFrame:
    """Those of `Timeline.tests` in which one more pass proves nothing.

    They are flaky, or have lately failed again after passing. An expected failure counts as one.
    """
    flawed = f"[{letters.FLAWED}]"
    signs = f"[{RETRIED}{letters.FLAKES}]|{flawed}.*[{PASSING}].*{flawed}"
    return tests.filter(_RECENT.str.contains(signs))


def judge(tests: pl.DataFrame, timeline: Timeline) -> pl.DataFrame:
    """A run's tests with their `letter` and `why_no_flake`, given the timeline before it."""
    failures = tests.filter(pl.col("cause").is_not_null(), ~pl.col("victim"))
    failures = failures.with_columns(MISMATCH_OR_WRONG)
    failures = beside(failures.select("key", **FAILED_TRY), timeline.tests.select("key", "letters"))
    suspects = failures.filter(HAS_RECOVERED).filter(~_IS_BROKEN)
    if suspects.is_empty():
        return tests.with_columns(
            letters.letter(pl.lit(value=False)), why_no_flake=pl.lit(None, pl.String)
        )
    verdicts = _weigh(suspects, _streaks(timeline))
    flakes = verdicts.filter("is_flake")["key"]
    return beside(tests, verdicts.select("key", "why_no_flake")).with_columns(
        letters.letter(is_among(flakes))
    )


def _streaks(timeline: Timeline) -> pl.DataFrame:
    """The failed tries in recent streaks, with the run that `ended` each (null if none has yet)."""
    runs = len(timeline.run_ids)
    has_failed = is_among(timeline.failed_tries["key"])
    recovered = timeline.tests.select("key", "letters").filter(has_failed).filter(HAS_RECOVERED)
    run, is_retry = pl.col("run"), LETTER == RETRIED
    return (
        timeline.failed_tries.filter(LETTER != letters.VICTIM)
        .join(recovered, on="key")
        .with_columns(ended=run + LETTERS.str.tail(runs - run).str.find(f"[{PASSING}]"))
        .filter(pl.col("ended").fill_null(runs) >= runs - RECENT_RUNS)
        .with_columns(
            is_retry=is_retry, is_short=(~is_retry).sum().over("key", "ended") <= SHORT_STREAK
        )
    )


def _evidence(suspects: pl.DataFrame, ended: pl.DataFrame) -> pl.DataFrame:
    """The suspects with what their `ended` streaks of the present cause show.

    That is the number of `streaks`, of `short` ones, whether any `was_retry`, and a hash of their
    `ends`. `is_common` says whether the cause comes and goes in any test.
    """
    same_test = ("key", "cause")
    short_streaks = pl.col("ended").filter("is_short").n_unique()
    comes_and_goes = pl.col("is_retry").any() | (short_streaks >= 2)
    beside_retries = pl.col("is_short") & pl.col("cause").has_nulls().over("key")
    common = ended.filter(comes_and_goes.over(same_test) | beside_retries)["cause"].drop_nulls()
    mismatch = pl.col("mismatch")
    own = ended.group_by(same_test).agg(worst=worst_of(mismatch))
    suspects = suspects.join(own, on=same_test, how="left").with_columns(
        is_common=pl.col("cause").is_in(common.implode())
    )
    # A retry that left no message is taken to have had this cause only if that is likely.
    size = mismatch.struct.field("size")
    is_likely = (size == "near") | (pl.col("is_common") & size.ne_missing("non-finite"))
    had_cause = (pl.col("cause_then") == pl.col("cause")).fill_null(is_likely)
    shown = (
        suspects.remove(is_worse(mismatch, pl.col("worst")))
        .join(ended, on="key", suffix="_then")
        .filter(had_cause)
        .group_by("key")
        .agg(
            ends=pl.col("ended").unique().hash().bitwise_xor(),
            streaks=pl.col("ended").n_unique(),
            short=short_streaks,
            was_retry=pl.col("is_retry").any(),
        )
    )
    return suspects.join(shown, on="key", how="left")


def _weigh(suspects: pl.DataFrame, streaks: pl.DataFrame) -> pl.DataFrame:
    """For each suspect's `key`, whether its failure `is_flake`, or else `why_no_flake`."""
    ongoing = streaks.filter(pl.col("ended").is_null()).group_by("key")
    passes = _RECENT.str.count_matches(f"[{PASSING}]")
    # Tests that failed together before and do so again point to a commit that landed anew.
    in_step = pl.len().over("cause", "ends", "was_retry")
    one_will_do = pl.col("is_common") & (in_step == 1) & (passes >= PASSES_FOR_ONE_STREAK)
    is_repeated = pl.col("short") >= 2
    is_shown = (
        pl.col("was_retry")
        | (is_repeated & (in_step < MANY_IN_STEP))
        | ((pl.col("short") == 1) & one_will_do)
    )
    # Unlike the share of failed attempts, this rate does not grow with the length of a break.
    rate = (pl.col("streaks") / passes).clip(upper_bound=HIGHEST_RATE)
    length = pl.col("failed_attempts") + pl.col("failed_before").fill_null(0)
    is_flake = is_shown & (rate**length >= LEAST_CHANCE)
    why_no_flake = (
        pl.when(is_flake)
        .then(None)
        .when(is_shown)
        .then(pl.lit("flaky-too-long"))
        .when(is_repeated)
        .then(pl.lit("flaky-in-step"))
        .when(_IS_FLAKY)
        .then(pl.lit("flaky-other-cause"))
    )
    return (
        _evidence(suspects, streaks.drop_nulls("ended"))
        .join(ongoing.agg(failed_before=pl.sum("failed_attempts")), on="key", how="left")
        .select("key", is_flake=is_flake, why_no_flake=why_no_flake)
    )
