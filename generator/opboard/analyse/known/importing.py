"""Turn other tools' skip lists into entries."""

import ast
import io
import re
import tokenize
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import PurePosixPath
from typing import NamedTuple

from msgspec.structs import replace

from opboard.analyse.known.entry import Entry, escape
from opboard.analyse.known.keywords import parse_keyword
from opboard.errors import InputError
from opboard.read.formats.listed_ids import ListedId, parse_id
from opboard.read.rows.secrets import mask

_LINK = re.compile(r"https?://[^\s),]+")
_HEADING = re.compile(r"(?!test[A-Z])[A-Za-z]+")
_RULE = re.compile(r"[=-]{3,}|```\w*")  # under a title, or around the list
_HOLDS_ID = re.compile(r"\.py::|^\W*test_\w+\b(?!\.py)")


class IdLine(NamedTuple):
    """A line of a list of ids."""

    position: int  # from 0
    id: ListedId
    comment: str  # beside it, or else above it


class IdList(NamedTuple):
    lines: list[IdLine]
    unread: list[int]  # the positions of the lines that are no id, comment, title or rule


def import_entries(text: str, source: str) -> list[Entry]:
    """Entries for a torch-xpu-ops skip list, which is never run, or for a list of ids."""
    lines = text.splitlines()
    if is_skip_dict(text):
        field, singles = "keyword", list(_skip_dict("\n".join(lines), source))
    else:
        found, unread = read_id_list(lines)
        for at in unread:
            raise InputError(f"{source}, line {at + 1}: {lines[at][:80]!r} is not a test id.")
        field, singles = "name", list(map(entry_of, found))
    groups: dict[tuple[object, ...], list[Entry]] = defaultdict(list)
    for entry in singles:
        groups[entry.file, entry.classname, entry.reason, bool(entry.name)].append(entry)
    return [_joined(group, field, source) for group in groups.values()]


def is_skip_dict(text: str) -> bool:
    return bool(re.search(r"(?m)^skip_dict\b", text))


def read_id_list(lines: Sequence[str]) -> IdList:
    """The ids in a list's lines. The first line that is no comment may be a title."""
    found: list[IdLine] = []
    unread = []
    comment, is_first, after_comment = "", True, False
    for position, typed in enumerate(lines):
        line = typed.strip()
        if not line or line.startswith("#"):
            comment = f"{comment if after_comment and line else ''} {line.lstrip('# ')}".strip()
            after_comment = bool(line)
        elif not _RULE.fullmatch(line):
            is_title = line.endswith(":") or (is_first and _HEADING.fullmatch(line))
            if listed := None if is_title else parse_id(typed):
                found.append(IdLine(position, listed, listed.comment or comment))
            elif not is_first or line[0] in "<{[" or _HOLDS_ID.search(line):
                unread.append(position)
            is_first = after_comment = False
    headings = {line for line, below in pairwise(found) if _is_heading(line.id, below.id)}
    return IdList([line for line in found if line not in headings], unread)


def entry_of(line: IdLine) -> Entry:
    """The entry that covers what a line does, with the line's comment as its reason."""
    file, classname, name = line.id.file, line.id.classname, line.id.name
    if file and not line.id.is_node_id and not file.endswith(".py"):
        file = f"{file.rstrip('/')}/*.py"
    return Entry(
        file=(file,) if file else (),
        # A node id with no class is that of a function.
        classname=(classname,) if classname or (file and name) else (),
        name=(escape(name),) if name else (),
        reason=line.comment,
    )


def _is_heading(listed: ListedId, below: ListedId) -> bool:
    """Whether a file's name stands above tests that may be its own, and so does not list it."""
    is_whole_file = not (listed.name or listed.classname)
    return is_whole_file and bool(below.name or below.classname) and below.file in {"", listed.file}


def _joined(group: Sequence[Entry], field: str, source: str) -> Entry:
    """One entry for several that differ only in `field`. A link in their reason is its issue."""
    comment = mask(group[0].reason)
    values = dict.fromkeys(value for entry in group for value in getattr(entry, field))
    return replace(
        group[0],
        **{field: tuple(values)},
        reason=_LINK.sub("", comment).strip(" :") or f"Listed in {source}",
        issue=next(iter(_LINK.findall(comment)), ""),
    )


def _skip_dict(text: str, source: str) -> Iterator[Entry]:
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
                        yield Entry(
                            file=(file,) if file else (),
                            keyword=(_keyword(item, source),),
                            reason=comments.beside.get(item.lineno, comment),
                            deselected=True,
                        )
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
