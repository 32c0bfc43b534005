"""What opboard has sent elsewhere. It is kept beside the runs, as no cache is sure to last."""

from typing import TypeVar

import msgspec

from opboard.errors import HistoryError
from opboard.history.layout import NOTES
from opboard.history.storage import open_storage


class DigestNote(msgspec.Struct, frozen=True):
    posted: dict[str, int] = {}  # the last runs that need no post, with how many tests broke
    overdue_after: str = ""  # the run whose successor was reported as overdue


class IssueLink(msgspec.Struct, frozen=True):
    number: int
    url: str
    is_open: bool
    causes: tuple[str, ...]


class IssuesNote(msgspec.Struct, frozen=True):
    repository: str = ""
    issues: tuple[IssueLink, ...] = ()


Note = TypeVar("Note", bound=DigestNote | IssuesNote)

_NAMES: dict[type, str] = {DigestNote: f"{NOTES}/digest.json", IssuesNote: f"{NOTES}/issues.json"}


def read_note(location: str, kind: type[Note]) -> Note:
    """The stored note. One that is absent or damaged is empty, which may repeat a post."""
    try:
        return msgspec.json.decode(open_storage(location).read(_NAMES[kind]), type=kind)
    except (FileNotFoundError, msgspec.DecodeError):
        return kind()
    except OSError as error:
        raise HistoryError(f"Cannot read {_NAMES[kind]} in {location}: {error}") from error


def write_note(location: str, note: DigestNote | IssuesNote) -> None:
    name = _NAMES[type(note)]
    try:
        open_storage(location).write(name, msgspec.json.format(msgspec.json.encode(note)) + b"\n")
    except OSError as error:
        raise HistoryError(f"Cannot write {name} in {location}: {error}") from error
