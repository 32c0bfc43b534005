"""The problems of an incomplete run: which pages they touch, and how to list them briefly."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import polars as pl
from msgspec.structs import replace

from opboard.analyse.ids import per_dtype
from opboard.analyse.model import Finding
from opboard.records import Problem
from opboard.render.site.views.listing import sizes_of

_FEWEST_ALIKE = 3


def touched(problems: Sequence[Problem], lost: pl.DataFrame, column: str) -> set[str] | None:
    """The values that the `lost` tests have in a column, or None if others may be lost too."""
    named = Counter(sizes_of(lost, "backend"))
    named[""] = lost.height
    for problem in problems:
        named[problem.origin.backend] -= problem.never_ran
    if min(named.values()) < 0 or not all(problem.never_ran for problem in problems):
        return None
    return set((per_dtype(lost) if column == "dtype_column" else lost)[column])


def in_brief(problems: Sequence[Problem], findings: Sequence[Finding]) -> list[Problem]:
    """The problems, with one standing for several that came about in the same way."""
    groups: defaultdict[tuple[str, ...], list[Problem]] = defaultdict(list)
    for problem in problems:
        groups[problem.code, problem.reason, problem.detail].append(problem)
    return [
        problem
        for group in groups.values()
        for problem in (group if len(group) < _FEWEST_ALIKE else [_as_one(group, findings)])
    ]


def _as_one(group: Sequence[Problem], findings: Sequence[Finding]) -> Problem:
    """One problem for the group, in the words of the finding about just these, if any."""
    first, backends = group[0], {problem.origin.backend for problem in group}
    for finding in findings:
        sources = {problem.source for problem in finding.problems}
        is_wider = any(problem.origin.backend not in backends for problem in finding.problems)
        if all(problem.source in sources for problem in group) and not is_wider:
            return replace(first, message=finding.summary, source="")
    return replace(first, message=f"{first.message} {len(group) - 1:,} more are like it.")
