"""What `bazel test` prints: the output of its targets, and a summary with a line for each."""

import re
from collections import defaultdict

from opboard.read import values
from opboard.read.formats.logs.model import Log, Session
from opboard.read.formats.logs.programs import tests_of, unfinished_tests
from opboard.read.report import Case
from opboard.records import FAILING, Status

_SIGN = re.compile(r"\n(?://|@|Executed |INFO: Found |ERROR: [NC]|={20} Test output|FAIL: //)")
_LABEL = r"(?:@[\w.~+@-]*+)?//[^\s:]*+:\S+?"
# Only a target that never ran has no status.
_STATUSES: dict[str, Status | None] = {
    "PASSED": "passed",
    "FLAKY": "passed",
    "SKIPPED": "skipped",
    "FAILED TO BUILD": "error",
    "FAILED": "failed",
    "TIMEOUT": "failed",
    "INCOMPLETE": "error",
    "REMOTE FAILURE": "error",
    "NO STATUS": None,
    "BLAZE HALTED BEFORE TESTING": None,
}
_SUMMARY_LINE = re.compile(
    rf"\n *+(?P<label>{_LABEL}) ++(?:\([\d/ ]*+cached\) ++)?(?P<word>{'|'.join(_STATUSES)})"
    r"(?:, failed in (?P<failed>\d{1,9}) out of \d++| in \d++ out of \d++)?"
    r"(?: in (?P<seconds>\d{1,9}\.\d++)s)?$",
    re.MULTILINE,
)
_OUTPUT = re.compile(
    rf"\n={{20}} Test output for ({_LABEL})(?: \([\w, ]++\))?:"
    r"((?:\n(?!={80}$|={20} Test output for ).*+)*+)",
    re.MULTILINE,
)
_PLANNED = re.compile(r"\nINFO: Found (?:\d++ targets? and )?(\d{1,9}) test targets?")
_FAILED_TRY = re.compile(rf"\n(?:FAIL|TIMEOUT): {_LABEL} ")
_CLOSING = re.compile(r"\n *+Executed \d++ out of (\d{1,9}) tests?: (.*)")
_COUNT = re.compile(r"(\d{1,9}) (?:tests? )?(pass|fail|was skipped|were skipped)")
_STATUS_OF_COUNT = {"pass": "passed", "fail": "failed"}
_NO_START = re.compile(r"\nERROR: (No test targets were found|Couldn't start the build).*")


def read(log: Log) -> None:
    if not _SIGN.search(log.text):
        return
    outputs = defaultdict(list)
    for label, output in _OUTPUT.findall(log.text):
        outputs[label].append(output)
    log.text = _OUTPUT.sub("", log.text)
    lines = list(_SUMMARY_LINE.finditer(log.text))
    closings = _CLOSING.findall(log.text)
    planned = [int(number) for number in _PLANNED.findall(log.text) if int(number)]
    if failure := _NO_START.search(log.text):
        log.problem("no-start", detail=failure[1])
    if not (outputs or lines or closings or planned or _FAILED_TRY.search(log.text)):
        return

    session = Session("Bazel", 0, 0, closed=len(closings) >= max(len(planned), 1))
    for line in lines:
        session.cases += _read_target(log, line, outputs.pop(line["label"], []))
    session.cases += unfinished_tests(log, [text for texts in outputs.values() for text in texts])
    session.finished = len(lines)
    if not closings:
        session.expected = sum(planned) or None
        session.listed = bool(lines) and all(c.status in FAILING for c in session.cases)
    elif (total := sum(int(number) for number, _ in closings)) > len(lines):
        session.unnamed = {"tests": total} | _counts(" ".join(words for _, words in closings))
    log.sessions.append(session)


def _read_target(log: Log, line: re.Match[str], outputs: list[str]) -> list[Case]:
    word = line["word"]
    target = _new_case(line["label"], _STATUSES[word] or "skipped")
    if not _STATUSES[word]:
        log.problem("lost-suite", reason="selected", subject=line["label"], suite=target.suite)
        return []
    if word == "FAILED TO BUILD":
        log.problem("load-failure", subject=line["label"], suite=target.suite)
    target.seconds = values.seconds(line["seconds"])
    if word == "FLAKY":
        target.flaky, target.attempts = True, values.attempts(int(line["failed"] or 1) + 1)
    elif target.status in FAILING and word != "FAILED":
        target.message = word.capitalize()
    death = f"{line['label']} {word}" if target.status in FAILING else ""
    return tests_of(log, target, outputs, death)


def _new_case(label: str, status: Status) -> Case:
    """A case named as in the report that Bazel makes up for a program: `ops/add_test`."""
    path = label.partition("//")[2].replace(":", "/").lstrip("/")
    return Case(path, "", path, status)


def _counts(words: str) -> dict[str, int]:
    counts: dict[str, int] = defaultdict(int)
    for number, word in _COUNT.findall(words):
        counts[_STATUS_OF_COUNT.get(word, "skipped")] += int(number)
    return counts
