"""Edit a file that people keep by hand."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from opboard.errors import OutputError, SettingsError
from opboard.settings.yaml_file import read_text


def read_exactly(path: Path) -> str:
    """The file's text, with its own line ends and byte order mark."""
    read_text(path)  # refuses what is missing or too large
    try:
        return path.read_bytes().decode()
    except UnicodeDecodeError:
        raise SettingsError(f"{path} must be saved as UTF-8 to be edited.") from None


def line_end_of(text: str) -> str:
    return next((end for end in ("\r\n", "\n", "\r") if end in text), "\n")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write, which takes the file's place in one step unless the block raises."""
    target = path.resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise OutputError(f"Cannot write {path}: {error.strerror}") from error
    finally:
        draft.unlink(missing_ok=True)
