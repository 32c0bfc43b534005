"""One file on its way to a reader, and what its name and first bytes say about it."""

import re
from dataclasses import dataclass
from functools import cached_property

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
_REPORT_NAME = re.compile(rf"\.(?:xml|jsonl?|{_PACKED})$", re.IGNORECASE)
_SOURCE_CODE = re.compile(r"\.(?:c|cc|cpp|cu|go|h|java|js|py|rs|sh|ts|xslt?|ya?ml)$")
_NOT_TEXT = re.compile(r"[\x00-\x06\x0e-\x1a\ufffd]")
_PROLOGUE = r"(?:[\s\ufeff]+|<\?.*?\?>|<!--.*?-->)*+"
FIRST_TAG = re.compile(
    rf"{_PROLOGUE}<(!DOCTYPE\s+)?(?:[\w.-]+:)?([A-Za-z_][\w.-]*)[\s/>\[]", re.DOTALL | re.IGNORECASE
)


class FileError(Exception):
    """Why one file cannot be read. The arguments are those of its `Problem`."""

    def __init__(self, code: str, reason: str = "", detail: str = "") -> None:
        super().__init__(code, reason, detail)
        self.code, self.reason, self.detail = code, reason, detail

    def problem(self, source: str) -> Problem:
        detail = printable(self.detail)
        return Problem(code=self.code, reason=self.reason, source=source, detail=detail)


@dataclass
class File:
    path: str
    data: bytes = b""  # only the head of a binary file
    binary: bool = False
    error: FileError | None = None

    @cached_property
    def head(self) -> str:
        """The start of its text; empty for a binary file."""
        return "" if self.binary else decode(self.data[:HEAD_BYTES])

    @property
    def text(self) -> str:
        return "" if self.binary else decode(self.data)

    @property
    def suffix(self) -> str:
        return self.path.rpartition(".")[2].lower()

    @cached_property
    def root(self) -> str:
        """The name of its root element; empty if it does not start as XML does."""
        found = FIRST_TAG.match(self.head)
        return found[2] if found else ""

    @property
    def is_page(self) -> bool:
        """Whether it is a web page or a server's error, as a failed download leaves."""
        return self.root.lower() in {"html", "svg", "error"}

    @property
    def is_data(self) -> bool:
        """Whether it is XML or JSON of some kind, and so no console log."""
        is_xml = self.suffix == "xml" or self.head.lstrip().startswith("<?xml")
        is_json = self.suffix in {"json", "jsonl"} and bool(self.head.strip())
        return is_json or (is_xml and bool(self.root) and not self.is_page)


def is_clutter(path: str) -> bool:
    """Whether a tool or an operating system left the file, so that it is never a report."""
    return bool(_CLUTTER.search(path))


def is_source_code(path: str) -> bool:
    return bool(_SOURCE_CODE.search(path))


def promises_report(path: str) -> bool:
    """Whether the name is a report's or an archive's, so that unreadable content is a problem."""
    return bool(_REPORT_NAME.search(path))


def without_packing(name: str) -> str:
    """`night.tar.xz` as `night`."""
    return _PACKED_SUFFIX.sub("", name) or name


def may_be_text(head: bytes) -> bool:
    """Whether a file starts mostly with text. A crash may leave zeros at the end of any file."""
    text = decode(head[:1024]).rstrip("\0")
    return not head or len(_NOT_TEXT.findall(text)) * 10 < len(text)
