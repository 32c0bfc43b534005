"""A module that fails to load is one problem, however many files tell of it."""

from collections.abc import Mapping, Sequence

import polars as pl
from msgspec.structs import replace

from opboard.analyse.causes import NO_MESSAGE
from opboard.analyse.counting import IS_FAILING
from opboard.analyse.model import Cause
from opboard.analyse.node_ids import IS_WHOLE_SUITE
from opboard.records import Problem


def with_load_errors(
    problems: Sequence[Problem], tests: pl.DataFrame, causes: Mapping[str, Cause]
) -> list[Problem]:
    """The problems, each failure to load with the error of the result that stands in for it."""
    if all(problem.kind != "load" for problem in problems):
        return list(problems)
    stand_ins = tests.filter(IS_FAILING).filter(IS_WHOLE_SUITE, pl.col("cause") != NO_MESSAGE.id)
    errors = {
        (backend, suite): causes[cause].title
        for own, suite, cause in stand_ins.select("backend", "suite", "cause").rows()
        for backend in (own, "")
    }
    return [
        replace(p, detail=errors.get((p.origin.backend, p.suite), ""))
        if p.kind == "load" and not p.detail
        else p
        for p in problems
    ]
