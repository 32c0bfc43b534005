"""What a format's reader returns for one file."""

from collections.abc import Callable
from datetime import datetime
from operator import attrgetter

import msgspec
from msgspec import Struct
from msgspec.structs import astuple, replace

from opboard.problems import KINDS
from opboard.records import Job, Problem, Status, Total

# What opboard's own JUnit and CTRF exports add to those formats, so that they read back.
RECORDS = ("problem", "job", "total")


class Case(Struct, gc=False):
    """One result of one test, as the file states it. `naming` spells the first three fields."""

    suite: str
    classname: str
    name: str
    status: Status
    seconds: float | None = None
    message: str | None = None
    trace: str | None = None
    # Cases of one test with the same number are parts of one try, and the worst stands.
    # A reader gives a higher number only where it has evidence of a retry.
    attempt: int = 1
    attempts: int = 1  # how many tries this result sums up
    flaky: bool = False  # it passed after a failed try that is not listed
    file: str | None = None
    line: int | None = None  # counted from 1
    # Declared by the report's own properties, never guessed.
    backend: str | None = None
    config: str | None = None
    op: str | None = None
    dtype: str | None = None


Key = tuple[str, str, str]
Columns = tuple[tuple[object, ...], ...]  # of some cases: the values of each field of `Case`

_CACHED_CASES = 2_000  # so many are turned into columns within the processor's cache


key_of: Callable[[Case], Key] = attrgetter("suite", "classname", "name")


class Report(Struct):
    cases: list[Case] = []  # in the order in which they ran
    problems: list[Problem] = []
    jobs: list[Job] = []
    totals: list[Total] = []
    environment: dict[str, str] = {}
    started: datetime | None = None  # in UTC
    commit: str = ""
    branch: str = ""
    unread: str = ""  # the rest of the file, which may list failures in another form
    is_guess: bool = False  # it counts only if the input holds no other report


def take_columns(cases: list[Case]) -> list[Columns]:
    """The cases as columns, in pieces. They leave the list, so that none is held twice."""
    pieces = []
    while cases:
        pieces.append(tuple(zip(*map(astuple, cases[-_CACHED_CASES:]), strict=True)))
        del cases[-_CACHED_CASES:]
    return pieces[::-1]


def declare(case: Case, properties: dict[str, str]) -> None:
    """Give a case what its test recorded about itself, as with pytest's `record_property`."""
    case.backend = properties.get("backend") or case.backend
    case.config = properties.get("config") or case.config
    case.op = properties.get("op") or case.op
    case.dtype = properties.get("dtype") or case.dtype


def add_record(report: Report, kind: str, fields: object, source: str) -> None:
    """Add one of RECORDS, given as a JSON object or as its text."""
    try:
        text = fields if isinstance(fields, str) else msgspec.json.encode(fields)
        if kind == "problem":
            problem = msgspec.json.decode(text, type=Problem)
            report.problems.append(
                replace(problem, message="") if problem.code in KINDS else problem
            )
        elif kind == "job":
            report.jobs.append(msgspec.json.decode(text, type=Job))
        else:
            report.totals.append(msgspec.json.decode(text, type=Total))
    except (msgspec.MsgspecError, UnicodeError):
        report.problems.append(
            Problem(code="damaged-file", reason="record", source=source, subject=kind)
        )
