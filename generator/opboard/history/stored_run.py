"""A run as its parts describe it, and its place among the others."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

import msgspec

from opboard.history import layout
from opboard.history.parts import Part
from opboard.read.rows.cleaning import masked_run
from opboard.records import UNNUMBERED, Problem, RunInfo, Source

EARLIEST = datetime.min.replace(tzinfo=UTC)
# The machine that stored a run may be a little ahead of the one that reads it.
_CLOCKS_DIFFER = timedelta(minutes=10)
# Times with no zone are read as UTC, so a right clock may seem this far ahead.
_ZONES_DIFFER = timedelta(days=1)
_TICK = timedelta(milliseconds=1)
_COUNTED = re.compile(r"(\D*)\d+(\D*)")


@dataclass(frozen=True)
class StoredRun:
    info: RunInfo  # joined over the parts
    parts: tuple[Part, ...]
    damaged: tuple[str, ...] = ()  # names of the parts that cannot be opened
    label: str = ""  # the release that it stands for
    problems: tuple[Problem, ...] = ()  # those that only other runs show it to have

    @property
    def time(self) -> datetime:
        return self.info.time or EARLIEST

    @property
    def sources(self) -> list[Source]:
        return [source for part in self.parts for source in part.facts.sources]

    @property
    def starts(self) -> set[datetime | None]:
        """When each of its files began."""
        return {source.started for source in self.sources}

    @property
    def predates_series(self) -> bool:
        """Whether 0.1.0, which knew no series, stored it."""
        return any(part.format == 1 for part in self.parts)

    @property
    def files(self) -> list[str]:
        """The names of its parts, whole or damaged."""
        return [*(part.name for part in self.parts), *self.damaged]

    def with_info(self, **fields: object) -> "StoredRun":
        return replace(self, info=msgspec.structs.replace(self.info, **fields))


def join_parts(folder: str, opened: dict[str, Part | None], label: str) -> StoredRun:
    """The run of one folder. `opened` has None for a part that is damaged."""
    # Two writers can store one reading at the same moment, under names that differ in the time.
    whole: dict[str, Part] = {}
    for name, part in opened.items():
        if part:
            whole.setdefault(layout.digest_in(name), part)
    damaged = [name for name in opened if layout.digest_in(name) not in whole]
    infos = [part.facts.run for part in whole.values()]
    times = [info.time for info in infos if info.time]
    times += [parsed.time for name in damaged if (parsed := layout.parse_part_name(name))]
    info = first_known(
        RunInfo(time=min(times, default=None)), *infos, RunInfo(id=layout.run_id_of(folder))
    )
    return StoredRun(masked_run(info), tuple(whole.values()), tuple(damaged), label)


def first_known(*infos: RunInfo) -> RunInfo:
    """Each field from the first of `infos` that has it."""
    known = {
        field: value
        for info in reversed(infos)
        for field in RunInfo.__struct_fields__
        if (value := getattr(info, field))
    }
    return RunInfo(**known)


def oldest_first(runs: Iterable[StoredRun]) -> list[StoredRun]:
    """By time, and then by the numbers in their ids."""
    return sorted(runs, key=lambda run: (run.time, _padded(run.info.id), run.info.id))


def with_lost_facts(runs: Sequence[StoredRun]) -> list[StoredRun]:
    """The runs, where one with no readable part has the branch and series that its name shows."""
    known = [*(run.info for run in runs if run.parts), RunInfo(pull_request=UNNUMBERED)]
    hints = {layout.group_of(info): info for info in known}

    def restored(run: StoredRun) -> StoredRun:
        name = None if run.parts else layout.parse_part_name(run.damaged[0])
        if not (like := name and hints.get(name.group)):
            return run
        return run.with_info(branch=like.branch, series=like.series, pull_request=like.pull_request)

    return list(map(restored, runs))


def without_future(
    runs: Sequence[StoredRun], now: datetime, written: Callable[[str], datetime]
) -> list[StoredRun]:
    """The runs, where one from a clock in the future lies between those stored around it.

    Ids that count up tell which those are, and otherwise the times at which files were `written`.
    """
    present = now + _CLOCKS_DIFFER

    def is_misdated(run: StoredRun) -> bool:
        starts = filter(None, run.starts)
        return run.time > present or any(start > now + _ZONES_DIFFER for start in starts)

    def stored_at(run: StoredRun) -> tuple[bool, datetime]:
        # A checkout gives every file a new time, but cannot hide which release wrote it.
        return not run.predates_series, written(run.files[0])

    def time_of(run: StoredRun) -> datetime:
        earlier = counted_before(run.info.id, trusted)
        if earlier is None:
            earlier = [other for other in trusted if stored_at(other) <= stored_at(run)]
        after = max((other.time for other in earlier), default=EARLIEST)
        if overtaken := [other.time for other in trusted if after < other.time <= run.time]:
            return max(after, min(overtaken) - timedelta(seconds=1))
        return after if run.time > present and earlier else run.time

    trusted = [run for run in runs if not is_misdated(run)]
    misdated = oldest_first(filter(is_misdated, runs))
    return trusted + [
        run if (time := time_of(run)) == run.time else run.with_info(time=time + number * _TICK)
        for number, run in enumerate(misdated, 1)
    ]


def counted_before(run_id: str, runs: Sequence[StoredRun]) -> list[StoredRun] | None:
    """The runs whose ids count up to `run_id`, as `n9` does to `n10`. None if no id counts."""
    stem = _COUNTED.fullmatch(run_id)
    alike = [
        run
        for run in runs
        if stem and (other := _COUNTED.fullmatch(run.info.id)) and other.groups() == stem.groups()
    ]
    return [run for run in alike if _padded(run.info.id) < _padded(run_id)] if alike else None


def _padded(run_id: str) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(30), run_id)
