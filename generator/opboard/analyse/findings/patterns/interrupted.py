"""`interrupted`: processes were stopped from outside, so the running tests are not to blame."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import TypedDict

from opboard.analyse.findings.pattern import Evidence, Rank, Rule, finding_about_problems
from opboard.analyse.model import Finding
from opboard.analyse.run.fallout import running_at
from opboard.records import Problem

_SIGNAL = re.compile(r"(?i)keyboard|kill|sig(?:term|int)|terminated|cancel|\b(?:124|130|137|143)\b")


class Fields(TypedDict):
    processes: int
    why: str  # as the log puts it, if it does


def is_from_outside(why: str) -> bool:
    """Whether a log's reason for stopping is a signal that a time limit sends."""
    return bool(_SIGNAL.search(why))


def _interruptions(evidence: Evidence) -> Iterator[Finding]:
    unfinished = [p for p in evidence.problems if p.reason == "interrupted"]
    alike: defaultdict[str, list[Problem]] = defaultdict(list)
    for problem in evidence.problems:
        if problem.code == "stopped-early" or (problem.test and _may_be_a_kill(problem)):
            alike[problem.detail].append(problem)
    for why, stops in alike.items():
        if _has_no_culprit(stops):
            # A process's report shows the same interruption as its log.
            backends = {stop.origin.backend for stop in stops}
            reports = [p for p in unfinished if p.origin.backend in backends]
            unfinished = [p for p in unfinished if p not in reports]
            yield _finding(stops, reports, why, evidence)
    if unfinished:
        yield _finding(unfinished, [], "", evidence)


def _may_be_a_kill(problem: Problem) -> bool:
    return problem.kind == "cut" or (problem.kind == "died" and is_from_outside(problem.detail))


def _has_no_culprit(stops: Sequence[Problem]) -> bool:
    """Whether the runner chose to stop, or the output ended in several tests or in workers."""
    is_several = len({stop.test for stop in stops}) > 1
    return is_several or any(
        stop.code == "stopped-early" or stop.reason == "parallel" or stop.other_tests
        for stop in stops
    )


def _finding(
    stops: Sequence[Problem], reports: Sequence[Problem], why: str, evidence: Evidence
) -> Finding:
    logs, others = (Counter(p.origin.backend for p in some) for some in (stops, reports))
    return finding_about_problems(
        "interrupted",
        [*stops, *reports],
        running_at(stops, evidence.run.tests),
        evidence,
        Fields(processes=(logs | others).total(), why=why),
        count=sum(max(stop.expected - stop.found, stop.never_ran) for stop in stops),
        first_test=None,
    )


PATTERNS = (
    Rule("interrupted", _interruptions, rank=Rank.NOT_RUN, shows_environment=False, turn=1),
)
