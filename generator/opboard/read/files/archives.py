"""Open compressed files and archives as streams. Nothing is ever written to disk."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from math import prod
from operator import truediv
from typing import IO, Any, Self

from opboard.read import limits
from opboard.read.files.file import (
    HEAD_BYTES,
    File,
    FileError,
    is_clutter,
    may_be_text,
    promises_report,
    without_packing,
)

_Opener = Callable[[Any], Any]
# For each layer of packing around a stream, how many times it has shrunk what was read so far.
_Layers = tuple[Callable[[], float], ...]

_COMPRESSED = re.compile(r"(?<=[^/])\.(?:gz|xz|bz2)$", re.IGNORECASE)
_DECOMPRESSORS: dict[bytes, _Opener] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ\x00": lzma.open,
    **{b"BZh%d" % level: bz2.open for level in range(1, 10)},
}
_UNSUPPORTED = {b"\x28\xb5\x2f\xfd": "Zstandard", b"7z\xbc\xaf": "7-Zip", b"Rar!\x1a": "RAR"}
_DAMAGE = (
    *(OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError),
    RuntimeError,  # from zipfile, for a password or an unknown method
    ValueError,  # for an offset or a name that makes no sense
)


class _PastLimitError(Exception):
    """Ends the reading of the outermost archive. Its arguments are the limit's name and value."""


def unpack(name: str, stream: io.BufferedReader, size: int = 0) -> Iterator[File]:
    """The file itself, or every file packed in it, with paths that start at `name`."""
    try:
        yield from _Unpacker().open(name, stream, (), size)
    except _PastLimitError as error:
        yield File(name, error=FileError("refused-file", *error.args))


class _Unpacker:
    def __init__(self) -> None:
        self._bytes = self._overpacked_bytes = self._members = 0

    def open(
        self, path: str, stream: io.BufferedReader, layers: _Layers, size: int
    ) -> Iterator[File]:
        if len(layers) > limits.NESTING:
            raise _PastLimitError("layers", str(limits.NESTING))
        try:
            head = stream.peek(HEAD_BYTES)[:HEAD_BYTES]
            openers = [opener for magic, opener in _DECOMPRESSORS.items() if head.startswith(magic)]
            if openers:
                yield from self._compressed(path, openers[0], stream, layers)
            elif head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
                yield from self._zip(path, stream, layers)
            elif head[257:262] == b"ustar":
                yield from self._tar(path, stream, layers)
            else:
                yield _plain(_COMPRESSED.sub("", path) if layers else path, head, stream, size)
        except FileError as error:
            yield File(path, error=error)
        except _DAMAGE as error:
            yield File(path, error=_damaged(error))

    def spend(self, size: int, layers: _Layers) -> None:
        self._bytes += size
        if prod(ratio() for ratio in layers) > limits.PACKING_RATIO:
            self._overpacked_bytes += size
        self._afford(0)

    def _afford(self, size: int) -> None:
        if self._overpacked_bytes > limits.OVERPACKED_BYTES:
            raise _PastLimitError("ratio", f"{limits.PACKING_RATIO:,}")
        if self._bytes + size > limits.UNPACKED_BYTES:
            raise _PastLimitError("unpacked", limits.gibibytes(limits.UNPACKED_BYTES))
        if self._members > limits.MEMBERS:
            raise _PastLimitError("members", f"{limits.MEMBERS:,}")

    def _inner(self, path: str, packed: IO[bytes], layers: _Layers, size: int) -> Iterator[File]:
        raw = _UpToDamage(packed, partial(self.spend, layers=layers))
        yield from self.open(path, io.BufferedReader(raw, HEAD_BYTES), layers, size)
        if raw.damage:
            yield File(path, error=_damaged(raw.damage))

    def _compressed(
        self, path: str, opener: _Opener, stream: io.BufferedReader, layers: _Layers
    ) -> Iterator[File]:
        source = _Counted(stream)
        content = opener(source)
        layers = (*layers, lambda: content.tell() / max(source.count, 1))
        return self._inner(path, content, layers, size=0)

    def _zip(self, path: str, stream: io.BufferedReader, layers: _Layers) -> Iterator[File]:
        with zipfile.ZipFile(
            stream if stream.seekable() else io.BytesIO(_whole(stream))
        ) as archive:
            members = sorted(archive.infolist(), key=lambda member: member.filename)
            self._members += len(members)
            self._afford(sum(member.file_size for member in members))
            for member in members:
                inner = _member_path(path, member.filename)
                if member.filename.endswith(("/", "\\")) or is_clutter(member.filename):
                    continue
                try:
                    packed = archive.open(member)
                except _DAMAGE as error:
                    yield File(inner, error=_damaged(error))
                    continue
                ratio = partial(truediv, member.file_size, max(member.compress_size, 1))
                with packed:
                    yield from self._inner(inner, packed, (*layers, ratio), member.file_size)

    def _tar(self, path: str, stream: io.BufferedReader, layers: _Layers) -> Iterator[File]:
        with tarfile.open(fileobj=stream, mode="r|", tarinfo=_StrictHeader) as archive:
            for member in archive:
                self._members += 1
                self._afford(member.size)
                inner = _member_path(path, member.name)
                if is_clutter(member.name):
                    continue
                if member.isfile() and (packed := archive.extractfile(member)):
                    yield from self._inner(inner, packed, (*layers, lambda: 1), member.size)
                elif member.islnk() and promises_report(inner):
                    yield File(inner, error=FileError("refused-file", "hard-link"))
        # The checksum of a compressed archive comes after its last member.
        while stream.read(HEAD_BYTES):
            pass


