"""The short ranked list of what matters in a run."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import polars as pl
from msgspec.structs import replace

from opboard.analyse.counting import IS_FAILING, plural
from opboard.analyse.findings.grouping import explain_failures, finding_about, where
from opboard.analyse.model import (
    DEFAULT_BACKEND,
    Cause,
    EnvironmentChange,
    Fallout,
    Finding,
    Pattern,
    Run,
)
from opboard.analyse.node_ids import IS_WHOLE_SUITE
from opboard.analyse.run.fallout import is_fallout
from opboard.analyse.run.jobs import unexplained_jobs, without_suites
from opboard.analyse.wording import listing
from opboard.records import Problem
from opboard.render.text.problems import message

# Of one kind, this many are told one by one and the rest together.
MOST_OF_A_KIND = 3

# What kept tests from running comes first, then what fails, then the rest. Others rank 1.
RANKS: dict[Pattern, int] = {
    "fallout": 0,
    "lost": 0,
    "added": 2,
    "skipped": 2,
    "missing": 2,
    "different": 3,
    "fixed": 3,
    "slower": 4,
}


def describe_failures(run: Run) -> tuple[Finding, ...]:
    """Findings about a run that has nothing to be compared with."""
    failures = _own_failures(run.tests.filter(IS_FAILING), run)
    return _ranked(
        [
            *describe_mishaps(run),
            *explain_failures(failures, run.tests, "failed"),
            *_failed_jobs(run, frozenset()),
        ]
    )


def describe_changes(
    run: Run,
    changes: pl.DataFrame,
    quiet: dict[str, pl.DataFrame],
    environment: Sequence[EnvironmentChange],
    jobs_failed_before: frozenset[str],
) -> tuple[Finding, ...]:
    """`quiet` has tests that went `missing` unexplained, and passes now `skipped` or xfailed."""
    changes = _own_failures(changes, run)
    broke = list(_ranked(explain_failures(changes.filter(change="broke"), run.tests, "broke")))
    if broke and environment:
        broke[0] = replace(broke[0], summary=f"{broke[0].summary[:-1]}; {_changed(environment)}.")
    # Fallout has no cause of its own, so its end is no fix.
    fixed = changes.filter(pl.col("old_cause").is_not_null(), change="fixed")
    new_failures = changes.filter(IS_FAILING, change="added")
    plain: list[tuple[Pattern, pl.DataFrame, str, str]] = [
        ("silenced", changes.filter(change="silenced"), "failing test", "stopped counting"),
        ("added", new_failures, "newly reported test", "failed"),
        ("skipped", quiet["skipped"].filter(status="skipped"), "passing test", "became skipped"),
        ("skipped", quiet["skipped"].filter(status="xfailed"), "passing test", "became xfailed"),
        ("missing", quiet["missing"], "test", "vanished"),
        ("different", changes.filter(change="different"), "failing test", "changed error"),
        ("fixed", fixed, "failing test", "recovered"),
        ("slower", changes.filter(change="slower"), "test", "became markedly slower"),
    ]
    return _ranked(
        [
            *describe_mishaps(run),
            *broke,
            *(_plain(*row) for row in plain if row[1].height),
            *_failed_jobs(run, jobs_failed_before),
        ]
    )


def describe_mishaps(run: Run) -> list[Finding]:
    """What kept tests from running."""
    never_ran = {p.source: p.never_ran for p in run.problems if is_fallout(p)}
    fallouts = [
        _fallout(fallout, fallout.victims or never_ran.get(fallout.source, 0))
        for fallout in run.fallouts
    ]
    # A job whose process died has left no report either; that is one event.
    dead_jobs = {p.origin.job for p in run.problems if is_fallout(p)} - {""}
    stand_ins = run.tests.filter(IS_FAILING).filter(IS_WHOLE_SUITE).sort("cause")
    load_errors = {
        suite: run.causes[id_] for suite, id_ in stand_ins.select("suite", "cause").rows()
    }
    losses = [
        _loss(p, load_errors)
        for p in run.problems
        if not is_fallout(p) and p.kind != "partial" and p.origin.job not in dead_jobs
    ]
    return [
        *_a_few(fallouts, lambda more: f"{more:,} more processes stopped or were poisoned."),
        *_a_few(losses, lambda more: f"{more:,} more parts of the run left no whole result."),
    ]


def _ranked(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    def importance(finding: Finding) -> tuple[int, float, str]:
        weight = 0.5 if finding.pattern == "scattered" else 1
        if finding.pattern in {"scattered", "jobs"} and not finding.cause:
            weight = 0  # what is left over comes after the causes that stand out
        return RANKS.get(finding.pattern, 1), -finding.count * weight, finding.summary

    return tuple(sorted(findings, key=importance))


def _own_failures(tests: pl.DataFrame, run: Run) -> pl.DataFrame:
    """Without those that a mishap's finding tells of."""
    firsts = [f"{fallout.source}\n{fallout.first_test}" for fallout in run.fallouts]
    is_first = pl.concat_str("source", "name", separator="\n").is_in(firsts)
    unloaded = [problem.suite for problem in run.problems if problem.kind == "load"]
    stands_in = pl.col("suite").is_in(unloaded) & IS_WHOLE_SUITE
    return tests.filter(~pl.col("victim"), ~is_first, ~stands_in)


