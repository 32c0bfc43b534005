"""Read some input, decide which run it belongs to, and store it."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

import polars as pl
from msgspec.structs import asdict, replace

from opboard.errors import InputError
from opboard.history import DamagedPart, History, Part, StoredRun
from opboard.history.ci import describe_ci
from opboard.history.parts import digest_of
from opboard.history.runs import first_known
from opboard.progress import Progress, silent
from opboard.read import read_inputs
from opboard.read.reading import Reading
from opboard.read.rows.cleaning import masked_run
from opboard.read.rows.secrets import mask, mask_setting
from opboard.records import Facts, Origin, Problem, RunInfo
from opboard.settings import Settings

UNNAMED = RunInfo()
UNDECLARED = Origin(attempt=0)  # leaves the number to the CI service

# Results of one test that are this far apart do not come from one CI run.
_ANOTHER_NIGHT = timedelta(hours=18)


@dataclass(frozen=True)
class Ingested:
    info: RunInfo
    files: int
    problems: tuple[Problem, ...]
    added: bool  # False if the run already held this input
    kept: tuple[str, ...]  # then, the facts that were given anew but stay as first stored
    retold: int  # tests that the run now has two results for, with no sign of a retry


def ingest(  # noqa: PLR0913 - all but three are optional
    inputs: Sequence[str],
    history_location: str,
    settings: Settings,
    *,
    run: RunInfo = UNNAMED,
    origin: Origin = UNDECLARED,
    progress: Progress = silent,
    env: Mapping[str, str] = os.environ,
) -> Ingested:
    """Store `inputs` as one part of a run.

    What `run` leaves empty comes from a collected folder's manifest, else from the CI service,
    else from the reports.
    """
    history = History(history_location)
    declared = replace(origin, attempt=origin.attempt or 1)
    reading = read_inputs(inputs, origin=declared, progress=progress)
    found = reading.facts.run
    # Only a manifest gives an id. The job that publishes it is not the one that it describes.
    ci, ci_origin = (RunInfo(), Origin()) if found.id else describe_ci(env)

    if ci.id and run.id in {"", ci.id}:
        stored = history.find(ci.id)
        job = _ci_job(origin, ci_origin, stored)
        in_ci = _with_origin(reading, job)
        if (
            stored
            and not run.id
            and _is_another_night(in_ci, stored, history, can_date=not ci.time)
        ):
            ci = replace(ci, id="")
        else:
            reading = in_ci
    elif ci.id:
        # One job may store many runs by name, and the pipeline's time would put them in no order.
        ci = replace(ci, time=found.time or ci.time)
        reading = _with_origin(reading, Origin(attempt=origin.attempt or ci_origin.attempt))

    digest = digest_of(reading)
    info = first_known(run, ci, found)
    day = f"{info.time:%Y-%m-%d}" if info.time else "run"
    info = masked_run(replace(info, id=info.id or f"{day}-{digest[:8]}"))
    stored = history.find(info.id)
    if info.time and not (run.time or found.id) and info.time == found.time:
        info = replace(info, time=_time_apart(reading.facts, info.id, history.runs()))
    environment = reading.facts.environment | _named_variables(settings, env)
    facts = replace(reading.facts, run=info, environment=environment)
    added = history.add(Reading(facts, reading.results), digest)
    kept = _differences(masked_run(run), stored.info) if stored and not added else ()
    retold = _retold(reading, stored, history) if added else 0
    return Ingested(info, len(facts.sources), facts.problems, added, kept, retold)


def _differences(given: RunInfo, stored: RunInfo) -> tuple[str, ...]:
    fields = asdict(given).items()
    return tuple(name for name, value in fields if value and value != getattr(stored, name))


def _named_variables(settings: Settings, env: Mapping[str, str]) -> dict[str, str]:
    # Masked with the name too, as some rules know a secret only by what stands before it.
    return {
        name: mask_setting(name, mask(f"{name}={env[name]}").removeprefix(f"{name}="))
        for name in settings.environment
        if name in env
    }


def _time_apart(facts: Facts, run_id: str, others: Sequence[StoredRun]) -> datetime | None:
    """The time of the reports, less those that an earlier run left behind in their folder."""
    starts = {source.started for source in facts.sources if source.started}
    shared = [(run.info, starts & run.starts) for run in others if run.info.id != run_id]
    twins = [info for info, common in shared if common]
    if fresh := starts.difference(*(common for _, common in shared)):
        return min(fresh)
    # Ids that count up order their runs. Otherwise the one that is stored later ran later.
    if all(_unnumbered(info.id) == _unnumbered(run_id) for info in twins):
        return facts.run.time
    return max(info.time for info in twins if info.time) + timedelta(milliseconds=1)


def _unnumbered(run_id: str) -> str:
    return re.sub(r"\d+", "", run_id)


def _retold(new: Reading, run: StoredRun | None, history: History) -> int:
    """How many tests the run already has another result for, from a file of the same name."""
    most = 0
    for part in _rivals(new, run) if run else ():
        with suppress(DamagedPart):
            most = max(most, _repeats(new, part, history).filter("same_place", "differs").height)
    return most


def _rivals(new: Reading, run: StoredRun) -> list[Part]:
    """The parts that were stored under the same flags."""
    origins = {source.origin for source in new.facts.sources}
    return [p for p in run.parts if any(source.origin in origins for source in p.facts.sources)]


def _started(facts: Facts) -> datetime | None:
    return min((source.started for source in facts.sources if source.started), default=None)


def _ci_job(declared: Origin, ci: Origin, stored: StoredRun | None) -> Origin:
    """GitLab numbers no attempts, but a retried job has the same name and a new address."""
    job = declared.job or ci.job
    attempts = {
        source.origin.url: source.origin.attempt
        for part in (stored.parts if stored and ci.url else ())
        for source in part.facts.sources
        if source.origin.job == job
    }
    attempt = attempts.get(ci.url) or max(attempts.values(), default=0) + ci.attempt
    return Origin(job=job, url=ci.url, attempt=declared.attempt or attempt)


def _with_origin(reading: Reading, job: Origin) -> Reading:
    def fill(origin: Origin) -> Origin:
        attempt = max(origin.attempt, job.attempt)
        return replace(
            origin, job=origin.job or job.job, url=origin.url or job.url, attempt=attempt
        )

    facts = reading.facts
    facts = replace(
        facts,
        sources=tuple(replace(source, origin=fill(source.origin)) for source in facts.sources),
        problems=tuple(replace(found, origin=fill(found.origin)) for found in facts.problems),
        jobs=tuple(replace(told, attempt=max(told.attempt, job.attempt)) for told in facts.jobs),
    )
    return Reading(facts, reading.results)


def _is_another_night(new: Reading, run: StoredRun, history: History, *, can_date: bool) -> bool:
    """Whether input that only the CI service puts in `run` is plainly no part of it."""
    for part in _rivals(new, run):
        repeats = _repeats(new, part, history)
        then, now = _started(part.facts), _started(new.facts)
        far_apart = then and now and abs(now - then) >= _ANOTHER_NIGHT and repeats.height
        if far_apart and can_date:
            return True
        if far_apart or (repeats["same_place"] & repeats["differs"]).any():
            raise InputError(
                f"This CI run, {run.info.id}, already holds other results of the same tests. "
                "If these are from another run, name it with --run. If they belong to this one, "
                "tell them apart with --backend, --configuration, --job or --attempt."
            )
    return False


def _repeats(new: Reading, part: Part, history: History) -> pl.DataFrame:
    """The tests in both, and whether each has another result from a file of the same name."""
    test = ["backend", "config", "suite", "classname", "name"]
    # The last folder and the file, without the numbers that dates and hashes put in them.
    place = pl.col("source").str.extract(r"((?:[^/]*/)?[^/]*)$")
    place = place.str.replace_all(r"[0-9a-f]{8,}|\d+", "")
    old, now = (
        rows.group_by(*test, place=place).agg(
            pl.col("status").cast(pl.String).min(), pl.max("seconds")
        )
        for rows in (history.results(part), new.results)
    )
    return now.join(old, on=test, suffix="_old", nulls_equal=True).select(
        same_place=pl.col("place") == pl.col("place_old"),
        differs=pl.col("status").ne(pl.col("status_old"))
        | pl.col("seconds").ne_missing(pl.col("seconds_old")),
    )
