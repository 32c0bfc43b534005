"""A list of failed tests that someone wrote down, with no verdict beside each.

A line is pytest's id, `Class.test_name`, `test_name (module.Class)`, a bare name, or
`category,module.Class,test_name` as torch-xpu-ops has it.
"""

import re

from opboard.read.formats.logs.model import Log, Session
from opboard.read.formats.logs.pytest.ids import NODE_ID, case_of
from opboard.read.naming import module_of_classname
from opboard.read.report import Case

_NAME = r"test[\w-]*+(?:\[.*\])?"
_CLASS = r"(?:[\w-]++\.)*_?[A-Z]\w*+"
_CELL = r"\"?[,;\t] *+\"?"
_LINE = re.compile(
    r"\n[ \t]*+(?:[-*+•] (?:\[[ xX]\] )?|\d++[.)] |\| )?[`\"]?"
    rf"(?:(?P<id>{NODE_ID})(?<=\S)"
    rf"|(?:[\w -]*+{_CELL})?(?P<owner>[\w.-]*+){_CELL}(?P<cell>test[^\s,;\"]*+)(?:{_CELL}.*)?"
    rf"|(?:(?P<class>{_CLASS})(?:\.|::))?(?P<name>{_NAME})(?: \((?P<of>[\w.]++)\))?)"
    r"[`\"]?(?:[ \t]++[-#|].*)?$",
    re.MULTILINE,
)
_COLUMN_TITLE = re.compile(r"tests?(?:[_-]?(?:names?|cases?|ids?))?")
_FAILED = re.compile(r"(?i)(?<![a-z])(?:fail|broken|regress)|^\W*cases:")
# Skip lists and lists of expected failures hold the same ids.
_NOT_FAILED = re.compile(
    r"(?i)skip|xfail|expect|known|flaky|collect|deselect|disable|ignore|allow|exclude|passed|fixed"
)


def read(log: Log) -> None:
    """Where neither its name nor its heading says that the tests failed, it is only a guess."""
    if not log.is_unread():
        return
    name = log.source.rpartition("/")[2]
    if _NOT_FAILED.search(name):
        return
    stated: list[Case] = []
    unstated: list[Case] = []
    heading, position, others = "", 0, 0
    for line in _LINE.finditer(log.text):
        above = [t for t in log.text[position : line.start()].split("\n") if t.strip("`|-=:, ")]
        heading, position, others = above[-1] if above else heading, line.end(), others + len(above)
        if (case := _case(line)) and not _NOT_FAILED.search(heading):
            (stated if _FAILED.search(name) or _FAILED.search(heading) else unstated).append(case)
    others += len(log.text[position:].split()) > 0 and log.text.count("\n", position)
    if stated or (unstated and len(unstated) >= others - 1):
        log.report.is_guess = not stated
        log.sessions.append(Session("list", 0, 0, cases=stated or unstated, listed=True))


def _case(line: re.Match[str]) -> Case | None:
    if line["id"]:
        return case_of(line["id"].rstrip('`"'), "failed")
    name = line["cell"] or line["name"]
    classname = (line["owner"] or line["class"] or line["of"] or "").removesuffix(f".{name}")
    classname = classname.removeprefix("__main__.")
    if _COLUMN_TITLE.fullmatch(name):
        return None
    return Case(module_of_classname(classname), classname, name, "failed")
