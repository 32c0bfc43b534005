"""The short ranked list of what matters in a run."""

from collections.abc import Hashable, Iterable, Iterator, Sequence

import polars as pl
from msgspec.structs import replace

from opboard.analyse.causes import with_family
from opboard.analyse.counting import IS_FAILING
from opboard.analyse.findings.pattern import Changes, Evidence, Rank
from opboard.analyse.findings.patterns import PATTERNS, RULES
from opboard.analyse.findings.search import find_shapes
from opboard.analyse.model import EnvironmentChange, Finding, Run
from opboard.analyse.owners import owned_findings


def describe_failures(run: Run) -> tuple[Finding, ...]:
    """Findings about a run that has nothing to be compared with."""
    failures = run.tests.filter(IS_FAILING)
    return owned_findings(_ranked(_find(_evidence(run, failures))), failures)


def describe_changes(
    run: Run, changes: Changes, environment: Sequence[EnvironmentChange]
) -> tuple[Finding, ...]:
    """Findings about what kept tests from running, and about the changes."""
    findings = _ranked(_find(_evidence(run, changes.tests.filter(change="broke"), changes)))
    return tuple(_with_environment(findings, environment))


def without_repeats(findings: Iterable[Finding], base: Run) -> tuple[Finding, ...]:
    """The findings, less those about tests that were kept from running in the base too."""
    old = set(map(_event, _not_run(_evidence(base, base.tests.clear()))))
    return tuple(finding for finding in findings if _event(finding) not in old)


def _evidence(run: Run, failures: pl.DataFrame, changes: Changes | None = None) -> Evidence:
    return Evidence(run, with_family(failures, run.causes), run.problems, changes)


def _find(evidence: Evidence) -> list[Finding]:
    """All findings, unranked. Each step sees only what the steps before it leave unexplained."""
    not_run = _not_run(evidence)
    evidence = evidence.without(not_run)
    shapes = find_shapes(evidence)
    evidence = evidence.without(shapes)
    rest = [f for rule in RULES if rule.rank != Rank.NOT_RUN for f in rule.find(evidence)]
    return [*not_run, *shapes, *rest]


def _not_run(evidence: Evidence) -> list[Finding]:
    """The findings about what kept tests from running."""
    findings: list[Finding] = []
    for rule in RULES:
        if rule.rank == Rank.NOT_RUN:
            findings += rule.find(evidence.without(findings))
    return findings


def _ranked(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """The findings by rank, then by weight. Equals stay in the order in which they were found."""

    def importance(finding: Finding) -> tuple[Rank, float]:
        pattern = PATTERNS[finding.pattern]
        return pattern.rank, -finding.count * pattern.weight(finding)

    return tuple(sorted(findings, key=importance))


def _with_environment(
    findings: Iterable[Finding], changes: Sequence[EnvironmentChange]
) -> Iterator[Finding]:
    """The findings, with each change on the first of each rank that it may explain."""
    given: set[tuple[Rank, EnvironmentChange]] = set()
    for finding in findings:
        pattern = PATTERNS[finding.pattern]
        # Of the losses, only a failure to load can come from the environment.
        may_explain = pattern.shows_environment and (finding.causes.any or not finding.problems)
        backends = finding.scope.backends if may_explain else ()
        own = [c for c in changes if c.touches(backends) and (pattern.rank, c) not in given]
        given.update((pattern.rank, change) for change in own)
        yield replace(finding, environment=tuple(own))


def _event(finding: Finding) -> Hashable:
    """What a finding says, without the paths, which differ from run to run."""
    problems = tuple((p.code, p.suite, p.test, p.origin.shard) for p in finding.problems)
    about = finding.scope.backends, finding.first_test, finding.family
    return finding.pattern, finding.count, about, problems
