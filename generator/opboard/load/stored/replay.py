"""Analyse the runs of one series in order, from wherever the cache lets that start."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate

import msgspec
import polars as pl

from opboard.analyse.known import Entry
from opboard.analyse.model import Night, Run
from opboard.analyse.run.analysis import analyse_run
from opboard.analyse.run.assembly import Assembly, assemble
from opboard.analyse.tables import in_order
from opboard.analyse.timeline.flakiness import RECENT_RUNS
from opboard.analyse.timeline.record import KEPT_RUNS
from opboard.analyse.timeline.rollup import Rollup, Step, advance
from opboard.background import ahead
from opboard.history import History, StoredRun
from opboard.load.stored import cache
from opboard.load.stored.damage import with_damage_behind_flakes, with_earlier_damage
from opboard.load.stored.readings import readings_of
from opboard.progress import Progress, silent
from opboard.settings import Settings


@dataclass
class Replay:
    history: History
    runs: Sequence[StoredRun]  # at least one; as `checked` returns them
    settings: Settings
    backend_names: frozenset[str]
    deselected: Sequence[Entry]  # the known failures that keep tests out of runs
    progress: Progress = silent
    from_the_start: bool = False  # whatever rollups the cache has
    _made: dict[int, Night] = field(default_factory=dict, init=False)

    @cached_property
    def keys(self) -> list[str]:
        """The name of the cache after each run."""
        rules = cache.rules_fingerprint(self.settings, sorted(self.backend_names), self.deselected)
        _, *keys = accumulate(with_earlier_damage(self.runs), cache.fingerprint, initial=rules)
        return keys

    def checked(self) -> "Replay":
        """The replay, with every byte checked of the runs that are recent or not cached.

        The cache sums up the older ones as they were while whole, so a night's cost stays flat.
        """
        older, recent = self.runs[: -RECENT_RUNS - 1], self.runs[-RECENT_RUNS - 1 :]
        recent = self.history.verified(recent)
        replay = replace(self, runs=[*older, *recent])
        if not older or not self.history.cached(replay.keys[len(older) - 1 :]):
            return replace(self, runs=[*self.history.verified(older), *recent])
        return replay

    @cached_property
    def kept(self) -> list[int]:
        """The indexes of the runs that keep their details."""
        first = len(self.runs) - KEPT_RUNS
        return [index for index, run in enumerate(self.runs) if index >= first or run.label]

    def with_nights(self) -> tuple["Replay", dict[int, Night]]:
        """A replay of these runs and each kept night. If the cache lacks one, it starts afresh."""
        _ = self.last_step
        earlier = [index for index in self.kept if index not in self._made]
        cached = cache.load_nights(self.history, [cache.night_name(self.keys[i]) for i in earlier])
        nights = {index: night for index, night in zip(earlier, cached, strict=True) if night}
        if len(nights) < len(earlier):
            runs = self.history.verified(self.runs)
            return replace(self, runs=runs, from_the_start=True).with_nights()
        return self, nights | self._made

    @cached_property
    def rollup(self) -> Rollup:
        """All the runs summed up."""
        return cache.load(self.history, self.keys[-1]) or self.last_step.rollup

    @cached_property
    def last_step(self) -> Step:
        """The last run, analysed afresh, as the site needs more of it than a rollup keeps."""
        keys = [] if self.from_the_start else self.history.cached(self.keys[-2::-1])
        found = (cache.load(self.history, key) for key in keys)
        rollup = next(filter(None, found), None)
        start, end = len(rollup.runs) if rollup else 0, len(self.runs)
        runs = with_earlier_damage(self.runs)[start:]
        analysed = ahead(self._analyse(runs, rollup.ids if rollup else None))
        for index, (alone, ids) in enumerate(
            self.progress(analysed, "Analysing", end - start), start
        ):
            run = (
                with_damage_behind_flakes(alone, rollup.timeline, self.runs[:index])
                if rollup
                else alone
            )
            step = advance(
                rollup,
                run,
                ids,
                self.settings,
                explain=index in self.kept,
                deselected=self.deselected,
            )
            rollup = step.rollup
            if step.night:
                name = cache.night_name(self.keys[index])
                self._made[index] = msgspec.structs.replace(step.night, cache_name=name)
                cache.save_night(self.history, self._made[index])
            # The one before the last serves a rebuild, and the last serves tomorrow.
            if index >= end - 2:
                cache.save(self.history, self.keys[index], rollup)
        return step

    def _analyse(
        self, runs: Sequence[StoredRun], ids: pl.DataFrame | None
    ) -> Iterator[tuple[Run, pl.DataFrame]]:
        for stored, parts in zip(runs, ahead(self._assemble(runs, ids)), strict=True):
            run = analyse_run(stored.info, parts, self.settings)
            yield replace(run, tests=in_order(run.tests)) if stored is runs[-1] else run, parts.ids

    def _assemble(self, runs: Sequence[StoredRun], ids: pl.DataFrame | None) -> Iterator[Assembly]:
        for stored in runs:
            readings = readings_of(self.history, stored)
            parts = assemble(readings, self.settings, self.backend_names, ids)
            ids = parts.ids
            yield parts
