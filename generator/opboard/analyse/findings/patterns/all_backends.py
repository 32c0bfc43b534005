"""`all-backends`: the very same tests fail on every backend, while most other tests pass."""

from collections.abc import Iterator

import polars as pl

from opboard.analyse.backends.twins import twin_keys
from opboard.analyse.findings.cells import FEWEST, pass_share
from opboard.analyse.findings.pattern import Match, Shape
from opboard.analyse.tables import BACKEND_CONFIG


def _every_backend(group: pl.DataFrame, cells: pl.DataFrame) -> Iterator[Match]:
    backends = cells["backend"].n_unique()
    needed = max(FEWEST, group.height / 2)
    if 1 < backends == group["backend"].n_unique() and pass_share(cells) > 0.5:
        # Twins are slow to find, and each set of them needs a failure on the healthiest backend.
        if min(group["backend"].unique_counts()) * group.n_unique(BACKEND_CONFIG) < needed:
            return
        tests = group.filter(pl.col("backend").n_unique().over(twin_keys(group)) == backends)
        if tests.height >= needed:
            yield Match(SHAPE, tests)


# A stray would make "the same ones" untrue.
SHAPE = Shape("all-backends", _every_backend, takes_strays=False)
PATTERNS = (SHAPE,)