def _a_few(findings: list[Finding], say_rest: Callable[[int], str]) -> list[Finding]:
    if len(findings) <= MOST_OF_A_KIND + 1:
        return findings
    ranked = _ranked(findings)
    rest = ranked[MOST_OF_A_KIND:]
    together = Finding(rest[0].pattern, say_rest(len(rest)), sum(f.count for f in rest))
    return [*ranked[:MOST_OF_A_KIND], together]


def _fallout(fallout: Fallout, victims: int) -> Finding:
    place = f" on {fallout.backend}" if fallout.backend not in {"", DEFAULT_BACKEND} else ""
    test, later = fallout.first_test, plural(victims, "later test")
    if fallout.kind == "sticky":
        summary = f"{test} left a device error{place} that failed {later} in its shard."
    else:
        event = "The process died" if fallout.kind == "died" else "The process or its log ended"
        cost = f", and {later} left no result" if victims else ""
        summary = f"{event} in {test}{place}{cost}."
    return Finding(
        "fallout",
        summary,
        victims + 1,
        backend=fallout.backend or None,
        first_test=test,
        cause=fallout.cause,
    )


def _loss(problem: Problem, load_errors: dict[str, Cause]) -> Finding:
    summary, lost = message(problem).rstrip("."), problem.never_ran
    if lost and f"{lost:,}" not in summary and str(lost) not in summary.split():
        missing = "1 test is" if lost == 1 else f"{lost:,} tests are"
        summary = f"{summary.partition(', so ')[0]}, so {missing} missing"
    cause = load_errors.get(problem.suite) if problem.kind == "load" else None
    return Finding(
        "lost",
        f"{summary}: “{cause.title}”." if cause else f"{summary}.",
        lost,
        backend=problem.origin.backend or None,
        cause=cause.id if cause else None,
    )


def _plain(pattern: Pattern, tests: pl.DataFrame, noun: str, verb: str) -> Finding:
    tail = ": skipped or expected to fail, not fixed" if pattern == "silenced" else ""
    summary = f"{plural(tests.height, noun)} {verb}{where(tests)}{tail}."
    return finding_about(tests, pattern, summary)


def _failed_jobs(run: Run, failed_before: frozenset[str]) -> Iterator[Finding]:
    lost = [name for problem in run.problems for name in (problem.origin.job, problem.suite)]
    by_cause: dict[str | None, list[str]] = defaultdict(list)
    for job in without_suites(unexplained_jobs(run), lost):
        if job.name not in failed_before:
            by_cause[run.job_causes.get(job.name)].append(job.name)
    largest = sorted(by_cause, key=lambda cause: (-len(by_cause[cause]), cause or ""))
    for cause in [cause for cause in largest if cause][:MOST_OF_A_KIND]:
        names = by_cause.pop(cause)
        jobs = f"Job {names[0]}" if len(names) == 1 else plural(len(names), "job")
        summary = f"{jobs} failed with “{run.causes[cause].title}”."
        yield Finding("jobs", summary, len(names), cause=cause)
    if rest := sorted(name for names in by_cause.values() for name in names):
        noun = "job" if len(by_cause) == len(largest) else "other job"
        names_ = f": {listing(rest)}" if len(rest) <= MOST_OF_A_KIND else ""
        yield Finding("jobs", f"{plural(len(rest), noun)} failed{names_}.", len(rest))


def _changed(environment: Sequence[EnvironmentChange]) -> str:
    if len(environment) > 2:
        return f"{listing([change.key for change in environment])} changed"
    return " and ".join(
        f"{change.key} changed from {change.old or 'unset'} to {change.new}"
        for change in environment
    )
