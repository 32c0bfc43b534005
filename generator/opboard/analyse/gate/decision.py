"""Decide whether a run may pass."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

import polars as pl

from opboard.analyse.completeness.retired import without_deselected
from opboard.analyse.counting import IS_FAILING, IS_PASSING
from opboard.analyse.findings.ranking import describe_failures
from opboard.analyse.gate.accounts import Account, with_accounts
from opboard.analyse.known import Entry, review
from opboard.analyse.model import Comparison, Finding, Run
from opboard.analyse.node_ids import IS_WHOLE_SUITE
from opboard.analyse.run.jobs import fails_as_in_base, unexplained_jobs, without_suites
from opboard.analyse.tables import is_among
from opboard.analyse.timeline.compare import (
    NO_PAST,
    Past,
    compare,
    judged,
    still_expected,
    with_losses,
)
from opboard.analyse.timeline.record import blank
from opboard.problems import WHOLE_SESSION
from opboard.read.naming import module_of_file
from opboard.records import Job, Problem
from opboard.settings import Settings

Objection = Literal["incomplete", "no-results", "failures"]


@dataclass(frozen=True)
class Allowed:
    """What the user lets through the gate."""

    failures: int = 0
    suites: tuple[str, ...] = ()  # that may be missing or fail to load


NOTHING_ALLOWED = Allowed()


@dataclass(frozen=True)
class Decision:
    """The gate's result: each failure marked as new, already broken, flaky or known."""

    head: Run  # its problems include what only the base or the history shows to be lost
    comparison: Comparison | None
    failures: pl.DataFrame  # as `with_accounts` gives them
    new_jobs: tuple[Job, ...]  # failed, and not through any test that the run names
    base_jobs: tuple[Job, ...]  # likewise, but in the same way as in the base
    problems: tuple[Problem, ...]  # those that are not allowed
    entries: tuple[Entry, ...]
    newly_skipped: pl.DataFrame  # or xfailed: rows of `Run.tests` that passed in the base
    deselected: int  # how many tests the known failures keep out of the run
    allowed: Allowed

    def tests(self, account: Account) -> pl.DataFrame:
        return self.failures.filter(account=account)

    def jobs_by_cause(self, jobs: Sequence[Job]) -> list[tuple[str | None, list[Job]]]:
        """The jobs grouped by the id of their cause, the largest group first."""
        groups: dict[str | None, list[Job]] = {}
        for job in jobs:
            groups.setdefault(self.head.job_causes.get(job.name), []).append(job)
        return sorted(groups.items(), key=lambda group: -len(group[1]))

    def findings(self) -> tuple[Finding, ...]:
        return self.comparison.findings if self.comparison else describe_failures(self.head)

    def new_count(self) -> int:
        """The number of failed tests and jobs that have no excuse."""
        return self.tests("new").height + len(self.new_jobs)

    def objections(self) -> list[Objection]:
        """Why the gate fails."""
        holds: dict[Objection, bool] = {
            "incomplete": bool(self.problems),
            "no-results": not self.head.counts.decided,
            "failures": self.new_count() > self.allowed.failures,
        }
        return [objection for objection, is_so in holds.items() if is_so]

    def passes(self) -> bool:
        return not self.objections()


def decide(  # noqa: PLR0913 - each is one source of excuses
    head: Run,
    base: Run | None,
    settings: Settings,
    *,
    today: date,
    known: Sequence[Entry] = (),
    past: Past = NO_PAST,
    allowed: Allowed = NOTHING_ALLOWED,
) -> Decision:
    """The gate's result for `head`, with excuses from the base, the history and `known`."""
    deselecting = [entry for entry in known if entry.deselected]
    current = [entry for entry in deselecting if not entry.is_expired(today)]
    comparison, earlier = None, past.before_head
    if earlier:
        tests = without_deselected(earlier.tests, head, current)
        past = replace(past, before_head=replace(earlier, tests=tests))
    if base:
        kept = replace(base, tests=without_deselected(base.tests, head, current))
        comparison = compare(kept, head, settings, past)
        head = comparison.head
    else:
        head = judged(head, earlier or blank(head))
        head = with_losses(head, still_expected(head, None, past), settings, past.role)

    modules = set(map(module_of_file, allowed.suites))
    of_one_suite = (p for p in head.problems if p.suite and p.reason != WHOLE_SESSION)
    excused = [p for p in of_one_suite if module_of_file(p.suite) in modules]
    failures = with_accounts(head, comparison, (earlier or blank(head)).failed_tries, known, today)
    # A module that failed to load is reported as a failed test too.
    unloaded = pl.col("suite").is_in([p.suite for p in excused if p.kind == "load"])
    failures = failures.remove(unloaded & IS_WHOLE_SUITE)
    jobs = without_suites(unexplained_jobs(head, base), allowed.suites)
    return Decision(
        head=head,
        comparison=comparison,
        failures=failures,
        new_jobs=tuple(job for job in jobs if not fails_as_in_base(job, head, base)),
        base_jobs=tuple(job for job in jobs if fails_as_in_base(job, head, base)),
        problems=tuple(problem for problem in head.problems if problem not in excused),
        entries=tuple(known),
        newly_skipped=_newly_skipped(head, base or head),
        deselected=sum(state.not_run for state in review(deselecting, head, today)),
        allowed=allowed,
    )


def _newly_skipped(head: Run, base: Run) -> pl.DataFrame:
    passed = base.tests.select(pl.col("key").filter(IS_PASSING)).to_series()
    return head.tests.filter(~(IS_PASSING | IS_FAILING), is_among(passed))
