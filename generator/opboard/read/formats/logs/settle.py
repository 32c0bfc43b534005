"""Turn a log's sessions into results, totals, and the reasons why it is incomplete."""

from opboard.read.formats.logs.model import Log, Session
from opboard.read.report import Case, Key, key_of
from opboard.records import FAILING


def settle(log: Log) -> None:
    sessions = sorted(log.sessions, key=lambda session: session.start)
    sessions = _without_echoes(sessions)
    for session in sessions:
        if not (session.closed or session.listed):
            session.death = session.death or log.death
        if session.death:
            for case in session.running:
                case.message = f"The test process died: {session.death}"
            session.cases += session.running
        if not (session.listed or session.resumed):
            _report_ending(log, session)
        log.report.cases += session.cases
    if len(sessions) > 1:
        _number_attempts(sessions)
    _report_unnamed(log, sessions)
    report = log.report
    if not (report.cases or report.problems or report.jobs):
        log.problem("no-results", reason="log")
    report.problems = list(dict.fromkeys(report.problems))


def _without_echoes(sessions: list[Session]) -> list[Session]:
    """The sessions without the lists that only repeat a run's failures, as scripts often do."""
    if not any(session.listed for session in sessions):
        return sessions
    seen = {
        (key_of(case), case.status)
        for session in sessions
        if not session.listed
        for case in session.cases
    }
    return [
        session
        for session in sessions
        if not (session.listed and all((key_of(c), c.status) in seen for c in session.cases))
    ]


def _report_ending(log: Log, session: Session) -> None:
    left = max((session.expected or 0) - session.finished, 0)
    stopped = session.stop and (session.expected is None or session.running)
    if session.closed and not (left or stopped or session.death):
        return
    test = session.running[0].name if session.running else session.died_in
    log.problem(
        "process-died" if session.death else "stopped-early" if session.closed else "cut-log",
        reason="parallel" if session.parallel and not (session.death or session.closed) else "",
        subject=session.runner,
        detail=session.death or session.stop,
        test=test,
        other_tests=max(len(session.running) - 1, 0),
        expected=session.expected or 0,
        found=session.finished,
        never_ran=max(left - max(len(session.running), bool(test)), 0),
    )


def _report_unnamed(log: Log, sessions: list[Session]) -> None:
    counted = [(session.runner, session.unnamed) for session in sessions if session.unnamed]
    for number, (runner, counts) in enumerate(counted, 1):
        log.total(f"{runner} run {number}" if len(counted) > 1 else f"{runner} run", counts)
    if any(problem.kind == "partial" for problem in log.report.problems):
        return
    if counted:
        named = len({key_of(case) for each in sessions if each.unnamed for case in each.cases})
        total = sum(counts["tests"] for _, counts in counted)
        log.problem("unlisted-tests", reason="log", expected=total, found=named)
    elif any(session.listed for session in sessions):
        log.problem("failures-only")


def _number_attempts(sessions: list[Session]) -> None:
    """Number the attempts of each chain of retries, so that no other run hides its failures."""
    highest: dict[Key, int] = {}
    chains: list[dict[Key, Case]] = []  # of each chain, the last word on every test that failed
    for session in sessions:
        if not (session.retry and chains):
            chains.append({})
        latest = chains[-1]
        before = {key: case.attempt for key, case in latest.items()}
        for case in session.cases:
            if not (latest or case.status in FAILING):
                continue
            key = key_of(case)
            case.attempt += before.get(key, 0)
            if case.attempt > 1:
                highest[key] = max(case.attempt, highest.get(key, 1))
            retried = key in latest and case.attempt > latest[key].attempt
            if case.status in FAILING or (retried and case.status != "skipped"):
                latest[key] = case
    for latest in chains:
        for key, case in latest.items():
            if case.status in FAILING:
                case.attempt = highest.get(key, 1)
