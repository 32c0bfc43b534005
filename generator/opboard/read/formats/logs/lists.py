"""A list of failed tests that someone wrote down, with no verdict beside each.

A line is pytest's id, `Class.test_name`, `test_name (module.Class)`, a bare name, or
`category,module.Class,test_name` as torch-xpu-ops has it.
"""

import re

from opboard.read.files.file import is_source_code
from opboard.read.formats.logs.model import Log, Session
from opboard.read.formats.logs.pytest.ids import NODE_ID, case_of
from opboard.read.naming import module_of_classname
from opboard.read.report import Case

_NAME = r"test[\w-]*+(?:\[.*\])?"
_CLASS = re.compile(r"(?:[\w-]++\.)*_?[A-Z]\w*+")
_LINE = re.compile(
    r"\n[ \t]*+(?:[-*+•] (?:\[[ xX]\] )?|\d++[.)] |\| )?[`\"]?"
    rf"(?:(?P<id>{NODE_ID})"
    rf"|(?:(?P<class>{_CLASS.pattern})(?:\.|::))?(?P<name>{_NAME})(?: \((?P<of>[\w.]++)\))?"
    r"|(?P<row>[\w. -]*+\"?[,;\t].*))"
    r"[`\"]?(?:[ \t]++[-#|].*)?$",
    re.MULTILINE,
)
_CELL = re.compile(r"[^,;\t|\"`\n]++")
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
    for line in _LINE.finditer(log.text):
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
    cells = [cell.strip() for cell in _CELL.findall(line[0])]
    if any(cell.lower() in _NO_FAILURE for cell in cells):
        return None
    if line["id"]:
        return case_of(line["id"].rstrip('`"'), "failed")
    name, classname = line["name"], line["class"] or line["of"] or ""
    if line["row"]:
        classname = next(filter(_CLASS.fullmatch, sorted(cells, key=len, reverse=True)), "")
        names = (cell for cell in cells if re.fullmatch(_NAME, cell))
        name = classname and max(names, key=len, default="")
    if not name or _COLUMN_TITLE.fullmatch(name):
        return None
    classname = classname.removesuffix(f".{name}").removeprefix("__main__.")
    return Case(module_of_classname(classname), classname, name, "failed")
