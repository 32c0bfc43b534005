"""Turn other tools' skip lists into entries."""

import ast
import io
import re
import tokenize
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import PurePosixPath
from typing import NamedTuple

from opboard.analyse.known.entry import Entry, escape
from opboard.analyse.known.keywords import parse_keyword
from opboard.errors import InputError
from opboard.read.rows.secrets import mask

_LINK = re.compile(r"https?://[^\s),]+")
_HEADING = re.compile(r"(?!test[A-Z])[A-Za-z]+")
_ID = re.compile(
    r"(?:(?:[-*]|\d+[.)]) +)?(?:(?:FAIL|FAILED|ERROR):? +(?:\[[\d.]+s\] +)?|--deselect[= ])?"
    r"['\"`]?(?:"
    r"(?P<file>[^\s:]+\.py)(?:::(?P<classes>(?:\w+::)*)(?P<name>[^\s\['\"`,]+(?:\[.*?\])?))?"
    r"|(?P<method>\S+) \((?P<owner>[\w.]+)\)"  # unittest
    r"|(?!test_)\w+, ?(?P<listed_class>[\w.-]+), ?(?P<listed>test\S+)"  # torch-xpu-ops
    r"|(?:(?P<dotted_class>(?:\w+\.)*[A-Z][\w/]*)(?:\.|::))?(?P<bare>\w[^\s\['\"`,]*(?:\[.*?\])?)"
    r")['\"`]?,?(?:(?:\s+#|\t)\s*(?P<comment>.*)| - .*| (?:\.\.\. )?(?:FAIL|FAILED|ERROR)\b.*)?"
)
_HOLDS_ID = re.compile(r"\.py::|^\W*test_\w+\b(?!\.py)")


class _Place(NamedTuple):
    """What the tests of one entry have in common."""

    file: str
    classname: str | None  # empty for a function outside any class
    comment: str


def import_entries(text: str, source: str) -> list[Entry]:
    """Entries for a torch-xpu-ops skip list, which is never run, or for a list of ids."""
    text = "\n".join(text.splitlines())
    if re.search(r"(?m)^skip_dict\b", text):
        field, items = "keyword", _skip_dict(text, source)
    else:
        field, items = "name", _without_headings(_id_list(text, source))
    grouped: dict[tuple[_Place, bool], list[str]] = defaultdict(list)
    for place, value in items:
        grouped[place, bool(value)].append(value)
    return [
        Entry(
            file=(place.file,) if place.file else (),
            classname=(place.classname,) if place.classname is not None else (),
            name=tuple(dict.fromkeys(filter(None, values))) if field == "name" else (),
            keyword=tuple(dict.fromkeys(values)) if field == "keyword" else (),
            reason=_LINK.sub("", mask(place.comment)).strip(" :") or f"Listed in {source}",
            issue=next(iter(_LINK.findall(mask(place.comment))), ""),
            deselected=field == "keyword",
        )
        for (place, _), values in grouped.items()
    ]


def _id_list(text: str, source: str) -> Iterator[tuple[_Place, str]]:
    comment, is_first, after_comment = "", True, False
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if not line or line.startswith("#"):
            comment = f"{comment if after_comment and line else ''} {line.lstrip('# ')}".strip()
            after_comment = bool(line)
            continue
        if re.fullmatch(r"[=-]{3,}|```\w*", line):  # under a title, or around the list
            continue
        is_title = line.endswith(":") or (is_first and _HEADING.fullmatch(line))
        found = None if is_title else _ID.fullmatch(line[:2000])
        if not found and (not is_first or _HOLDS_ID.search(line)):  # the first line may be a title
            raise InputError(f"{source}, line {number}: {line[:80]!r} is not a test id.")
        is_first = after_comment = False
        if found:
            name = found["name"] or found["method"] or found["listed"] or found["bare"] or ""
            owner = found["owner"] or found["listed_class"] or found["dotted_class"] or ""
            classes = (found["classes"] or "").strip(":").replace("::", ".")
            classname = classes or owner.removesuffix(f".{name}")
            if found["name"] and re.fullmatch(r"[A-Z]\w*", name):  # a whole class
                classname, name = f"{classname}.{name}".lstrip("."), ""
            in_class = classname or ("" if found["name"] else None)
            yield _Place(found["file"] or "", in_class, found["comment"] or comment), escape(name)


