"""Open each file of the inputs and hand it to the reader of its format, on every core.

Nothing here may import polars: a command begins with this, and loads polars while it runs.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from opboard.background import in_processes
from opboard.errors import InputError
from opboard.read.files.file import File, FileError
from opboard.read.files.pytorch_tree import TreePlace, place_in_tree
from opboard.read.files.walk import STDIN, Input, find_inputs
from opboard.read.formats import environment
from opboard.read.formats.detect import read_file
from opboard.read.report import Columns, Report, take_columns
from opboard.read.rows.secrets import mask_path
from opboard.read.values import printable
from opboard.records import MANIFEST_NAME

BATCH_BYTES = 2**20  # small files share one trip to a worker
BATCH_FILES = 500


@dataclass
class Found:
    """A file, and where it lies."""

    given: str  # its input
    member: str  # the file of that folder that it is, or is packed in
    file: File
    path: str  # fit to publish
    tree: TreePlace | None
    source: str = ""  # its unique path in the run; empty if it is a copy or can be no report

    @property
    def is_environment(self) -> bool:
        return self._name == environment.FILE_NAME

    @property
    def is_empty_log(self) -> bool:
        is_log = self._name.endswith(".log") and "err" not in self._name
        return is_log and not self.file.data.strip(b"\0\r\n ")

    @property
    def _name(self) -> str:
        return self.path.rpartition("/")[2].lower()


class Parsed(NamedTuple):
    format: str
    report: Report  # without its cases
    cases: list[Columns]


Outcome = Parsed | FileError | None  # None if the file is no report


class Parsing:
    """Inputs whose files are being parsed, in the background if they are large enough."""

    def __init__(self, given: Sequence[str]) -> None:
        if not given:
            raise InputError("No input was given.")
        self.inputs = find_inputs(given)
        self._batches = in_processes(_parse_batch, _batches(_find_files(self.inputs)), _size)

    def files(self) -> Iterator[tuple[Found, Outcome]]:
        """Each file in order, with what came of it. They can be gone through once."""
        for batch, outcomes in self._batches:
            yield from zip(batch, outcomes, strict=True)


Inputs = Sequence[str] | Parsing  # paths, which a command may have begun to parse


def name_or_inputs(arguments: Sequence[str]) -> str | Sequence[str]:
    """A command's arguments as one run. Only a single one can be the name of a stored run."""
    return arguments[0] if len(arguments) == 1 else arguments


def parse_if_path(run: str | Inputs) -> str | Parsing:
    """The inputs, being parsed. A name that is no path stays, as it may be a stored run's."""
    if isinstance(run, str):
        return Parsing([run]) if run == STDIN or Path(run).exists() else run
    return run if isinstance(run, Parsing) else Parsing(run)


def public_path(path: str) -> str:
    return mask_path(printable(path))


def _find_files(inputs: list[Input]) -> Iterator[Found]:
    contents = defaultdict[str, list[tuple[int, int]]](list)  # sizes and checksums, by path
    for found in chain.from_iterable(map(_files_of, inputs)):
        if not (found.file.error or found.is_environment or found.is_empty_log):
            content, known = (
                (len(found.file.data), zlib.crc32(found.file.data)),
                contents[found.path],
            )
            if content not in known:
                known.append(content)
                found.source = found.path if len(known) == 1 else f"{found.path}~{len(known)}"
        yield found


def _files_of(item: Input) -> Iterator[Found]:
    # The folders above the input may show that it lies in PyTorch's tree.
    above = item.path.as_posix().removesuffix(item.label).rstrip("/")
    for member in item.members if item.is_folder else [""]:
        if member != MANIFEST_NAME and (member or not item.is_folder):
            for file in item.files(member):
                tree = place_in_tree(printable(f"{above}/{file.path}"))
                yield Found(item.given, member, file, public_path(file.path), tree)


def _batches(files: Iterable[Found]) -> Iterator[list[Found]]:
    batch, size = [], 0
    for found in files:
        batch.append(found)
        size += len(found.file.data)
        if size >= BATCH_BYTES or len(batch) == BATCH_FILES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _size(batch: list[Found]) -> int:
    return sum(len(found.file.data) for found in batch)


def _parse_batch(batch: list[Found]) -> list[Outcome]:
    return [_parse(found) if found.source else None for found in batch]


def _parse(found: Found) -> Outcome:
    try:
        known = read_file(found.file, found.source)
    except FileError as error:
        return error
    if not known:
        return None
    kind, report = known
    if found.tree and kind == "junit":
        found.tree.align(report.cases)
    return Parsed(kind, report, take_columns(report.cases))
