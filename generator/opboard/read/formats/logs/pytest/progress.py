"""The lines that pytest prints while the tests run."""

import re
from collections import Counter
from collections.abc import Iterator

from opboard.read.formats.logs.model import Session
from opboard.read.formats.logs.pytest.ids import (
    FUNCTION,
    OWNER,
    PAIRED,
    SUBTEST_VERDICTS,
    VERDICTS,
    WORD,
    new_case,
)
from opboard.read.report import Key, key_of
from opboard.records import STATUSES

_STAMP = r"(?:\[\d[^\]\n]{0,60}+\] |)"  # pytest-timestamper
_ORIGIN = r"(?: <- \S++|)"
_PLAIN_WORD = r"(?:PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS|RERUN)"
# Parameters end at the bracket before the verdict. Where the verdict comes later, they end where
# their brackets pair up or, failing that, before a space.
_PARAMETERS = (
    rf"\[(?:.*?\](?={_ORIGIN} {_PLAIN_WORD}(?: ++[\[(\d]|$))|(?:{PAIRED}|.*?)\](?=[ @]|$))"
)
TEST_LINE = re.compile(
    rf"\n{_STAMP}({OWNER})::({FUNCTION}(?:{_PARAMETERS}(?:@\S++)?|)){_ORIGIN}", re.MULTILINE
)
_WHOLE_ID = rf"{_STAMP}(?P<owner>{OWNER})::(?P<name>{FUNCTION}(?:\[.*\](?:@\S++)?|))"
_WORKER_START = re.compile(rf"\n{_WHOLE_ID}")
_WORKER_RESULT = re.compile(
    rf"\[gw\d++\](?: \[[ \d%/]++\]| ++\d[\dhmus. ]{{1,12}}(?= ))? "
    rf"(?:[\[(].{{0,200}}?[\])] (?=SUB))?(?:\(')?(?P<word>{WORD})(?:', \{{[^}}\n]{{0,40}}\}}\))?"
    rf"(?:(?<=SUBFAILED).{{0,200}}?|[\[(].{{0,200}}?[\])])? (?:\[(?P<seconds>\d{{1,9}}\.\d++)s\] )?"
    rf"{_WHOLE_ID}"
)

# Output from other threads may follow a percentage on its line.
_PROGRESS = r"\[[ \d]++(?:%|/[ \d]++)\]|\d++(?:\.\d++[mu]?s|m \d++s|h \d++m)$"
# A reason or a subtest's parameters, which no plain pass or failure has.
_DETAIL = (
    r"(?:(?<!PASSED)(?<!FAILED)(?<!ERROR) \(|(?<=SUBPASSED|SUBFAILED)[\[(]|(?<=PPED|FAIL)[\[(])"
)
_VERDICT = re.compile(
    rf"(?P<word>{WORD})(?:', \{{[^}}\n]{{0,40}}\}}\))?(?: \[(?P<seconds>\d{{1,9}}\.\d++)s\])?"
    rf"(?:$| *+(?P<progress>{_PROGRESS})|(?P<detail>{_DETAIL}.*))",
    re.MULTILINE,
)
# With -s, what a fixture prints as it ends follows the verdict directly.
_RUN_ON_VERDICT = re.compile(r"(PASSED|FAILED|SKIPPED|XFAIL|XPASS|RERUN)(?![A-Z_]| (?!\[\d))")
_REASON = re.compile(rf" \((.{{0,5000}}?)\)(?:$| *+(?:{_PROGRESS}))", re.MULTILINE | re.DOTALL)
_HAS_REASON = ("SKIPPED", "XFAIL", "XPASS")

_LETTERS = dict(zip(STATUSES, ".FEsxX", strict=True))
_LETTER_LINE = re.compile(
    r"\n(?:\S++(?<=\.py) |)((?:[.EsxXRuy,-]++|F(?!atal))++)"
    rf"(?: ++({_PROGRESS})|$|(Fatal Python|\+\+))",
    re.MULTILINE,
)


_Verdict = tuple[str, float | None, str | None]  # the word, the seconds and the reason


