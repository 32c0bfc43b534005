"""What the formats of one log fill in together."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from opboard.read.report import Case, Report
from opboard.records import FAILING, Problem, Status, Total


@dataclass
class Session:
    """The output of one test process, or as much of it as the log holds."""

    runner: str
    start: int  # offsets into the log's text
    end: int
    cases: list[Case] = field(default_factory=list)
    running: list[Case] = field(default_factory=list)  # began, and gave no result
    reruns: list[Case] = field(default_factory=list)  # those of its cases that it tried again
    expected: int | None = None  # how many tests it set out to run
    finished: int = 0  # how many gave a result, named or not
    unnamed: dict[str, int] | None = None  # its counts, where they cover tests that it never names
    closed: bool = False  # its closing line is there
    parallel: bool = False  # workers ran its tests, so no test can have ended its output
    listed: bool = False  # not a process's output but a list of chosen tests, such as grep's
    stop: str = ""  # why it gave up early, in its own words
    death: str = ""  # the line which shows that the process died
    died_in: str = ""  # the test function on the stack when it died
    retry: bool = False  # it was started to retry or resume the session before it
    resumed: bool = False  # a later session took over the tests that it left


@dataclass
class Log:
    text: str  # unwrapped; every line, the first too, follows a newline
    source: str
    death: str = ""  # how the process ended, if the tool that ran it saw it fail
    sessions: list[Session] = field(default_factory=list)
    # Spans of the text that one format has read, and whose quoted output no other should count.
    claimed: list[tuple[int, int]] = field(default_factory=list)
    report: Report = field(default_factory=Report)
    # Reads the quoted output of one program with the later formats, given its `death`.
    read_output: Callable[..., Report | None] = field(init=False)

    def is_unread(self) -> bool:
        """Whether no format has found anything yet."""
        return not (self.sessions or self.report.problems or self.report.jobs)

    def problem(self, code: str, **fields: str | int) -> None:
        self.report.problems.append(replace(Problem(code=code, source=self.source), **fields))

    def load_failure(self, subject: str, suite: str) -> None:
        self.problem("load-failure", subject=subject, suite=suite)

    def total(self, label: str, counts: dict[str, int]) -> None:
        self.report.totals.append(Total(label=label, source=self.source, counts=counts))

    def unclaimed(self) -> Iterator[tuple[int, int]]:
        """The spans of the text that no format has claimed so far."""
        position = 0
        for start, end in sorted(self.claimed):
            yield position, start
            position = end
        yield position, len(self.text)

    def failures(self) -> Iterator[Case]:
        return (case for each in self.sessions for case in each.cases if case.status in FAILING)


def queues(
    cases: Iterable[Case], name: Callable[[Case], Hashable]
) -> dict[tuple[Hashable, Status], deque[Case]]:
    """The cases by name and status, in the order in which runners print their traces."""
    waiting = defaultdict[tuple[Hashable, Status], deque[Case]](deque)
    for case in cases:
        waiting[name(case), case.status].append(case)
    return waiting


def with_bodies(
    pattern: re.Pattern[str], text: str, start: int = 0, end: int | None = None
) -> Iterator[tuple[re.Match[str], str]]:
    """Each match, with the text between it and the next."""
    end = len(text) if end is None else end
    previous = None
    for match in pattern.finditer(text, start, end):
        if previous:
            yield previous, text[previous.end() : match.start()]
        previous = match
    if previous:
        yield previous, text[previous.end() : end]
