"""Account for every failure of a run, and decide whether the run may pass."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

import polars as pl

from opboard.analyse.counting import IS_FAILING, IS_PASSING
from opboard.analyse.findings.ranking import describe_failures
from opboard.analyse.known import Entry, mark_known, match, review
from opboard.analyse.model import Comparison, Finding, Run
from opboard.analyse.node_ids import IS_WHOLE_SUITE
from opboard.analyse.run.jobs import unexplained_jobs, without_suites
from opboard.analyse.timeline.compare import compare, with_losses
from opboard.analyse.timeline.flakiness import rank_flaky
from opboard.read.naming import module_of_file
from opboard.records import Job, Problem
from opboard.settings import Settings

# A failure is new unless it is one of the others; where several hold, known comes first.
Account = Literal["new", "base", "flaky", "known"]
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
    timeline: pl.DataFrame | None = None,
    allowance: Allowance = NO_ALLOWANCE,
    is_nightly: bool = False,
) -> Accounts:
    """The base sets what the run must hold; for a nightly run, so does the history."""
    deselecting = [entry for entry in known if entry.deselected]
    current = [entry for entry in deselecting if not entry.is_expired(today)]
    comparison, past = None, None
    if timeline is not None and (is_nightly or not base):
        past = _without_deselected(timeline, head, current)
    if base:
        kept = replace(base, tests=_without_deselected(base.tests, head, current))
        comparison = compare(kept, head, settings, past)
        head = comparison.head
    elif past is not None:
        head = with_losses(head, past, settings)

    allowed = set(map(module_of_file, allowance.suites))
    excused = [p for p in head.problems if p.suite and module_of_file(p.suite) in allowed]
    failures = head.tests.filter(IS_FAILING)
    # A module that failed to load is reported as a failed test too.
    unloaded = pl.col("suite").is_in([p.suite for p in excused if p.kind == "load"])
    failures = mark_known(failures.remove(unloaded & IS_WHOLE_SUITE), known, today)
    before = _troubles(base.tests if base else head.tests.clear())
    jobs = without_suites(unexplained_jobs(head), allowance.suites)
    return Accounts(
        head=head,
        comparison=comparison,
        failures=_with_notes(_classify(failures, head, before, timeline), known, today),
        new_jobs=tuple(job for job in jobs if not _failed_alike(job, head, base)),
        base_jobs=tuple(job for job in jobs if _failed_alike(job, head, base)),
        problems=tuple(problem for problem in head.problems if problem not in excused),
        entries=tuple(known),
        newly_skipped=_newly_skipped(head, base or head),
        deselected=sum(standing.not_run for standing in review(deselecting, head, today)),
        allowance=allowance,
    )


def _troubles(base: pl.DataFrame) -> pl.DataFrame:
    """The base's tests that failed, or passed on a retry, with the cause where it is recorded."""
    return base.filter(IS_FAILING | pl.col("flaky")).select(
        "key",
        base_cause=pl.coalesce("cause", "retried_cause"),
        retried="flaky",
        was_victim="victim",
    )


def _classify(
    failures: pl.DataFrame, head: Run, before: pl.DataFrame, timeline: pl.DataFrame | None
) -> pl.DataFrame:
    flaky = pl.DataFrame(schema={"key": failures["key"].dtype, "causes": pl.List(pl.String)})
    if timeline is not None:
        flaky = rank_flaky(timeline.join(failures, on="key", how="semi")).select(
            "key", pl.col("causes").str.extract_all(r"\S+")
        )

    # The cause of a failed try is often not recorded. It was no sticky error, since a retry passed.
    sticky = [cause.id for cause in head.causes.values() if cause.sticky]
    could_be_usual = ~pl.col("cause").is_in(sticky)
    own_base_cause = pl.when(~pl.col("was_victim")).then("base_cause")
    usual = pl.concat_list(pl.col("causes").fill_null([]), own_base_cause).list.drop_nulls()
    is_usual = ((usual.list.len() == 0) & could_be_usual) | usual.list.contains(pl.col("cause"))
    is_flaky = pl.col("ranked") | pl.col("retried")
    # A victim in the base never really ran there, so it vouches for nothing but fallout.
    fails_alike = (pl.col("cause") == pl.col("base_cause")) & (
        pl.col("victim") | ~pl.col("was_victim")
    )
    account = (
        pl.when(pl.col("known").is_not_null())
        .then(pl.lit("known"))
        .when(fails_alike & ~pl.col("retried"))
        .then(pl.lit("base"))
        .when(is_flaky & is_usual & ~pl.col("victim"))
        .then(pl.lit("flaky"))
        .otherwise(pl.lit("new"))
    )
    return (
        failures.join(before, on="key", how="left", maintain_order="left")
        .join(flaky.with_columns(ranked=True), on="key", how="left", maintain_order="left")
        .select(*failures.columns, "base_cause", "was_victim", account=account, is_flaky=is_flaky)
    )


def _with_notes(failures: pl.DataFrame, known: Sequence[Entry], today: date) -> pl.DataFrame:
    pairs = match(known, failures)
    expired = [index for index, entry in enumerate(known) if entry.is_expired(today)]
    row = pl.int_range(pl.len(), dtype=pl.UInt32)
    note = (
        pl.when(pl.col("account") != "new")
        .then(None)
        .when(row.is_in(pairs.filter(pl.col("entry").is_in(expired))["row"].implode()))
        .then(pl.lit("its known-failure entry has expired"))
        .when(row.is_in(pairs["row"].implode()))
        .then(pl.lit("known, but with another cause"))
        .when("is_flaky")
        .then(pl.lit("flaky, but failing in a new way"))
        .when("was_victim")
        .then(pl.lit("was only fallout on the base"))
        .when(pl.col("base_cause").is_not_null())
        .then(pl.lit("fails on the base with another cause"))
    )
    return failures.with_columns(note=note).drop("base_cause", "was_victim", "is_flaky")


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