def read_progress(session: Session, text: str, *, over: bool) -> tuple[Counter[str], str]:
    """Read `-v` lines. Returns the subtests' counts, and the output after the last test began."""
    hidden = Counter[str]()
    reruns = Counter[Key]()
    serial = not _WORKER_RESULT.search(text) and "\nscheduling tests via" not in text
    unfinished: dict[tuple[str, str], None] = {}
    for owner, name, verdict in _serial_lines(text, over=over) if serial else _worker_lines(text):
        if verdict is None:
            unfinished[owner, name] = None
        elif verdict[0] in SUBTEST_VERDICTS:
            hidden[SUBTEST_VERDICTS[verdict[0]]] += 1
            unfinished[owner, name] = None
        else:
            word, seconds, reason = verdict
            case = new_case(owner, name, VERDICTS[word])
            case.seconds, case.message = seconds, reason
            session.cases.append(case)
            if unfinished:
                unfinished.pop((owner, name), None)
            if reruns:
                case.attempt += reruns.get(key_of(case), 0)
            if word == "RERUN":
                reruns[key_of(case)] += 1
                session.reruns.append(case)
    if serial and unfinished:  # one process runs one test at a time
        unfinished = {(owner, name): None} if (owner, name) in unfinished else {}
    session.running = [new_case(owner, name, "error") for owner, name in unfinished]
    for case in session.running:
        case.attempt += reruns[key_of(case)]
    if not (session.cases or session.running):
        return hidden, text
    return hidden, text[max(text.rfind(f"{owner}::{name}"), 0) :].removeprefix(f"{owner}::{name}")


def count_letters(text: str, *, certain: bool) -> Counter[str]:
    """The results that are shown only as a letter each. `certain` says that this is pytest."""
    lines = _LETTER_LINE.findall(text)
    if not (certain or any(progress.startswith("[") or crash for _, progress, crash in lines)):
        return Counter()
    letters = Counter("".join(marks for marks, _, _ in lines))
    return +Counter[str]({status: letters[letter] for status, letter in _LETTERS.items()})


def _serial_lines(text: str, *, over: bool) -> Iterator[tuple[str, str, _Verdict | None]]:
    parts = TEST_LINE.split(text)
    known: dict[str, _Verdict | None] = {}
    for owner, name, output in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        if output not in known:
            known[output] = _find_verdict(output, ended=over or output is not parts[-1])
        yield owner, name, known[output]


def _worker_lines(text: str) -> Iterator[tuple[str, str, _Verdict | None]]:
    """Under xdist a test's start and its result are lines of their own."""
    started = dict.fromkeys(_WORKER_START.findall(text))
    for owner, name in started:
        yield owner, name, None
    last_line = text.rfind("\n")
    for line in _WORKER_RESULT.finditer(text):
        word, seconds, owner, name = line.groups()
        if line.start() < last_line or (owner, name) in started or not started:  # else half an id
            yield owner, name, (word, float(seconds) if seconds else None, None)


def _find_verdict(output: str, *, ended: bool) -> _Verdict | None:
    """The verdict among all that follows a test's id, where the test's own output may be too."""
    found = _VERDICT.match(output, 1)
    if not found or "\n" in output:
        found = max(_VERDICT.finditer(output), key=_likelihood, default=None)
        if not (found and any(_likelihood(found)[:2])):
            if not ended:
                return None
            if run_on := _RUN_ON_VERDICT.findall(output):
                return run_on[-1], None, None
    if not found:
        return None
    word, seconds, _, detail = found.groups()
    reason = _REASON.match(output, found.start("detail")) if detail else None
    text = reason[1].replace("\n", " ") if reason and word in _HAS_REASON else None
    return word, float(seconds) if seconds else None, text


def _likelihood(verdict: re.Match[str]) -> tuple[bool, bool, int]:
    """Whether it ends with pytest's progress mark, whether it starts a line, and how late it is."""
    at, marked = verdict.start(), "%]" in verdict[0] or bool(verdict["progress"])
    return marked, at <= 1 or verdict.string[at - 1] == "\n", at
