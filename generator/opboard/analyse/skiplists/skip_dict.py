"""Read torch-xpu-ops' skip list, a Python file with a `skip_dict`, without running it."""

import ast
import io
import re
import tokenize
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from opboard.analyse.known.entry import Entry
from opboard.analyse.known.keywords import parse_keyword
from opboard.errors import InputError


def is_skip_dict(text: str) -> bool:
    return bool(re.search(r"(?m)^skip_dict\b", text))


def read_skip_dict(text: str, source: str) -> Iterator[Entry]:
    """An entry for each item of the list, with the nearest comment as its reason."""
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
