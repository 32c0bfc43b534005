"""Read and edit a project's own file of test ids, such as `xfails.txt`."""

import io
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from opboard.analyse.skiplists.importing import IdLine, read_id_list
from opboard.analyse.skiplists.skip_dict import is_skip_dict
from opboard.errors import InputError
from opboard.load.known.editing import line_end_of, read_exactly, replacing

_MARK = "\ufeff"
# XML, JSON or YAML, or so many lines with no id, show that the wrong file was named.
_DATA = re.compile(r"\s*(?:[<{]|\[\{|(?:- )?(?:[a-z_]+: |\{))")
_MOST_OTHER_LINES = 10


class IdFile:
    def __init__(self, path: Path) -> None:
        self.path, self._text = path, read_exactly(path)
        self._lines = list(io.StringIO(self._text.removeprefix(_MARK), newline=""))
        self.ids, unread = read_id_list(self._lines)
        is_data = is_skip_dict(self._text) or any(_DATA.match(self._lines[at]) for at in unread)
        if is_data or len(unread) > len(self.ids) + _MOST_OTHER_LINES:
            raise InputError(f"{path} is unchanged: it is not a list of test ids, one a line.")

    def rewrite(self, removed: Collection[IdLine], added: Mapping[str, Sequence[str]]) -> None:
        """Drop some lines and add others, each group under its comment, which may be there."""
        ending, gone = line_end_of(self._text), {line.position for line in removed}
        typed = [line.strip() for line in self._lines]
        inserted: dict[int, list[str]] = defaultdict(list)
        for comment in sorted(added, key=lambda comment: comment not in typed):
            if comment in typed:
                inserted[self._end_of_group(typed.index(comment))] += added[comment]
            else:
                gap = [""] if typed[-1:] not in ([], [""]) or inserted[self._end()] else []
                inserted[self._end()] += [*gap, comment, *added[comment]]
        lines: list[str] = []
        for position in range(len(typed) + 1):
            if inserted[position] and lines and not lines[-1].endswith(("\n", "\r")):
                lines[-1] += ending
            lines += (line + ending for line in inserted[position])
            if position not in gone:
                lines += self._lines[position : position + 1]
        with replacing(self.path) as draft:
            draft.write_bytes((_MARK * self._text.startswith(_MARK) + "".join(lines)).encode())

    def _end_of_group(self, comment: int) -> int:
        """The position after the ids that follow a comment."""
        ids, end = {line.position for line in self.ids}, comment + 1
        while end in ids:
            end += 1
        return end

    def _end(self) -> int:
        """Where new groups go: before a fence or bracket that closes the list, or else last."""
        after = range(self.ids[-1].position + 1, len(self._lines)) if self.ids else ()
        closing = (at for at in after if self._lines[at].strip() in {"```", "]", ")", "}"})
        return next(closing, len(self._lines))
