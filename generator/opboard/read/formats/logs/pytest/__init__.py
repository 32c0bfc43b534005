"""pytest's terminal output at any verbosity, whole or in part."""

import re
from collections import Counter

from opboard.read.formats import xdist
from opboard.read.formats.logs.model import Log, Session
from opboard.read.formats.logs.pytest.progress import count_letters, read_progress
from opboard.read.formats.logs.pytest.sections import read_sections
from opboard.read.formats.logs.pytest.spans import SECTION, find_spans
from opboard.read.formats.logs.tracebacks import final_error, find_death
from opboard.read.report import key_of
from opboard.records import FAILING, STATUSES

_OUTCOME = re.compile(r"\b(\d{1,9}) (passed|failed|error|skipped|xfailed|xpassed|deselected)s?\b")
_COLLECTED = re.compile(r"collected (\d{1,9}) items?(.*)")
_PLANNED = (
    re.compile(r"\nRunning (\d{1,9}) items in this shard"),
    re.compile(r"\n\d++ workers? \[(\d{1,9}) items?\]"),
    re.compile(r"\ngw0 \[(\d{1,9})\]"),
)
_STOP = re.compile(
    r"\n!++ (?:\w++\.)*+((?:stopping|Interrupted|KeyboardInterrupt|Exit).{0,300}?) !"
)
_LAST_TEST = re.compile(r" \[(?:100%|(\d++)/\1)\]")
_ONLY_COLLECTED = re.compile(r"[\d/]+ tests? collected(?: \(\d+ deselected\))?")
_NO_START = re.compile(
    r"\n(?:ImportError while loading conftest|ERROR: usage: .{0,200}?(?:pytest|__main__)).*"
)


def read(log: Log) -> None:
    log.text, spans = find_spans(log.text)
    for start, end, banner, closing in spans:
        if _ONLY_COLLECTED.fullmatch(closing or ""):
            continue
        session = Session("pytest", start, end, closed=closing is not None)
        if _read_session(log, session, closing or "", banner=banner):
            log.sessions.append(session)
        elif failure := _NO_START.search(log.text, start, end):
            rest = log.text[failure.end() : end]
            error = final_error(rest) if "\nE " in rest else rest.partition(": error: ")[2].strip()
            reason = (error or failure[0].strip()).partition("\n")[0]
            log.problem("no-start", detail=reason[:300])


def _read_session(log: Log, session: Session, closing: str, *, banner: bool) -> bool:
    """Fill in the session, and say whether its span holds any of pytest's output."""
    text = log.text[session.start : session.end]
    first = SECTION.search(text)
    progress = text[: first.start()] if first else text

    hidden, last_output = read_progress(session, progress, over=session.closed or bool(first))
    letters = Counter[str]() if session.cases else count_letters(progress, certain=banner)
    begun = banner or bool(letters)
    read_sections(log, session, progress, text[len(progress) :], begun=begun)
    if not (begun or session.closed or session.cases):
        return False
    xdist.number_crash_retries(session.cases)
    session.retry = "\nrun-last-failure: rerun previous " in progress

    session.expected, skipped_modules = _expected(progress, closing)
    counts = _counts(closing) if session.closed else letters
    hidden["skipped"] += skipped_modules
    repeats = text.count("_ ERROR at teardown of ")
    repeats += text.count("\nSUBFAILED") if session.closed else 0  # their letter is not counted
    _count_results(session, counts, hidden, repeats)
    # With -qq a finished run has no closing line.
    session.closed |= bool(letters and not banner and _LAST_TEST.search(progress))
    if session.closed:
        log.claimed.append((session.start + (0 if banner else len(progress)), session.end))
        _read_ending(session, text, progress)
    elif not begun and all(case.status in FAILING for case in session.cases):
        session.listed = True
    elif not first:
        session.death, session.died_in = find_death(last_output)
    return True


def _count_results(
    session: Session, counts: Counter[str], hidden: Counter[str], repeats: int
) -> None:
    """Compare pytest's counts with the named results.

    `hidden` results belong to no test, and `repeats` are further results of a test that has one.
    """
    nameable = counts - hidden
    tests = len({key_of(case) for case in session.cases if case.name != case.suite})
    seen = Counter([case.status for case in session.cases])
    seen["failed"] -= len(session.reruns)
    all_named = session.expected is not None and tests >= session.expected
    session.finished = tests
    if any(nameable[status] > seen[status] for status in (FAILING if all_named else STATUSES)):
        total = sum(nameable[status] for status in STATUSES) - repeats
        session.finished = max(tests, min(total, session.expected or total))
        stated: dict[str, int] = {status: counts[status] for status in STATUSES if counts[status]}
        session.unnamed = {"tests": session.finished, **stated}


def _read_ending(session: Session, text: str, progress: str) -> None:
    stops = _STOP.findall(text)
    session.stop = stops[-1] if stops else ""
    if "\nINTERNALERROR> " in progress:
        session.death, session.died_in = find_death(progress[progress.find("\nINTERNALERROR") :])
    elif not session.stop:
        session.running = []
    # A plugin may drop tests after they were counted; the percentage allows for that.
    if _LAST_TEST.search(progress):
        session.expected = session.finished


def _counts(line: str) -> Counter[str]:
    return Counter({word: int(number) for number, word in _OUTCOME.findall(line[:1000])})


def _expected(progress: str, closing: str) -> tuple[int | None, int]:
    """How many tests were selected, and how many modules were skipped whole."""
    if "collected" in closing:  # --collect-only
        return 0, 0
    collected = _COLLECTED.search(progress)
    details = _counts(collected[2] if collected else "")
    for pattern in _PLANNED:
        if planned := pattern.search(progress):
            return int(planned[1]), details["skipped"]
    if not collected:
        return None, 0
    deselected = max(details["deselected"], _counts(closing)["deselected"])
    return max(int(collected[1]) - deselected, 0), details["skipped"]
