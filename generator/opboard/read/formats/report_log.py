"""pytest-reportlog's JSON lines. One is written as each phase of a test ends, so a kill loses none.

A test gets the identity and status that pytest's XML gives it.
"""

import io
import json
import re
from collections import Counter
from typing import Any

import msgspec

from opboard.read import values
from opboard.read.files.file import File
from opboard.read.formats import xdist
from opboard.read.formats.logs.model import Log, Session
from opboard.read.formats.logs.settle import settle
from opboard.read.formats.logs.tracebacks import final_error
from opboard.read.formats.pytest_ids import case_of
from opboard.read.report import Case, Report, declare
from opboard.records import FAILING, Status

_FRAMING = ("```", "//")  # what a page or an editor may put around the lines
_SIGN = re.compile(r'\s*+(?:(?:```|//).*\s++)?\{.*"\$report_type"\s*:')
# By pytest's exit status. Any other than 0, 1 and 5 (no tests) was given to `pytest.exit`.
_STOPS = {0: "", 1: "", 2: "interrupted", 3: "internal error", 4: "usage error", 5: ""}


class _Place(msgspec.Struct):
    path: str = ""
    lineno: int | None = None
    message: str = ""


class _Arguments(msgspec.Struct):
    args: list[tuple[str, Any]] = []


class _Frame(msgspec.Struct):
    reprfuncargs: _Arguments | None = None
    lines: list[str] = []
    reprfileloc: _Place | None = None


class _Entry(msgspec.Struct):
    data: _Frame


class _Traceback(msgspec.Struct):
    reprentries: list[_Entry] = []


class _Error(msgspec.Struct):
    reprcrash: _Place | None = None
    reprtraceback: _Traceback | None = None
    # Each exception of a chain, and the words that lead on to the next.
    chain: list[tuple[_Traceback, Any, str | None]] | None = None


class _Event(msgspec.Struct, gc=False):
    kind: str = msgspec.field(name="$report_type")
    nodeid: str = ""
    when: str | None = None
    outcome: str = ""
    longrepr: _Error | list[Any] | str | None = None  # a list holds the place of a skip
    wasxfail: Any = None
    duration: float = 0
    start: float = 0
    location: list[Any] | None = None
    user_properties: list[tuple[Any, Any]] | str = ""  # a string if they were no JSON
    node: str = ""  # xdist's worker
    subtest: Any = msgspec.field(name="_subtest.context", default=None)
    exitstatus: int = 0
    pytest_version: str = ""


_DECODER = msgspec.json.Decoder(_Event, strict=False)


def read(file: File, source: str) -> Report | None:
    if not _SIGN.match(file.head):
        return None
    log = Log("", source)
    reader = _Reader(log)
    for number, line in enumerate(io.StringIO(file.text.rstrip("\0"), newline=None), 1):
        if event := _decode(line):
            reader.read(event)
        elif line.isspace() or line.startswith(_FRAMING) or log.report.problems:
            continue
        elif line.endswith("\n"):
            log.problem("damaged-file", detail=f"line {number:,}")
        elif reader.session.closed:  # else the lack of a closing line shows the cut
            log.problem("cut-file")
    reader.end_session()
    settle(log)
    return log.report


def _decode(line: str) -> _Event | None:
    try:
        return _DECODER.decode(line)
    except (msgspec.MsgspecError, RecursionError):
        pass
    try:  # Python also writes NaN and lone surrogates, which are no JSON
        text = json.dumps(json.loads(line, parse_constant=str), ensure_ascii=False)
        return _DECODER.decode(text.encode(errors="replace"))
    except (ValueError, msgspec.MsgspecError, RecursionError):
        return None


