"""The stored runs. There is no index and no lock: a writer only ever adds a file of its own."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import compress, groupby
from typing import TypeVar

import polars as pl
from msgspec import json

from opboard.background import on_threads
from opboard.errors import HistoryError
from opboard.history import layout, parts
from opboard.history.leftovers import SIGNED, Signatures, signatures, with_leftovers
from opboard.history.parts import DamagedPart, Part
from opboard.history.storage import Folder, open_storage
from opboard.history.stored_run import (
    StoredRun,
    join_parts,
    oldest_first,
    with_lost_facts,
    without_future,
)
from opboard.read.reading import Reading
from opboard.watched import cannot_watch, watch_below

T = TypeVar("T")

SIGNATURES = "report-signatures"  # the name of a cache


class History:
    """The runs in a folder or under an `s3://bucket/prefix`. Only writing creates anything."""

    def __init__(self, location: str) -> None:
        self.location = location
        self._storage = open_storage(location)

    def watch(self) -> None:
        """Note that the work in hand depends on the runs, their labels and the notes."""
        if isinstance(self._storage, Folder):
            watch_below(self._storage.root / layout.RUNS)
        else:
            cannot_watch()

    def add(self, reading: Reading, digest: str = "") -> bool:
        """Store a part of the run that the reading names. False if the run already has it.

        `digest` decides what counts as the same reading; by default `digest_of(reading)`.
        A run whose time nobody knows is dated now.
        """
        run_id = reading.facts.run.id
        if not run_id:
            raise HistoryError("A run needs an id to be stored.")
        digest = digest or parts.digest_of(reading)
        with self._doing("write"):
            stored = list(filter(layout.is_part, self._storage.names(layout.RUNS)))
            if stored:  # refuses a history that a newer release has taken over
                self._open(max(stored, key=lambda name: name.rpartition("/")[2]))
            folder = layout.run_folder(run_id)
            twins = [n for n in stored if _folder_of(n) == folder and layout.digest_in(n) == digest]
            if any(map(self._is_intact, twins)):
                return False
            # A run that is mended keeps its place in time.
            times = [parsed.time for twin in twins if (parsed := layout.parse_part_name(twin))]
            time = reading.facts.run.time or min(times, default=datetime.now(UTC))
            name, data = parts.encode(reading, digest, time.astimezone(UTC))
            self._storage.write(name, data)
            for damaged in set(twins) - {name}:
                self._storage.delete(damaged)
        return True

    def runs(self) -> list[StoredRun]:
        """The runs, oldest first, whatever the order in which they were stored."""
        return self.settled(self.as_stored())

    def as_stored(self) -> list[StoredRun]:
        """Each run as its own files describe it, in no order."""
        return self._load(layout.RUNS)

    def settled(self, runs: Sequence[StoredRun]) -> list[StoredRun]:
        """Runs `as_stored`, oldest first, with the times and problems that the others show."""
        cached = json.decode(self.read_cache(SIGNATURES) or b"{}", type=dict[str, Signatures])
        known = dict(cached)

        def signatures_of(part: Part) -> Signatures:
            if part.name not in known:
                with suppress(DamagedPart):
                    known[part.name] = signatures(self.results(part, SIGNED))
            return known.get(part.name, {})

        with self._doing("read"):
            runs, tomorrow = (
                without_future(runs, datetime.now(UTC) + timedelta(days), self._storage.written)
                for days in (0, 1)
            )
        if runs != tomorrow:  # the clock is about to catch up with a run
            cannot_watch()
        runs = with_leftovers(with_lost_facts(runs), signatures_of)
        if known != cached:
            names = {part.name for run in runs for part in run.parts}
            self.write_cache(SIGNATURES, json.encode({n: known[n] for n in names & known.keys()}))
        return oldest_first(runs)

    def find(self, run_id: str) -> StoredRun | None:
        return next(iter(self._load(layout.run_folder(run_id))), None)

    def verified(self, runs: Sequence[StoredRun]) -> list[StoredRun]:
        """The runs with every byte checked, and any altered part counted as damaged."""
        names = [part.name for run in runs for part in run.parts]
        with self._doing("read"):
            intact = set(compress(names, self._each(self._is_intact, names)))
        return [
            replace(
                run,
                parts=tuple(part for part in run.parts if part.name in intact),
                damaged=(*run.damaged, *(p.name for p in run.parts if p.name not in intact)),
            )
            for run in runs
        ]

    def results(self, part: Part, columns: Sequence[str] | None = None) -> pl.DataFrame:
        """The part's rows, sorted by source and position. A column that it lacks is filled."""
        with self._doing("read"):
            try:
                data = self._storage.read(part.name)
            except FileNotFoundError as error:
                raise DamagedPart(part.name, "it is gone") from error
        return parts.decode(part.name, data, columns)

    def label(self, run_id: str, label: str) -> None:
        """Mark a run as a release; an empty label takes the mark away."""
        self._files_of(run_id)
        for run in self.runs():
            if run.label and run.label == label.strip() and run.info.id != run_id:
                raise HistoryError(f"Run {run.info.id!r} is already the release {run.label!r}.")
        name = f"{layout.run_folder(run_id)}/{layout.LABEL}"
        with self._doing("write"):
            if label.strip():
                self._storage.write(name, f"{label.strip()}\n".encode())
            else:
                self._storage.delete(name)

    def remove(self, *run_ids: str) -> None:
        """Delete the runs; none of them if one is unknown."""
        files = [name for run_id in run_ids for name in self._files_of(run_id)]
        with self._doing("write"):
            for name in files:
                self._storage.delete(name)

    def read_cache(self, name: str) -> bytes | None:
        """What `write_cache` stored, or None if that is absent or damaged."""
        try:
            stored = self._storage.read(_cache_name(name))
        except OSError:
            return None
        data = stored[8:]
        return data if stored[:8] == parts.checksum(data).encode() else None

    def read_caches(self, names: Sequence[str]) -> list[bytes | None]:
        return list(self._each(self.read_cache, names))

    def cached(self, names: Sequence[str]) -> list[str]:
        """Those of the names that have a cache."""
        with suppress(OSError):
            stored = set(self._storage.names(layout.CACHE))
            return [name for name in names if _cache_name(name) in stored]
        return []

    def write_cache(self, name: str, data: bytes) -> None:
        with suppress(OSError):
            self._storage.write(_cache_name(name), parts.checksum(data).encode() + data)

    def prune_cache(self, keep: Collection[str]) -> None:
        """Delete the caches that were written with any other name."""
        kept = set(map(_cache_name, [*keep, SIGNATURES]))
        with suppress(OSError):
            for name in set(self._storage.names(layout.CACHE)) - kept:
                if name.endswith(layout.CACHE_SUFFIX):
                    self._storage.delete(name)

    def _load(self, folder: str) -> list[StoredRun]:
        with self._doing("read"):
            files = self._storage.names(folder)
            names = list(filter(layout.is_part, files))
            opened = dict(zip(names, self._each(self._open, names), strict=True))
            labels = {
                _folder_of(name): self._storage.read(name).decode("utf-8-sig", "replace").strip()
                for name in files
                if name.endswith(f"/{layout.LABEL}")
            }
        return [
            join_parts(folder, {name: opened[name] for name in group}, labels.get(folder, ""))
            for folder, group in groupby(sorted(names, key=_folder_of), _folder_of)
        ]

    def _each(self, read: Callable[[str], T], names: Sequence[str]) -> Iterator[T]:
        """The result for each name. A bucket answers slowly, but many requests at once."""
        return (
            map(read, names) if isinstance(self._storage, Folder) else on_threads(read, names, 32)
        )

    def _is_intact(self, name: str) -> bool:
        try:
            return parts.is_intact(name, self._storage.read(name))
        except FileNotFoundError:
            return False

    def _open(self, name: str) -> Part | None:
        try:
            return parts.open_part(name, self._storage.read_end)
        except (DamagedPart, FileNotFoundError):
            return None

    def _files_of(self, run_id: str) -> list[str]:
        """The run's files that opboard wrote. An unknown run is refused."""
        folder = layout.run_folder(run_id)
        with self._doing("read"):
            inside = [name for name in self._storage.names(folder) if _folder_of(name) == folder]
        files = [n for n in inside if layout.is_part(n) or n == f"{folder}/{layout.LABEL}"]
        if not any(map(layout.is_part, files)):
            raise HistoryError(f"{self.location} has no run {run_id!r}. See `opboard history`.")
        return files

    @contextmanager
    def _doing(self, verb: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            reason = error.strerror or error
            raise HistoryError(f"Cannot {verb} the history at {self.location}: {reason}") from error


def _folder_of(name: str) -> str:
    return name.rpartition("/")[0]


def _cache_name(name: str) -> str:
    return f"{layout.CACHE}/{layout.escape(name)}{layout.CACHE_SUFFIX}"
