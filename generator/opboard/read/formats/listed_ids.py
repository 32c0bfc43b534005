"""A test's id on a line of a list that someone wrote down: of failures, skips or xfails.

The id is pytest's, a file or folder, `Class.name`, `name (module.Class)`, a bare name, or a row
such as `category,module.Class,name`. A bullet, quotes and a comment may stand around it.
"""

import re
from typing import NamedTuple

from opboard.read.formats.pytest_ids import FILE, UP_TO_SPACE

_QUOTES = "'\"`"
LINE = re.compile(
    r"^(?=.{1,2000}+$)[ \t]*+(?:[-*+•] ++(?:\[[ xX]\] )?|\d++[.)] ++|\| )?"
    r"(?P<prefix>(?:FAIL|FAILED|ERROR):? ++(?:\[[\d.]++s\] ++)?|--deselect[= ])?"
    rf"[{_QUOTES}]?(?:(?P<id>{UP_TO_SPACE}|[^\s\[]++\[.*\][{_QUOTES}]?,?)"
    rf"(?: \((?P<owner>[\w.]++)\)[{_QUOTES}]?)?"
    r"(?:(?: *+\t[ \t]*+#?| ++#)(?P<comment>.*)| ++[-|].*| (?:\.\.\. )?(?:FAIL|ERROR).*)?"
    r"|[\w. -]*+\"?[,;\t].*)$",
    re.MULTILINE,
)
TEST_NAME = re.compile(r"test[\w-]*+(?:\[.*\])?")
_NODE_ID = re.compile(FILE)
_PATH = re.compile(r"[^\s:\[,;]+(?:\.py|/)|[\w-]+(?:/[\w-]+)+")
_CLASS = re.compile(r"(?:[\w-]++\.)*_?[A-Z][\w/]*+")
_NAMED = re.compile(rf"(?:({_CLASS.pattern})(?:\.|::))?(\w[^\s\[{_QUOTES},;]*+(?:\[.*\])?)")
_CELL = re.compile(r"[^,;\t|\"`\n]++")


class ListedId(NamedTuple):
    """The parts of an id as they were typed. A part that it lacks is empty."""

    text: str
    file: str = ""  # or a folder
    classname: str = ""  # with dots; after a file, without the module
    name: str = ""
    before: str = ""  # such as a bullet, `--deselect=` or a quote
    after: str = ""  # the closing quote or comma
    comment: str = ""

    @property
    def is_node_id(self) -> bool:
        return bool(_NODE_ID.match(self.text))


def parse_id(line: str) -> ListedId | None:
    """The id on one line, if it has one."""
    found = LINE.fullmatch(line.rstrip())
    return id_in(found) if found else None


def id_in(line: re.Match[str]) -> ListedId | None:
    """The id in a match of `LINE`, if it has one."""
    word = (line["id"] or "").rstrip(f"{_QUOTES},")
    listed = _parts(word, line["owner"] or "")
    if not (listed and listed.file):
        row = _row(line[0])
        # After a tab comes the next cell, or else a comment.
        if row and (not listed or ("\t" in line[0].strip() and "Test" in row.classname)):
            return row
    if not listed:
        return None
    rest = line.string[line.start("id") + len(listed.text) : line.end()]
    return listed._replace(
        before=line.string[line.start() : line.start("id")],
        after=rest[: len(rest) - len(rest.lstrip(f"{_QUOTES},"))],
        comment=(line["comment"] or "").strip(),
    )


def cells_of(line: str) -> list[str]:
    return [cell.strip() for cell in _CELL.findall(line)]


def _parts(word: str, owner: str) -> ListedId | None:
    if _NODE_ID.match(word):
        path, bracket, parameters = word.partition("[")
        file, *classes, name = path.split("::")
        if not bracket and re.fullmatch(r"[A-Z]\w*", name):  # a whole class
            classes, name = [*classes, name], ""
        return ListedId(word, file, ".".join(classes), name + bracket + parameters)
    if _PATH.fullmatch(word):
        return ListedId(word, file=word)
    if not (named := _NAMED.fullmatch(word)):
        return None
    classname = named[1] or owner.removesuffix(f".{named[2]}")
    return ListedId(f"{word} ({owner})" if owner else word, classname=classname, name=named[2])


def _row(line: str) -> ListedId | None:
    cells = sorted(cells_of(line), key=len, reverse=True)
    classname, name = (next(filter(kind.fullmatch, cells), "") for kind in (_CLASS, TEST_NAME))
    return ListedId(line, classname=classname, name=name) if classname and name else None
