"""Account for every failure of a run, and decide whether the run may pass."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

import polars as pl

from opboard.analyse.counting import IS_FAILING, IS_PASSING
from opboard.analyse.findings.ranking import describe_failures
from opboard.analyse.gate.accounts import Account, with_accounts
from opboard.analyse.known import Entry, match, review
from opboard.analyse.model import Comparison, Finding, Run
from opboard.analyse.node_ids import IS_WHOLE_SUITE
from opboard.analyse.run.jobs import unexplained_jobs, without_suites
from opboard.analyse.timeline.compare import NO_PAST, Past, compare, judged, with_losses
from opboard.analyse.timeline.record import blank
from opboard.read.naming import module_of_file
from opboard.records import Job, Problem
from opboard.settings import Settings

Objection = Literal["incomplete", "no-results", "failures"]


@dataclass(frozen=True)
class Allowance:
    """What the gate is told to let through."""

    failures: int = 0
    suites: tuple[str, ...] = ()  # that may be missing or fail to load


NO_ALLOWANCE = Allowance()


@dataclass(frozen=True)
class Accounts:
    """A run's failures, sorted by who answers for them.

    `failures` has the failing rows of `Run.tests`, with `account`, `known` (the index of an entry)
    and `note` (why an excuse that nearly holds does not, or null).
    """

    head: Run  # its problems include what only the base or the history shows to be lost
    comparison: Comparison | None
    failures: pl.DataFrame
    new_jobs: tuple[Job, ...]  # failed, and not through any test that the run names
    base_jobs: tuple[Job, ...]  # likewise, but in the same way as in the base
    problems: tuple[Problem, ...]  # those that are not allowed
    entries: tuple[Entry, ...]
    newly_skipped: pl.DataFrame  # or xfailed: rows of `Run.tests` that passed in the base
    deselected: int
    allowance: Allowance

    def tests(self, account: Account) -> pl.DataFrame:
        return self.failures.filter(account=account)

    def jobs_by_cause(self, jobs: Sequence[Job]) -> list[tuple[str | None, list[Job]]]:
        """The largest group first."""
        groups: dict[str | None, list[Job]] = {}
        for job in jobs:
            groups.setdefault(self.head.job_causes.get(job.name), []).append(job)
        return sorted(groups.items(), key=lambda group: -len(group[1]))

    def findings(self) -> tuple[Finding, ...]:
        return self.comparison.findings if self.comparison else describe_failures(self.head)

    def unaccounted(self) -> int:
        return self.tests("new").height + len(self.new_jobs)

    def objections(self) -> list[Objection]:
        """Why the gate fails."""
        holds: dict[Objection, bool] = {
            "incomplete": bool(self.problems),
            "no-results": not self.head.counts.decided,
            "failures": self.unaccounted() > self.allowance.failures,
        }
        return [objection for objection, is_so in holds.items() if is_so]

    def passes(self) -> bool:
        return not self.objections()


def account(  # noqa: PLR0913 - each is one source of excuses
    head: Run,
    base: Run | None,
    settings: Settings,
    *,
    today: date,
    known: Sequence[Entry] = (),
    past: Past = NO_PAST,
    allowance: Allowance = NO_ALLOWANCE,
) -> Accounts:
    """The base sets what the run must hold; for a nightly run, so does the history."""
    deselecting = [entry for entry in known if entry.deselected]
    current = [entry for entry in deselecting if not entry.is_expired(today)]
    comparison, earlier = None, past.before_head
    if earlier:
        earlier = replace(earlier, tests=_without_deselected(earlier.tests, head, current))
    if base:
        kept = replace(base, tests=_without_deselected(base.tests, head, current))
        comparison = compare(kept, head, settings, replace(past, before_head=earlier))
        head = comparison.head
    else:
        head = judged(head, earlier or blank(head))
        head = with_losses(head, earlier, settings) if earlier else head

    allowed = set(map(module_of_file, allowance.suites))
    excused = [p for p in head.problems if p.suite and module_of_file(p.suite) in allowed]
    failures = head.tests.filter(IS_FAILING)
    # A module that failed to load is reported as a failed test too.
    unloaded = pl.col("suite").is_in([p.suite for p in excused if p.kind == "load"])
    failures = failures.remove(unloaded & IS_WHOLE_SUITE)
    jobs = without_suites(unexplained_jobs(head), allowance.suites)
    return Accounts(
        head=head,
        comparison=comparison,
        failures=with_accounts(failures, comparison, known, today),
        new_jobs=tuple(job for job in jobs if not _failed_alike(job, head, base)),
        base_jobs=tuple(job for job in jobs if _failed_alike(job, head, base)),
        problems=tuple(problem for problem in head.problems if problem not in excused),
        entries=tuple(known),
        newly_skipped=_newly_skipped(head, base or head),
        deselected=sum(standing.not_run for standing in review(deselecting, head, today)),
        allowance=allowance,
    )


def _newly_skipped(head: Run, base: Run) -> pl.DataFrame:
    passed = base.tests.select(pl.col("key").filter(IS_PASSING)).to_series()
    return head.tests.filter(~(IS_PASSING | IS_FAILING), pl.col("key").is_in(passed.implode()))


def _without_deselected(past: pl.DataFrame, head: Run, entries: Sequence[Entry]) -> pl.DataFrame:
    """Tests that are left out on purpose are not lost."""
    if not entries:
        return past
    absent = past.join(head.tests.select("key"), on="key", how="anti")
    # No skip list explains a backend that left nothing at all.
    absent = absent.join(head.tests.select("backend", "config"), ["backend", "config"], "semi")
    left_out = absent[match(entries, absent)["row"]].select("key")
    return past.join(left_out, "key", "anti", maintain_order="left")


def _failed_alike(job: Job, head: Run, base: Run | None) -> bool:
    """Without a message on both sides, nothing shows that two failures of a job are one."""
    cause = head.job_causes.get(job.name)
    return bool(base and cause and base.job_causes.get(job.name) == cause)
