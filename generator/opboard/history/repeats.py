"""Hold new input against the results that a run already has for the same tests."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple

import polars as pl

from opboard.history.layout import digest_in
from opboard.history.leftovers import signatures
from opboard.history.parts import FOLDER_AND_FILE, DamagedPart, Part, digest_of
from opboard.history.runs import History
from opboard.history.stored_run import StoredRun
from opboard.read.reading import Reading
from opboard.records import Facts, Source

# Results of one test that are this far apart do not come from one run.
ANOTHER_NIGHT = timedelta(hours=18)

_TEST = ("backend", "config", "declared", "attempt", "suite", "classname", "name")
_SOURCES: dict[str, type[pl.DataType] | pl.DataType] = {
    "source": pl.String,
    "declared": pl.String,
    "attempt": pl.Int64,
    "job": pl.String,
    "started": pl.Datetime(time_zone="UTC"),
}


class Repeats(NamedTuple):
    """What the input repeats of a run's tests, from files of the same name and attempt."""

    differing: int = 0  # how many have another result, from the same job
    is_another_run: bool = False  # a report was made again on another night or commit


def count_repeats(
    new: Reading, run: StoredRun | None, history: History, now: datetime, digest: str = ""
) -> Repeats:
    """What the input repeats of the run. `now` is the time of input that states none."""
    old = [_tests(facts, rows) for facts, rows in _rivals(new, run, history)] if run else []
    if not run or not old or (digest or digest_of(new)) in map(digest_in, run.files):
        return Repeats()
    tests = _tests(new.facts, new.results).with_row_index()
    both = tests.join(pl.concat(old), on=_TEST, suffix="_old", nulls_equal=True)
    commits = {new.facts.run.commit[:7].lower(), run.info.commit[:7].lower()} - {""}
    by_run = abs((new.facts.run.time or now) - run.time) >= ANOTHER_NIGHT
    by_reports = (pl.col("started") - pl.col("started_old")).abs() >= ANOTHER_NIGHT
    differs = pl.any_horizontal(
        pl.col(name).ne_missing(pl.col(f"{name}_old")) for name in ("status", "seconds")
    )
    same_place = pl.col("place") == pl.col("place_old")
    # The input's own folder may be called anything, so it tells no two backends apart.
    both = both.filter(same_place | (pl.col("at_top") & pl.col("at_top_old")))
    differing = both.filter(same_place, differs, pl.col("job") == pl.col("job_old"))
    apart = both.filter(by_reports.fill_null(by_run) | (len(commits) > 1))
    # Shards may well have a few tests in common.
    is_most = 2 * pl.len().over("source", "source_old") > pl.min_horizontal("size", "size_old")
    return Repeats(differing["index"].n_unique(), not apart.filter(is_most).is_empty())


def stored_before_upgrade(new: Reading, run: StoredRun, history: History) -> bool:
    """Whether 0.1.0 stored these very files in `run`. It read and digested them differently."""
    files = set(map(_file, new.facts.sources))
    # A release may spell a name differently, and start times tell reports apart without.
    name = pl.lit("") if all(source.started for source in new.facts.sources) else pl.col("name")

    def is_the_input(part: Part) -> bool:
        if part.format > 1 or set(map(_file, part.facts.sources)) != files:
            return False
        old = history.results(part)
        return signatures(old.with_columns(name=name)) == signatures(
            new.results.with_columns(name=name)
        )

    with suppress(DamagedPart):
        return any(map(is_the_input, run.parts))
    return False


def _file(source: Source) -> tuple[object, ...]:
    return source.path, source.started, source.origin


def _rivals(new: Reading, run: StoredRun, history: History) -> Iterator[tuple[Facts, pl.DataFrame]]:
    """The parts that were declared to hold the same backend, configuration, shard and attempt."""
    declared = {(_declared(source), source.origin.attempt) for source in new.facts.sources}
    for part in run.parts:
        if any((_declared(s), s.origin.attempt) in declared for s in part.facts.sources):
            with suppress(DamagedPart):
                yield part.facts, history.results(part)


def _declared(source: Source) -> str:
    origin = source.origin
    return f"{origin.backend}\n{origin.config}\n{origin.shard}"


def _tests(facts: Facts, results: pl.DataFrame) -> pl.DataFrame:
    sources = pl.DataFrame(
        [(s.path, _declared(s), s.origin.attempt, s.origin.job, s.started) for s in facts.sources],
        schema=_SOURCES,
        orient="row",
    )
    at_top = pl.col("source").str.count_matches("/") < 2
    rows = results.join(sources.with_columns(place=FOLDER_AND_FILE, at_top=at_top), on="source")
    return (
        rows.with_columns(size=pl.len().over("source"))
        .group_by(*_TEST, "place", "at_top")
        .agg(
            pl.col("status").cast(pl.String).min(),
            pl.col("seconds", "started", "job", "source", "size").max(),
        )
    )
