"""unittest's text runner, xmlrunner and absltest, at any verbosity or as grepped lines."""

import re
from collections import Counter

from opboard.read.formats.logs.model import Log, Session, queues, with_bodies
from opboard.read.formats.logs.tracebacks import final_error
from opboard.read.formats.logs.unittest.lines import (
    FIXTURES,
    TEST,
    USUAL_NAMES,
    Line,
    find_lines,
    find_script,
    new_case,
    read_absltest_lines,
    read_lines,
)
from opboard.read.report import key_of
from opboard.records import FAILING

_HEADING = re.compile(
    rf"\n(?P<word>FAIL|ERROR|UNEXPECTED SUCCESS)(?: \[(?P<seconds>\d{{1,9}}\.\d++)s\])?: {TEST}"
    r"(?= [\[(]|$).*",
    re.MULTILINE,
)
_RULE = re.compile(r"(?:\n++.{0,2000}+){0,3}?\n++-{20,}+\n")  # perhaps after a description
_AFTER_TRACE = re.compile(r"\n(?:={70}|-{70}|Stdout:|Stderr:|Slowest test durations)(?:\n|\Z)")
_CLOSING = re.compile(
    r"\nRan (?P<tests>\d{1,9}) tests? in \d[\d.]*+s(?:\n++(?!Ran ).*+){0,3}?"
    r"\n++(?:OK|(?P<failed>FAILED)|NO TESTS RAN)(?: \((?P<counts>[a-z=\d, ]{1,200})\))?$",
    re.MULTILINE,
)
_COUNT = re.compile(r"([a-z][a-z ]*+)=(\d{1,9})")
_STATUS_OF_COUNT = {
    "failures": "failed",
    "errors": "error",
    "skipped": "skipped",
    "expected failures": "xfailed",
    "unexpected successes": "failed",
}


def read(log: Log) -> None:
    script = ""
    for start, end in log.unclaimed():
        position = start
        for closing in [*_CLOSING.finditer(log.text, start, end), None]:
            stop = closing.start() if closing else end
            session = Session("unittest", position, stop, closed=bool(closing))
            script = _read_session(log, session, closing, script)
            position = closing.end() if closing else end


def _read_session(log: Log, session: Session, closing: re.Match[str] | None, script: str) -> str:
    """Read up to one closing line, and return the script that `__main__` stood for."""
    text = log.text[session.start : session.end]
    head, lines = find_lines(text)
    heading = _HEADING.search(head)
    is_absltest = "[ RUN " in text
    if not (lines or heading or closing or is_absltest):
        return script
    script = find_script(head[: heading.start()] if heading else head) or script
    # A process that died is followed by the next one with no line between them.
    if closing and (earlier := _count_earlier_lines(lines, int(closing["tests"]))):
        unfinished = Session("unittest", session.start, session.start + len(head))
        read_lines(unfinished, lines[:earlier], script)
        log.sessions.append(unfinished)
        script = find_script(lines[earlier - 1][2]) or script
        lines = lines[earlier:]
    session.start += heading.start() if heading else len(head)

    read_lines(session, lines, script)
    if is_absltest:
        errors = {
            key_of(new_case(found["name"], found["owner"], "ERROR", script))
            for found in _HEADING.finditer(text)
            if found["word"] == "ERROR"
        }
        read_absltest_lines(session, text, script, errors)
    _read_traces(session, text, script)
    _report_load_failures(log, session)
    if closing:
        _count_results(session, closing)
    else:
        session.listed = not session.running and all(c.status in FAILING for c in session.cases)
    if closing or session.cases or session.running:
        log.sessions.append(session)
    return script


def _count_earlier_lines(lines: list[Line], ran: int) -> int:
    """How many lines come before the tests that a closing line counts."""
    if len(lines) <= ran:
        return 0
    tests = [
        index
        for index, line in enumerate(lines)
        if line[0] not in FIXTURES and (index == 0 or line[:2] != lines[index - 1][:2])
    ]
    return tests[-ran] if 0 < ran < len(tests) else 0


def _read_traces(session: Session, text: str, script: str) -> None:
    waiting = queues((case for case in session.cases if case.status in FAILING), key_of)
    for heading, body in with_bodies(_HEADING, text):
        rule = _RULE.match(body)
        if not (rule or heading["name"].startswith(USUAL_NAMES)):
            continue
        case = new_case(heading["name"], heading["owner"], heading["word"], script)
        if queue := waiting.get((key_of(case), case.status)):
            case = queue.popleft()
        else:
            case.seconds = float(heading["seconds"]) if heading["seconds"] else None
            session.cases.append(case)
        if rule and not case.message:
            case.trace = _AFTER_TRACE.split("\n" + body[rule.end() :], maxsplit=1)[0].strip()
            case.message = final_error(case.trace) or None


def _report_load_failures(log: Log, session: Session) -> None:
    for case in session.cases:
        if case.status == "error" and (case.name == case.suite or case.name.startswith("setUp")):
            subject = case.name.partition("(")[2].removesuffix(")") or case.name
            log.load_failure(subject, case.suite)


def _count_results(session: Session, closing: re.Match[str]) -> None:
    counts = Counter[str]()
    for word, number in _COUNT.findall(closing["counts"] or ""):
        if word in _STATUS_OF_COUNT:
            counts[_STATUS_OF_COUNT[word]] += int(number)
    failures = max(counts["failed"] + counts["error"], bool(closing["failed"]))
    ran = int(closing["tests"])
    failed = [key_of(case) for case in session.cases if case.status in FAILING]
    # Failed subtests repeat a test that ran once.
    named = sum(1 for case in session.cases if case.classname) - len(failed) + len(set(failed))
    if named < ran or failures > len(failed):
        counts["passed"] = ran - counts.total()
        session.unnamed = {"tests": ran, **+counts}
