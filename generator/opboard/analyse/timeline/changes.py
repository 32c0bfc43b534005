"""What became of each test between a base and a run.

A test's letter in the run is set against its *old letter*: its last up to the base, looking past
those in `LOOKED_PAST`. `CHANGE_TABLE` then gives the change. The compare page is sent both tables.
"""

from collections import Counter
from itertools import product

import polars as pl

from opboard.analyse.counting import IS_FAILING, IS_PASSING
from opboard.analyse.model import Change, RateMove
from opboard.analyse.numerics.growth import MISMATCH_OR_WRONG, steps
from opboard.analyse.numerics.sizes import is_worse
from opboard.analyse.tables import is_among
from opboard.analyse.timeline import letters
from opboard.analyse.timeline.letters import ABSENT, LETTER, LETTERS
from opboard.analyse.timeline.record import DESCRIPTION, FAILED_TRY
from opboard.records import FAILING, PASSING

# Markedly slower: both, so that neither noise in quick tests nor drift in long ones counts.
SLOWER_TIMES = 3
SLOWER_SECONDS = 10

# By the new letter. A run that did not really run a test says nothing of it, but a test that
# stays skipped was silenced only once, and one that stays absent went missing only once.
LOOKED_PAST = {new: letters.NOT_RUN.replace(new, "") for new in letters.WORDS} | {ABSENT: ""}


def _change_of(old: str, new: str) -> Change | None:
    if ABSENT in (old, new):
        return None if old == new else "added" if old == ABSENT else "missing"
    if new in letters.FLAKES:
        return "flaky"
    was, now = letters.STATUS_OF[old], letters.STATUS_OF[new]
    if now in FAILING:
        return "broke" if was not in FAILING or old in letters.FLAKES else None
    if was in FAILING:
        return "fixed" if now in PASSING else "silenced"
    return None


# By the old letter and the new one, where they make a change.
CHANGE_TABLE = {
    old + new: change
    for old, new in product(letters.WORDS, repeat=2)
    if (change := _change_of(old, new))
}


def with_change(tests: pl.DataFrame) -> pl.DataFrame:
    """Rows of `letters` up to a base and a new `letter`, with `old_letter`, `old_run`, `change`."""
    history = LETTERS.fill_null(ABSENT)
    real = history.str.strip_chars_end(LETTER.replace_strict(LOOKED_PAST, return_dtype=pl.String))
    # A test that never really ran is compared with whatever it last showed.
    kept = pl.coalesce(real.replace("", None), history.str.strip_chars_end(ABSENT))
    old = pl.col("old_letter")
    return tests.with_columns(
        old_letter=kept.str.tail(1).replace("", ABSENT),
        old_run=kept.str.len_bytes().cast(pl.Int32) - 1,
    ).with_columns(
        change=(old + LETTER).replace_strict(CHANGE_TABLE, default=None, return_dtype=pl.String)
    )


def set_against_past(
    present: pl.DataFrame, absent: pl.DataFrame, failed_tries: pl.DataFrame
) -> pl.DataFrame:
    """The tests that fail or may have changed, with their `change` and its `old_` columns."""
    seconds, before = pl.col("seconds"), pl.col("ran_seconds")
    slower = (seconds >= before * SLOWER_TIMES) & (seconds >= before + SLOWER_SECONDS)
    # Nearly all tests stay as they were.
    suspects = present.filter(LETTER.ne_missing(LETTERS.str.tail(1)) | IS_FAILING | slower)
    missing = absent.filter(age=0).select(
        *DESCRIPTION,
        "letters",
        "ran_seconds",
        letter=pl.lit(ABSENT),
        status="previous",
        flaky=False,
        victim=False,
        attempts=pl.lit(1, pl.UInt16),
        seconds="ran_seconds",
    )
    old = failed_tries.select("key", pl.col("run", *FAILED_TRY).name.prefix("old_"))
    tests = with_change(pl.concat([suspects, missing], how="diagonal"))
    tests = tests.join(old, on=["key", "old_run"], how="left").with_columns(
        old_status=pl.col("old_letter").replace_strict(
            letters.STATUS_OF, default=None, return_dtype=present.schema["status"]
        ),
        old_seconds=before,
    )
    # The cause of a retry or of fallout is not one that the test itself failed with.
    own_old_cause = pl.when(pl.col("old_letter").is_in([*letters.FAILING])).then("old_cause")
    may_be_worse = (pl.col("cause") == own_old_cause) & is_worse(
        MISMATCH_OR_WRONG, pl.col("old_mismatch")
    )
    finer = (
        pl.when(pl.col("cause") != own_old_cause, ~pl.col("victim"))
        .then(pl.lit("different"))
        .when(is_among(steps(tests.filter(may_be_worse), failed_tries)))
        .then(pl.lit("worse"))
        .when(slower, IS_PASSING, pl.col("old_status").is_in(PASSING))
        .then(pl.lit("slower"))
    )
    return tests.with_columns(
        change=pl.coalesce("change", finer),
        cause=pl.when(LETTER == ABSENT).then(own_old_cause).otherwise("cause"),
        old_cause=own_old_cause,
        last_cause="old_cause",
    )


def rate_move(pairs: pl.DataFrame) -> RateMove | None:
    """How far each kind of change moves the pass rate, applied in turn to the old counts.

    `pairs` has each test's `previous` and present `status`, null where its run lacks it.
    """
    tallies = pairs.group_by("previous", "status").len()
    sides = tallies.select(
        IS_PASSING.alias("passes"),
        IS_FAILING.alias("fails"),
        pl.col("previous").is_in(PASSING).alias("passed"),
        pl.col("previous").is_in(FAILING).alias("failed"),
        pl.col("status").is_null().alias("absent"),
        "len",
    ).fill_null(value=False)
    passing = decided = 0
    more_passing: Counter[str] = Counter()
    more_decided: Counter[str] = Counter()
    for passes, fails, passed, failed, absent, number in sides.iter_rows():
        if not (passed or failed):
            step = "added"
        elif passes or fails:
            step = "fixes" if passes else "breaks"
        else:
            step = "vanished" if absent else "new_skips"
        passing += number * passed
        decided += number * (passed or failed)
        more_passing[step] += number * (passes - passed)
        more_decided[step] += number * ((passes or fails) - (passed or failed))

    if not decided or not decided + more_decided.total():
        return None
    moves, rate = {}, passing / decided
    for step in RateMove.__struct_fields__:
        passing += more_passing[step]
        decided += more_decided[step]
        new_rate = passing / decided if decided else rate
        moves[step], rate = 100 * (new_rate - rate), new_rate
    return RateMove(**moves)
