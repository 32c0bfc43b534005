"""What each release gained and lost, and what has moved since the last."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from opboard.analyse.model import Change, RunSummary
from opboard.analyse.timeline import letters
from opboard.analyse.timeline.changes import with_change
from opboard.analyse.timeline.support import moves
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


def pages(site: Site) -> Iterator[Page]:
    runs, labels = site.board.runs, site.board.releases
    indexes = [index for index, run in enumerate(runs) if run.info.id in labels]
    if not indexes:
        return
    releases = {}  # by label; a later run takes a label over
    for before, index in zip([None, *indexes], indexes, strict=False):
        step = None if before is None else _step(site, before, index)
        releases[labels[runs[index].info.id]] = runs[index], step
    last, latest = indexes[-1], len(runs) - 1
    data = {
        "releases": list(releases.items())[::-1],
        "step": _step(site, last, latest) if last != latest else None,
    }
    yield Page(urls.RELEASES, "releases.md", "Releases", data, tab="Releases")
    for label, (run, step) in releases.items():
        page = {"run": run, "step": step}
        yield Page(urls.release(label), "release.md", label, page, kind="Release")


def _step(site: Site, base: int, head: int) -> Step:
    runs = site.board.runs
    moved = moves(site.pair_histories, len(runs) - 1 - base, len(runs) - 1 - head)
    after = letters.LETTERS.str.slice(head, 1)
    pairs = site.board.timeline.select(letters.LETTERS.str.head(base + 1), letter=after)
    sizes = with_change(pairs.group_by("letters", "letter").len()).group_by("change")
    changes = Counter(dict(sizes.agg(pl.sum("len")).iter_rows()))
    by_move = (_pairs(moved.filter(move=move)) for move in ("gained", "lost", "unknown"))
    gained, lost, unknown = by_move
    return Step(runs[base], runs[head], gained, lost, unknown, changes)


def _pairs(pairs: pl.DataFrame) -> Pairs:
    ops = pairs.group_by("op", "backend", "old_state", "state").agg(
        dtypes=pl.col("dtype_column").drop_nulls().sort()
    )
    rows = ops.sort("op", "backend", "old_state", "state").head(_MOST_ROWS).to_dicts()
    return Pairs(pairs.height, Listing(list(rows), ops.height))
