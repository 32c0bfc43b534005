"""`lost`: a backend, shard, job, suite or file left no whole result."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import TypedDict

import polars as pl

from opboard.analyse.completeness.events import causes_by_suite
from opboard.analyse.counting import IS_FAILING
from opboard.analyse.findings.pattern import (
    MOST_NAMES,
    Evidence,
    Rank,
    Rule,
    finding_about_problems,
    in_few_groups,
)
from opboard.analyse.model import Finding
from opboard.analyse.node_ids import IS_WHOLE_SUITE
from opboard.records import Problem


class Fields(TypedDict):
    parts: int  # how many problems it tells of
    are_alike: bool
    unloaded: list[str]  # the first few modules or classes that its error kept from loading
    unloaded_count: int


def _losses(evidence: Evidence) -> Iterator[Finding]:
    """A finding for each loss. One error's failures to load are one, as are many of a kind."""
    run = evidence.run
    problems = [problem for problem in evidence.problems if problem.kind != "partial"]
    if not problems:
        return
    # A module that fails to load is reported as a failed test, which has the error.
    stand_ins = run.tests.filter(IS_FAILING).filter(IS_WHOLE_SUITE)
    errors = {place: run.causes[id_].family for place, id_ in causes_by_suite(stand_ins).items()}
    by_error: defaultdict[str, list[Problem]] = defaultdict(list)
    by_code: defaultdict[Hashable, list[Problem]] = defaultdict(list)
    for problem in sorted(problems, key=lambda problem: -problem.never_ran):
        if problem.kind == "load" and (
            error := errors.get((problem.origin.backend, problem.suite))
        ):
            by_error[error].append(problem)
        else:
            by_code[problem.code, problem.origin.backend].append(problem)

    groups = list(by_error.values())
    for alike in by_code.values():
        groups += [alike] if len(alike) > 2 else [[problem] for problem in alike]
    groups.sort(key=lambda group: -sum(problem.never_ran for problem in group))
    for group in in_few_groups(groups):
        yield _finding(group, stand_ins, evidence, are_alike=group in groups)


def _finding(
    problems: Sequence[Problem], stand_ins: pl.DataFrame, evidence: Evidence, *, are_alike: bool
) -> Finding:
    loads = [problem for problem in problems if problem.kind == "load"]
    places = [f"{problem.origin.backend}\n{problem.suite}" for problem in loads]
    own = stand_ins.filter(
        pl.concat_str("backend", "suite", separator="\n").is_in(places)
        | ("\n" + pl.col("suite")).is_in(places)
    )
    names = list(dict.fromkeys(p.subject or p.suite for p in loads)) if own.height else []
    fields = Fields(
        parts=len(problems),
        are_alike=are_alike,
        unloaded=names[:MOST_NAMES],
        unloaded_count=len(names),
    )
    count = sum(problem.never_ran for problem in problems)
    return finding_about_problems(
        "lost", problems, own, evidence, fields, count=count, first_test=None
    )


def _weight(finding: Finding) -> float:
    """More for a loss that comes with its error, which can be acted on and may explain others."""
    return 2 if finding.error else 1


PATTERNS = (Rule("lost", _losses, weight=_weight, rank=Rank.NOT_RUN, turn=3),)
