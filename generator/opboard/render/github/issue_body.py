"""opboard's part of an issue's body. It stands between two hidden lines, and the rest is people's.

<!-- opboard {"causes": [...], ...} -->
...
<!-- /opboard -->
"""

import re
import zlib
from dataclasses import dataclass

import msgspec

_START = re.compile(r"<!-- opboard (\{.*\}) -->\r?\n?")
_END = "<!-- /opboard -->"


class Marker(msgspec.Struct, frozen=True):
    """What opboard knows about its issue."""

    causes: tuple[str, ...]
    opened_for: str = ""  # the id of a run
    first_run: str = ""  # the id of the history's first run, to notice that it was pruned
    tests: str = ""  # a fingerprint of the tests that the text is about; empty once they are fixed
    checksum: int = 0  # of the text, to notice a person's edits


@dataclass(frozen=True)
class Body:
    """An issue's body: opboard's `own` text, and what people wrote before and after it."""

    before: str = ""
    marker: Marker | None = None
    own: str = ""
    after: str = ""

    def rewritten(self, marker: Marker, text: str) -> str:
        """The whole body, with this as opboard's part."""
        text = re.sub(r"<!--(?= /?opboard)", "<!-- ", text.strip())  # quoted by a test
        marker = msgspec.structs.replace(marker, checksum=_checksum(text))
        facts = msgspec.json.encode(marker).decode().replace(">", r"\u003e")
        parts = (self.before, f"<!-- opboard {facts} -->\n\n{text}\n\n{_END}", self.after)
        return "\n\n".join(part.strip("\r\n") for part in parts if part.strip())


def parse_body(text: str) -> Body:
    """The parts of an issue's body. Once a person has edited opboard's part, it is theirs."""
    start = _START.search(text)
    try:
        marker = msgspec.json.decode(start[1], type=Marker) if start else None
    except msgspec.DecodeError:
        marker = None
    if not start or not marker:
        return Body(_START.sub("", text).replace(_END, ""))
    own, _, after = text[start.end() :].partition(_END)
    if _checksum(own) != marker.checksum:
        return Body(text[: start.start()] + own + after, marker)
    return Body(text[: start.start()], marker, own, after)


def _checksum(text: str) -> int:
    """A checksum that ignores white space, as GitHub's editor changes line ends."""
    return zlib.crc32("".join(text.split()).encode())
