"""`backend`: one backend fails ops and dtypes that the others pass."""

from collections.abc import Iterator

import polars as pl

from opboard.analyse.counting import most_common
from opboard.analyse.findings.cells import FEWEST, cells_like, count_ran, pass_share, stands_out
from opboard.analyse.findings.pattern import Match, Shape

MOSTLY_PASS = 0.8
WIPED_OUT = 0.2  # a backend that passes less than this needs no more evidence


def _one_backend(group: pl.DataFrame, cells: pl.DataFrame) -> Iterator[Match]:
    backend = most_common(group["backend"])[0]
    tests = group.filter(backend=backend)
    scope = cells_like(cells, group, "dtype_column", "subject")
    own, elsewhere = scope.filter(backend=backend), scope.filter(pl.col("backend") != backend)
    is_wiped_out = pass_share(cells.filter(backend=backend)) < WIPED_OUT and tests.height >= FEWEST
    if pass_share(elsewhere) >= MOSTLY_PASS and (
        is_wiped_out or stands_out(tests.height, group.height, count_ran(own) / count_ran(scope))
    ):
        yield Match(SHAPE, tests, (backend,))


SHAPE = Shape("backend", _one_backend)
PATTERNS = (SHAPE,)
