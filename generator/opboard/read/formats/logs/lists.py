"""A list of failed tests that someone wrote down, with no verdict beside each."""

import re

from opboard.read.files.file import is_source_code
from opboard.read.formats.listed_ids import LINE, TEST_NAME, cells_of, id_in
from opboard.read.formats.logs.model import Log, Session
from opboard.read.formats.pytest_ids import case_of
from opboard.read.naming import module_of_classname
from opboard.read.report import Case

_NO_FAILURE = {"passed", "pass", "ok", "skipped", "skip", "xfailed", "xfail", "xpassed", "success"}
_COLUMN_TITLE = re.compile(r"tests?(?:[_-]?(?:names?|cases?|ids?))?")
_FAILED = re.compile(r"(?i)(?<![a-z])(?:fail|broken|regress)|^\W*cases:")
# Skip lists and lists of expected failures hold the same ids.
_NOT_FAILED = re.compile(
    r"(?i)skip|xfail|expect|known|flaky|collect|deselect|disable|ignore|allow|exclude|passed|fixed"
)


def read(log: Log) -> None:
    """Read a list. It is a guess unless its name or its heading says that the tests failed."""
    name = log.source.rpartition("/")[2]
    may_be_list = not (_NOT_FAILED.search(name) or is_source_code(name))
    if not (may_be_list and log.is_unread() and "test" in log.text):
        return
    stated: list[Case] = []
    unstated: list[Case] = []
    heading, position, others = "", 0, 0
    for line in LINE.finditer(log.text):
        if not (case := _case(line)):
            continue
        above = _lines_of(log.text[position : line.start()])
        heading, position, others = above[-1] if above else heading, line.end(), others + len(above)
        if not _NOT_FAILED.search(heading):
            (stated if _FAILED.search(name) or _FAILED.search(heading) else unstated).append(case)
    others += len(_lines_of(log.text[position:])) if unstated else 0
    if stated or (unstated and len(unstated) >= others - 1):
        log.report.is_guess = not stated
        log.sessions.append(Session("list", 0, 0, cases=stated or unstated, listed=True))


def _lines_of(text: str) -> list[str]:
    """The lines that are more than a rule, a fence or an empty row."""
    return [line for line in text.split("\n") if line.strip("`|-=:,; ")]


def _case(line: re.Match[str]) -> Case | None:
    """The test that a line names, unless the line gives it another verdict."""
    listed = None if line["prefix"] else id_in(line)
    if not listed or any(cell.lower() in _NO_FAILURE for cell in cells_of(line[0])):
        return None
    if listed.is_node_id:
        return case_of(listed.text, "failed")
    if not TEST_NAME.fullmatch(listed.name) or _COLUMN_TITLE.fullmatch(listed.name):
        return None
    classname = listed.classname.removeprefix("__main__.")
    return Case(module_of_classname(classname), classname, listed.name, "failed")
