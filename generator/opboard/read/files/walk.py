"""Find the files of each input, and name them without giving away this machine's paths."""

import io
import os
import sys
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from opboard.errors import InputError
from opboard.read import limits
from opboard.read.files.archives import unpack
from opboard.read.files.file import (
    HEAD_BYTES,
    File,
    FileError,
    is_clutter,
    promises_report,
    without_packing,
)
from opboard.records import OUTPUT_LIST

STDIN = "-"


@dataclass
class Input:
    given: str  # as the user typed it
    path: Path  # absolute
    is_folder: bool
    label: str = ""  # what the paths of its files start with
    members: list[str] = field(default_factory=list)  # a folder's files, relative to it

    def files(self, member: str = "") -> Iterator[File]:
        """The file at `member`, or those packed in it."""
        name = f"{self.label}/{member}" if member else self.label
        if self.given == STDIN:
            data = io.BytesIO(sys.stdin.buffer.read(limits.FILE_BYTES + 1))
            yield from unpack(name, io.BufferedReader(data, HEAD_BYTES))
            return
        try:
            stream: io.BufferedReader = io.BufferedReader(io.FileIO(self.path / member), HEAD_BYTES)
            with stream:
                yield from unpack(name, stream, os.fstat(stream.fileno()).st_size)
        except OSError as error:
            yield File(name, error=FileError("damaged-file", "unopened", error.strerror or ""))


def find_inputs(given: Sequence[str]) -> list[Input]:
    """The inputs, sorted and with each file once, so that their order changes nothing."""
    seen: set[str] = set()
    inputs = []
    for item in sorted(map(_input, given), key=lambda item: (item.path.is_symlink(), item.path)):
        real = os.path.realpath(item.path)
        if real not in seen:
            seen.add(real)
            inputs.append(item)
            if item.is_folder:
                item.members = _members(real, seen)
    _label(inputs)
    return inputs


def _input(given: str) -> Input:
    if given == STDIN:
        if sys.stdin is None:
            raise InputError("The standard input is closed.")
        return Input(given, Path("/stdin"), is_folder=False)
    path = Path(os.path.abspath(given))  # noqa: PTH100 - a link's own name may tell the backend
    try:
        os.stat(given)  # noqa: PTH116 - Path("") is the working folder
    except OSError as error:
        reason = "does not exist" if isinstance(error, FileNotFoundError) else error.strerror
        raise InputError(f"{given or 'An empty path'}: {reason}.") from error
    return Input(given, path, path.is_dir())


def _members(root: str, seen: set[str]) -> list[str]:
    """The files below `root`. Links come last, so that a file keeps its own name if it has one."""
    links: deque[tuple[str, str]] = deque()
    members = _below(root, "", seen, links)
    while links:
        link, member = links.popleft()
        target = Path(os.path.realpath(link))
        if str(target) in seen or Path(root).is_relative_to(target):
            continue
        seen.add(str(target))
        if os.path.isdir(target):  # noqa: PTH112 - never raises
            members += _below(str(target), member, seen, links)
        elif os.path.isfile(target) or promises_report(member):  # noqa: PTH113 - never raises
            members.append(member)
    return sorted(members)


def _below(top: str, name: str, seen: set[str], links: deque[tuple[str, str]]) -> list[str]:
    members = []
    pending = [(top, name)]
    while pending:
        folder, below = pending.pop()
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError:
            members.append(below)  # opening it will fail too, and make the problem
            continue
        if any(entry.name == OUTPUT_LIST for entry in entries):  # our own site is no input
            ours = Path(folder, OUTPUT_LIST).read_text("utf-8", "replace").splitlines()
            seen.update(str(Path(folder, name)) for name in ours)
        for entry in entries:
            member = f"{below}/{entry.name}" if below else entry.name
            if is_clutter(entry.name) or entry.path in seen:
                continue
            if entry.is_symlink():
                links.append((entry.path, member))
                continue
            seen.add(entry.path)
            if entry.is_dir():
                pending.append((entry.path, member))
            elif entry.is_file():
                members.append(member)
    return members


def _label(inputs: list[Input]) -> None:
    """Name each input by its folder or archive, with as many parents as tell it from the rest."""
    folders = [_folder_of(item) for item in inputs]
    distinct = set(folders)
    depths = dict.fromkeys(distinct, 1)
    while True:
        labels = {folder: folder.parts[1:][-depths[folder] :] for folder in distinct}
        uses = Counter(labels.values())
        alike = [f for f in distinct if uses[labels[f]] > 1 and depths[f] < len(f.parts)]
        if not alike:
            break
        for folder in alike:
            depths[folder] += 1
    for item, folder in zip(inputs, folders, strict=True):
        own = () if folder == item.path else (item.path.name,)
        item.label = "/".join((*labels[folder], *own)) or "root"


def _folder_of(item: Input) -> Path:
    stem = without_packing(item.path.name)
    is_archive = stem != item.path.name and not stem.lower().endswith(
        (".xml", ".json", ".jsonl", ".log")
    )
    return item.path if item.is_folder or is_archive else item.path.parent
