"""`fallout`: one test took the rest of its process with it, by a sticky error or by ending it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, TypedDict

import polars as pl
from msgspec.structs import replace

from opboard.analyse.findings.pattern import (
    Evidence,
    Rank,
    Rule,
    finding_about,
    finding_about_problems,
    in_few_groups,
)
from opboard.analyse.model import Fallout, Finding
from opboard.analyse.run.fallout import running_at
from opboard.records import Problem


class Fields(TypedDict):
    event: Literal["sticky", "died", "cut"]  # `cut`: the output stops, with no sign of why
    processes: int
    first_tests: list[str]
    victims: int  # tests that failed or never ran because of those


def _fallout(evidence: Evidence) -> Iterator[Finding]:
    """A finding for each test that poisoned or ended its process, on however many backends."""
    poisonings: defaultdict[str, list[Fallout]] = defaultdict(list)
    for fallout in evidence.run.fallouts:
        poisonings[fallout.first_test].append(fallout)
    for group in in_few_groups(list(poisonings.values())):
        yield _poisoned(group, evidence)

    for event in ("died", "cut"):
        stops: defaultdict[str, list[Problem]] = defaultdict(list)
        for problem in sorted(evidence.problems, key=lambda problem: -problem.never_ran):
            if problem.kind == event and problem.test:
                stops[problem.test].append(problem)
        for problems in in_few_groups(list(stops.values())):
            yield _ended(problems, event, evidence)


def _poisoned(fallouts: Sequence[Fallout], evidence: Evidence) -> Finding:
    tests = evidence.run.tests
    firsts = tests.filter(pl.col("key").is_in([fallout.key for fallout in fallouts]))
    victims = tests.filter("victim", pl.col("source").is_in(firsts["source"].implode()))
    fields = Fields(
        event="sticky",
        processes=len(fallouts),
        first_tests=list(dict.fromkeys(fallout.first_test for fallout in fallouts)),
        victims=victims.height,
    )
    # The victims' own errors, ops and dtypes say nothing.
    both = finding_about("fallout", pl.concat([firsts, victims]), evidence)
    finding = finding_about("fallout", firsts, evidence, fields)
    return replace(finding, count=both.count, packed_keys=both.packed_keys)


def _ended(
    problems: Sequence[Problem], event: Literal["died", "cut"], evidence: Evidence
) -> Finding:
    names = list(dict.fromkeys(problem.test for problem in problems))
    # A log that counts its tests leaves out the running one too.
    victims = sum(max(p.expected - p.found - 1, 0) if p.expected else p.never_ran for p in problems)
    return finding_about_problems(
        "fallout",
        problems,
        running_at(problems, evidence.run.tests),
        evidence,
        Fields(event=event, processes=len(problems), first_tests=names, victims=victims),
        count=victims + len(problems),
        first_test=names[0] if len(names) == 1 else None,
    )


PATTERNS = (Rule("fallout", _fallout, rank=Rank.NOT_RUN, shows_environment=False, turn=2),)
