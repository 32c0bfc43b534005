"""What a pattern is, what it may look at, and how it makes a finding."""

from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from enum import IntEnum
from typing import Any, TypeVar

import msgspec
import polars as pl

from opboard.analyse.causes import NO_MESSAGE, count_causes, family_title
from opboard.analyse.counting import most_common
from opboard.analyse.model import Finding, Names, Run, Scope
from opboard.analyse.numerics.groups import by_size
from opboard.analyse.tables import is_among
from opboard.records import Problem

# A finding keeps this many names of ops and suites, and this much of its example's message.
MOST_NAMES = 5
LONGEST_EXAMPLE = 2_000
# Of one pattern about tests that could not run, this many findings stand alone.
MOST_ALONE = 4

T = TypeVar("T")


class Rank(IntEnum):
    """Where a pattern's findings stand in the list."""

    NOT_RUN = 0  # what kept tests from running
    FAILURES = 1
    COVERAGE = 2  # tests that came, went or stopped running
    NEWS = 3
    BACKGROUND = 4


@dataclass(frozen=True)
class Changes:
    """What a comparison adds to a run."""

    tests: pl.DataFrame  # as `Comparison.changes`
    vanished: pl.DataFrame  # absent tests that no problem accounts for
    idle: pl.DataFrame  # tests that passed, and are now skipped or xfailed
    jobs_failed_before: frozenset[str]
    lost: Mapping[Problem, pl.Series] = field(default_factory=dict)  # the keys that each cost


@dataclass(frozen=True)
class Evidence:
    """What the patterns look at."""

    run: Run
    failures: pl.DataFrame  # to be explained: those that broke, or all of a run that stands alone
    problems: tuple[Problem, ...]
    changes: Changes | None = None
    explained: int = 0  # how many failures other findings have taken

    def without(self, findings: Sequence[Finding]) -> "Evidence":
        """The evidence without the tests and problems of these findings."""
        if not findings:
            return self
        is_left = ~is_among(pl.concat(f.keys for f in findings))
        failures = self.failures.filter(is_left)
        taken = {problem for finding in findings for problem in finding.problems}
        # A job whose process stopped has left no report either, which is the same event.
        jobs = {problem.origin.job for problem in taken} - {""}
        problems = tuple(
            p
            for p in self.problems
            if p not in taken and (p.origin.job not in jobs or p.test or p.kind == "load")
        )
        changes = self.changes and replace(self.changes, tests=self.changes.tests.filter(is_left))
        explained = self.explained + self.failures.height - failures.height
        return Evidence(self.run, failures, problems, changes, explained)


@dataclass(frozen=True)
class Pattern:
    """A kind of finding: a `Rule` or a `Shape`."""

    name: str
    _: KW_ONLY
    rank: Rank = Rank.FAILURES
    weight: Callable[[Finding], float] = lambda _: 1  # of each of its tests, within the rank
    shows_environment: bool = True  # a change of environment may explain it


@dataclass(frozen=True)
class Rule(Pattern):
    """A pattern that makes its own findings from the evidence."""

    find: Callable[[Evidence], Iterable[Finding]]
    turn: int = 0  # of those in `NOT_RUN`, each sees only what earlier turns leave unexplained


@dataclass(frozen=True)
class Match:
    """Failures that have a shape."""

    shape: "Shape"
    tests: pl.DataFrame
    names: tuple[str, ...] = ()  # the op, suite, dtypes or backend that they have in common
    strays: tuple[pl.DataFrame, ...] = ()  # a few more with the same error, which lack that


@dataclass(frozen=True)
class Shape(Pattern):
    """A pattern among failures. Shapes compete, so that each failure is in one finding.

    `match` and `fields` also take the table of `cells.tally_cells`.
    """

    match: Callable[[pl.DataFrame, pl.DataFrame], Iterable[Match]]
    fields: Callable[[Match, pl.DataFrame], Mapping[str, Any]] = lambda *_: {}
    narrowness: float = 1  # of two shapes that fit, the narrower says more
    apart_by: str | None = "family"  # matches of the same names join, unless this column differs
    takes_strays: bool = True


