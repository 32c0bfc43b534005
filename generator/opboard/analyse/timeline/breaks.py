"""What has become of the tests that broke with each family of causes, for an issue tracker.

It is read from the timeline, so only a real result counts: a test that was lost, skipped or hit by
fallout neither passes nor fails.
"""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import polars as pl

from opboard.analyse.model import Board
from opboard.analyse.node_ids import IS_WHOLE_SUITE
from opboard.analyse.tables import IDENTITY, is_among
from opboard.analyse.timeline import letters
from opboard.analyse.timeline.flakiness import SHORT_STREAK
from opboard.analyse.timeline.letters import BROKEN, LETTER, LETTERS

RUNS_TO_OPEN = 2
PASSES_TO_CLOSE = 3
# A first run that lost a shard does not show all that was broken from the start.
_FIRST_RUNS = 3


@dataclass(frozen=True)
class Break:
    """The state of the tests that broke with one group of causes."""

    failing: list[int]  # the keys of the tests that fail with it in the latest run
    fingerprint: str  # of those tests, and of the run since which each has failed
    fingerprint_with_lost: str  # the same, if the tests with no result there are still failing
    has_lasted: bool
    has_returned: bool  # a test fails with it that had it before, and passed in between
    is_fixed: bool


def find_breaks(
    board: Board, groups: Mapping[str, str], known: pl.Series, pruned: Collection[str]
) -> dict[str, Break]:
    """The state of each group of causes. `groups` gives each cause's group.

    `known` has the keys of the known failures. What has failed ever since the history began is no
    break, except in the groups whose start was `pruned`, where that is no longer known.
    """
    last = len(board.runs) - 1
    since_then = LETTERS.str.slice(pl.col("last") + 1)
    fails_now = pl.col("last") == last
    may_still_fail = since_then.str.strip_chars(letters.ABSENT + letters.VICTIM) == ""
    is_unlisted = ~is_among(known)
    came_back = pl.col("streak") < pl.col("times")
    # A test that has failed this way before may be flaky, so it must outlast a flake.
    needed = pl.when(came_back).then(SHORT_STREAK + 1).otherwise(RUNS_TO_OPEN)
    old_groups = [*_first_groups(board, groups).difference(pruned)]
    # A pass on a retry is no proof of a fix, and no sign against one.
    results = since_then.str.replace_all(f"[{letters.NOT_RUN}{letters.RETRIED}]", "")
    has_recovered = results.str.contains(f"[{letters.PASSING}]{{{PASSES_TO_CLOSE}}}")
    if all(run.complete for run in board.runs[-PASSES_TO_CLOSE:]):
        # A module that failed to load leaves no result of its own once it loads.
        has_recovered |= IS_WHOLE_SUITE & (pl.col("age") >= PASSES_TO_CLOSE)
    name = pl.concat_str(*IDENTITY, pl.col("first_bad").cast(str), separator="\0")
    facts = (
        _tests(board, groups)
        .remove(pl.col("group").is_in(old_groups) & pl.col("last_good").is_null())
        .group_by("group")
        .agg(
            failing=pl.col("key").filter(fails_now),
            now=name.filter(fails_now).sort().str.join("\n"),
            with_lost=name.filter(may_still_fail & letters.IS_EXPECTED).sort().str.join("\n"),
            has_lasted=(fails_now & is_unlisted & (pl.col("streak") >= needed)).any(),
            has_returned=(fails_now & came_back).any(),
            is_fixed=has_recovered.any() & (has_recovered | ~letters.IS_EXPECTED).all(),
        )
    )
    return {
        group: Break(failing, _hash(now), _hash(with_lost), *flags)
        for group, failing, now, with_lost, *flags in facts.iter_rows()
    }


def _tests(board: Board, groups: Mapping[str, str]) -> pl.DataFrame:
    """The timeline's row for each test and `group` that it broke with.

    `last` is the last run in which it did, `times` in how many, and `streak` in how many since it
    last passed.
    """
    group = pl.col("cause").replace_strict(dict(groups), default=None, return_dtype=pl.String)
    broken = board.failed_tries.filter(LETTER.is_in([*BROKEN])).select("key", "run", group=group)
    runs = broken.drop_nulls().group_by("key", "group").agg("run")
    tests = runs.join(board.timeline, on="key").with_columns(
        letters.last_good(), letters.first_bad()
    )
    since_pass = pl.col("run") > pl.col("last_good").fill_null(-1)
    counts = (
        tests.select("key", "group", "run", "last_good")
        .explode("run")
        .group_by("key", "group")
        .agg(last=pl.max("run"), times=pl.len(), streak=since_pass.sum())
    )
    ids = pl.lit(pl.Series([run.info.id for run in board.runs]))
    return tests.join(counts, on=["key", "group"]).with_columns(
        first_bad=ids.gather(pl.col("first_bad"))
    )


def _first_groups(board: Board, groups: Mapping[str, str]) -> set[str]:
    """The groups that were failing already when the history began."""
    first = board.runs[:_FIRST_RUNS]
    whole = next((index for index, run in enumerate(first) if run.complete), 0)
    return {groups[id_] for run in first[: whole + 1] for id_ in run.causes if id_ in groups}


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]
