"""`dtype`: one dtype, two, or a class of them fails in ops that pass in the other dtypes."""

from collections.abc import Iterable, Iterator
from typing import TypedDict

import polars as pl

from opboard.analyse.counting import largest_first
from opboard.analyse.findings.cells import (
    DTYPE,
    FEWEST,
    cells_like,
    on_main_backend,
    pass_share,
    stands_out,
)
from opboard.analyse.findings.pattern import Match, Shape
from opboard.analyse.ids import dtype_classes, per_dtype


class Fields(TypedDict):
    dtypes: list[str]
    dtype_class: str  # such as `complex`, if that name is true of them


def shared_class(dtypes: Iterable[str]) -> str:
    """The narrowest class that holds all these dtypes, if there is one."""
    names = set(dtypes)
    fitting = [name for name, members in dtype_classes.items() if names <= members]
    return min(fitting, key=lambda name: len(dtype_classes[name]), default="")


def _few_dtypes(group: pl.DataFrame, cells: pl.DataFrame) -> Iterator[Match]:
    each = per_dtype(group.select("key", DTYPE))
    failed = dict(largest_first(each["dtype_column"]).iter_rows())
    if not failed:
        return
    scope = cells_like(cells, group, "backend", "subject")
    ran = dict(scope.group_by(DTYPE).agg(pl.col("ran").sum()).iter_rows())
    for names in _choices(failed):
        keys = each["key"].filter(each["dtype_column"].is_in(names))
        share = sum(ran.get(name, 0) for name in names) / sum(ran.values())
        if not stands_out(keys.n_unique(), group.height, share):
            continue
        hits = group.filter(group["key"].is_in(keys.implode()))
        tests, rest = on_main_backend(hits), scope.filter(~DTYPE.is_in(names))
        if tests["subject"].n_unique() >= FEWEST and pass_share(rest) > 0.5:
            yield Match(SHAPE, tests, tuple(sorted(names)))


def _choices(failed: dict[str, int]) -> Iterator[list[str]]:
    """The sets of dtypes to try: the worst, each class, and the two worst.

    `failed` has the number of failures by dtype, the largest first.
    """
    ranked = list(failed)
    yield ranked[:1]
    classes = [[name for name in ranked if name in members] for members in dtype_classes.values()]
    for names in (*classes, ranked[:2]):
        # The second must be hit hard too, or the first would carry an innocent one along.
        if len(names) > 1 and failed[names[1]] >= max(2, failed[names[0]] / 4):
            yield names


def _fields(match: Match, cells: pl.DataFrame) -> Fields:
    """The dtypes, and their class. Two are called by it only if no other member was tested."""
    names = match.names
    name = shared_class(names) if len(names) > 1 else ""
    tested = cells_like(cells, match.tests, "backend", "subject")["dtype_column"].unique()
    spared = name and dtype_classes[name].intersection(tested).difference(names)
    return Fields(dtypes=list(names), dtype_class="" if spared and len(names) <= 2 else name)


SHAPE = Shape("dtype", _few_dtypes, _fields, narrowness=1.5, apart_by="backend")
PATTERNS = (SHAPE,)