def _without_headings(items: Iterable[tuple[_Place, str]]) -> Iterator[tuple[_Place, str]]:
    """A file's name above tests that may be its own is a heading, and does not list the file."""
    for (place, name), (below, test) in pairwise([*items, (_Place("", None, ""), "")]):
        is_whole_file = not name and place.classname is None
        if not (is_whole_file and (test or below.classname) and below.file in {"", place.file}):
            yield place, name


def _skip_dict(text: str, source: str) -> Iterator[tuple[_Place, str]]:
    try:
        module = ast.parse(text)
        comments = _comments(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError, tokenize.TokenError) as error:
        raise InputError(f"{source} is not valid Python: {error}") from None
    constants: dict[str, str] = {}
    for statement in module.body:
        match statement:
            case ast.Assign([ast.Name(name)], ast.Constant(str(value))):
                constants[name] = value
            case ast.Assign([ast.Name("skip_dict")], ast.Dict() as table) | ast.AnnAssign(
                ast.Name("skip_dict"), _, ast.Dict() as table
            ):
                for key, names in zip(table.keys, table.values, strict=True):
                    file = _path(key or names, constants, source)
                    comment = comments.above(key or names)
                    for item in _strings(names, source):
                        comment = comments.above(item) or comment
                        reason = comments.beside.get(item.lineno, comment)
                        yield _Place(file, None, reason), _keyword(item, source)
            case _ if any(getattr(node, "id", "") == "skip_dict" for node in ast.walk(statement)):
                raise _needs_running(statement, source)


def _path(node: ast.expr, constants: dict[str, str], source: str) -> str:
    """A key's text. A folder that only running the file would tell is left out."""
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.FormattedValue(value):
            return constants.get(getattr(value, "id", ""), "")
        case ast.JoinedStr(parts):
            return "".join(_path(part, constants, source) for part in parts).lstrip("/")
    raise _needs_running(node, source)


def _strings(node: ast.expr, source: str) -> Iterator[ast.Constant]:
    match node:
        case ast.Constant(str()):
            yield node
        case ast.Tuple(items) | ast.List(items) | ast.Set(items):
            for item in items:
                yield from _strings(item, source)
        case ast.BinOp(left, ast.Add(), right) if isinstance(left, ast.Tuple | ast.List):
            yield from _strings(left, source)
            yield from _strings(right, source)
        case ast.Constant(None):
            return
        case _:
            raise _needs_running(node, source)


def _keyword(node: ast.Constant, source: str) -> str:
    text = str(node.value).strip()
    if text.endswith(".py::"):  # the whole file
        return PurePosixPath(text.removesuffix("::")).name
    try:
        parse_keyword(text)
    except ValueError as error:
        raise InputError(f"{source}, line {node.lineno}: {error}") from None
    return text


def _needs_running(node: ast.stmt | ast.expr, source: str) -> InputError:
    return InputError(
        f"{source}, line {node.lineno}: only running the file would tell what this skips. "
        "Write the names out."
    )


class _Comments(NamedTuple):
    alone: dict[int, str]
    beside: dict[int, str]

    def above(self, node: ast.expr) -> str:
        first = node.lineno
        while first - 1 in self.alone:
            first -= 1
        return " ".join(self.alone[line] for line in range(first, node.lineno)).strip()


def _comments(text: str) -> _Comments:
    comments = _Comments({}, {})
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        if token.type == tokenize.COMMENT:
            where = comments.alone if token.line.lstrip().startswith("#") else comments.beside
            where[token.start[0]] = token.string.lstrip("# ").rstrip()
    return comments
