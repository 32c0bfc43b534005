"""Patterns that only say which tests changed in one way."""

from collections.abc import Callable, Iterator
from typing import TypedDict

import polars as pl

from opboard.analyse.counting import IS_FAILING
from opboard.analyse.findings.pattern import Changes, Evidence, Rank, Rule, finding_about
from opboard.analyse.model import Finding


class SkippedFields(TypedDict):
    status: str  # skipped or xfailed


class MissingFields(TypedDict):
    added: int  # new tests in the same suites, which may be these under other names


def _changed(name: str, rank: Rank, choose: Callable[[Changes], pl.DataFrame]) -> Rule:
    def find(evidence: Evidence) -> Iterator[Finding]:
        if evidence.changes and (tests := choose(evidence.changes)).height:
            yield finding_about(name, tests, evidence)

    return Rule(name, find, rank=rank, shows_environment=name != "flaky")


def _skipped(evidence: Evidence) -> Iterator[Finding]:
    for status in ("skipped", "xfailed"):
        if evidence.changes and (tests := evidence.changes.idle.filter(status=status)).height:
            yield finding_about("skipped", tests, evidence, SkippedFields(status=status))


def _missing(evidence: Evidence) -> Iterator[Finding]:
    if (changes := evidence.changes) and changes.vanished.height:
        added = changes.tests.filter(change="added")
        beside = added.join(changes.vanished, on=("backend", "suite"), how="semi")
        yield finding_about("missing", changes.vanished, evidence, MissingFields(added=len(beside)))


# Fallout has no cause of its own, so its end is no fix.
_HAD_A_CAUSE = pl.col("old_cause").is_not_null()

PATTERNS = (
    _changed("worse", Rank.FAILURES, lambda c: c.tests.filter(change="worse")),
    _changed("silenced", Rank.FAILURES, lambda c: c.tests.filter(change="silenced")),
    _changed("added", Rank.COVERAGE, lambda c: c.tests.filter(IS_FAILING, change="added")),
    Rule("skipped", _skipped, rank=Rank.COVERAGE),
    Rule("missing", _missing, rank=Rank.COVERAGE),
    _changed("different", Rank.NEWS, lambda c: c.tests.filter(change="different")),
    _changed("fixed", Rank.NEWS, lambda c: c.tests.filter(_HAD_A_CAUSE, change="fixed")),
    _changed("flaky", Rank.BACKGROUND, lambda c: c.tests.filter(change="flaky")),
    _changed("slower", Rank.BACKGROUND, lambda c: c.tests.filter(change="slower")),
)
