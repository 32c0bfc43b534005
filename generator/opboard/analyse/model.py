"""What analysis hands to the renderers: one run, a comparison of two, and a whole history."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, get_args

import polars as pl
from msgspec import Struct

from opboard.analyse.numerics.groups import SizeGroup
from opboard.records import FAILING, Job, Problem, RunInfo, Source, Total
from opboard.settings.schema import CauseKind

Change = Literal[
    "broke", "worse", "flaky", "fixed", "silenced", "missing", "added", "different", "slower"
]
CHANGES: tuple[Change, ...] = get_args(Change)

DEFAULT_BACKEND = "default"


class Counts(Struct, frozen=True):
    tests: int = 0
    passed: int = 0
    failed: int = 0
    error: int = 0
    skipped: int = 0
    xfailed: int = 0
    xpassed: int = 0
    flaky: int = 0
    seconds: float = 0.0

    @property
    def passing(self) -> int:
        return self.passed + self.xpassed

    @property
    def failing(self) -> int:
        return self.failed + self.error

    @property
    def decided(self) -> int:
        """The base of the pass rate: tests that ran and were meant to pass."""
        return self.passing + self.failing


class Cause(Struct, frozen=True, gc=False, array_like=True):
    id: str  # the same in every run, and safe in a URL or file name
    title: str  # the real error on one line, with what varies masked
    kind: CauseKind
    sticky: bool = False  # a device error that poisons its process
    grouped_by: Literal["words", "place", "rule"] = "words"  # place: where a bare check failed
    family: str = ""  # the id of the cause that founded its family, which may be this one


class CauseCount(Struct, frozen=True):
    """How many different errors some failures have."""

    causes: int = 0
    families: int = 0
    some_unstated: bool = False  # beside those, some have no message

    @property
    def any(self) -> bool:
        return bool(self.causes or self.some_unstated)


class Fallout(Struct, frozen=True):
    """A test whose sticky error failed the later tests of its file."""

    key: int
    first_test: str  # its name
    victims: int


class EnvironmentChange(Struct, frozen=True):
    key: str
    old: str | None
    new: str
    backends: tuple[str, ...] = ()  # empty if it concerns all of them

    def touches(self, backends: Iterable[str]) -> bool:
        return any(not self.backends or backend in self.backends for backend in backends)


class Names(Struct, frozen=True):
    """The commonest few of some names, and how many there are."""

    first: tuple[str, ...] = ()
    count: int = 0


class Scope(Struct, frozen=True):
    """Where the tests of a finding are."""

    backends: tuple[str, ...] = ()
    on_every_backend: bool = False
    ops: Names = Names()  # empty unless every test has an op
    suites: Names = Names()
    tests: Names = Names()
    strays: int = 0  # how many have the same error, but not the op, dtype or backend


class Finding(Struct, frozen=True, kw_only=True):
    """One event, as facts. `render.text.findings` words them."""

    pattern: str  # the name of one of `findings.patterns`
    summary: str = ""  # empty until it is `worded`
    count: int  # of tests, or of jobs
    # Each of these is what its tests share, if they do.
    backend: str | None = None
    op: str | None = None
    dtype: str | None = None
    first_test: str | None = None
    cause: str | None = None
    family: str | None = None
    error: str = ""  # the title of that family

    example: str = ""  # the message of the first of its tests
    scope: Scope = Scope()
    causes: CauseCount = CauseCount()
    sizes: tuple[SizeGroup, ...] = ()  # of its numerical failures
    is_change: bool = False  # it comes from a comparison, so its failures are new
    problems: tuple[Problem, ...] = ()
    environment: tuple[EnvironmentChange, ...] = ()  # the changes that may explain it
    fields: dict[str, Any] = {}  # the `Fields` of its pattern's module
    owners: tuple[str, ...] = ()  # those with the most of its tests first
    packed_keys: bytes = b""

    @property
    def keys(self) -> pl.Series:
        """The `key` of each of its tests. The first is a good example."""
        return pl.Series("key", array("Q", self.packed_keys), pl.UInt64)

    def tests(self, table: pl.DataFrame) -> pl.DataFrame:
        """Its rows in any table of tests, such as `Run.tests` or `Board.timeline`."""
        return self.keys.to_frame().join(table, on="key", maintain_order="left")


class RateMove(Struct, frozen=True):
    """Why the pass rate moved, in percentage points that add up to the whole move."""

    fixes: float
    breaks: float
    new_skips: float
    vanished: float
    added: float  # new tests, and tests that run again


@dataclass(frozen=True)
class Run:
    """One run, analysed.

    `tests` has one row per test, sorted by `IDENTITY`, with the columns that `opboard.columns`
    describes. `backend` and `config` are never null.
    """

    info: RunInfo
    tests: pl.DataFrame
    counts: Counts
    backends: tuple[str, ...]  # in the order to show
    sources: tuple[Source, ...]
    problems: tuple[Problem, ...]
    jobs: tuple[Job, ...]
    job_causes: dict[str, str]  # cause id by name, for jobs that failed with a message
    totals: tuple[Total, ...]
    environment: dict[str, str]  # where backends or shards disagree, every value is listed
    environments: dict[str, dict[str, str]]  # by backend, for those that state one
    causes: dict[str, Cause]  # those with the most failures first
    cause_sizes: dict[str, int]  # how many tests and jobs failed with each, in the same order
    fallouts: tuple[Fallout, ...]

    @property
    def complete(self) -> bool:
        return not self.problems

    @property
    def failed_jobs(self) -> frozenset[str]:
        return frozenset(job.name for job in self.jobs if job.status in FAILING)

    @property
    def has_rate(self) -> bool:
        """Whether a pass rate means anything, which for a list of failures it does not."""
        return self.counts.decided > 0 and all(p.kind != "partial" for p in self.problems)


@dataclass(frozen=True)
class Comparison:
    """A run beside what came before it.

    `changes` has one row per changed test, sorted by `IDENTITY`: the columns of `Run.tests` (for a
    missing test, as it last was), `change`, `old_letter`, `old_status`, `old_seconds`, and
    `old_NAME` for each column of `timeline.record.FAILED_TRY`. `old_cause` is null unless the test
    itself failed, while `last_cause` may also be that of a retry or of fallout.
    """

    head: Run  # its problems include what only the comparison shows to be lost
    changes: pl.DataFrame
    failures: pl.DataFrame  # all of the head's, changed or not, with the same columns
    findings: tuple[Finding, ...]  # about the changes, most important first
    environment: tuple[EnvironmentChange, ...]
    rate_move: RateMove | None
    lost: pl.Series  # the keys of the absent tests that a problem accounts for

    def tests(self, change: Change) -> pl.DataFrame:
        return self.changes.filter(pl.col("change") == change)


class RunSummary(Struct, frozen=True):
    """What the trends and a run's page need. A damaged run has only its problem."""

    info: RunInfo
    counts: Counts = Counts()
    has_rate: bool = False
    by_backend: dict[str, Counts] = {}
    by_dtype: dict[str, Counts] = {}  # by `dtype_column`
    supported: dict[str, int] = {}  # by backend, the op and dtype pairs that work
    causes: dict[str, int] = {}  # failures by cause id
    not_run: dict[str, int] = {}  # by cause id, tests that last failed with it and did not run now
    changes: dict[Change, int] = {}
    findings: tuple[Finding, ...] = ()  # empty once its `Night` is no longer kept
    problems: tuple[Problem, ...] = ()
    environment: dict[str, str] = {}
    disagreements: dict[str, dict[str, str]] = {}  # by key of the environment, then by backend
    own_environments: dict[str, dict[str, str | None]] = {}  # see `own_environments`
    environment_changes: tuple[EnvironmentChange, ...] = ()

    @property
    def complete(self) -> bool:
        return not self.problems


