"""Whether an op works in a dtype on a backend, and since when.

A *pair* is an op in one dtype on one backend. It works only if a test passed and nothing is in
doubt: a test that fails and is then skipped, lost or deleted holds it back until that test passes.
"""

import re
from collections.abc import Sequence
from functools import cache, reduce
from operator import or_
from typing import Literal, NamedTuple

import polars as pl

from opboard.analyse.completeness.retired import without_retired
from opboard.analyse.ids import per_dtype
from opboard.analyse.model import Run
from opboard.analyse.tables import is_among
from opboard.analyse.timeline import letters
from opboard.analyse.timeline.letters import ABSENT, LETTERS, VICTIM
from opboard.records import FAILING, PASSING
from opboard.settings.schema import Expected

State = Literal["works", "partial", "fails", "xfail", "skipped", "missing"]

PAIR = ("backend", "op", "dtype_column")
XFAILED, SKIPPED = letters.BY_STATUS["xfailed"], letters.BY_STATUS["skipped"]
_REMOVED = "_"  # stands for `ABSENT` once a test is gone for good
_NO_DTYPE = "#"  # leads the text of a pair that is no dtype of its op

_WAS_FLAWED = pl.col("ran_status").is_in([*FAILING, "xfailed"]).fill_null(value=False)
_AFTER_A_FLAW = re.compile(f"(?<=[{letters.FLAWED}])[{letters.NOT_RUN}]+")
# Before a test's first run, or after a skip, no result is awaited.
_NOT_AWAITED = re.compile(f"^[{ABSENT}]+|{SKIPPED}[{ABSENT}{VICTIM}]+")
_RANK = {"works": 2, "partial": 1}


class _Runs(NamedTuple):
    """Sets of runs, each held as bits with the newest lowest."""

    passed: int
    failed: int
    xfailed: int
    skipped: int
    held_back: int  # by a flaw that no pass has ended, or by a pair that is only skipped
    awaited: int  # a test gave no result


def is_removed(timeline: pl.DataFrame, run: Run, expected: Expected) -> pl.Series:
    """For each test, whether it is gone for good: absent from `run` without being lost.

    One that was failing must also be retired in the settings, or have given way to a new test of
    its pair, as when it is renamed.
    """
    is_gone = (pl.col("age") > 0) & ~pl.col("lost")
    flawed = timeline.filter(is_gone, _WAS_FLAWED)
    if flawed.height:
        flawed = without_retired(flawed, run.tests, run, expected)
        peers = timeline.select(*PAIR, LETTERS).join(flawed, PAIR, "semi", nulls_equal=True)
        runs_since_first = LETTERS.str.strip_chars_start(ABSENT).str.len_bytes()
        births = peers.select(*PAIR, age=runs_since_first.cast(flawed.schema["age"]))
        flawed = flawed.join(births, [*PAIR, "age"], "anti", nulls_equal=True)
    removed = is_gone & ~is_among(flawed["key"])
    return timeline.select(removed=removed).to_series()


def op_tests(timeline: pl.DataFrame, removed: pl.Series) -> pl.DataFrame:
    """As much of the timeline as support needs, with a row for each dtype of a test."""
    return per_dtype(timeline.select(*PAIR, LETTERS, removed=removed).drop_nulls("op"))


def pair_histories(tests: pl.DataFrame) -> pl.DataFrame:
    """Each pair of `op_tests`, with its tests' distinct `histories`."""
    ended = LETTERS.str.strip_chars_end(ABSENT).str.pad_end(LETTERS.str.len_bytes(), _REMOVED)
    if tests["removed"].any():
        tests = tests.with_columns(letters=pl.when("removed").then(ended).otherwise(LETTERS))
    pairs = tests.group_by(PAIR).agg(histories=LETTERS)
    return pairs.with_columns(pl.col("histories").list.unique().list.join(" ")).sort(PAIR)


def support(pairs: pl.DataFrame, by: Sequence[str] = PAIR, runs_ago: int = 0) -> pl.DataFrame:
    """The `state` of each group of `pair_histories`, and the run `since` which it has held.

    `last_state` looks past runs with no result, `is_whole` says that no result is awaited, and
    `working` counts those of the group's `pairs` that work.
    """
    if tuple(by) != PAIR:
        if "dtype_column" not in by:
            mark = pl.when(pl.col("dtype_column").is_null()).then(pl.lit(_NO_DTYPE))
            pairs = pairs.with_columns(histories=mark.fill_null("") + pl.col("histories"))
        pairs = pairs.group_by(by).agg("histories").sort(by)
        pairs = pairs.with_columns(pl.col("histories").list.sort().list.join("|"))
    # Most groups have the same few histories.
    states = pl.DataFrame(
        [(text, *_describe(text, runs_ago)) for text in pairs["histories"].unique()],
        schema={
            "histories": pl.String,
            "state": pl.String,
            "since": pl.UInt32,
            "last_state": pl.String,
            "is_whole": pl.Boolean,
            "working": pl.UInt32,
            "pairs": pl.UInt32,
        },
        orient="row",
    )
    return pairs.join(states, on="histories", maintain_order="left").drop("histories")


