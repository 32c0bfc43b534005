"""The files that some work depends on, to tell later whether it would come out the same.

Code that reads a file for a build calls `watch` first, also if the file may be absent. As in git,
a file is judged by its size, times and inode. Outside `watching`, the calls do nothing.
"""

import hashlib
import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

_SECOND = 10**9


class Watched(msgspec.Struct):
    """The state of each path when it was first looked at."""

    files: dict[bytes, str] = {}
    folders: dict[bytes, str] = {}
    is_complete: bool = True  # False if the work depends on more than these can show

    def is_unchanged(self) -> bool:
        files = (_state(path) == state for path, state in self.files.items())
        folders = (state_below(path) == state for path, state in self.folders.items())
        return all(files) and all(folders)


_current: list[Watched] = []  # shared by all threads


@contextmanager
def watching() -> Iterator[Watched]:
    _current.append(watched := Watched())
    try:
        yield watched
    finally:
        _current.pop()


def watch(path: Path) -> Path:
    """The path, noted as a dependency. Of a folder, only its being there counts."""
    for watched in _current:
        _note(watched.files, path, _state(os.fsencode(path)))
    return path


def watch_below(path: Path) -> Path:
    """As `watch`, with all that lies below the path."""
    for watched in _current:
        _note(watched.folders, path, state_below(path))
    return path


def cannot_watch() -> None:
    """Note a dependency that no file shows, such as on a bucket or on the user's own code."""
    for watched in _current:
        watched.is_complete = False


def _note(states: dict[bytes, str], path: Path, state: str | None) -> None:
    if state is None:
        cannot_watch()
    else:
        states.setdefault(os.fsencode(path), state)


def _state(path: bytes) -> str | None:
    """What any change to the file alters, or None if a change could go unseen."""
    try:
        found = os.stat(path)  # noqa: PTH116 - Path is slower, and a site has thousands of files
    except (OSError, ValueError) as error:
        return type(error).__name__
    if stat.S_ISDIR(found.st_mode):
        return f"folder {found.st_mode} {found.st_ino}"
    # A disk that keeps whole seconds cannot show a second edit soon after the first.
    changed = found.st_ctime_ns
    if changed % _SECOND == 0 and time.time_ns() - changed < 2 * _SECOND:
        return None
    if not stat.S_ISREG(found.st_mode):
        return None
    return f"{found.st_size} {found.st_mtime_ns} {changed} {found.st_ino}"


def state_below(folder: Path | bytes) -> str | None:
    """What any change in the folder alters, or None if a change could go unseen."""
    top = os.fsencode(folder)
    states = {top: _state(top)}
    for parent, folders, files in os.walk(top):
        folders[:] = [name for name in folders if name != b"__pycache__"]
        if any(os.path.islink(parent + b"/" + name) for name in folders):  # noqa: PTH114 - bytes
            return None  # it could lead anywhere
        paths = (parent + b"/" + name for name in folders + files)
        states |= {path: _state(path) for path in paths}
    if None in states.values():
        return None
    return hashlib.sha256(msgspec.msgpack.encode(sorted(states.items()))).hexdigest()
