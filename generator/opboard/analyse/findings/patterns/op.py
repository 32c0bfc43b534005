"""`op` and `suite`: one op fails in several dtypes, or one suite does, while the others pass."""

from collections.abc import Iterator
from typing import TypedDict

import polars as pl

from opboard.analyse.counting import most_common
from opboard.analyse.findings.cells import (
    FEWEST,
    NEARLY_ALL,
    cells_like,
    on_main_backend,
    pass_share,
)
from opboard.analyse.findings.pattern import Match, Shape

SUBJECTS_TRIED = 3
MOSTLY_FAILS = 0.3  # the largest share of its tests that may pass


class Fields(TypedDict):
    subject: str  # the op or the suite
    dtypes_tried: int
    dtypes_failing: int


def _one_subject(shape: Shape, group: pl.DataFrame, cells: pl.DataFrame) -> Iterator[Match]:
    candidates = group.filter(pl.col("op").is_null() == (shape is SUITE))
    if candidates.height < FEWEST:
        return
    for subject in most_common(candidates["subject"], SUBJECTS_TRIED):
        tests = on_main_backend(candidates.filter(subject=subject))
        if tests.height < FEWEST:
            return
        own = cells_like(cells, tests, "backend", "subject")
        spread = tests["dtype_column"].n_unique() > 1 or own["dtype_column"].n_unique() == 1
        thorough = pass_share(own) <= MOSTLY_FAILS or tests.height >= NEARLY_ALL * group.height
        if spread and thorough:
            others = cells_like(cells, tests, "backend").filter(pl.col("subject") != subject)
            if pass_share(others) > max(0.5, pass_share(own)):
                yield Match(shape, tests, (subject,))


def _fields(match: Match, cells: pl.DataFrame) -> Fields:
    own = cells_like(cells, match.tests, "backend", "subject").drop_nulls("dtype_column")
    hit = cells_like(own, match.tests, "dtype_column")
    return Fields(
        subject=match.names[0],
        dtypes_tried=own["dtype_column"].n_unique(),
        dtypes_failing=hit["dtype_column"].n_unique(),
    )


OP: Shape = Shape("op", lambda *a: _one_subject(OP, *a), _fields, narrowness=4, apart_by=None)
SUITE: Shape = Shape(
    "suite", lambda *a: _one_subject(SUITE, *a), _fields, narrowness=4, apart_by=None
)
PATTERNS = (OP, SUITE)