class _UpToDamage(io.RawIOBase):
    """A stream that ends where its source breaks, so that what came before is kept."""

    def __init__(self, packed: Any, spend: Callable[[int], None]) -> None:  # noqa: ANN401 - no shared type
        self._packed = packed
        self._spend = spend
        self.damage: Exception | None = None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:  # noqa: ANN401 - typing.Buffer needs Python 3.12
        filled = 0
        try:
            while not self.damage and (chunk := self._packed.read1(len(buffer) - filled)):
                buffer[filled : filled + len(chunk)] = chunk
                filled += len(chunk)
        except _DAMAGE as error:
            self.damage = error
        self._spend(filled)
        return filled


@dataclass
class _Counted:
    """A stream that knows how much was read from it, which a pipe does not."""

    stream: io.BufferedReader
    count: int = 0

    def read(self, size: int) -> bytes:
        data = self.stream.read(size)
        self.count += len(data)
        return data


class _StrictHeader(tarfile.TarInfo):
    """tarfile takes a missing or damaged header for the end of the archive."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if type(error).__name__ == "EOFHeaderError":  # the closing block; not a public class
                raise
            raise tarfile.ReadError(str(error)) from error


def _plain(path: str, head: bytes, stream: io.BufferedReader, size: int) -> File:
    for magic, packer in _UNSUPPORTED.items():
        if head.startswith(magic):
            raise FileError("refused-file", "packer", packer)
    if not may_be_text(head):
        return File(path, data=head, binary=True)
    return File(path, data=_whole(stream, size))


def _whole(stream: io.BufferedReader, size: int = 0) -> bytes:
    """`size` is how long the stream is said to be, if that is known."""
    data = io.BytesIO(stream.read(size) if size <= limits.FILE_BYTES else b"")
    data.seek(0, io.SEEK_END)
    while max(size, data.tell()) <= limits.FILE_BYTES:
        if not (chunk := stream.read(HEAD_BYTES)):
            return data.getvalue()
        data.write(chunk)
    limit = limits.gibibytes(limits.FILE_BYTES)
    raise FileError("refused-file", "size", limit)


def _member_path(archive: str, member: str) -> str:
    """Always below the archive's name, which its top folder does not repeat."""
    folder = without_packing(archive)
    parts = [part for part in re.split(r"[/\\]", member) if part not in {"", ".", ".."}]
    if len(parts) > 1 and parts[0] == folder.rpartition("/")[2]:
        del parts[0]
    return "/".join([folder, *parts])


def _damaged(error: Exception) -> FileError:
    if isinstance(error, EOFError):
        return FileError("cut-file")
    return FileError("damaged-file", detail=str(error))
