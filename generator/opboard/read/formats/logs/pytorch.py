"""PyTorch's run_test.py, which runs each suite in a process and retries failures in new ones."""

import re
from bisect import bisect_left
from collections import defaultdict
from itertools import pairwise

from opboard.read.formats.logs.model import Log, Session
from opboard.read.formats.pytest_ids import case_of
from opboard.read.naming import module_of_file
from opboard.read.report import Case, key_of
from opboard.records import FAILING, Job

_SUITE = r"(?P<suite>[\w./-]{1,300}+)(?: (?P<shard>\d++/\d++))?"
_STARTED = re.compile(rf"\nRunning {_SUITE} \.\.\. \[\d")
_PRINTED = re.compile(rf"\nPRINTING LOG FILE of {_SUITE}")
_FINISHED = re.compile(rf"\nFinished {_SUITE}")
_ENDED = re.compile(
    rf"\n(?:RuntimeError: |[ \t]++)?{_SUITE} "
    r"(?:failed!(?P<reason> Received signal: \w++| \[Errno .*|$)|was successful)",
    re.MULTILINE,
)
_PLAN = re.compile(
    r"\n(?:Name: tests to run.*|Selected tests:)"
    r"((?:\n *+(?:(?:Serial|Parallel) tests.*|(?<= )[\w./-]++(?: \d++/\d++)?(?=\n)))++)"
)
_PLANNED = re.compile(rf"\n ++{_SUITE}$", re.MULTILINE)
_RETRY_ALONE = "\nRetrying single test"
_RESUME = re.compile(
    r"\n(?:Test (?:succe++ded in new process|failed consistently), continuing"
    r"|(?:Got exit code|Command took) [^\n,]{1,40}+(?:, r|\s++R)etrying)"
)
_OUTCOMES = re.compile(
    r"\n(?:The following tests failed (?:(?P<flaky>and then succeeded)|consistently)"
    r"|FAILED CONSISTENTLY:)(?P<tests>.*)"
)
_QUOTED = re.compile(r"'([^']*+)'|\"([^\"]*+)\"")
_VARIANT = re.compile(r"generated xml file: \S{0,500}?test-reports/(dist-[^/\s]++)/")


def read(log: Log) -> None:
    log.sessions.sort(key=lambda session: session.start)
    _link_retries(log)
    _read_outcomes(log)
    _read_suites(log)
    if "test-reports/dist-" in log.text:
        _name_configurations(log)


def _link_retries(log: Log) -> None:
    sessions = [session for session in log.sessions if not session.listed]
    unresumed: list[Session] = []
    for previous, session in pairwise(sessions):
        between = log.text[previous.end if previous.closed else previous.start : session.start]
        if _PRINTED.search(between):
            unresumed = []
        elif _RETRY_ALONE in between:
            session.retry = True
            # The first session's other tests still wait, but a lone retry leaves none behind.
            previous.resumed = bool(unresumed)
            unresumed.append(previous)
        else:
            resumes = bool(_RESUME.search(between))
            session.retry |= resumes
            for earlier in [*unresumed, previous]:
                earlier.resumed |= resumes
            unresumed = []


def _read_outcomes(log: Log) -> None:
    """Add what the lists of flaky and consistent failures say and no session showed."""
    lists = list(_OUTCOMES.finditer(log.text))
    if not lists:
        return
    cases = [case for session in log.sessions for case in (*session.cases, *session.running)]
    failed = {key_of(case) for case in cases if case.status in FAILING}
    others = {key_of(case) for case in cases if case.status not in FAILING}
    for line in lists:
        session = Session("run_test.py", line.start(), line.end(), listed=True, retry=True)
        ids = [a or b for a, b in _QUOTED.findall(line["tests"])] or [line["tests"].strip()]
        # These ids start at the repository's root; pytest's own lines and the XML, at test/.
        for node_id in (each.removeprefix("test/") for each in ids if "::" in each):
            case = case_of(node_id, "failed")
            key = key_of(case)
            unseen = key not in failed
            if unseen:
                session.cases.append(case)
                failed.add(key)
            if line["flaky"] and (unseen or key not in others):
                session.cases.append(Case(*key, "passed", attempt=1 + unseen, file=case.file))
        log.sessions.append(session)


def _read_suites(log: Log) -> None:
    started = {_name(line): line for line in _STARTED.finditer(log.text)}
    planned = [line for plan in _PLAN.findall(log.text) for line in _PLANNED.finditer(plan)]
    endings = _endings(log)
    if not (started or planned or endings):
        return
    sessions = _sessions_by_suite(log)
    counted = {job.name for job in log.report.jobs}
    failing = {case.suite for case in log.failures()}
    for name, line in endings.items():
        if name in counted or line["suite"] in counted:
            continue
        if line["reason"] is None:
            log.report.jobs.append(Job(name=name, status="passed"))
            continue
        reason = line["reason"].strip()
        log.report.jobs.append(Job(name=name, status="failed", message=reason))
        if module_of_file(line["suite"]) not in failing and not any(map(_failed, sessions[name])):
            _lose(log, line, "no-failure", reason)

    ended = {*endings, *map(_name, _FINISHED.finditer(log.text))}
    for name, line in started.items():
        if name not in ended and not sessions[name]:
            _lose(log, line, "started")
    for line in planned:
        if _name(line) not in started and _name(line) not in ended:
            _lose(log, line, "selected")


def _endings(log: Log) -> dict[str, re.Match[str]]:
    """The line that gives each suite's result. A later success never hides a failure."""
    if " failed!" not in log.text and " was successful" not in log.text:
        return {}
    endings: dict[str, re.Match[str]] = {}
    for start, end in log.unclaimed():
        for line in _ENDED.finditer(log.text, start, end):
            is_suite = line["shard"] or line["suite"].rpartition("/")[2].startswith("test_")
            if is_suite and (line["reason"] is not None or _name(line) not in endings):
                endings[_name(line)] = line
    return endings


def _sessions_by_suite(log: Log) -> defaultdict[str, list[Session]]:
    """The sessions after each suite's start or, if suites ran in parallel, after its heading."""
    lines = sorted([*_STARTED.finditer(log.text), *_PRINTED.finditer(log.text)], key=re.Match.start)
    sessions = defaultdict(list)
    for session in log.sessions:
        at = session.end if session.closed else session.start
        if index := bisect_left(lines, at, key=re.Match.start):
            sessions[_name(lines[index - 1])].append(session)
    return sessions


def _failed(session: Session) -> bool:
    statuses = {*(case.status for case in session.cases), *(session.unnamed or ())}
    return bool(session.death) or not statuses.isdisjoint(FAILING)


def _name_configurations(log: Log) -> None:
    config = None
    # A process that died wrote no XML, so it takes the name from its retry.
    for session in sorted(log.sessions, key=lambda each: -each.start):
        if variant := _VARIANT.search(log.text, session.start, session.end):
            config = variant[1]
        elif session.closed:
            config = None
        for case in (*session.cases, *session.running):
            case.config = config


def _name(line: re.Match[str]) -> str:
    return line["suite"] if line["shard"] in {None, "1/1"} else f"{line['suite']} {line['shard']}"


def _lose(log: Log, line: re.Match[str], reason: str, detail: str = "") -> None:
    suite = module_of_file(line["suite"])
    log.problem("lost-suite", reason=reason, subject=_name(line), detail=detail, suite=suite)
