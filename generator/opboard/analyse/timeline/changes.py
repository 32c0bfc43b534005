"""What became of each test between a baseline and a run."""

from collections import Counter
from itertools import product

import polars as pl

from opboard.analyse.counting import IS_FAILING, IS_PASSING
from opboard.analyse.model import Change, EnvironmentChange, RateMove, Run
from opboard.records import FAILING, PASSING, STATUSES, Status

# Markedly slower: both, so that neither noise in quick tests nor drift in long ones counts.
SLOWER_TIMES = 3
SLOWER_SECONDS = 10


def change_of(old: Status | None, new: Status | None) -> Change | None:
    """The change between two statuses, where None is a test that its run lacks."""
    if old is None:
        return None if new is None else "added"
    if new is None:
        return "missing"
    if old not in FAILING:
        return "broke" if new in FAILING else None
    if new in FAILING:
        return None
    return "fixed" if new in PASSING else "silenced"


def changed(tests: pl.DataFrame) -> pl.DataFrame:
    """The tests of a run that differ from their `old_` columns, with their `change`."""
    old, new = pl.col("old_status"), pl.col("status")
    changes = {
        index: change_of(*pair) for index, pair in enumerate(product((*STATUSES, None), STATUSES))
    }
    pair = old.to_physical().fill_null(len(STATUSES)) * len(STATUSES) + new.to_physical()
    seconds, before = pl.col("seconds"), pl.col("old_seconds")
    slower = (seconds >= before * SLOWER_TIMES) & (seconds >= before + SLOWER_SECONDS)
    change = pl.coalesce(
        pair.replace_strict(changes, return_dtype=pl.String),
        pl.when(pl.col("cause") != pl.col("old_cause"), ~pl.col("victim"))
        .then(pl.lit("different"))
        .when(slower, IS_PASSING, old.is_in(PASSING))
        .then(pl.lit("slower")),
    )
    # Nearly all tests stay as they were.
    suspects = tests.filter(new.ne_missing(old) | IS_FAILING | slower)
    return suspects.with_columns(change=change).drop_nulls("change")


def environment_changes(old: dict[str, str], run: Run) -> tuple[EnvironmentChange, ...]:
    """A key that a run does not state has not changed, and a dead job's log states extra ones."""
    return tuple(
        EnvironmentChange(key, old.get(key), value)
        for key, value in sorted(run.environment.items())
        if old.get(key) != value and (key in old or (old and run.complete))
    )


def rate_move(pairs: pl.DataFrame) -> RateMove | None:
    """Apply each kind of change in turn to the old counts, and note how far it moves the rate.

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
