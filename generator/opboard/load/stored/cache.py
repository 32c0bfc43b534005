"""Keep the rollup and each night between builds, under a digest of all that it was made from."""

import hashlib
import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, reduce
from pathlib import Path
from typing import Any

import msgspec
import polars as pl

import opboard
from opboard.analyse.model import Cause, Night, RunSummary
from opboard.analyse.timeline.record import Timeline, with_letters
from opboard.analyse.timeline.rollup import Rollup
from opboard.history import History, StoredRun
from opboard.settings import Settings

# The caches that `remembering` keeps.
NAMES = "backend-names"
SHARED_TESTS = "shared-tests"

_LATER_STAGES = {"render", "site_templates", "plugin", "publish", "scaffold", "cli"}


class Packed(msgspec.Struct):
    runs: tuple[RunSummary, ...]
    causes: list[Cause]
    environments: dict[str, dict[str, str]]
    failed_jobs: frozenset[str]
    tables: dict[str, bytes]


def rules_fingerprint(settings: Settings, *more: object) -> str:
    """A digest of all but the runs that analysis depends on."""
    return _digest(_code_fingerprint(), pl.__version__, settings, *more)


def fingerprint(before: str, run: StoredRun) -> str:
    """The name of the cache after a run, given the name `before` it."""
    return _digest(before, run.info, [part.name for part in run.parts], run.damaged, run.problems)


@contextmanager
def remembering(history: History, name: str, settings: Settings) -> Iterator[Callable[..., Any]]:
    """Yield `recall(function, *runs)`: what `function(*runs)` gives, from the cache if it can.

    Results are plain JSON. Those that were not asked for are forgotten.
    """
    cached = msgspec.json.decode(history.read_cache(name) or b"{}")
    rules, used = rules_fingerprint(settings), {}

    def recall(function: Callable[..., object], *runs: StoredRun) -> object:
        key = reduce(fingerprint, runs, rules)
        used[key] = cached[key] if key in cached else function(*runs)
        return used[key]

    yield recall
    if used != cached:
        history.write_cache(name, msgspec.json.encode(used))


def load(history: History, name: str) -> Rollup | None:
    """The rollup of that name; None if it is absent or damaged."""
    data = history.read_cache(name)
    if data is None:
        return None
    packed = msgspec.msgpack.decode(data, type=Packed)
    tables = {name: pl.read_ipc(table) for name, table in packed.tables.items()}
    timeline = Timeline(
        tuple(run.info.id for run in packed.runs),
        with_letters(tables["tests"], tables["letters"]),
        tables["failed_tries"],
        packed.environments,
        packed.failed_jobs,
    )
    causes = {cause.id: cause for cause in packed.causes}
    return Rollup(packed.runs, causes, timeline, tables["ids"])


def save(history: History, name: str, rollup: Rollup) -> None:
    timeline = rollup.timeline
    tables = {
        "tests": timeline.tests.drop("letters"),
        "letters": timeline.tests.select("letters_id", "letters").unique("letters_id"),
        "failed_tries": timeline.failed_tries,
        "ids": rollup.ids,
    }
    packed = Packed(
        rollup.runs,
        list(rollup.causes.values()),
        timeline.environments,
        timeline.failed_jobs,
        {name: _arrow(table) for name, table in tables.items()},
    )
    history.write_cache(name, msgspec.msgpack.encode(packed))


def night_name(key: str) -> str:
    """The name of the cache with a run's details, given that of the rollup after it."""
    return f"night-{key}"


def rendered_name(night: Night) -> str:
    """The name of the cache with what the site makes of a night."""
    return f"rendered-{night.cache_name}"


def load_nights(history: History, names: Sequence[str]) -> list[Night | None]:
    stored = history.read_caches(names)
    return [msgspec.msgpack.decode(data, type=Night) if data else None for data in stored]


def save_night(history: History, night: Night) -> None:
    history.write_cache(night.cache_name, msgspec.msgpack.encode(night))


def rendered(
    history: History | None,
    nights: Mapping[int, Night],
    inputs: object,
    render: Callable[[int], bytes],
) -> dict[int, bytes]:
    """`render(index)` for each night, from the cache while `inputs` and the code are the same."""
    if history is None:
        return {index: render(index) for index in nights}
    code = sorted((Path(opboard.__file__).parent / "render").rglob("*.py"))
    stamp = _digest(inputs, [file.read_bytes() for file in code]).encode()
    names = [rendered_name(night) for night in nights.values()]
    found = {}
    for index, name, data in zip(nights, names, history.read_caches(names), strict=True):
        if data and data.startswith(stamp):
            found[index] = data.removeprefix(stamp)
        else:
            found[index] = render(index)
            history.write_cache(name, stamp + found[index])
    return found


def _arrow(frame: pl.DataFrame) -> bytes:
    file = io.BytesIO()
    frame.write_ipc(file, compression="lz4")
    return file.getvalue()


@cache
def _code_fingerprint() -> str:
    """A digest of the code, as two installs from git can differ and share a version."""
    package = Path(opboard.__file__).parent
    return _digest([file.read_bytes() for file in code_files(package)])


def code_files(package: Path) -> list[Path]:
    """The modules and word lists of every stage up to this one."""
    stages = [path for path in package.iterdir() if path.name not in _LATER_STAGES]
    files = (file for stage in stages for file in (stage, *stage.rglob("*")) if file.is_file())
    return sorted(file for file in files if file.suffix != ".pyc")


def _digest(*things: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(things, order="sorted")).hexdigest()[:24]
