"""ggml's test-backend-ops, which compares each op on each backend with the CPU."""

import re
from itertools import pairwise

from opboard.read.formats.logs.model import Log, Session, with_bodies
from opboard.read.formats.logs.tracebacks import find_death
from opboard.read.report import Case
from opboard.records import Status

_SUITE = "test-backend-ops"
_SIGN = re.compile(r"\((?<=[A-Z\d]\()(?:type|ne|hs)\w*+=[^ \n]{1,1000}+(?:(?<=\):)|(?<=\))\n)")
_BACKEND = re.compile(r"\n *+Backend (\d{1,9})/(\d{1,9})(?:: (\S++)| \((\S+)\))")
# Since 2025 the reason for a failure stands before the name, and no longer after it.
_TEST = re.compile(
    r"\n(?:(?P<before>\S.{0,1000}?)  | *+)"
    r"(?P<name>[A-Z][A-Z\d_]*+\((?:\w++=.{1,2000}?)?\)):(?!\S)"
)
_VERDICT = re.compile(r"(?<!\S)(?:(OK|FAIL)$|not supported|skipping large tensors)", re.MULTILINE)
_STATUSES: dict[str | None, Status] = {"OK": "passed", "FAIL": "failed", None: "skipped"}
_COUNT = re.compile(r"\n *+(\d{1,9})/(\d{1,9}) tests passed")
_FAILING = re.compile(r"\n *+Failing tests:((?:\s++[A-Z][A-Z\d_]*+\(.*\)(?=\n|\Z))++)")
_ENDING = re.compile(r"\n *+(?:Backend (\S+): (OK|FAIL)|Skipping\b)")
_NO_START = re.compile(r"Failed to initialize \S++ backend")
# Its other modes measure speed or ask for support, and test nothing.
_OTHER_MODE = re.compile(r" us/run - |\): (?:NOT )?SUPPORTED")


def read(log: Log) -> None:
    for start, end in log.unclaimed():
        headings = list(_BACKEND.finditer(log.text, start, end))
        if not (headings or _SIGN.search(log.text, start, end)):
            continue
        edges = pairwise([start, *(heading.start() for heading in headings), end])
        for heading, (begin, stop) in zip([None, *headings], edges, strict=True):
            _read_backend(log, Session(_SUITE, begin, stop), heading)
        if headings and int(headings[-1][1]) < int(headings[-1][2]):  # more backends were to come
            last = log.sessions[-1:]
            if all(session.closed for session in last) and not _OTHER_MODE.search(log.text, start):
                log.problem("cut-log", subject=_SUITE)


def _read_backend(log: Log, session: Session, heading: re.Match[str] | None) -> None:
    text = log.text[session.start : session.end]
    if _OTHER_MODE.search(text):
        return
    ending, count = _ENDING.search(text), _COUNT.search(text)
    backend = (heading[3] or heading[4]) if heading else ending and ending[1]
    output = _read_tests(session, text[: count.start()] if count else text)
    failed = {case.name for case in session.cases if case.status == "failed"}
    listed = [name for names in _FAILING.findall(text) for name in names.strip().split("\n")]
    session.cases += [
        Case(_SUITE, "", name, "failed")
        for name in map(str.strip, listed)
        if name and name not in failed
    ]
    if not (heading or session.cases or session.running):
        return
    for case in (*session.cases, *session.running):
        case.backend = backend
    session.closed = bool(count or ending)
    failures = sum(case.status == "failed" for case in session.cases)
    if count:
        passed, total = int(count[1]), int(count[2])
        ran = sum(case.status != "skipped" for case in session.cases)
        # Older versions count an unsupported test as passed.
        if ran < total != len(session.cases) or total - passed > failures:
            session.unnamed = {"tests": total, "passed": passed, "failed": max(total - passed, 0)}
    elif failure := _NO_START.search(text):
        session.closed = True
        log.problem("no-start", detail=failure[0])
    elif not heading:
        session.closed = False
        session.listed = not session.running and failures == len(session.cases)
    if not session.closed:
        session.death = find_death(output)[0]
    log.sessions.append(session)


def _read_tests(session: Session, text: str) -> str:
    """Read the tests' lines. Returns the output after the last test began."""
    output = text
    for line, output in with_bodies(_TEST, text):
        case = Case(_SUITE, "", line["name"], "error")
        verdict = _VERDICT.search(output)
        session.running = [] if verdict else [case]
        if not verdict:
            continue
        case.status = _STATUSES[verdict[1]]
        if case.status == "failed":
            case.message = f"{line['before'] or ''}{output[: verdict.start()]}".strip() or None
        elif case.status == "skipped":
            case.message = verdict[0]
        session.cases.append(case)
    return output
