"""Which runs may go. One stays if without it a red run would turn green."""

import re
from collections.abc import Collection, Sequence
from datetime import datetime
from itertools import takewhile
from typing import NamedTuple

from opboard.analyse.model import RunSummary
from opboard.analyse.timeline.letters import FLAKES, LETTERS, PASSING
from opboard.history import History, StoredRun
from opboard.history.layout import group_of
from opboard.load.stored.followed import Followed
from opboard.settings import Settings

# A run's id, and what it lacks: a problem without the details that depend on which runs are stored.
Loss = tuple[str, tuple[object, ...]]
_NAMING_A_RUN = ("leftover-report", "damaged-history")
_HAS_FLAKES = LETTERS.str.contains(f"[{FLAKES}]")


class Judgement(NamedTuple):
    """What the history makes of its runs."""

    losses: dict[Loss, str]  # each with the id of the run that most likely shows it
    flakes: set[tuple[str, int]]  # the run's id and the test's key, for each excused failure
    streaks: set[tuple[str, int]]  # those of them after which the test did not pass


class Pruning(NamedTuple):
    old: list[StoredRun]  # to be deleted
    evidence: list[StoredRun]  # old too, but needed


def plan_pruning(
    history: History, settings: Settings, *, keep: int | None = None, before: datetime | None = None
) -> Pruning:
    """The runs that neither limit keeps. Releases stay, and so does each series' newest run.

    `keep` counts within each series of each branch, so that a busy one cannot push out the nightly
    runs. All pull requests count as one more series.
    """
    followed = Followed(history, settings)
    groups = [list(series.runs) for series in followed.series]
    in_series = {run.info.id for group in groups for run in group}
    others: dict[str, list[StoredRun]] = {}
    for run in followed.stored:
        if run.info.id not in in_series:
            others.setdefault(group_of(run.info), []).append(run)
    kept = {run.info.id for group in (*groups, *others.values()) for run in group[-(keep or 1) :]}
    kept |= {run.info.id for run in followed.stored if run.label or (before and run.time >= before)}
    old = [run for run in followed.stored if run.info.id not in kept]
    needed = _evidence(followed, {run.info.id for run in old}, kept)
    return Pruning(
        [run for run in old if run.info.id not in needed],
        [run for run in old if run.info.id in needed],
    )


def evidence_among(history: History, settings: Settings, run_ids: Collection[str]) -> list[str]:
    """Those of the runs that the newest remaining run of a series needs. Never a damaged one."""
    followed = Followed(history, settings)
    named = history.verified([run for run in followed.stored if run.info.id in run_ids])
    remaining = (
        [run.info.id for run in series.runs if run.info.id not in run_ids]
        for series in followed.series
    )
    newest = {ids[-1] for ids in remaining if ids}
    return sorted(_evidence(followed, {run.info.id for run in named if not run.damaged}, newest))


def _evidence(followed: Followed, doomed: Collection[str], judged: Collection[str]) -> set[str]:
    """Those of the `doomed` runs that the `judged` ones need, to keep their verdicts."""
    if not doomed:
        return set()
    history, settings = followed.history, followed.settings
    stored, now = history.as_stored(), _judge(followed, judged)
    newest_first = [run.info.id for run in reversed(followed.stored) if run.info.id in doomed]
    kept: set[str] = set()
    while gone := [run_id for run_id in newest_first if run_id not in kept]:
        left = history.settled([run for run in stored if run.info.id not in gone])
        then = _judge(Followed(history, settings, left), judged)
        forgotten = now.losses.keys() - then.losses.keys()
        # A flake that read as a break would excuse the rest of its streak, as failing in the base.
        if forgotten or not now.streaks <= then.flakes <= now.flakes:
            # Where no single run is to blame, as for a flake's rate, twice as many stay each round.
            witnesses = {now.losses[loss] for loss in forgotten}.intersection(gone)
            kept |= witnesses or set(gone[: len(kept) + 1])
            continue
        # Across a long gap, tests that were deleted one by one would look lost all at once.
        invented = {then.losses[loss] for loss in then.losses.keys() - now.losses.keys()}
        bridges = {run_id for last in invented for run_id in _halfway(followed, last, gone)}
        if not bridges:
            break
        kept |= bridges
    return kept


def _judge(followed: Followed, judged: Collection[str]) -> Judgement:
    """The losses and flakes that the history shows in the `judged` runs."""
    losses = {loss: ids for run in followed.stored for loss, ids in _losses([run]).items()}
    rollups = [followed.replay(series.runs).rollup for series in followed.series]
    for rollup in rollups:
        losses |= _losses(rollup.runs)

    def results(pattern: str) -> set[tuple[str, int]]:
        return {
            (run_id, key)
            for timeline in (rollup.timeline for rollup in rollups)
            for key, letters in timeline.tests.filter(_HAS_FLAKES).select("key", "letters").rows()
            for found in re.finditer(pattern, letters)
            if (run_id := timeline.run_ids[found.start()]) in judged
        }

    return Judgement(
        {loss: witness for loss, witness in losses.items() if loss[0] in judged},
        flakes=results(f"[{FLAKES}]"),
        streaks=results(f"[{FLAKES}](?![{PASSING}])"),
    )


def _losses(runs: Sequence[RunSummary | StoredRun]) -> dict[Loss, str]:
    """The runs' problems, each with the run that it names, or else the last run without it."""
    losses: dict[Loss, str] = {}
    previous = ""
    for run in runs:
        for problem in run.problems:
            origin = problem.origin
            named = problem.subject if problem.code in _NAMING_A_RUN else ""
            what = problem.code, named, origin.backend, origin.config, origin.shard, problem.suite
            losses[run.info.id, what] = named or losses.get((previous, what), previous)
        previous = run.info.id
    return losses


def _halfway(followed: Followed, after: str, gone: Collection[str]) -> list[str]:
    """The middle one of the runs that are gone from a series just after the run `after`."""
    series = followed.series_of(after)
    ids = [run.info.id for run in series.runs] if series else [after]
    gap = list(takewhile(gone.__contains__, ids[ids.index(after) + 1 :]))
    return gap[len(gap) // 2 :][:1]
