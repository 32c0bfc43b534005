"""Replace what opboard wrote in a folder before, and touch nothing else there."""

import ctypes
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from filelock import FileLock, Timeout

from opboard.errors import OutputError
from opboard.records import OUTPUT_LIST
from opboard.watched import watch_below

_STAGING = ".opboard-staging"
_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


@contextmanager
def replacing(out: Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield an empty folder, whose files go to `out` once all of them are written."""
    given, out = out, Path(os.path.realpath(out))  # resolve() raises on a loop of links
    if out.exists() and not out.is_dir():
        raise OutputError(f"Cannot write to {out}: it is a file, not a folder.")
    for folder in inputs:
        if out.is_relative_to(folder.resolve()):
            raise OutputError(f"Cannot write to {out}: the site is built from {folder}.")
    try:
        with _staging(out) as staged:
            yield staged
            _move_in(staged, out)
            watch_below(given)
    except OSError as error:
        raise OutputError(f"Cannot write to {out}: {error.strerror or error}.") from error


def claim(folder: Path, names: Iterable[str]) -> None:
    """Record which of the folder's files a later build may replace."""
    (folder / OUTPUT_LIST).write_text("".join(f"{name}\n" for name in sorted(names)), "utf-8")


def files_in(folder: Path) -> set[str]:
    """Every file and link, without opboard's own bookkeeping."""
    names: set[str] = set()
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name != _STAGING]
        links = [name for name in folders if Path(parent, name).is_symlink()]
        prefix = Path(parent).relative_to(folder).as_posix() + "/"
        names.update(prefix.removeprefix("./") + name for name in files + links)
    return names - {OUTPUT_LIST}


@contextmanager
def _staging(out: Path) -> Iterator[Path]:
    """A folder on the disk of `out`. Its name is fixed, so a killed build's is cleared away."""
    out.parent.mkdir(parents=True, exist_ok=True)
    beside = os.access(out.parent, os.W_OK) and not os.path.ismount(out)
    staging = out.with_name(f".{out.name}{_STAGING}") if beside else out / _STAGING
    staging.mkdir(exist_ok=True)
    try:
        lock = FileLock(staging / "lock").acquire(blocking=False)
    except Timeout as error:
        raise OutputError(f"Another opboard command is writing to {out}.") from error
    with lock:
        try:
            shutil.rmtree(staging / "new", ignore_errors=True)
            (staging / "new").mkdir()
            yield staging / "new"
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _move_in(staged: Path, out: Path) -> None:
    new, present = files_in(staged), files_in(out)
    manifest = out / OUTPUT_LIST
    listed = manifest.read_text("utf-8", "replace") if manifest.exists() else ""
    ours = present & set(listed.splitlines())
    _refuse_clashes(new, present - ours, out)
    claim(staged, new)
    if not out.exists():
        staged.rename(out)
    elif present != ours or not _exchange(staged, out):
        _merge(staged, out, new, ours)


def _refuse_clashes(new: set[str], foreign: set[str], out: Path) -> None:
    if not foreign:
        return
    clashes = foreign & (new | _folders(new)) | new & _folders(foreign)
    if clashes:
        raise OutputError(
            f"{out / min(clashes)} was not written by opboard and would be overwritten. "
            "Move it away, or choose another folder with --out."
        )


def _exchange(staged: Path, out: Path) -> bool:
    """Swap two folders in one step, where the system can and nobody stands in the old one."""
    rename = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    if rename is None or Path.cwd().is_relative_to(out):
        return False
    shutil.copymode(out, staged)
    return bool(rename(_AT_FDCWD, bytes(staged), _AT_FDCWD, bytes(out), _RENAME_EXCHANGE) == 0)


def _merge(staged: Path, out: Path, new: set[str], old: set[str]) -> None:
    """File by file, in an order that keeps every page whole and every link alive."""
    for folder in _folders(new):
        (out / folder).mkdir(parents=True, exist_ok=True)
    claim(staged, new | old)
    (staged / OUTPUT_LIST).replace(out / OUTPUT_LIST)
    for name in sorted(new, key=lambda name: (name in old, name == "index.html")):
        (staged / name).replace(out / name)
    for name in old - new:
        (out / name).unlink()
    for folder in sorted(_folders(old - new), reverse=True):
        with suppress(OSError):  # it still holds something
            (out / folder).rmdir()
    claim(staged, new)
    (staged / OUTPUT_LIST).replace(out / OUTPUT_LIST)


def _folders(names: set[str]) -> set[str]:
    return {str(folder) for name in names for folder in PurePosixPath(name).parents[:-1]}
