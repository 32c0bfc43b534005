"""The lines that pytest prints while the tests run."""

import re
from collections import Counter
from collections.abc import Iterator

from opboard.read.formats.logs.model import Session
from opboard.read.formats.pytest_ids import (
    FILE,
    NODE_ID,
    SUBTEST_VERDICTS,
    UP_TO_SPACE,
    VERDICTS,
    WORD,
    case_of,
)
from opboard.read.report import Key, key_of
from opboard.records import STATUSES

_STAMP = r"(?:\[\d[^\]\n]{0,60}+\] |)"  # pytest-timestamper
_ORIGIN = r"(?: <- \S++|)"
_PLAIN_WORD = r"(?:PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS|RERUN)"
# Output from other threads may follow a percentage on its line.
_PROGRESS = r"\[[ \d]++(?:%|/[ \d]++)\]|\d++(?:\.\d++[mu]?s|m \d++s|h \d++m)$"
_BEFORE_VERDICT = rf"(?={_ORIGIN} {_PLAIN_WORD}(?: ++[\[(\d]|$))"
# A test's own output may follow its id and say PASSED too, but is not followed as a verdict is.
_BEFORE_SURE_VERDICT = (
    rf"(?={_ORIGIN} {_PLAIN_WORD}(?: \[\d++\.\d++s\])?"
    rf"(?: *+(?:{_PROGRESS})|(?<!PASSED)(?<!FAILED)(?<!ERROR) \(|\n(?:{FILE}|\n|=)|\n?\Z))"
)
TEST_LINE = re.compile(
    rf"\n{_STAMP}({FILE}(?:[^ \n]++{_BEFORE_VERDICT}|[^ \n\[]*+\[.*?\](?:@\S++)?{_BEFORE_VERDICT}"
    rf"|\S.*?{_BEFORE_SURE_VERDICT}|{UP_TO_SPACE})){_ORIGIN}",
    re.MULTILINE,
)
_WHOLE_LINE = rf"{_STAMP}(?P<line>{FILE}\S.*)"
_WORKER_START = re.compile(rf"\n{_WHOLE_LINE}")
_ID_AT_START = re.compile(rf"{FILE}[^ \[]*+\[.*\](?:@\S++)?(?!\S)|{NODE_ID}")
_WORKER_RESULT = re.compile(
    rf"\[gw\d++\](?: \[[ \d%/]++\]| ++\d[\dhmus. ]{{1,12}}(?= ))? "
    rf"(?:[\[(].{{0,200}}?[\])] (?=SUB))?(?:\(')?(?P<word>{WORD})(?:', \{{[^}}\n]{{0,40}}\}}\))?"
    rf"(?:(?<=SUBFAILED).{{0,200}}?|[\[(].{{0,200}}?[\])])? (?:\[(?P<seconds>\d{{1,9}}\.\d++)s\] )?"
    rf"{_WHOLE_LINE}"
)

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
    session.parallel = not serial
    unfinished: dict[str, None] = {}
    for node_id, verdict in _serial_lines(text, over=over) if serial else _worker_lines(text):
        if verdict is None:
            unfinished[node_id] = None
        elif verdict[0] in SUBTEST_VERDICTS:
            hidden[SUBTEST_VERDICTS[verdict[0]]] += 1
            unfinished[node_id] = None
        else:
            word, seconds, reason = verdict
            case = case_of(node_id, VERDICTS[word])
            case.seconds, case.message = seconds, reason
            session.cases.append(case)
            if unfinished:
                unfinished.pop(node_id, None)
            if reruns:
                case.attempt += reruns.get(key_of(case), 0)
            if word == "RERUN":
                reruns[key_of(case)] += 1
                session.reruns.append(case)
    if serial and unfinished:  # one process runs one test at a time
        unfinished = {node_id: None} if node_id in unfinished else {}
    session.running = [case_of(each, "error") for each in unfinished]
    for case in session.running:
        case.attempt += reruns[key_of(case)]
    if not (session.cases or session.running):
        return hidden, text
    return hidden, text[max(text.rfind(node_id), 0) :].removeprefix(node_id)


def count_letters(text: str, *, certain: bool) -> Counter[str]:
    """The results that are shown only as a letter each. `certain` says that this is pytest."""
    lines = _LETTER_LINE.findall(text)
    if not (certain or any(progress.startswith("[") or crash for _, progress, crash in lines)):
        return Counter()
    letters = Counter("".join(row for row, _, _ in lines))
    return +Counter[str]({status: letters[letter] for status, letter in _LETTERS.items()})


def _serial_lines(text: str, *, over: bool) -> Iterator[tuple[str, _Verdict | None]]:
    parts = TEST_LINE.split(text)
    known: dict[str, _Verdict | None] = {}
    for node_id, output in zip(parts[1::2], parts[2::2], strict=True):
        if output not in known:
            known[output] = _find_verdict(output, ended=over or output is not parts[-1])
        yield node_id, known[output]


def _worker_lines(text: str) -> Iterator[tuple[str, _Verdict | None]]:
    """Each test's start, then each result, which under xdist are lines of their own."""
    starts = dict.fromkeys(_WORKER_START.findall(text))
    results = _WORKER_RESULT.findall(text)
    # A worker's output may follow the id on either line, but is never the same on both.
    whole = {line for _, _, line in results if line in starts}

    def id_in(line: str) -> str:
        found = None if line in whole else _ID_AT_START.match(line)
        return found[0] if found else line

    started = dict.fromkeys(map(id_in, starts))
    for node_id in started:
        yield node_id, None
    is_cut = _WORKER_RESULT.search(text, text.rfind("\n") + 1)
    if is_cut and started and id_in(results[-1][2]) not in started:  # it ends with half an id
        results.pop()
    for word, seconds, line in results:
        yield id_in(line), (word, float(seconds) if seconds else None, None)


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
