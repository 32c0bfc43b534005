"""What each release gained and lost, and what has moved since the last."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from opboard.analyse.model import Change, RunSummary
from opboard.analyse.timeline.changes import with_change
from opboard.analyse.timeline.letters import LETTERS
from opboard.analyse.timeline.support import is_removed, moves, op_tests, pair_histories
from opboard.render.site import urls
from opboard.render.site.page import Page
from opboard.render.site.site import Site
from opboard.render.site.views.listing import Listing, Row

_MOST_ROWS = 600


@dataclass(frozen=True)
class Pairs:
    """Op and dtype pairs, with a row for the dtypes of an op that moved alike on a backend."""

    count: int
    ops: Listing[Row]


@dataclass(frozen=True)
class Step:
    base: RunSummary
    head: RunSummary
    gained: Pairs
    lost: Pairs
    unknown: Pairs  # they worked, wholly or in part, and now have no result
    changes: Counter[Change | None]  # of single tests
    can_compare: bool  # the compare page has both runs


@dataclass(frozen=True)
class _Series:
    positions: dict[str, int]  # by run id
    timeline: pl.DataFrame
    pair_histories: pl.DataFrame


def pages(site: Site) -> Iterator[Page]:
    board = site.board
    if not board.releases:
        return
    series = [_Series(_positions(board.runs), board.timeline, site.pair_histories)]
    summaries = {run.info.id: run for run in board.runs}
    if others := board.all_releases:
        removed = is_removed(others.timeline, site.run, site.settings.expected)
        histories = pair_histories(op_tests(others.timeline, removed))
        series.append(_Series(_positions(others.runs), others.timeline, histories))
        summaries = {run.info.id: run for run in others.runs} | summaries
    runs = [summaries[run_id] for run_id in board.releases]
    releases = {}  # by label; a later run takes a label over
    for index, run in enumerate(runs):
        before = [old for old in runs[:index] if old.info.branch == run.info.branch] or runs[:index]
        releases[board.releases[run.info.id]] = (
            run,
            _step(series, before[-1], run) if before else None,
        )
    latest = board.runs[-1]
    last = next((run for run in reversed(board.runs) if run.info.id in board.releases), latest)
    data = {
        "releases": list(releases.items())[::-1],
        "step": None if last is latest else _step(series, last, latest),
    }
    yield Page(urls.RELEASES, "releases.md", "Releases", data, tab="Releases")
    for label, (run, step) in releases.items():
        page = {"run": run, "step": step}
        yield Page(urls.release(label), "release.md", label, page, kind="Release")


def _positions(runs: Sequence[RunSummary]) -> dict[str, int]:
    return {run.info.id: index for index, run in enumerate(runs)}


def _step(series: Sequence[_Series], base: RunSummary, head: RunSummary) -> Step:
    """What moved, by the first of the series that has both runs."""
    ids = base.info.id, head.info.id
    both = next(one for one in series if all(run_id in one.positions for run_id in ids))
    start, end = (both.positions[run_id] for run_id in ids)
    last = len(both.positions) - 1
    moved = moves(both.pair_histories, last - start, last - end)
    gained, lost, unknown = (_pairs(moved.filter(move=m)) for m in ("gained", "lost", "unknown"))
    tests = both.timeline.select(LETTERS.str.head(start + 1), letter=LETTERS.str.slice(end, 1))
    sizes = with_change(tests.group_by("letters", "letter").len()).group_by("change")
    changes = Counter(dict(sizes.agg(pl.sum("len")).iter_rows()))
    return Step(base, head, gained, lost, unknown, changes, can_compare=both is series[0])


def _pairs(pairs: pl.DataFrame) -> Pairs:
    ops = pairs.group_by("op", "backend", "old_state", "state").agg(
        dtypes=pl.col("dtype_column").drop_nulls().sort()
    )
    rows = ops.sort("op", "backend", "old_state", "state").head(_MOST_ROWS).to_dicts()
    return Pairs(pairs.height, Listing(list(rows), ops.height))
