"""Keep a rolled-up timeline between builds. Its name says all that it was made from."""

import hashlib
import io
from collections.abc import Collection
from functools import cache
from pathlib import Path

import msgspec
import polars as pl

import opboard
from opboard.analyse.model import Cause, RunSummary
from opboard.analyse.timeline.record import Timeline, with_letters
from opboard.analyse.timeline.rollup import Rollup
from opboard.history import History, StoredRun
from opboard.settings import Settings

NAMES = "backend-names"


class Packed(msgspec.Struct):
    runs: tuple[RunSummary, ...]
    causes: dict[str, Cause]
    environment: dict[str, str]
    failed_jobs: frozenset[str]
    tables: dict[str, bytes]


def rules_fingerprint(settings: Settings, backend_names: Collection[str] = ()) -> str:
    return _digest(_code_fingerprint(), pl.__version__, settings, sorted(backend_names))


def fingerprint(before: str, run: StoredRun) -> str:
    return _digest(before, run.info, [part.name for part in run.parts], run.damaged)


def load(history: History, name: str) -> Rollup | None:
    data = history.read_cache(name)
    if data is None:
        return None
    packed = msgspec.msgpack.decode(data, type=Packed)
    tables = {name: pl.read_ipc(table) for name, table in packed.tables.items()}
    timeline = Timeline(
        tuple(run.info.id for run in packed.runs),
        with_letters(tables["tests"], tables["letters"]),
        tables["troubles"],
        packed.environment,
        packed.failed_jobs,
    )
    return Rollup(packed.runs, packed.causes, timeline, tables["changes"], tables["ids"])


def save(history: History, name: str, rollup: Rollup) -> None:
    timeline = rollup.timeline
    tables = {
        "tests": timeline.tests.drop("letters"),
        "letters": timeline.tests.select("letters_id", "letters").unique("letters_id"),
        "troubles": timeline.troubles,
        "changes": rollup.changes,
        "ids": rollup.ids,
    }
    packed = Packed(
        rollup.runs,
        rollup.causes,
        timeline.environment,
        timeline.failed_jobs,
        {name: _arrow(table) for name, table in tables.items()},
    )
    history.write_cache(name, msgspec.msgpack.encode(packed))


def _arrow(frame: pl.DataFrame) -> bytes:
    file = io.BytesIO()
    frame.write_ipc(file, compression="lz4")
    return file.getvalue()


@cache
def _code_fingerprint() -> str:
    """The rules themselves, as two installs from git can differ and share a version number."""
    package = Path(opboard.__file__).parent
    files = [
        file for stage in ("read", "analyse", "load") for file in (package / stage).rglob("*.*")
    ]
    return _digest([file.read_bytes() for file in sorted(files) if file.suffix != ".pyc"])


def _digest(*things: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(things, order="sorted")).hexdigest()[:24]
