"""One file on its way to a reader, and what its name and first bytes say about it."""

import re
from dataclasses import dataclass

from opboard.read.values import decode, printable
from opboard.records import Problem

HEAD_BYTES = 2**16

_CLUTTER = re.compile(
    r"(?:^|/)(?:\._|(?:\.downloads|\.git|\.hypothesis|\.\w+_cache|\.venv|__MACOSX|__pycache__"
    r"|node_modules|site-packages)(?:/|$))"
    # Zip files by their bytes, but never archives of reports.
    r"|\.(?:apk|docx|jar|npz|pptx|pt|pt2|pth|whl|xlsx)$"
)
_PACKED = "zip|tar|tgz|txz|tbz2?|gz|xz|bz2"
_PACKED_SUFFIX = re.compile(rf"(?:\.(?:{_PACKED}))+$", re.IGNORECASE)
_REPORT_NAME = re.compile(rf"\.(?:xml|json|{_PACKED})$", re.IGNORECASE)
_NOT_TEXT = re.compile(r"[\x00-\x06\x0e-\x1a\ufffd]")


class FileError(Exception):
    """Costs one file, never the run. The arguments are those of its `Problem`."""

    def __init__(self, code: str, reason: str = "", detail: str = "") -> None:
        super().__init__(code, reason, detail)
        self.code, self.reason, self.detail = code, reason, detail

    def problem(self, source: str) -> Problem:
        detail = printable(self.detail)
        return Problem(code=self.code, reason=self.reason, source=source, detail=detail)


@dataclass(slots=True)
class File:
    path: str
    data: bytes = b""  # only the head of a binary file
    binary: bool = False
    error: FileError | None = None


def is_clutter(path: str) -> bool:
    """Left by a tool or an operating system, whatever it is called."""
    return bool(_CLUTTER.search(path))


def promises_report(path: str) -> bool:
    """Whether a file of this name is missed when nothing can be made of its content."""
    return bool(_REPORT_NAME.search(path))


def without_packing(name: str) -> str:
    """`night.tar.xz` as `night`."""
    return _PACKED_SUFFIX.sub("", name) or name


def may_be_text(head: bytes) -> bool:
    """A log may hold stray bytes, and a crash may leave zeros at the end of any file."""
    text = decode(head[:1024]).rstrip("\0")
    return not head or len(_NOT_TEXT.findall(text)) * 10 < len(text)
