"""What a format's reader returns for one file."""

from collections.abc import Callable
from datetime import datetime
from operator import attrgetter

from msgspec import Struct

from opboard.records import Job, Problem, Status, Total


class Case(Struct, gc=False, omit_defaults=True):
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
