"""One problem for each event, such as a failure to load, however many files tell of it."""

from collections import Counter
from collections.abc import Mapping, Sequence

import polars as pl
from msgspec.structs import replace

from opboard.analyse.causes import NO_MESSAGE
from opboard.analyse.counting import IS_FAILING
from opboard.analyse.model import Cause
from opboard.analyse.node_ids import IS_WHOLE_SUITE
from opboard.problems import QUOTED, WHOLE_SESSION
from opboard.records import Origin, Problem


def once_each(problems: Sequence[Problem]) -> list[Problem]:
    """The problems, with one for each event, though several files or releases may tell of it."""
    coded = {(p.kind, p.source) for p in problems if p.code != QUOTED}
    # pytest stops before its first test when a module fails to load.
    loads = {p.source: _event(p) for p in problems if p.code == "load-failure"}
    distinct: dict[Problem, Problem] = {}
    unrun: Counter[Problem] = Counter()
    for p in problems:
        if p.code == "stopped-early" and not p.found and p.source in loads:
            unrun[loads[p.source]] += p.never_ran
        elif p.code != QUOTED or (p.kind, p.source) not in coded:
            distinct.setdefault(_event(p), p)
    return [
        replace(p, reason=WHOLE_SESSION, never_ran=unrun[event]) if event in unrun else p
        for event, p in distinct.items()
    ]


def _event(problem: Problem) -> Problem:
    """What is the same in a report and its log, and in every shard, for one failure to load."""
    if problem.kind != "load":
        return problem
    origin = Origin(backend=problem.origin.backend, config=problem.origin.config)
    return replace(problem, source="", suite="", origin=origin)


def with_load_errors(
    problems: Sequence[Problem], tests: pl.DataFrame, causes: Mapping[str, Cause]
) -> list[Problem]:
    """The problems, each failure to load with the error of the result that stands in for it."""
    if all(problem.kind != "load" for problem in problems):
        return list(problems)
    stand_ins = tests.filter(IS_FAILING).filter(IS_WHOLE_SUITE, pl.col("cause") != NO_MESSAGE.id)
    errors = {place: causes[id_].title for place, id_ in causes_by_suite(stand_ins).items()}
    return [
        replace(p, detail=errors.get((p.origin.backend, p.suite), ""))
        if p.kind == "load" and not p.detail
        else p
        for p in problems
    ]


def causes_by_suite(stand_ins: pl.DataFrame) -> dict[tuple[str, str], str]:
    """The cause of each result for a whole suite, by backend and suite, and with no backend too."""
    return {
        (backend, suite): cause
        for own, suite, cause in stand_ins.select("backend", "suite", "cause").rows()
        for backend in (own, "")
    }