def finding_about(
    pattern: str,
    tests: pl.DataFrame,
    evidence: Evidence,
    fields: Mapping[str, Any] | None = None,
    *,
    typical: pl.DataFrame | None = None,
) -> Finding:
    """A finding of these tests. Its op, dtype and backend are those of the `typical` ones."""
    run, typical = evidence.run, tests if typical is None else typical
    ids = most_common(tests["cause"]) if "cause" in tests else []
    causes = [run.causes[id_] for id_ in ids if id_ in run.causes]
    is_one_family = causes and all(cause.family == causes[0].family for cause in causes)
    family = causes[0].family if is_one_family else None
    # Its first test is the example: one with the commonest error.
    ordered = tests
    if len(causes) > 1:
        is_other = pl.col("cause").ne_missing(causes[0].id)
        ordered = tests.select("key", "cause", "message").sort(is_other, maintain_order=True)
    return Finding(
        pattern=pattern,
        count=tests.height,
        backend=only(typical["backend"]),
        op=only(typical["op"]),
        dtype=only(typical["dtype_column"]),
        first_test=only(typical["name"]),
        cause=causes[0].id if len(causes) == 1 else None,
        family=family,
        error=family_title(causes) if family and family != NO_MESSAGE.id else "",
        example=(ordered["message"][0] or "")[:LONGEST_EXAMPLE] if causes else "",
        scope=Scope(
            backends=tuple(sorted(tests["backend"].unique())),
            on_every_backend=1 < len(run.backends) == tests["backend"].n_unique(),
            ops=_names(tests["op"]),
            suites=_names(tests["suite"]),
            tests=_names(tests["name"]),
            strays=tests.height - typical.height,
        ),
        causes=count_causes(causes),
        sizes=by_size(tests) if causes else (),
        is_change=evidence.changes is not None,
        fields=dict(fields or {}),
        packed_keys=_packed(ordered["key"]),
    )


def finding_about_problems(
    pattern: str,
    problems: Sequence[Problem],
    tests: pl.DataFrame,
    evidence: Evidence,
    fields: Mapping[str, Any],
    **own: object,
) -> Finding:
    """A finding of these problems, the failed `tests` that show them, and the tests they cost."""
    finding = finding_about(pattern, tests, evidence, fields)
    backends = sorted({p.origin.backend for p in problems}.union(finding.scope.backends) - {""})
    lost = evidence.changes.lost if evidence.changes else {}
    keys = [finding.keys, *(lost[problem] for problem in problems if problem in lost)]
    return msgspec.structs.replace(
        finding,
        backend=backends[0] if len(backends) == 1 else None,
        op=None,
        dtype=None,
        scope=Scope(tuple(backends), 1 < len(evidence.run.backends) == len(backends)),
        problems=tuple(problems),
        packed_keys=_packed(pl.concat(keys)),
        **own,
    )


def in_few_groups(groups: Sequence[list[T]]) -> list[list[T]]:
    """The first few groups as they are, and the rest as one."""
    if len(groups) <= MOST_ALONE + 1:
        return list(groups)
    return [*groups[:MOST_ALONE], [item for group in groups[MOST_ALONE:] for item in group]]


def only(values: pl.Series) -> str | None:
    """The value that all share, if they share one."""
    return values[0] if values.n_unique() == 1 else None


def _packed(keys: pl.Series) -> bytes:
    return array("Q", keys.to_list()).tobytes()


def _names(values: pl.Series) -> Names:
    """The commonest of the values, and their number; none unless every test has one."""
    if values.has_nulls() or (values == "").any():
        return Names()
    return Names(tuple(most_common(values, MOST_NAMES)), values.n_unique())
