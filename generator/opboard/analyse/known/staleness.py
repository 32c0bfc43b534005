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
from opboard.analyse.known.matching import has_suite, match_results
from opboard.analyse.model import Run

Staleness = Literal["expired", "passing", "gone", "different"]
STALE_WORDS: dict[Staleness, str] = {
    "expired": "expired",
    "passing": "passing again",
    "gone": "gone",
    "different": "failing differently",
}


class Standing(Struct, frozen=True):
    entry: Entry
    tests: int = 0  # that the run has
    failing: int = 0  # in the way that the entry expects
    passing: int = 0  # at the first try
    different: int = 0
    unsure: int = 0  # passed on a retry, failed as fallout, or marked as expected to fail
    not_run: int = 0  # deselected tests that the run lacks; a pattern counts as one
    stale: Staleness | None = None


def review(entries: Sequence[Entry], run: Run | None, today: date) -> tuple[Standing, ...]:
    if run is None:
        return tuple(Standing(e, stale="expired" if e.is_expired(today) else None) for e in entries)
    standings = _count(entries, run)
    places = run.tests.select("backend", "config", "suite").unique()
    absent = [0] * len(entries)
    items = [
        (index, item)
        for index, entry in enumerate(entries)
        if entry.deselected
        for item in split(entry).values()
    ]
    for (index, _), item in zip(items, _count([item for _, item in items], run), strict=True):
        absent[index] += not item.tests and _could_run(item.entry, places)
    counted = (replace(s, not_run=n) for s, n in zip(standings, absent, strict=True))
    return tuple(replace(s, stale=_staleness(s, run, places, today)) for s in counted)


def stale_values(entries: Sequence[Entry], run: Run, today: date) -> list[dict[str, Staleness]]:
    """For each entry, the values of its `listed_field` that are stale by themselves."""
    items = [(i, *item) for i, entry in enumerate(entries) for item in split(entry).items()]
    found: list[dict[str, Staleness]] = [{} for _ in entries]
    standings = review([item for *_, item in items], run, today)
    for (index, value, _), standing in zip(items, standings, strict=True):
        if standing.stale:
            found[index][value] = standing.stale
    return found


def listed_field(entry: Entry) -> str:
    """The field whose values stand for the entry's tests one by one."""
    fields = entry.matchers()
    return max(reversed(fields), key=lambda name: (name in {"name", "keyword"}, len(fields[name])))


def split(entry: Entry) -> dict[str, Entry]:
    field = listed_field(entry)
    return {value: replace(entry, **{field: (value,)}) for value in getattr(entry, field)}


def _count(entries: Sequence[Entry], run: Run) -> list[Standing]:
    expected, victim = pl.col("expected"), pl.col("victim")
    counts = (
        match_results(entries, run.tests)
        .group_by("entry")
        .agg(
            tests=pl.len(),
            failing=expected.sum(),
            passing=(IS_PASSING & ~pl.col("flaky")).sum(),
            different=(IS_FAILING & ~expected & ~victim).sum(),
            unsure=(pl.col("flaky") | victim | (pl.col("status") == "xfailed")).sum(),
        )
    )
    numbers = {index: rest for index, *rest in counts.iter_rows()}
    return [Standing(entry, *numbers.get(index, ())) for index, entry in enumerate(entries)]


def _staleness(standing: Standing, run: Run, places: pl.DataFrame, today: date) -> Staleness | None:
    entry = standing.entry
    if entry.is_expired(today):
        return "expired"
    if standing.failing or standing.unsure or standing.not_run:
        return None
    if not (_could_run(entry, places) and _all_seen(standing, run)):
        return None
    if standing.tests:
        return "different" if standing.different else "passing" if standing.passing else None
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


def _all_seen(standing: Standing, run: Run) -> bool:
    """Whether no test of the entry can be hiding in what the run lacks."""
    entry = standing.entry
    damaged = {problem.origin.backend for problem in run.problems}
    is_spared = entry.backend and not any(fits(p, name) for p in entry.backend for name in damaged)
    if run.complete or (is_spared and "" not in damaged):
        return True
    is_spelled_out = entry.name and (entry.suite or entry.file) and not entry.has_wildcard()
    has_backend = entry.backend or run.backends == ("default",)
    wanted = math.prod(map(len, entry.matchers().values()))
    return bool(is_spelled_out and has_backend and standing.tests >= wanted)
