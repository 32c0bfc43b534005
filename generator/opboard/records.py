"""The facts about a run that every stage shares. They are stored as JSON, so fields only grow."""

from datetime import datetime
from typing import Literal, get_args

from msgspec import Struct
from msgspec.structs import force_setattr

from opboard.problems import KINDS, QUOTED

Status = Literal["passed", "failed", "error", "skipped", "xfailed", "xpassed"]
STATUSES: tuple[Status, ...] = get_args(Status)
FAILING: tuple[Status, ...] = ("failed", "error")
PASSING: tuple[Status, ...] = ("passed", "xpassed")

MANIFEST_NAME = "opboard-run.json"
CACHE_FOLDER = "cache"  # of a history
OUTPUT_LIST = ".opboard-files"  # names the files that opboard wrote in its folder


class Record(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Immutable, with defaults left out of its JSON."""


class RunInfo(Record, frozen=True, kw_only=True):
    """Which run this is. An empty field is unknown."""

    id: str = ""
    time: datetime | None = None  # in UTC
    commit: str = ""
    branch: str = ""
    url: str = ""
    pull_request: str = ""  # its number; such a run stays out of the trends
    series: str = ""  # runs are compared within one; see `series_name`


UNNUMBERED = "unknown"  # the `pull_request` of a run that is known to have one, but not which
SCHEDULED, BY_HAND = " (scheduled)", " (by hand)"
DISABLED_TESTS = "rerun_disabled_tests"  # PyTorch's flag, and the start of such a series' name
_TRIGGERS = {"schedule": SCHEDULED, "workflow_dispatch": BY_HAND, "web": BY_HAND}


def series_name(workflow: str, event: str) -> str:
    """The default series of a CI run, from GitHub's event or GitLab's pipeline source."""
    return workflow and workflow + _TRIGGERS.get(event, "")


class Origin(Record, frozen=True, kw_only=True):
    """What a flag or the CI service declared about some files. Nothing here is guessed."""

    job: str = ""
    attempt: int = 1
    backend: str = ""
    config: str = ""
    shard: int | None = None
    shards: int | None = None
    url: str = ""


class Source(Record, frozen=True, kw_only=True):
    """One file that was read."""

    path: str  # with forward slashes, through any archives; unique within a reading
    format: str  # its name in `read.formats.detect.FORMATS`, or in that of a later release
    started: datetime | None = None  # in UTC
    retries: bool = False  # its producer reruns tests into later files of the same folder
    # Its keys and values, without the keys on which all the files of its reading agree.
    environment: tuple[tuple[str, str], ...] = ()
    origin: Origin = Origin()
    finished: bool = False  # analysis sets it where a log shows that the tests were not stopped


class Problem(Record, frozen=True, kw_only=True):
    """A reason why a run is incomplete, as facts. `render.text.problems` words them."""

    code: str = ""  # one of `problems.KINDS`
    reason: str = ""  # a keyword for each of the ways in which the code can come about
    kind: str = ""  # follows from the code
    message: str = ""  # empty until it is `worded`, unless 0.1.0 stored the problem
    source: str  # the file, job, artifact, backend or suite
    subject: str = ""  # the runner that stopped, or the module or class that failed to load
    detail: str = ""  # a quotation, such as a library's error or a line of the log
    suite: str = ""  # the suite that is lost or failed to load
    test: str = ""  # the name of the test that was running
    other_tests: int = 0  # how many more were running beside it
    expected: int = 0  # how many tests, files or jobs there should be
    found: int = 0  # and how many there are
    never_ran: int = 0  # how many tests it cost, where that is known
    retire_as: str = ""  # the entry of `expected.retired` that would accept it
    origin: Origin = Origin()

    def __post_init__(self) -> None:
        """Fill in the kind, or the code of a problem that another release wrote."""
        if self.code in KINDS:
            force_setattr(self, "kind", KINDS[self.code])
        elif self.kind:
            force_setattr(self, "code", QUOTED)
        else:
            raise ValueError(f"{self.code!r} is no problem code")


class Job(Record, frozen=True, kw_only=True):
    """The result of a CI job or of a whole suite."""

    name: str
    status: Literal["passed", "failed", "error", "skipped"]
    message: str = ""
    attempt: int = 1
    url: str = ""
    failed_steps: tuple[str, ...] = ()  # by name, where the CI service tells


class Total(Record, frozen=True, kw_only=True):
    """Counts that the input states without naming the tests. Never added to the named tests."""

    label: str
    source: str
    counts: dict[str, int]  # keyed by "tests" or a status


class Manifest(Record, frozen=True, kw_only=True):
    """What `collect` knows about the folder that it fills."""

    run: RunInfo
    origins: dict[str, Origin] = {}  # by top-level folder or file name
    jobs: tuple[Job, ...] = ()
    problems: tuple[Problem, ...] = ()


class Facts(Record, frozen=True, kw_only=True):
    """All that a reading holds besides its results."""

    run: RunInfo = RunInfo()
    sources: tuple[Source, ...] = ()
    problems: tuple[Problem, ...] = ()
    jobs: tuple[Job, ...] = ()
    totals: tuple[Total, ...] = ()
    environment: dict[str, str] = {}
