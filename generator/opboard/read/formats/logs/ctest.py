"""CMake's ctest: plain, with --output-on-failure, or with -V."""

import re
from collections import defaultdict
from collections.abc import Iterable

from opboard.read.formats.logs.model import Log, Session, with_bodies
from opboard.read.formats.logs.programs import tests_of, unfinished_tests
from opboard.read.formats.logs.tracebacks import find_death
from opboard.read.naming import module_of_classname
from opboard.read.report import Case
from opboard.records import FAILING, Status

_SIGN = re.compile(r"\n *+(?:\d++(?:/\d++ Test |% tests passed)|Test project |The following test)")
_PROJECT = re.compile(r"(?=\nTest project )")
_EVENT = re.compile(
    r"\n *+(?:Start ++(?P<start>\d++): (?P<started>.++)"
    # A repeat lacks the count at the start.
    r"|(?:\d++/(?P<planned>\d{1,9}) )?Test ++#(?P<number>\d++): (?P<name>.{1,2000}?) \.{3,}+"
    r"(?: ++Passed|(?P<signal>[^*\n]{0,80}+)\*\*\*(?P<word>[A-Z](?:\S| (?! ))*+).*?)"
    r"(?: ++(?P<seconds>\d{1,9}\.\d++) sec|$)"
    r"|\d++% tests passed(?:, (?P<failed>\d{1,9}) tests? failed)? out of (?P<total>\d{1,9})"
    r"|(?P<none>No tests were found!))",
    re.MULTILINE,
)
_LABELLED = re.compile(r"\n(\d++):(?: (.*)|$)", re.MULTILINE)
_PREAMBLE = re.compile(
    r"Test command:|Working Directory:|Test timeout computed|Environment variable"
)
_FAILED_LIST = re.compile(r"\n *+The following tests FAILED:((?:\s++\d++ - .*)++)")
_LISTED = re.compile(r"(\d++) - (.+) \(([^()\n]++)\)")
# Any other word is a failure. "Not Run" is said of a missing program or a failed fixture.
_STATUSES: dict[str, Status] = {
    "Passed": "passed",
    "Skipped": "skipped",
    "Not Run (Disabled)": "skipped",
    "Not Run": "error",
}


def read(log: Log) -> None:
    if _SIGN.search(log.text):
        log.text = "".join(_read_project(log, text) for text in _PROJECT.split(log.text))


def _read_project(log: Log, text: str) -> str:
    """Read one run of ctest. Returns the text without the output of its programs."""
    if not _SIGN.search(text) or "\nTotal Tests: " in text:  # `ctest -N` only lists them
        return text
    session = Session("ctest", 0, 0)
    listed = _listed_failures(text)
    text, outputs = _without_labelled_lines(text, listed)
    programs: dict[str, Case] = {}  # by number
    started: dict[str, str] = {}  # the names of those with no verdict yet, by number
    first = _EVENT.search(text)
    rest = [text[: first.start()] if first else text]
    counted, failed = 0, 0
    for event, body in with_bodies(_EVENT, text):
        if number := event["number"]:
            started.pop(number, None)
            programs[number] = _result(event, programs.get(number))
            session.expected = int(event["planned"] or 0) or session.expected
            if programs[number].status in FAILING:  # its output follows, with --output-on-failure
                outputs.setdefault(number, [body])
                continue
        elif event["start"]:
            started[event["start"]] = event["started"]
        else:
            session.closed = True
            counted, failed = int(event["total"] or 0), int(event["failed"] or 0)
        rest.append(body)

    # An excerpt may have the closing list, and lack a failure's own line.
    failing = {number for number, case in programs.items() if case.status in FAILING}
    programs |= {number: case for number, case in listed.items() if number not in failing}
    for number, program in programs.items():
        death = (program.message or "it failed") if program.status in FAILING else ""
        session.cases += tests_of(log, program, ["\n".join(outputs.pop(number, ()))], death)
    session.cases += unfinished_tests(log, list(map("\n".join, outputs.values())))
    session.finished = max(len(programs), counted)
    if counted > len(programs) or failed > len(failing | listed.keys()):
        session.unnamed = {"tests": counted, "passed": counted - failed, "failed": failed}
    if not session.closed:
        session.running = [_new_case(name, "Not Run") for name in started.values()]
        session.listed = bool(listed) and not first
        session.death = find_death(rest[-1])[0] if first else ""
    if first or listed or text.startswith("\nTest project "):
        log.sessions.append(session)
    return "".join(rest)


def _without_labelled_lines(text: str, listed: Iterable[str]) -> tuple[str, dict[str, list[str]]]:
    """The text without what -V prints after a program's number, and those lines by number."""
    numbers = {*listed, *(event["start"] or event["number"] for event in _EVENT.finditer(text))}
    lines: dict[str, list[str]] = defaultdict(list)

    def take(line: re.Match[str]) -> str:
        number, output = line.groups("")
        if number not in numbers:
            return line[0]
        if lines[number] or not _PREAMBLE.match(output):
            lines[number].append(output)
        return ""

    return _LABELLED.sub(take, text), lines


def _result(line: re.Match[str], earlier: Case | None) -> Case:
    """The result so far. The last try stands, as only `--repeat` makes ctest run a test again."""
    word = " ".join(filter(None, (line["word"] or "Passed", line["signal"])))
    case = _new_case(line["name"], word)
    case.seconds = float(line["seconds"]) if line["seconds"] else None
    if earlier and not line["planned"]:
        case.attempts = earlier.attempts + 1
        case.flaky = case.status == "passed" and (earlier.flaky or earlier.status in FAILING)
    elif earlier and earlier.status in FAILING:
        return earlier
    return case


def _listed_failures(text: str) -> dict[str, Case]:
    """The programs in the closing list of failures, by number."""
    listed = _LISTED.findall("".join(_FAILED_LIST.findall(text)))
    return {number: _new_case(name, word) for number, name, word in listed}


def _new_case(name: str, word: str) -> Case:
    """A case named as in ctest's XML, which repeats the name as the class."""
    message = None if word in {"Passed", "Failed", "Skipped"} else word
    return Case(module_of_classname(name), name, name, _STATUSES.get(word, "failed"), None, message)
