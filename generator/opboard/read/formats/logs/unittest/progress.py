"""The line that `unittest -v` prints for each test."""

import re

from opboard.read.formats.logs.model import Session
from opboard.read.formats.logs.tracebacks import find_death
from opboard.read.formats.logs.unittest.ids import TEST, USUAL_NAMES, VERDICTS, new_case

# A subtest's parameters or a docstring's first line may stand between a test and its dots.
_TEST_LINE = re.compile(
    rf"\n *+{TEST}(?: [\[(].{{0,2000}}?|)"
    r"(?:|\n++(?! *+\w++ \(\S++ \.\.\.).{1,2000}?) \.\.\.(?!\S)"
)
# Before Python 3.11, a test whose subtests failed gave no verdict and did not end its line.
_RUN_ON = re.compile(r" \.\.\. (?=test\w*+ \([\w.]++\))")
_VERDICT = (
    rf"(?P<word>{'|'.join(VERDICTS)})"
    r"(?:(?<=skipped) (?P<reason>['\"].*)|(?: \((?P<seconds>\d{1,9}\.\d++)s\))?$)"
)
_WHOLE_VERDICT = re.compile(rf"(?:\A |\n){_VERDICT}", re.MULTILINE)
_RUN_ON_VERDICT = re.compile(rf"{_VERDICT}\Z", re.MULTILINE)
_END_OF_TESTS = re.compile(r"\n(?:={70}\s*+[A-Z ]*+(?:[:\[]|\Z)|-{70}\s*+\Z)")
_RANK = {word: rank for rank, word in enumerate(VERDICTS)}


Line = tuple[str, str, str]  # name, owner, and all that follows the dots up to the next test


def find_lines(text: str) -> tuple[str, list[Line]]:
    """The text before the first test, and the tests' lines."""
    head, *parts = _TEST_LINE.split(_RUN_ON.sub(" ... \n", text))
    lines = zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    return head, [
        line for line in lines if line[0].startswith(USUAL_NAMES) or _WHOLE_VERDICT.search(line[2])
    ]


def read_lines(session: Session, lines: list[Line], script: str) -> None:
    if lines and not (session.closed or _END_OF_TESTS.search(lines[-1][2])):
        name, owner, output = lines[-1]
        session.death, session.died_in = find_death(output)
        if not _WHOLE_VERDICT.search(output):
            session.running.append(new_case(name, owner, "ERROR", script))
            lines = lines[:-1]
    verdicts = {output: _find_verdict(output) for output in {line[2] for line in lines}}
    for name, owner, output in lines:
        if verdict := verdicts[output]:
            word, reason, seconds = verdict
            case = new_case(name, owner, word, script)
            if seconds:
                case.seconds = float(seconds)
            if reason:
                case.message = reason[1:-1]
            session.cases.append(case)


def _find_verdict(output: str) -> tuple[str, ...] | None:
    """Warnings push a verdict onto a later line, where a test's own words can look like one."""
    output = _END_OF_TESTS.split(output, maxsplit=1)[0]
    found = min(_WHOLE_VERDICT.finditer(output), key=lambda v: _RANK[v["word"]], default=None)
    if not found or (found.start() and found["word"] == "ERROR"):
        found = _RUN_ON_VERDICT.search(output.rstrip()[-300:]) or found
    return found.groups("") if found else None
