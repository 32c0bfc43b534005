"""Which pages the problems of an incomplete run touch."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import polars as pl

from opboard.analyse.ids import per_dtype
from opboard.records import Problem
from opboard.render.site.views.listing import sizes_of


def touched(problems: Sequence[Problem], lost: pl.DataFrame, column: str) -> set[str] | None:
    """The values that the `lost` tests have in a column, or None if others may be lost too."""
    named = Counter(sizes_of(lost, "backend"))
    named[""] = lost.height
    stated: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for problem in problems:
        if not problem.never_ran:
            return None
        stated[problem.origin.backend][problem.source] = problem.never_ran
    if any(sum(numbers.values()) > named[backend] for backend, numbers in stated.items()):
        return None
    return set((per_dtype(lost) if column == "dtype_column" else lost)[column])


def alike(problems: Sequence[Problem]) -> list[list[Problem]]:
    """The problems, with three or more that came about in the same way as one group."""
    groups: defaultdict[tuple[str, ...], list[Problem]] = defaultdict(list)
    for problem in problems:
        groups[problem.code, problem.reason, problem.detail].append(problem)
    return [
        some
        for group in groups.values()
        for some in ([group] if len(group) > 2 else [[problem] for problem in group])
    ]
