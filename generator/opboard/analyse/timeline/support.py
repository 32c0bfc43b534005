"""Whether an op works in a dtype on a backend, and since when."""

import re
from collections.abc import Sequence
from functools import cache, reduce
from operator import or_
from typing import Literal

import polars as pl

from opboard.analyse.ids import per_dtype
from opboard.analyse.timeline import letters
from opboard.records import FAILING, PASSING

State = Literal["works", "partial", "fails", "xfail", "skipped", "missing"]

PAIR = ("backend", "op", "dtype_column")
XFAILED, SKIPPED = letters.BY_STATUS["xfailed"], letters.BY_STATUS["skipped"]
# A failing test that is then skipped, or gives no result, must not make its op look whole.
SILENCED, UNRESOLVED = "!", "?"
_AFTER_A_FLAW = re.compile(f"(?<=[{letters.FAILING}{XFAILED}])[{letters.NOT_RUN}]+")
_GAP_AFTER_A_FLAW = re.compile(
    f"(?<=[{letters.FAILING}{XFAILED}{SILENCED}])"
    f"[{letters.ABSENT}{letters.VICTIM}]{{1,{letters.MISSING_RUNS}}}"
)

# A flaw stays unresolved for as long as its test is lost.
_UNTIL_NOW = (
    pl.when(
        "lost", letters.LETTERS.str.contains(f"[{letters.FAILING}{XFAILED}][{letters.NOT_RUN}]+$")
    )
    .then(
        letters.LETTERS.str.strip_chars_end(letters.ABSENT).str.pad_end(
            letters.LETTERS.str.len_bytes(), UNRESOLVED
        )
    )
    .otherwise(letters.LETTERS)
)


def support(timeline: pl.DataFrame, by: Sequence[str], run: int = -1) -> pl.DataFrame:
    """Each group's `state` in a run, and the index of the run `since` which it has held."""
    history = _UNTIL_NOW if run == -1 else letters.LETTERS.str.head(run + 1)
    groups = timeline.select(*by, histories=history).group_by(by).agg("histories")
    groups = groups.with_columns(pl.col("histories").list.unique().list.join(" "))
    # Most groups have the same few histories.
    states = pl.DataFrame(
        [(text, *_state(text.split())) for text in groups["histories"].unique()],
        schema={"histories": pl.String, "state": pl.String, "since": pl.UInt32},
        orient="row",
    )
    return groups.join(states, on="histories").drop("histories").sort(by)


def gained_and_lost(
    timeline: pl.DataFrame, base: int, head: int
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The pairs that work only in run `head`, and only in `base`, with `old_state` and `state`."""
    ops = timeline.drop_nulls("op")
    old = support(ops, PAIR, base).select(*PAIR, old_state="state")
    both = support(ops, PAIR, head).join(old, on=PAIR, nulls_equal=True).sort(PAIR)
    works, worked = pl.col("state") == "works", pl.col("old_state") == "works"
    return both.filter(works, ~worked), both.filter(~works, worked)


def count_supported(tests: pl.DataFrame) -> dict[str, int]:
    """By backend, the number of pairs that work in the last run of `Timeline.tests`."""
    tests = per_dtype(tests)
    passes = pl.col("previous").is_in(PASSING)
    flawed = pl.col("ran_status").is_in([*FAILING, "xfailed"]).fill_null(value=False)
    pairs = (
        tests.lazy()
        .with_columns(pair=tests.select(PAIR).hash_rows())  # a number groups faster than texts
        .filter(pl.col("op").is_not_null(), letters.IS_EXPECTED, passes | flawed)
        .group_by("pair")
        .agg(pl.first("backend"), works=(~flawed).all())
    )
    return dict(
        pairs.group_by("backend").agg(pl.sum("works")).sort("backend").collect().iter_rows()
    )


def _state(histories: list[str]) -> tuple[State, int]:
    """The last state of these letters and its first run."""
    # Each is a set of runs, held as bits with the newest lowest.
    passed, failed, xfailed, skipped, unresolved = (
        reduce(or_, sets) for sets in zip(*map(_run_sets, histories), strict=True)
    )
    flawed = failed | xfailed | unresolved
    runs: dict[State, int] = {
        "works": passed & ~flawed,
        "partial": passed & flawed,
        "fails": failed & ~passed,
        "xfail": xfailed & ~(passed | failed),
        "skipped": skipped & ~(passed | failed | xfailed),
    }
    seen, length = reduce(or_, runs.values()), len(histories[0])
    for state, held in runs.items():
        if held & 1:
            # Runs that lacked the tests neither start nor end a state.
            other = seen & ~held
            streak = held & ((other & -other) - 1)
            return state, length - streak.bit_length()
    return "missing", length - (seen & -seen).bit_length() + 1 if seen else 0


@cache
def _run_sets(history: str) -> tuple[int, ...]:
    history = _AFTER_A_FLAW.sub(lambda gap: gap[0].replace(SKIPPED, SILENCED), history)
    history = _GAP_AFTER_A_FLAW.sub(lambda gap: UNRESOLVED * len(gap[0]), history)
    kinds = (letters.PASSING, letters.FAILING, XFAILED, SKIPPED + SILENCED, UNRESOLVED + SILENCED)
    return tuple(int(history.translate(_bits(kind)), 2) for kind in kinds)


@cache
def _bits(kind: str) -> dict[int, str]:
    return {ord(letter): "01"[letter in kind] for letter in (*letters.WORDS, SILENCED, UNRESOLVED)}
