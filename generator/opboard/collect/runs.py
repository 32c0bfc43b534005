"""Collect the chosen runs, each into a folder of its own."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from urllib.parse import quote

import msgspec

from opboard.collect import folder, naming
from opboard.collect.choice import Choice, publishes
from opboard.collect.downloads import Downloads
from opboard.collect.gather import Gathering, latest_attempt, plan
from opboard.collect.model import WHOLE_RUN, CiJob, CiRun, EmptyRunError, Service
from opboard.errors import OutputError, ServiceError, SettingsError
from opboard.progress import Note, Progress, silent
from opboard.records import MANIFEST_NAME, Facts, RunInfo

CACHE = ".downloads"
DEFAULT_OUT = Path("collected")


@dataclass(frozen=True, kw_only=True)
class Collector:
    service: Service
    choice: Choice
    out: Path | None  # the folder of the one run, or with `choice.new` the parent of each run's
    holds_results: Callable[[Path], bool]
    note: Note
    stored: Mapping[str, Sequence[Facts]] = field(default_factory=dict)  # by run id, oldest first
    progress: Progress = silent

    def collect(self) -> Iterator[Path]:
        """Each run's folder, newest first, so that a rate limit never delays last night's."""
        parent = self.out or DEFAULT_OUT
        is_parent = self.choice.new or not self.out
        if is_parent and (parent / MANIFEST_NAME).exists():
            raise OutputError(f"{parent} holds one run already. Name another folder with --out.")
        try:
            for run, gathering in self._runs_to_store():
                target = parent / quote(run.id, safe="") if is_parent else parent
                if self._write(run, gathering, target):
                    yield target
        except OSError as error:
            raise OutputError(f"Cannot write to {parent}: {error.strerror}.") from error

    def _runs_to_store(self) -> Iterator[tuple[RunInfo, Gathering]]:
        """The runs that the history lacks, back to the first one that uploaded reports."""
        in_doubt: list[tuple[RunInfo, Gathering]] = []  # lost nights, if an older run has reports
        has_begun = False
        for position, run in enumerate(self._runs()):
            if not (planned := self._plan(run)):
                continue
            info, gathering = planned
            is_backlog = position > 0 and info.id not in self.stored
            if has_begun and not self.service.affords(len(gathering.uploads) + len(gathering.jobs)):
                self.note("The rate limit is nearly used up: older runs wait for the next time.")
                return
            if is_backlog and {upload.artifact.expired for upload in gathering.uploads} == {True}:
                self.note(f"Passing over run {info.id}: all of its artifacts have expired.")
                continue
            has_begun = True
            if is_backlog and not self._stored_before(info):
                gathering.fetch_artifacts(self._downloads(info), self.holds_results)
                if not any(upload.is_report for upload in gathering.uploads):
                    in_doubt.append(planned)
                    continue
            yield from (*in_doubt, planned)
            in_doubt.clear()
        if in_doubt:
            self.note(f"Passing over run {in_doubt[0][0].id} and those before: none has reports.")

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

    def _plan(self, run: CiRun) -> tuple[RunInfo, Gathering] | None:
        """What to fetch of the run. None if the history has all of it."""
        stored = self.stored.get(run.info.id, ())
        latest = latest_attempt(stored)
        if run.attempts and run.attempts <= latest and not any(facts.problems for facts in stored):
            return None
        jobs, artifacts = self.service.jobs(run), self.service.artifacts(run)
        jobs = [
            job for job in (*jobs, *_job_for_whole_run(run, jobs, stored)) if not publishes(job)
        ]
        info = msgspec.structs.replace(run.info, series=naming.series(run.info, jobs))
        gathering = plan(jobs, artifacts, self.choice, stored, self._test_matrices(info))
        return (info, gathering) if gathering.jobs or gathering.uploads or not stored else None

    def _stored_before(self, run: RunInfo) -> list[Facts]:
        """The stored parts that are no newer than the run, oldest first."""
        parts = (facts for stored in self.stored.values() for facts in stored)
        return [p for p in parts if not (run.time and p.run.time) or p.run.time <= run.time]

    def _test_matrices(self, run: RunInfo) -> set[str]:
        """The matrices of the jobs that left reports in the latest earlier run of its series."""
        jobs = [
            (facts.run.id, source.origin.job)
            for facts in self._stored_before(run)
            if facts.run.series in {run.series, ""}
            for source in facts.sources
            if source.origin.url and source.format != "log"
        ]
        return {naming.matrix_of(job) for run_id, job in jobs if run_id == jobs[-1][0]}

    def _write(self, run: RunInfo, gathering: Gathering, target: Path) -> bool:
        """Fill the run's folder, and return whether it has anything to store."""
        is_unseen = run.id not in self.stored
        if not self.choice.new and not gathering.jobs and not gathering.uploads:
            raise EmptyRunError(f"Run {run.id} has neither jobs nor reports.")
        folder.begin(target, run)
        downloads = self._downloads(run)
        gathering.fetch_artifacts(downloads, self.holds_results)
        gathering.pair_with_jobs(downloads, self.choice)
        manifest = folder.finish(target, run, gathering)
        adds_jobs = manifest.jobs and not is_unseen
        if not self.choice.new or manifest.problems or gathering.has_results or adds_jobs:
            return True
        folder.remove(target)
        if is_unseen:
            self.note(f"Passing over run {run.id}: none of its jobs uploads test reports.")
        return False

    def _downloads(self, run: RunInfo) -> Downloads:
        cache = (self.out or DEFAULT_OUT) / CACHE / quote(run.id, safe="")
        return Downloads(self.service, cache, self.progress)


def _job_for_whole_run(run: CiRun, jobs: Sequence[CiJob], stored: Sequence[Facts]) -> list[CiJob]:
    """A failed job for a run that ended badly though none of its jobs did, as with a faulty matrix.

    Once a re-run has mended that, it is a passing attempt of the same job.
    """
    job = CiJob("0", WHOLE_RUN, run.attempts or 1, "passed", run.info.url)
    # A run that was cancelled in the queue has only made way for a newer one.
    ended_badly = run.outcome == "failed" or (
        run.outcome in {"was cancelled", "timed out"} and jobs
    )
    if ended_badly and all(one.outcome in {"passed", "was skipped"} for one in jobs):
        reason = f"The run {run.outcome} before {'some jobs' if jobs else 'any job'} began."
        return [replace(job, outcome="failed", reason=reason)]
    attempts = [one for facts in stored for one in facts.jobs if one.name == WHOLE_RUN]
    last = max(attempts, key=lambda one: one.attempt, default=None)
    return [replace(job, attempt=last.attempt + 1)] if last and last.status != "passed" else []
