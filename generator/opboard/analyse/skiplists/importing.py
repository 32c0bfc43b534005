"""Turn other tools' skip lists into entries."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from opboard.analyse.known.entry import Entry, escape
from opboard.analyse.skiplists.skip_dict import is_skip_dict, read_skip_dict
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
        field, singles = "keyword", list(read_skip_dict("\n".join(lines), source))
    else:
        found, unread = read_id_list(lines)
        for at in unread:
            raise InputError(f"{source}, line {at + 1}: {lines[at][:80]!r} is not a test id.")
        field, singles = "name", list(map(entry_of, found))
    groups: dict[tuple[object, ...], list[Entry]] = defaultdict(list)
    for entry in singles:
        groups[entry.file, entry.classname, entry.reason, bool(entry.name)].append(entry)
    return [_joined(group, field, source) for group in groups.values()]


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
