"""Files under one root. Names use forward slashes, and every failure is an `OSError`."""

import os
import time
import uuid
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Protocol

from opboard.errors import HistoryError
from opboard.history.layout import CACHE

_ABANDONED_AFTER_SECONDS = 3600


class Storage(Protocol):
    def names(self, folder: str) -> list[str]:
        """Every file below `folder`, sorted. An absent folder has none."""

    def read(self, name: str) -> bytes: ...

    def read_end(self, name: str, size: int) -> bytes:
        """The last `size` bytes, or all of a shorter file."""

    def written(self, name: str) -> datetime:
        """When the file was last written."""

    def write(self, name: str, data: bytes) -> None:
        """A reader sees all of the file or none of it, whenever the writer dies."""

    def delete(self, name: str) -> None: ...


def open_storage(location: str) -> Storage:
    if location.lower().startswith("s3://"):
        from opboard.history.bucket import Bucket  # noqa: PLC0415 - obstore is slow to import

        return Bucket(location)
    if "://" in location or not location.strip():
        raise HistoryError(f"The history must be a folder or an s3:// URL, not {location!r}.")
    return Folder(Path(os.path.expanduser(location)))  # noqa: PTH111 - Path's raises on ~typo


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root

    def names(self, folder: str) -> list[str]:
        names = []
        with suppress(FileNotFoundError), os.scandir(self.root / folder) as entries:
            for entry in entries:
                name = f"{folder}/{entry.name}"
                names += self.names(name) if entry.is_dir() else [name]
        return sorted(names)

    def read(self, name: str) -> bytes:
        return (self.root / name).read_bytes()

    def read_end(self, name: str, size: int) -> bytes:
        with (self.root / name).open("rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - size, 0))
            return file.read()

    def written(self, name: str) -> datetime:
        return datetime.fromtimestamp((self.root / name).stat().st_mtime, UTC)

    def write(self, name: str, data: bytes) -> None:
        target = self.root / name
        draft = self._drafts() / f"{uuid.uuid4().hex}.tmp"
        try:
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            target.parent.mkdir(parents=True, exist_ok=True)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)

    def delete(self, name: str) -> None:
        file = self.root / name
        file.unlink(missing_ok=True)
        with suppress(OSError):  # it still holds files
            file.parent.rmdir()

    def _drafts(self) -> Path:
        """A folder that git ignores, cleared of what killed writers left."""
        folder = self.root / CACHE / "drafts"
        folder.mkdir(parents=True, exist_ok=True)
        ignore = folder.parent / ".gitignore"
        if not ignore.exists() or not ignore.stat().st_size:
            ignore.write_text("*\n")
        for draft in folder.glob("[0-9a-f]" * 32 + ".tmp"):
            with suppress(OSError):  # its writer has just finished
                if draft.stat().st_mtime < time.time() - _ABANDONED_AFTER_SECONDS:
                    draft.unlink()
        return folder
