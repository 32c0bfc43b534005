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
from opboard.analyse.timeline.record import EXPLAINED_RUNS, Ledger, Step, advance
from opboard.api import cache
from opboard.api.stored import backend_names, readings_of
from opboard.errors import HistoryError
from opboard.history import History, StoredRun
from opboard.progress import Progress, silent
from opboard.settings import Config

USUAL_BRANCHES = ("main", "master", "trunk")

T = TypeVar("T")


def load_board(history_location: str, config: Config, *, progress: Progress = silent) -> Board:
    """All that the site shows."""
    history = History(history_location)
    stored = history.runs()
    if not stored:
        raise HistoryError(
            f"{history_location} has no runs yet. Add one with `opboard build REPORTS`."
        )
    # A history of nothing but pull requests has no trends; it shows the newest.
    runs = followed_runs(stored, config) or stored[-1:]
    replay = Replay(history, stored, runs, config)
    # The last run is always analysed afresh: the site needs more of it than a ledger keeps.
    step = replay.roll(replay.newest_cached(len(runs) - 1), progress)
    history.prune_cache([*replay.keys[-2:], cache.NAMES])
    return Board(
        runs=step.ledger.runs,
        latest=step.run,
        comparison=step.comparison,
        findings=step.ledger.runs[-1].findings,
        ledger=_marked_tests(step.ledger),
        causes=step.ledger.causes,
        releases={run.info.id: run.label for run in runs if run.label},
    )


def load_ledger(history_location: str, config: Config, *, before: str = "") -> pl.DataFrame | None:
    """`Board.ledger` alone, up to the stored run `before`, which must not vouch for itself."""
    history = History(history_location)
    stored = history.runs()
    earlier = {run.info.id for run in takewhile(lambda run: run.info.id != before, stored)}
    runs = [run for run in followed_runs(stored, config) if run.info.id in earlier]
    if not runs:
        return None
    replay = Replay(history, stored, runs, config)
    ledger = replay.newest_cached(len(runs))
    if not ledger or len(ledger.runs) < len(runs):
        ledger = replay.roll(ledger, silent).ledger
    return _marked_tests(ledger)


def followed_runs(runs: Sequence[StoredRun], config: Config) -> list[StoredRun]:
    """The runs of one branch, and those that name none. Never a pull request's."""
    runs = [run for run in runs if not run.info.pull_request]
    seen = Counter(run.info.branch for run in runs if run.info.branch)
    usual = [name for name in USUAL_BRANCHES if name in seen]
    branch = config.branch or max(usual or seen, key=seen.__getitem__, default="")
    return [run for run in runs if run.info.branch in {branch, ""}]


class Replay:
    """Rolls a ledger forward through `runs`, from wherever the cache lets it start."""

    def __init__(
        self,
        history: History,
        stored: Sequence[StoredRun],
        runs: Sequence[StoredRun],
        config: Config,
    ) -> None:
        self.history, self.config = history, config
        self.runs = history.verified(runs)  # or a cache would hide damage to what it sums up
        self.names = backend_names(history, stored, config)
        rules = cache.rules_fingerprint(config, self.names)
        self.keys = list(accumulate(self.runs, cache.fingerprint, initial=rules))[1:]

    def newest_cached(self, most_runs: int) -> Ledger | None:
        found = (cache.load(self.history, key) for key in reversed(self.keys[:most_runs]))
        return next(filter(None, found), None)

    def roll(self, ledger: Ledger | None, progress: Progress) -> Step:
        start, end = len(ledger.runs) if ledger else 0, len(self.runs)
        analysed = _ahead(self._analyse(self.runs[start:], ledger.ids if ledger else None))
        for index, (run, ids) in enumerate(progress(analysed, "Analysing", end - start), start):
            step = advance(ledger, run, ids, self.config, explain=index >= end - EXPLAINED_RUNS)
            ledger = step.ledger
            # The one before the last serves a rebuild, and the last serves tomorrow.
            if index >= end - 2:
                cache.save(self.history, self.keys[index], ledger)
        return step

    def _analyse(
        self, runs: Sequence[StoredRun], ids: pl.DataFrame | None
    ) -> Iterator[tuple[Run, pl.DataFrame]]:
        for stored, parts in zip(runs, _ahead(self._assemble(runs, ids)), strict=True):
            run = analyse_run(stored.info, parts, self.config)
            yield replace(run, tests=in_order(run.tests)) if stored is runs[-1] else run, parts.ids

    def _assemble(self, runs: Sequence[StoredRun], ids: pl.DataFrame | None) -> Iterator[Assembly]:
        for stored in runs:
            parts = assemble(readings_of(self.history, stored), self.config, self.names, ids)
            ids = parts.ids
            yield parts


def _ahead(items: Iterator[T]) -> Iterator[T]:
    """Make each item on another thread while the caller works on the one before."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item


def _marked_tests(ledger: Ledger) -> pl.DataFrame:
    return in_order(ledger.baseline.tests)
