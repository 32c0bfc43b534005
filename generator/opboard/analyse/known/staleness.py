"""Whether each entry still describes what a run shows."""

import math
from collections.abc import Sequence
from datetime import date
from typing import Literal

import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from opboard.analyse.counting import IS_FAILING, IS_PASSING
from opboard.analyse.known.entry import Entry, fits
from opboard.analyse.known.excusing import match_results
from opboard.analyse.known.matching import has_suite
from opboard.analyse.model import DEFAULT_BACKEND, Run
from opboard.analyse.tables import is_among
from opboard.analyse.timeline.flakiness import unstable

Staleness = Literal["expired", "passing", "gone", "different"]


class EntryState(Struct, frozen=True):
    """An entry, and how its tests did in a run."""

    entry: Entry
    tests: int = 0  # that the run has
    failing: int = 0  # in the way that the entry expects
    passing: int = 0  # at the first try, and not unstable
    different: int = 0
    unsure: int = 0  # retried or unstable, failed as fallout, or marked as expected to fail
    with_parameters: int = 0
    not_run: int = 0  # deselected tests that the run lacks; a pattern counts as one
    stale: Staleness | None = None


def review(
    entries: Sequence[Entry], run: Run | None, today: date, timeline: pl.DataFrame | None = None
) -> tuple[EntryState, ...]:
    """The state of each entry. `timeline` is `Timeline.tests`, which shows unstable tests."""
    if run is None:
        return tuple(
            EntryState(e, stale="expired" if e.is_expired(today) else None) for e in entries
        )
    is_unstable = pl.col("flaky") | are_unstable(run.tests, timeline)
    tests = run.tests.with_columns(flaky=is_unstable & IS_PASSING)
    states = _count(entries, tests)
    places = run.tests.select("backend", "config", "suite").unique()
    absent = [0] * len(entries)
    items = [
        (index, item)
        for index, entry in enumerate(entries)
        if entry.deselected
        for item in split(entry).values()
    ]
    for (index, _), item in zip(items, _count([item for _, item in items], tests), strict=True):
        absent[index] += not item.tests and _could_run(item.entry, places)
    counted = (replace(s, not_run=n) for s, n in zip(states, absent, strict=True))
    return tuple(replace(s, stale=_staleness(s, run, places, today)) for s in counted)


def stale_values(
    entries: Sequence[Entry], run: Run, today: date, timeline: pl.DataFrame | None
) -> list[dict[str, Staleness]]:
    """For each entry, the values of its `listed_field` that are stale by themselves."""
    items = [(i, *item) for i, entry in enumerate(entries) for item in split(entry).items()]
    found: list[dict[str, Staleness]] = [{} for _ in entries]
    states = review([item for *_, item in items], run, today, timeline)
    for (index, value, _), state in zip(items, states, strict=True):
        if state.stale:
            found[index][value] = state.stale
    return found


def are_unstable(tests: pl.DataFrame, timeline: pl.DataFrame | None) -> pl.Series:
    """For each test, whether the timeline shows that one pass does not make it fixed."""
    if timeline is None:
        return pl.repeat(value=False, n=tests.height, eager=True)
    past, id_ = unstable(timeline), pl.struct("suite", "classname", "name").hash()
    # One backend's report, read by itself, may not show which backend it is.
    is_unplaced = ~pl.col("backend").is_in(timeline["backend"].unique().implode())
    elsewhere = is_unplaced & id_.is_in(past.select(id_).to_series().implode())
    return tests.select(is_among(past["key"]) | elsewhere).to_series()


def is_whole_on(run: Run, backends: Sequence[str]) -> bool:
    """Whether no problem of the run can concern these backends, or with none given, any."""
    damaged = {problem.origin.backend for problem in run.problems}
    is_spared = backends and not any(fits(p, name) for p in backends for name in damaged)
    return run.complete or bool(is_spared and "" not in damaged)


def listed_field(entry: Entry) -> str:
    """The field whose values stand for the entry's tests one by one."""
    fields = entry.matchers()
    return max(reversed(fields), key=lambda name: (name in {"name", "keyword"}, len(fields[name])))


def split(entry: Entry) -> dict[str, Entry]:
    """An entry for each value of the `listed_field`."""
    field = listed_field(entry)
    return {value: replace(entry, **{field: (value,)}) for value in getattr(entry, field)}


def _count(entries: Sequence[Entry], tests: pl.DataFrame) -> list[EntryState]:
    expected, victim = pl.col("expected"), pl.col("victim")
    pairs = match_results(entries, tests)
    counts = (
        pairs.with_columns(tests["name"][pairs["row"]])
        .group_by("entry")
        .agg(
            tests=pl.len(),
            failing=expected.sum(),
            passing=(IS_PASSING & ~pl.col("flaky")).sum(),
            different=(IS_FAILING & ~expected & ~victim).sum(),
            unsure=(pl.col("flaky") | victim | (pl.col("status") == "xfailed")).sum(),
            with_parameters=pl.col("name").str.contains("[", literal=True).sum(),
        )
    )
    numbers = {index: rest for index, *rest in counts.iter_rows()}
    return [EntryState(entry, *numbers.get(index, ())) for index, entry in enumerate(entries)]


def _staleness(state: EntryState, run: Run, places: pl.DataFrame, today: date) -> Staleness | None:
    """Why the entry no longer holds; None if it does, or if the run cannot tell."""
    entry = state.entry
    if entry.is_expired(today):
        return "expired"
    if state.failing or state.unsure or state.not_run:
        return None
    if not (_could_run(entry, places) and _all_seen(state, run)):
        return None
    if state.tests:
        return "different" if state.different else "passing" if state.passing else None
    # Files that lack the whole suite may be one shard of a run.
    is_elsewhere = not run.info.id and not has_suite(entry, places)
    return None if entry.deselected or is_elsewhere else "gone"


def _could_run(entry: Entry, places: pl.DataFrame) -> bool:
    """Whether the run has each backend and configuration that the entry names."""
    return all(
        any(fits(pattern, value) for value in places[field].unique())
        for field in ("backend", "config")
        for pattern in getattr(entry, field)
    )


def _all_seen(state: EntryState, run: Run) -> bool:
    """Whether no test of the entry can be hiding in what the run lacks."""
    entry = state.entry
    if is_whole_on(run, entry.backend):
        return True
    if state.with_parameters and not all("[" in name for name in entry.name):
        return False
    is_spelled_out = entry.name and (entry.suite or entry.file) and not entry.has_wildcard()
    has_backend = entry.backend or run.backends == (DEFAULT_BACKEND,)
    wanted = math.prod(map(len, entry.matchers().values()))
    return bool(is_spelled_out and has_backend and state.tests >= wanted)
