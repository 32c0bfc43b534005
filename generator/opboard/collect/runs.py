"""Collect the chosen runs, each into a folder of its own."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from urllib.parse import quote

from opboard.collect import folder, names
from opboard.collect.choice import Choice, publishes
from opboard.collect.downloads import Downloads
from opboard.collect.gather import Gathering, latest_attempt, plan
from opboard.collect.model import WHOLE_RUN, CiJob, CiRun, Service
from opboard.errors import OutputError, ServiceError, SettingsError
from opboard.progress import Progress, silent
from opboard.records import MANIFEST_NAME, Facts

CACHE = ".downloads"
DEFAULT_OUT = Path("collected")


@dataclass(frozen=True, kw_only=True)
class Collector:
    service: Service
    choice: Choice
    out: Path | None  # the folder of the one run, or with `choice.new` the parent of each run's
    holds_results: Callable[[Path], bool]
    note: Callable[[str], None]
    stored: Mapping[str, Sequence[Facts]] = field(default_factory=dict)  # by run id
    progress: Progress = silent

    def collect(self) -> Iterator[Path]:
        """Newest first, so that a rate limit delays old runs and never last night's."""
        parent = self.out or DEFAULT_OUT
        is_parent = self.choice.new or not self.out
        if is_parent and (parent / MANIFEST_NAME).exists():
            raise OutputError(f"{parent} holds one run already. Name another folder with --out.")
        started = False
        for position, run in enumerate(self._runs()):
            gathering = self._plan(run)
            if not gathering:
                continue
            if started and not self.service.affords(len(gathering.uploads) + len(gathering.jobs)):
                self.note("The rate limit is nearly used up: older runs wait for the next time.")
                return
            if position and self._has_expired(run, gathering):
                self.note(f"Passing over run {run.info.id}: all of its artifacts have expired.")
                continue
            name = quote(run.info.id, safe="")
            target = parent / name if is_parent else parent
            try:
                is_kept = self._collect(run, gathering, target, parent / CACHE / name)
            except OSError as error:
                raise OutputError(f"Cannot write to {parent}: {error.strerror}.") from error
            if is_kept:
                started = True
                yield target

    def _runs(self) -> Iterator[CiRun]:
        run_id = self.choice.run_id
        if run_id != quote(run_id, safe="") or run_id.startswith("."):
            raise SettingsError(
                f"{run_id!r} is no run id. Give the number that ends the run's URL."
            )
        if run_id:
            yield self.service.run(run_id)
        if self.choice.new:
            runs = islice(self.service.finished_runs(), self.choice.limit)
            yield from (run for run in runs if run.info.id != run_id)
        elif not run_id:
            latest = next(self.service.finished_runs(), None)
            if not latest:
                raise ServiceError("No run has finished yet on that branch.")
            yield latest

    def _plan(self, run: CiRun) -> Gathering | None:
        """None if history has all of the run."""
        stored = self.stored.get(run.info.id, ())
        latest = latest_attempt(stored)
        if run.attempts and run.attempts <= latest and not any(facts.problems for facts in stored):
            return None
        jobs, artifacts = self.service.jobs(run), self.service.artifacts(run)
        jobs = [job for job in (*jobs, *_stand_in(run, jobs, stored)) if not publishes(job)]
        gathering = plan(jobs, artifacts, self.choice, stored, self._test_families())
        return gathering if gathering.jobs or gathering.uploads or not stored else None

    def _has_expired(self, run: CiRun, gathering: Gathering) -> bool:
        expired = {upload.artifact.expired for upload in gathering.uploads}
        return run.info.id not in self.stored and expired == {True}

    def _test_families(self) -> set[str]:
        """The jobs that have left reports in the latest stored run that has any."""
        for stored in reversed(list(self.stored.values())):
            sources = [source for facts in stored for source in facts.sources]
            if jobs := {s.origin.job for s in sources if s.origin.url and s.format != "log"}:
                return set(map(names.family, jobs))
        return set()

    def _collect(self, run: CiRun, gathering: Gathering, target: Path, cache: Path) -> bool:
        """Whether the run has anything to store."""
        is_unseen = run.info.id not in self.stored
        if not self.choice.new and not gathering.jobs and not gathering.uploads:
            raise ServiceError(f"Run {run.info.id} has neither jobs nor reports.")
        folder.begin(target, run.info)
        downloads = Downloads(self.service, cache, self.progress)
        gathering.fetch(downloads, self.choice, self.holds_results)
        manifest = folder.finish(target, run.info, gathering)
        adds_jobs = manifest.jobs and not is_unseen
        if not self.choice.new or manifest.problems or gathering.has_results or adds_jobs:
            return True
        folder.remove(target)
        if is_unseen:
            self.note(f"Passing over run {run.info.id}: none of its jobs uploads test reports.")
        return False


def _stand_in(run: CiRun, jobs: Sequence[CiJob], stored: Sequence[Facts]) -> list[CiJob]:
    """A job for a run that ended badly although none of its own did, as when a matrix is faulty."""
    job = CiJob("0", WHOLE_RUN, run.attempts or 1, "passed", run.info.url)
    # A run that was cancelled in the queue has only made way for a newer one.
    ended_badly = run.outcome == "failed" or (
        run.outcome in {"was cancelled", "timed out"} and jobs
    )
    if ended_badly and all(one.outcome in {"passed", "was skipped"} for one in jobs):
        reason = f"The run {run.outcome} before {'some jobs' if jobs else 'any job'} began."
        return [replace(job, outcome="failed", reason=reason)]
    told = [one for facts in stored for one in facts.jobs if one.name == WHOLE_RUN]
    last = max(told, key=lambda one: one.attempt, default=None)
    return [replace(job, attempt=last.attempt + 1)] if last and last.status != "passed" else []
