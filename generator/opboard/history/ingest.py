"""Read some input, decide which run it belongs to, and store it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from msgspec.structs import asdict, replace

from opboard.errors import InputError
from opboard.history import History, StoredRun
from opboard.history.ci import describe_ci
from opboard.history.parts import digest_of
from opboard.history.repeats import count_repeats, stored_before_upgrade
from opboard.history.stored_run import counted_before, first_known, with_lost_facts
from opboard.progress import Progress, silent
from opboard.read import read_inputs
from opboard.read.parsing import Inputs
from opboard.read.reading import Reading
from opboard.read.rows.cleaning import masked_run
from opboard.read.rows.secrets import mask, mask_setting
from opboard.records import Facts, Origin, Problem, RunInfo
from opboard.settings import Settings

UNNAMED = RunInfo()
UNDECLARED = Origin(attempt=0)  # leaves the number to the CI service
_LONGEST_RUN = timedelta(days=7)


@dataclass(frozen=True)
class Ingested:
    info: RunInfo
    files: int
    problems: tuple[Problem, ...]
    added: bool  # False if the run already held this input
    kept: tuple[str, ...]  # then, the facts that were given anew but stay as first stored
    differing: int  # tests that the run now has two results for, with no sign of a retry


def ingest(  # noqa: PLR0913 - all but three are optional
    inputs: Inputs,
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
    history, now = History(history_location), datetime.now(UTC)
    declared = replace(origin, attempt=origin.attempt or 1)
    reading = read_inputs(inputs, origin=declared, progress=progress)
    found = reading.facts.run
    # Only a manifest gives an id. The job that publishes it is not the one that it describes.
    ci, ci_job = (RunInfo(), Origin()) if found.id else describe_ci(env)
    if ci.id and run.id in {"", ci.id}:
        in_ci = _with_origin(reading, _ci_job(origin, ci_job, history.find(ci.id)))
        if run.id or _belongs_to(ci, in_ci, history, now):
            reading = in_ci
        else:
            ci = replace(ci, id="")
    elif ci.id:
        # One job may store many runs by name, and the pipeline's time would put them in no order.
        ci = replace(ci, time=found.time or ci.time)
        reading = _with_origin(reading, Origin(attempt=origin.attempt or ci_job.attempt))

    digest, runs = digest_of(reading), with_lost_facts(history.as_stored())
    info = masked_run(first_known(run, ci, found))
    candidates = [other for other in runs if info.id in {"", other.info.id}]
    old_copy = next((r for r in candidates if stored_before_upgrade(reading, r, history)), None)
    day = f"{info.time:%Y-%m-%d}" if info.time else "run"
    info = replace(info, id=old_copy.info.id if old_copy else info.id or f"{day}-{digest[:8]}")
    stored = next((other for other in runs if other.info.id == info.id), None)
    others = [other for other in runs if other is not stored]
    if stored and stored.damaged:  # a run that is mended by hand stays in its series
        info = first_known(info, replace(stored.info, time=None))
    if info.time == found.time and not (run.time or found.id):
        info = replace(info, time=_time_of_reports(reading.facts, info.id, others))
    info = replace(info, time=info.time and min(info.time, now.replace(microsecond=0)))

    environment = reading.facts.environment | _named_variables(settings, env)
    reading = Reading(replace(reading.facts, run=info, environment=environment), reading.results)
    repeats = count_repeats(reading, None if old_copy else stored, history, now, digest)
    if repeats.is_another_run:
        raise _already_holds(info.id)
    added = not old_copy and history.add(reading, digest)
    kept = _differences(masked_run(run), stored.info) if stored and not added else ()
    problems = (*reading.facts.problems, *_leftovers(info.id, others, history))
    return Ingested(info, len(reading.facts.sources), problems, added, kept, repeats.differing)


def ingested_again(first: Ingested, history_location: str, run: RunInfo) -> Ingested:
    """What `ingest` would return if the call that returned `first` were repeated."""
    stored = History(history_location).find(first.info.id)
    kept = _differences(masked_run(run), stored.info) if stored else ()
    return Ingested(first.info, first.files, (), added=False, kept=kept, differing=0)


def _belongs_to(ci: RunInfo, new: Reading, history: History, now: datetime) -> bool:
    """Whether input that only the CI service names is part of that run. Refused if unclear."""
    repeats = count_repeats(new, history.find(ci.id), history, now)
    if repeats.is_another_run and new.facts.run.time and not ci.time:
        return False
    if repeats.is_another_run or repeats.differing:
        raise _already_holds(ci.id)
    return True


def _already_holds(run_id: str) -> InputError:
    return InputError(
        f"Run {run_id} already holds other results of the same tests. "
        "If these are from another run, name it with --run. If they belong to this one, "
        "tell them apart with --attempt, --backend or --configuration."
    )


def _leftovers(run_id: str, others: Sequence[StoredRun], history: History) -> tuple[Problem, ...]:
    own = history.find(run_id)
    settled = history.settled([*others, own]) if own and others else []
    return next((run.problems for run in settled if run.info.id == run_id), ())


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


def _time_of_reports(facts: Facts, run_id: str, others: Sequence[StoredRun]) -> datetime | None:
    """When the first report began.

    If they all began with another run's, that tells nothing. Ids that count up then give the run
    its place, and failing that the time is None.
    """
    starts = {source.started for source in facts.sources if source.started}
    if not facts.run.time or not starts:
        return facts.run.time
    if not any(starts == run.starts - {None} for run in others):
        # One ancient report, or one slow clock, must not bury the run behind older ones.
        newest = min(max(starts), datetime.now(UTC))
        return max(facts.run.time, min(s for s in starts if newest - s <= _LONGEST_RUN))
    earlier = counted_before(run_id, others)
    return None if earlier is None else max([facts.run.time, *(run.time for run in earlier)])


def _ci_job(declared: Origin, ci: Origin, stored: StoredRun | None) -> Origin:
    """The job's origin. GitLab numbers no attempts, so each new address of a name is the next."""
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
        jobs=tuple(replace(one, attempt=max(one.attempt, job.attempt)) for one in facts.jobs),
    )
    return Reading(facts, reading.results)
