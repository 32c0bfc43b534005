"""Find the reports that an earlier run left behind in a folder which was used again.

Two reports are the same if they began at the same moment and have the same results and durations.
Of the runs that hold one report, it belongs to the run whose reports end first. So the answer does
not depend on the order of ingesting.
"""

import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from posixpath import basename

import polars as pl

from opboard.history.parts import Part
from opboard.history.stored_run import StoredRun, oldest_first
from opboard.records import Problem, Source

# With no start time, only so many different durations show that two reports are one.
DISTINCT_DURATIONS = 20

SIGNED = ("source", "name", "status", "seconds")  # the columns that a signature is made from

# By a report's path: a checksum of its results, and how many different durations they have.
Signatures = dict[str, tuple[int, int]]


def signatures(results: pl.DataFrame) -> Signatures:
    microseconds = (pl.col("seconds") * 1e6).round().cast(pl.Int64)
    row = pl.concat_str("name", "status", microseconds, ignore_nulls=True)
    reports = results.group_by("source").agg(row.str.join(), pl.col("seconds").n_unique())
    return {path: (zlib.crc32(text.encode()), number) for path, text, number in reports.iter_rows()}


def with_leftovers(
    runs: Sequence[StoredRun], signatures_of: Callable[[Part], Signatures]
) -> list[StoredRun]:
    """The runs, each with a problem for every leftover report, and dated by its own reports."""
    holders = Counter(clue for run in runs for clue in set(map(_clue, run.sources)) if clue)
    owners: dict[tuple[object, int], StoredRun] = {}
    marked = []
    for run in sorted(oldest_first(runs), key=newest_start):
        left: dict[Source, str] = {}
        for part in run.parts:
            suspects = [source for source in part.facts.sources if holders[_clue(source)] > 1]
            known = signatures_of(part) if suspects else {}
            for source in suspects:
                checksum, durations = known.get(source.path, (0, 0))
                if durations >= (1 if source.started else DISTINCT_DURATIONS):
                    owner = owners.setdefault((_clue(source), checksum), run)
                    if owner is not run:
                        left[source] = owner.info.id
        marked.append(_marked(run, left) if left else run)
    return marked


def _marked(run: StoredRun, left: dict[Source, str]) -> StoredRun:
    problems = tuple(
        Problem(code="leftover-report", source=source.path, subject=owner, origin=source.origin)
        for source, owner in left.items()
    )
    fresh = _starts(source for source in run.sources if source not in left)
    if fresh and run.time in _starts(left):
        run = run.with_info(time=min(fresh))
    return replace(run, problems=(*run.problems, *problems))


def _clue(source: Source) -> object:
    """What two copies of a report have in common, as far as a part's footer shows."""
    # A log has too few durations to be told from another.
    return source.started or (source.format != "log" and basename(source.path))


def newest_start(run: StoredRun) -> datetime:
    """When the last of its reports began."""
    return max(_starts(run.sources), default=run.time)


def _starts(sources: Iterable[Source]) -> list[datetime]:
    return [source.started for source in sources if source.started]
