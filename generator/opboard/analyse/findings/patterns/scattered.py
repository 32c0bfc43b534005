"""`scattered`: failures that have no shape, by their largest families of causes."""

from collections.abc import Iterator
from typing import TypedDict

import polars as pl

from opboard.analyse.causes import is_distinctive
from opboard.analyse.counting import most_common
from opboard.analyse.findings.cells import FEWEST
from opboard.analyse.findings.pattern import Evidence, Rule, finding_about
from opboard.analyse.findings.patterns.dtype import shared_class
from opboard.analyse.ids import per_dtype
from opboard.analyse.model import Finding

FAMILIES_APART = 4


class Fields(TypedDict):
    is_rest: bool  # what the other findings about failures leave
    is_one_event: bool  # they share an error that says what went wrong
    # In a list of failures only, the one dtype or the class that they all have.
    dtype: str
    dtype_class: str


def _scattered(evidence: Evidence) -> Iterator[Finding]:
    rest = evidence.failures
    for family in most_common(rest["family"], FAMILIES_APART):
        tests = rest.filter(family=family)
        if tests.height >= FEWEST:
            rest = rest.remove(family=family)
            is_one_event = is_distinctive(evidence.run.causes[tests["cause"][0]])
            yield _finding(tests, evidence, is_rest=False, is_one_event=is_one_event)
    if rest.height:
        is_rest = bool(evidence.explained) or rest.height < evidence.failures.height
        yield _finding(rest, evidence, is_rest=is_rest, is_one_event=False)


def _finding(
    tests: pl.DataFrame, evidence: Evidence, *, is_rest: bool, is_one_event: bool
) -> Finding:
    # With no passing test to set against them, shared dtypes describe the list and are no shape.
    is_list = not evidence.run.counts.passing and tests.height >= FEWEST
    column = per_dtype(tests.select("dtype_column"))["dtype_column"]
    dtypes = most_common(column) if is_list and not column.has_nulls() else []
    fields = Fields(
        is_rest=is_rest,
        is_one_event=is_one_event,
        dtype=dtypes[0] if len(dtypes) == 1 else "",
        dtype_class=shared_class(dtypes) if len(dtypes) > 1 else "",
    )
    return finding_about("scattered", tests, evidence, fields)


def _weight(finding: Finding) -> float:
    """Most for one error that says what went wrong, and least for several errors."""
    return 1 if finding.fields["is_one_event"] else 0.5 if finding.family else 0


PATTERNS = (Rule("scattered", _scattered, weight=_weight),)
