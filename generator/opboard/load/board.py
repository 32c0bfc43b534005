"""Load the history of the branch that the site follows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import accumulate, takewhile
from typing import TypeVar

import polars as pl

from opboard.analyse.model import Board, Run
from opboard.analyse.order import in_order
from opboard.analyse.run.analysis import analyse_run
from opboard.analyse.run.assembly import Assembly, assemble
from opboard.analyse.timeline.record import Timeline
from opboard.analyse.timeline.rollup import EXPLAINED_RUNS, Rollup, Step, advance
from opboard.errors import HistoryError
from opboard.history import History, StoredRun
from opboard.load import cache
from opboard.load.stored import backend_names, readings_of
from opboard.progress import Progress, silent
from opboard.settings import Settings

USUAL_BRANCHES = ("main", "master", "trunk")

T = TypeVar("T")


def load_board(history_location: str, settings: Settings, *, progress: Progress = silent) -> Board:
    """All that the site shows."""
    history = History(history_location)
    stored = history.runs()
    if not stored:
        raise HistoryError(
            f"{history_location} has no runs yet. Add one with `opboard build REPORTS`."
        )
    # A history of nothing but pull requests has no trends; it shows the newest.
    runs = followed_runs(stored, settings) or stored[-1:]
    replay = Replay(history, stored, runs, settings)
    # The last run is always analysed afresh: the site needs more of it than a rollup keeps.
    step = replay.roll(replay.newest_cached(len(runs) - 1), progress)
    history.prune_cache([*replay.keys[-2:], cache.NAMES])
    return Board(
        runs=step.rollup.runs,
        latest=step.run,
        comparison=step.comparison,
        findings=step.rollup.runs[-1].findings,
        timeline=in_order(step.rollup.timeline.tests),
        troubles=step.rollup.timeline.troubles,
        changes=step.rollup.changes,
        causes=step.rollup.causes,
        releases={run.info.id: run.label for run in runs if run.label},
    )


def load_timeline(
    history_location: str, settings: Settings, *, before: str = ""
) -> Timeline | None:
    """The timeline up to the stored run `before`, which must not vouch for itself."""
    history = History(history_location)
    stored = history.runs()
    earlier = {run.info.id for run in takewhile(lambda run: run.info.id != before, stored)}
    runs = [run for run in followed_runs(stored, settings) if run.info.id in earlier]
    if not runs:
        return None
    replay = Replay(history, stored, runs, settings)
    rollup = replay.newest_cached(len(runs))
    if not rollup or len(rollup.runs) < len(runs):
        rollup = replay.roll(rollup, silent).rollup
    return rollup.timeline


def followed_runs(runs: Sequence[StoredRun], settings: Settings) -> list[StoredRun]:
    """The runs of one branch, and those that name none. Never a pull request's."""
    runs = [run for run in runs if not run.info.pull_request]
    seen = Counter(run.info.branch for run in runs if run.info.branch)
    usual = [name for name in USUAL_BRANCHES if name in seen]
    branch = settings.branch or max(usual or seen, key=seen.__getitem__, default="")
    return [run for run in runs if run.info.branch in {branch, ""}]


class Replay:
    """Brings a rollup forward through `runs`, from wherever the cache lets it start."""

    def __init__(
        self,
        history: History,
        stored: Sequence[StoredRun],
        runs: Sequence[StoredRun],
        settings: Settings,
    ) -> None:
        self.history, self.settings = history, settings
        self.runs = history.verified(runs)  # or a cache would hide damage to what it sums up
        self.names = backend_names(history, stored, settings)
        rules = cache.rules_fingerprint(settings, self.names)
        self.keys = list(accumulate(self.runs, cache.fingerprint, initial=rules))[1:]

    def newest_cached(self, most_runs: int) -> Rollup | None:
        found = (cache.load(self.history, key) for key in reversed(self.keys[:most_runs]))
        return next(filter(None, found), None)

    def roll(self, rollup: Rollup | None, progress: Progress) -> Step:
        start, end = len(rollup.runs) if rollup else 0, len(self.runs)
        analysed = _ahead(self._analyse(self.runs[start:], rollup.ids if rollup else None))
        for index, (run, ids) in enumerate(progress(analysed, "Analysing", end - start), start):
            step = advance(rollup, run, ids, self.settings, explain=index >= end - EXPLAINED_RUNS)
            rollup = step.rollup
            # The one before the last serves a rebuild, and the last serves tomorrow.
            if index >= end - 2:
                cache.save(self.history, self.keys[index], rollup)
        return step

    def _analyse(
        self, runs: Sequence[StoredRun], ids: pl.DataFrame | None
    ) -> Iterator[tuple[Run, pl.DataFrame]]:
        for stored, parts in zip(runs, _ahead(self._assemble(runs, ids)), strict=True):
            run = analyse_run(stored.info, parts, self.settings)
            yield replace(run, tests=in_order(run.tests)) if stored is runs[-1] else run, parts.ids

    def _assemble(self, runs: Sequence[StoredRun], ids: pl.DataFrame | None) -> Iterator[Assembly]:
        for stored in runs:
            parts = assemble(readings_of(self.history, stored), self.settings, self.names, ids)
            ids = parts.ids
            yield parts


def _ahead(items: Iterator[T]) -> Iterator[T]:
    """Make each item on another thread while the caller works on the one before."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item
