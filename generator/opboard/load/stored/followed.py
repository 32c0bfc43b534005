"""The stored runs that the site follows, by series, and the series that a run is judged by."""

from collections.abc import Sequence
from functools import cached_property

import polars as pl

from opboard.analyse.known import Entry
from opboard.analyse.model import Run
from opboard.analyse.run.assembly import assemble
from opboard.history import History, StoredRun
from opboard.history.layout import group_of
from opboard.load.known.file import load_known, today
from opboard.load.stored import cache
from opboard.load.stored.readings import backend_names, readings_of
from opboard.load.stored.replay import Replay
from opboard.load.stored.series import (
    Series,
    followed_runs,
    fullest_run,
    home_of,
    leading,
    split_into_series,
)
from opboard.progress import Progress, silent
from opboard.records import BY_HAND, SCHEDULED, RunInfo
from opboard.settings import Settings

# The fullest of this many runs after a change of name stands for them.
_AFTER_RENAMING = 3
_IS_EXPECTED = (pl.col("age") == 0) | pl.col("lost")


class Followed:
    """A history's runs, sorted into series and analysed when they are asked for."""

    def __init__(
        self,
        history: History,
        settings: Settings,
        stored: Sequence[StoredRun] | None = None,
        progress: Progress = silent,
    ) -> None:
        """`stored` stands in for the history's runs."""
        self.history, self.settings, self.progress = history, settings, progress
        self.stored = history.runs() if stored is None else stored
        self._replays: dict[tuple[str, ...], Replay] = {}

    @cached_property
    def backend_names(self) -> frozenset[str]:
        return backend_names(self.history, self.stored, self.settings)

    @cached_property
    def deselected(self) -> list[Entry]:
        return [e for e in load_known(self.settings) if e.deselected and not e.is_expired(today())]

    @cached_property
    def series(self) -> list[Series]:
        runs = followed_runs(self.stored, self.settings)
        with cache.remembering(self.history, cache.SHARED_TESTS, self.settings) as recall:

            def shared_tests(earlier: Sequence[StoredRun], later: Sequence[StoredRun]) -> int:
                old, new = fullest_run(earlier), fullest_run(later[:_AFTER_RENAMING])
                return int(recall(self._shared_tests, old, new))

            return split_into_series(runs, shared_tests)

    @cached_property
    def lead(self) -> Series | None:
        """The series that the site opens with."""
        chosen = [s for s in self.series if s.name == self.settings.series != ""] or self.series
        if len(chosen) < 2:
            return next(iter(chosen), None)
        return leading([(series, self._size(series)) for series in chosen])

    def replay(self, runs: Sequence[StoredRun]) -> Replay:
        """The analysis of these runs in order, made once."""
        ids = tuple(run.info.id for run in runs)
        if ids not in self._replays:
            replay = Replay(
                self.history,
                runs,
                self.settings,
                self.backend_names,
                self.deselected,
                self.progress,
            )
            self._replays[ids] = replay.checked()
        return self._replays[ids]

    def series_of(self, run_id: str) -> Series | None:
        return next((series for series in self.series if series.has(run_id)), None)

    def other_branch(self, info: RunInfo) -> Series | None:
        """The runs of a stored run's branch and series, if the site does not follow that branch."""
        if not info.branch or info.pull_request or self.series_of(info.id):
            return None
        runs = tuple(run for run in self.stored if group_of(run.info) == group_of(info))
        return series if (series := Series(info.series, runs)).has(info.id) else None

    def fitting(self, run: Run, info: RunInfo, base_id: str = "") -> Series | None:
        """The series for a run that is in none, such as a pull request's. `info` describes it."""
        name = home_of(info.series, {series.name for series in self.series})
        # Any other run may be the fullest series' with a backend lost, so it is held to that.
        may_be_a_subset = (name or info.pull_request) and not name.endswith((SCHEDULED, BY_HAND))
        named = next((series for series in self.series if name and series.name == name), None)
        if (known := named or self.series_of(base_id)) or len(self.series) < 2:
            return known or self.lead

        def fit(series: Series) -> tuple[float, bool]:
            past = self.replay(series.runs).rollup.timeline.tests.filter(_IS_EXPECTED)["key"]
            shared = int(past.is_in(run.tests["key"].implode()).sum())
            if may_be_a_subset:
                return shared / max(len(past) + run.tests.height - shared, 1), series is self.lead
            return 2 * shared >= run.tests.height, series is self.lead

        return max(self.series, key=fit)

    def before(self, series: Series | None, run_id: str = "") -> Replay | None:
        """The replay of a series up to a stored run, or of all of it if none is named.

        The run itself is left out, as it must not excuse its own failures. None if no run is left.
        """
        ids = [run.info.id for run in self.stored]
        earlier = set(ids[: ids.index(run_id)] if run_id in ids else ids)
        runs = [run for run in series.runs if run.info.id in earlier] if series else []
        return self.replay(runs) if runs else None

    def _size(self, series: Series) -> int:
        return max(run.counts.tests for run in self.replay(series.runs).rollup.runs)

    def _shared_tests(self, *runs: StoredRun) -> int:
        """How many tests two runs share; 0 if that is under half of the smaller run."""
        old, new = (
            assemble(readings_of(self.history, run), self.settings, self.backend_names).tests["key"]
            for run in runs
        )
        shared = int(new.is_in(old.implode()).sum())
        # A run with no results is taken to be alike, so that it hides no loss.
        return max(shared, 1) if 2 * shared >= min(len(old), len(new)) else 0
