"""googletest's console, whole, with --gtest_brief, or as a list of its `[  FAILED  ]` lines."""

import re

from opboard.read.formats import googletest
from opboard.read.formats.logs.model import Log, Session
from opboard.read.formats.logs.tracebacks import find_death
from opboard.read.report import Case, key_of
from opboard.records import FAILING, Status

_SIGN = re.compile(r"\[(?:={10}| ++(?:RUN|OK|FAILED) ++)\]")
_STATUSES: dict[str, Status] = {
    "OK": "passed",
    "FAILED": "failed",
    "SKIPPED": "skipped",
    "DISABLED": "skipped",
}
_OPENING = re.compile(r"\[={10}\] Running (\d{1,9}) tests? from")
# With the lists that follow it.
_CLOSING = re.compile(
    r"\[={10}\] (?P<tests>\d{1,9}) tests? from \d++ test \w++ ran\..*"
    r"(?P<lists>(?:\n++\[ ++(?:PASSED|FAILED|SKIPPED) ++\] .*)*+)"
)
_COUNT = re.compile(r"\[ ++(PASSED|SKIPPED) ++\] (\d{1,9}) test")
# A test's own output may stand before its verdict. OpenVINO's names hold commas and spaces.
_LINE = re.compile(
    rf"\[(?: ++(?P<word>RUN|{'|'.join(_STATUSES)}) ++\] (?P<suite>[\w/:<>]++)\."
    r"(?P<name>\S.{0,5000}?)(?:, where (?P<where>.*?))?(?: \((?P<ms>\d{1,9}) ms\))?$"
    r"|-{10}\] (?:\d++ tests? from (?P<group>[^\s,]++)(?:, where (?P<types>.*))?|Global))",
    re.MULTILINE,
)
_TYPE = re.compile(r"TypeParam = (.*?)(?: and GetParam\(\) = .*)?")
_REMARK = re.compile(r"\n(.{1,500}?)(?:: (?:Failure|Skipped)\n|(?<=\)): (?:error|Skipped): ?)")
_FAILURE = re.compile(r": Failure\n|\): error: ")
# absltest prints the same tags.
_PYTHON = re.compile(r"\n(?:Running tests under Python|Ran \d++ tests? in |(?:FAIL|ERROR): test)")


def read(log: Log) -> None:
    for start, end in log.unclaimed():
        if _SIGN.search(log.text, start, end):
            openings = [line.start() for line in _OPENING.finditer(log.text, start, end)]
            for begin, stop in zip([start, *openings], [*openings, end], strict=True):
                _read_program(log, begin, stop)


def _read_program(log: Log, start: int, end: int) -> None:
    """Read up to the next opening line. Without such lines, that may be several programs."""
    for closing in [*_CLOSING.finditer(log.text, start, end), None]:
        stop = closing.start() if closing else end
        text = log.text[start:stop]
        opening = _OPENING.match(text)
        if not (opening or closing) and _PYTHON.search(text):
            return
        session = Session("googletest", start, stop, closed=bool(closing))
        session.expected = int(opening[1]) if opening else None
        last = _read_lines(log, session, text)
        if closing:
            _read_closing(session, closing)
        elif opening or session.running or any(c.status not in FAILING for c in session.cases):
            session.death = find_death(text[last:])[0]
        else:
            session.listed = True
        if opening or closing or session.cases or session.running:
            log.sessions.append(session)
            log.claimed.append((start, closing.end() if closing else start + last))
        start = closing.end() if closing else end


def _read_lines(log: Log, session: Session, text: str) -> int:
    """Read the tests' lines. Returns where the last of them ends."""
    position, group, dtypes = 0, "", {}
    for line in _LINE.finditer(text):
        output, position = text[position : line.start()], line.end()
        word = line["word"]
        if word and position == len(text) and not (session.closed or _is_whole(line, session)):
            break
        if word in {"RUN", "DISABLED", None} and not session.running and _FAILURE.search(output):
            _fail_outside_tests(log, session, group, output)
        if not word:
            # The line that ends a suite has its time after the name.
            group = line["group"] if line["group"] and line["group"] != group else ""
            dtypes[group] = _dtype(line["types"])
            continue
        case = Case("", line["suite"], line["name"], _STATUSES.get(word, "error"))
        case.dtype = dtypes.get(case.classname) or _dtype(line["where"])
        if word == "RUN":
            session.running = [case]
            continue
        case.seconds = int(line["ms"]) / 1000 if line["ms"] else None
        if word in {"FAILED", "SKIPPED"}:
            _explain(case, output)
        session.cases.append(case)
        session.finished += word != "DISABLED"
        session.running = []
    if session.closed and _FAILURE.search(text, position):
        _fail_outside_tests(log, session, "", text[position:])
    return position


def _is_whole(line: re.Match[str], session: Session) -> bool:
    """Whether the last line of a log holds a whole name, and was not cut inside it."""
    is_running = [(line["suite"], line["name"])] == [key_of(c)[1:] for c in session.running]
    return bool(line["ms"]) or is_running or not session.running


def _fail_outside_tests(log: Log, session: Session, suite: str, output: str) -> None:
    """Add the failed set-up or tear-down of `suite`, or of the whole program."""
    case = googletest.outside_tests(suite)
    _explain(case, output)
    if not any(earlier.classname == suite or not suite for earlier in session.cases):
        log.load_failure(case.name, case.suite)
    session.cases.append(case)


def _read_closing(session: Session, closing: re.Match[str]) -> None:
    lists = closing["lists"]
    seen = {key_of(case)[1:] for case in session.cases}
    for line in _LINE.finditer(lists):
        if line["word"] in {"FAILED", "SKIPPED"} and (line["suite"], line["name"]) not in seen:
            case = Case("", line["suite"], line["name"], _STATUSES[line["word"]])
            case.dtype = _dtype(line["where"])
            session.cases.append(case)
            session.finished += 1
    ran = int(closing["tests"])
    if session.finished < ran:
        counts = {word.lower(): int(number) for word, number in _COUNT.findall(lists)}
        failed = {"failed": ran - sum(counts.values())} if counts else {}
        session.unnamed = {"tests": ran} | {k: n for k, n in (counts | failed).items() if n > 0}
    session.finished, session.running = ran, []


def _explain(case: Case, output: str) -> None:
    """Give the case the first of its failures as its message, spelled as in googletest's XML."""
    _, *parts = _REMARK.split(f"{output}\n")
    remarks = [f"{at}\n{text}".strip() for at, text in zip(parts[::2], parts[1::2], strict=True)]
    case.message = remarks[0] if remarks else None
    case.trace = "\n\n".join(remarks) or None


def _dtype(where: str | None) -> str | None:
    found = _TYPE.fullmatch(where or "")
    return googletest.dtype_of(found[1]) if found else None