def moves(pairs: pl.DataFrame, base_ago: int, head_ago: int) -> pl.DataFrame:
    """The pairs that moved between two runs, with `old_state`, `state` and their `move`.

    No result is neither a loss nor a gain: the base counts as it last was, and the move of a pair
    that awaits a result in the head is unknown.
    """
    old = support(pairs, runs_ago=base_ago).select(old_state="last_state", then="state")
    was, now = (pl.col(name).replace_strict(_RANK, default=0) for name in ("old_state", "state"))
    is_missing, is_whole = pl.col("state") == "missing", pl.col("is_whole")
    # Some of it failed before, and what passed may be all that is awaited.
    may_be_unchanged = ~is_whole & (pl.col("old_state") == "partial")
    move = (
        pl.when(now > was)
        .then(pl.lit("gained"))
        .when((now == was) | (is_missing & is_whole & (pl.col("then") == "missing")))
        .then(None)
        .when(is_missing | may_be_unchanged)
        .then(pl.lit("unknown"))
        .otherwise(pl.lit("lost"))
    )
    both = support(pairs, runs_ago=head_ago).hstack(old)
    return both.select(*PAIR, "old_state", "state", move=move).drop_nulls("move")


def count_supported(timeline: pl.DataFrame, run: Run, expected: Expected) -> dict[str, int]:
    """By backend, how many pairs work in `run`: as `support` finds, but from the last results."""
    passes = pl.col("previous").is_in(PASSING).fill_null(value=False)
    is_idle = (pl.col("seen_status") == "skipped") & ~_WAS_FLAWED
    matters = pl.col("op").is_not_null() & ~is_idle & ~is_removed(timeline, run, expected)
    counted = per_dtype(timeline.select(*PAIR, passes=passes, matters=matters))
    pairs = (
        counted.lazy()
        .with_columns(pair=counted.select(PAIR).hash_rows())  # a number groups faster than texts
        .filter("matters")
        .group_by("pair")
        .agg(pl.first("backend"), works=pl.col("passes").all())
    )
    return dict(
        pairs.group_by("backend").agg(pl.sum("works")).sort("backend").collect().iter_rows()
    )


def _describe(text: str, runs_ago: int) -> tuple[State, int, State, bool, int, int]:
    """The columns of `support` for the histories of one pair, or of several between bars."""
    texts = text.split("|")
    length = len(texts[0].removeprefix(_NO_DTYPE).partition(" ")[0]) - runs_ago
    parts = [_runs_of_pair(one, among_others=len(texts) > 1) for one in texts]
    runs = _Runs(*(bits >> runs_ago for bits in _union(parts)))
    states = _states(runs)
    seen = reduce(or_, states.values())
    latest = seen & -seen
    last_state: State = next((name for name, held in states.items() if held & latest), "missing")
    state: State
    if latest == 1:
        # Runs without a result neither start nor end a state.
        other = seen & ~states[last_state]
        state, since = last_state, length - (seen & ((other & -other) - 1)).bit_length()
    else:
        state, since = "missing", length - latest.bit_length() + 1 if seen else 0
    now = 1 << runs_ago
    working = sum(bool(_states(part)["works"] & now) for part in parts)
    counted = sum(bool(reduce(or_, part) & now) for part in parts)
    return state, since, last_state, not runs.awaited & 1, working, counted


@cache
def _states(runs: _Runs) -> dict[State, int]:
    """The runs in each state. Any other run has no result."""
    passed, failed, xfailed, skipped, held_back, awaited = runs
    flawed = failed | xfailed | held_back
    return {
        "works": passed & ~(flawed | awaited),
        "partial": passed & flawed,
        "fails": failed & ~passed,
        "xfail": xfailed & ~(passed | failed | awaited),
        "skipped": skipped & ~(passed | failed | xfailed | awaited),
    }


@cache
def _runs_of_pair(text: str, *, among_others: bool) -> _Runs:
    """The runs in which a pair's tests had each result.

    Among others, a pair that is only skipped or has just vanished keeps them from working.
    """
    runs = _union([_runs_of_test(history) for history in text.removeprefix(_NO_DTYPE).split()])
    if not among_others:
        return runs
    idle = 0 if text.startswith(_NO_DTYPE) else _states(runs)["skipped"]
    seen = reduce(or_, runs)
    latest = seen & -seen
    vanished = seen and latest - (latest >> letters.MISSING_RUNS or 1)
    return runs._replace(held_back=runs.held_back | idle, awaited=runs.awaited | vanished)


@cache
def _runs_of_test(history: str) -> _Runs:
    def covered(pattern: re.Pattern[str]) -> int:
        spans = (match.span() for match in pattern.finditer(history))
        return sum((1 << len(history) - start) - (1 << len(history) - end) for start, end in spans)

    kinds = (letters.PASSING, letters.FAILING, XFAILED, SKIPPED, ABSENT + VICTIM)
    passed, failed, xfailed, skipped, blank = (int(history.translate(_bits(k)), 2) for k in kinds)
    awaited = blank & ~covered(_NOT_AWAITED)
    return _Runs(passed, failed, xfailed, skipped, covered(_AFTER_A_FLAW), awaited)


def _union(parts: Sequence[_Runs]) -> _Runs:
    return _Runs(*(reduce(or_, sets) for sets in zip(*parts, strict=True)))


@cache
def _bits(kind: str) -> dict[int, str]:
    return {ord(letter): "01"[letter in kind] for letter in (*letters.WORDS, _REMOVED)}