class Night(Struct, frozen=True):
    """The details of a run, which are kept for the last `KEPT_RUNS` runs and for releases."""

    findings: tuple[Finding, ...]
    rate_move: RateMove | None
    left_out: int  # how many of its tests did not fit
    packed_tests: bytes
    cache_name: str = ""  # differs whenever the rest may

    @property
    def tests(self) -> pl.DataFrame:
        """Its failed, retried and changed tests, and those of its findings; failures first.

        They have the columns of `Run.tests`, with no `status` for a missing test, and `change`,
        `old_seconds`, `first_bad`, `last_good`, `cut`, `trace_left_out` and the gate's `EVIDENCE`.
        """
        return pl.read_ipc(self.packed_tests)


@dataclass(frozen=True)
class Releases:
    """Every labelled run as one series, for releases that are cut on other branches."""

    runs: tuple[RunSummary, ...]  # oldest first
    timeline: pl.DataFrame


@dataclass(frozen=True)
class Board:
    """The history of the leading series: all that the site shows.

    `timeline` and `failed_tries` are the two tables that `timeline.record` describes, the first
    sorted by `IDENTITY` and with `owners`. A letter's position and a `run` are indexes in `runs`.
    """

    runs: tuple[RunSummary, ...]  # oldest first; the last is `latest`
    latest: Run
    comparison: Comparison | None  # None for a first run
    findings: tuple[Finding, ...]  # about the changes; for a first run, about its failures
    timeline: pl.DataFrame
    failed_tries: pl.DataFrame
    nights: dict[int, Night]  # by the index of the run
    causes: dict[str, Cause]  # of every run
    releases: dict[str, str]  # label by run id, of any branch or series
    all_releases: Releases | None  # None if `runs` has them all
    other_series: tuple[RunSummary, ...]  # the latest run of each, newest first
