"""Users' text as one line that neither a terminal nor a CI runner takes for a command."""

import re

from opboard.read.rows.secrets import mask

_LONGEST_LINE = 400
_INSIDE_A_CI_COMMAND = re.compile(r"(?<=^:)(?=:)|(?<=##)(?=\[)")  # as in `::error::`


def printable(text: str) -> str:
    """One line in which no character can move the cursor, set a colour or reorder the text."""
    line = " ".join(text.split())
    line = _INSIDE_A_CI_COMMAND.sub(" ", line)
    if len(line) > _LONGEST_LINE:
        line = f"{line[: _LONGEST_LINE - 100]} … {line[-97:]}"
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in line)


def is_safe_as_is(text: str) -> bool:
    """Whether text that must not be altered, such as a command, is safe to print."""
    return text.isprintable() and not _INSIDE_A_CI_COMMAND.search(text)


def masked_line(text: str) -> str:
    """One `printable` line without credentials, for a CI job's public log."""
    return printable(mask(text))