class _Reader:
    def __init__(self, log: Log) -> None:
        self.log = log
        self.session = Session("pytest", 0, 0)
        self._tries: dict[tuple[str, str], Case] = {}  # the unfinished ones, by test and worker
        self._unjudged: set[tuple[str, str]] = set()  # those of them that have no status yet
        self._reruns = Counter[str]()

    def read(self, event: _Event) -> None:
        if event.kind == "CollectReport":
            self._read_collection(event)
        elif event.outcome:  # of a test or, under several names, of a subtest
            self._read_phase(event)
        elif event.kind == "SessionFinish":
            self.session.closed = True
            self.session.stop = _STOPS.get(event.exitstatus, "pytest.exit")
        elif event.kind == "SessionStart":
            if self.log.report.environment or self.session.cases:  # files were joined
                self.end_session()
            self.log.report.environment["pytest"] = event.pytest_version

    def end_session(self) -> None:
        session = self.session
        session.running = [self._tries[key] for key in self._tries if key in self._unjudged]
        if session.closed and session.running:
            session.stop = session.stop or "pytest.exit"
        elif all(case.name == case.suite for case in session.cases) and self.log.report.problems:
            session.stop = ""  # the failure to load says why
        xdist.number_crash_retries(session.cases)
        if problem := xdist.early_end(session.cases, self.log.source):
            self.log.report.problems.append(problem)
        self.log.sessions.append(session)
        self.session, self._tries, self._unjudged = Session("pytest", 0, 0), {}, set()
        self._reruns.clear()

    def _read_collection(self, event: _Event) -> None:
        if event.outcome == "passed":
            return
        case = case_of(
            event.nodeid or "pytest", "skipped" if event.outcome == "skipped" else "error"
        )
        _explain(case, event)
        self.session.cases.append(case)
        if case.status == "error":
            self.log.load_failure(".".join(filter(None, (case.classname, case.name))), case.suite)

    def _read_phase(self, event: _Event) -> None:
        key = event.nodeid, event.node
        if event.when == "setup" or key not in self._tries:
            self._tries[key] = self._new_try(event)
            self._unjudged.add(key)
        case = self._tries[key]
        if event.subtest is None:
            case.seconds = (case.seconds or 0) + event.duration
        if event.user_properties and not isinstance(event.user_properties, str):
            declare(
                case, {str(k).strip().lower(): str(v).strip() for k, v in event.user_properties}
            )
        status, is_first = _status(event), key in self._unjudged
        if status and (is_first or (status in FAILING and case.status not in FAILING)):
            case.status = status
            _explain(case, event)
        if status and is_first:
            self._unjudged.remove(key)
            self.session.cases.append(case)
        if event.outcome == "rerun":
            self._reruns[event.nodeid] = case.attempt
        if event.when not in {"setup", "call"} and key not in self._unjudged:
            del self._tries[key]

    def _new_try(self, event: _Event) -> Case:
        case = case_of(event.nodeid or "(unnamed)", "error")
        case.attempt += self._reruns.get(event.nodeid, 0)
        match event.location:
            case [case.file, int(line), _] if 0 <= line < 2**31:  # not that of a base class
                case.line = line + 1
        report = self.log.report
        report.started = report.started or values.moment(f"{event.start:.0f}")
        return case


def _status(event: _Event) -> Status | None:
    """The status that one phase gives its test, if it gives any."""
    if event.outcome not in {"passed", "skipped"}:
        return "failed" if event.when == "call" else "error"
    if event.subtest is not None or (event.outcome == "passed" and event.when != "call"):
        return None
    if event.outcome == "passed":
        return "passed" if event.wasxfail is None else "xpassed"
    return "skipped" if event.wasxfail is None else "xfailed"


def _explain(case: Case, event: _Event) -> None:
    error = event.longrepr
    if event.wasxfail is not None and case.status not in FAILING:
        case.message = str(event.wasxfail).removeprefix("reason: ") or None
    elif isinstance(error, list):
        case.message = str(error[-1]).removeprefix("Skipped: ") if error else None
    elif isinstance(error, str):
        case.message, case.trace = final_error(error) or None, error
    elif error:
        case.trace = _trace(error) or None
        case.message = error.reprcrash.message if error.reprcrash else final_error(case.trace or "")


def _trace(error: _Error) -> str:
    """The traceback as pytest prints it, without local variables."""
    paragraphs = []
    for traceback, _, link in error.chain or [(error.reprtraceback or _Traceback(), None, None)]:
        for entry in traceback.reprentries:
            if arguments := entry.data.reprfuncargs:
                paragraphs.append(", ".join(f"{name} = {value}" for name, value in arguments.args))
            paragraphs.append("\n".join(line.rstrip("\n") for line in entry.data.lines))
            if place := entry.data.reprfileloc:
                paragraphs.append(f"{place.path}:{place.lineno}: {place.message}".rstrip())
        paragraphs.append(link or "")
    return "\n\n".join(filter(None, paragraphs))
