"""Fetch one run's files, and work out which job each belongs to and which jobs have none."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from opboard.collect import naming, pairing
from opboard.collect.choice import LARGEST_REPORT, Choice
from opboard.collect.downloads import EXPIRED, Downloads, Unavailable
from opboard.collect.job_log import found_no_report, uploads_in
from opboard.collect.model import WHOLE_RUN, Artifact, CiJob
from opboard.names import stem
from opboard.records import Facts, Origin

_MOST_EXTRA_LOGS = 20


@dataclass
class Upload:
    """An artifact, with the jobs that may have made it and what came of fetching it."""

    artifact: Artifact
    jobs: list[CiJob]  # those that may have made it
    file: Path | Unavailable | None = None  # None until it is fetched
    has_results: bool = False

    @property
    def job(self) -> CiJob | None:
        return self.jobs[0] if len(self.jobs) == 1 else None

    @property
    def is_report(self) -> bool:
        """Whether it holds results, or could not be had and so may."""
        return self.has_results or isinstance(self.file, Unavailable)

    @property
    def origin(self) -> Origin:
        if self.job:
            return naming.job_origin(self.job, self.artifact.name)
        attempt = naming.stated_attempt(self.artifact)
        attempt = attempt or pairing.attempt_at(self.artifact, self.jobs)
        return naming.artifact_origin(self.artifact, attempt)


@dataclass
class Gathering:
    """The jobs and uploads of a run that the history lacks."""

    jobs: list[CiJob]
    uploads: list[Upload]
    examples: list[tuple[CiJob, Artifact]]  # from every attempt, to name logs after
    test_matrices: set[str]
    chores: set[CiJob]  # jobs whose failure loses no tests, such as lint and benchmarks
    logs: dict[CiJob, Path | None] = field(default_factory=dict)

    @property
    def has_results(self) -> bool:
        return any(upload.has_results for upload in self.uploads)

    def without_report(self) -> list[CiJob]:
        """The jobs that should have left a report and did not."""
        reported = {upload.job for upload in self.uploads if upload.is_report and upload.job}
        matrices = self._matrices_with(reported)
        return [
            job
            for job in self.jobs
            if job not in reported
            and not _is_benchmark(job)
            and job.outcome not in {"was skipped", "is unfinished"}
            and (
                naming.matrix_of(job.name) in matrices
                or self._failed_at_work(job)
                or self._missed_its_report(job)
            )
        ]

    def _matrices_with(self, jobs: Iterable[CiJob]) -> set[str]:
        """The matrices of these jobs, and of those that left reports in an earlier run."""
        return self.test_matrices | {naming.matrix_of(job.name) for job in jobs}

    def _failed_at_work(self, job: CiJob) -> bool:
        """Whether the job did not pass, and is no chore such as lint."""
        return job.outcome != "passed" and job not in self.chores

    def _missed_its_report(self, job: CiJob) -> bool:
        """Whether a test job's log says that there was no report to upload."""
        return naming.says_test(job.name) and found_no_report(read_log(self.logs.get(job)))

    def fetch_artifacts(self, downloads: Downloads, holds_results: Callable[[Path], bool]) -> None:
        """Download the uploads that are still to be fetched, and look for results in them."""
        for upload in self.uploads:
            if upload.artifact.size > LARGEST_REPORT:
                upload.file = Unavailable("lost-artifact", "size", f"{LARGEST_REPORT // 10**9} GB")
        wanted = [upload for upload in self.uploads if not upload.file]
        files = downloads.artifacts([upload.artifact for upload in wanted])
        for upload in wanted:
            upload.file = files[upload.artifact]
            upload.has_results = isinstance(upload.file, Path) and holds_results(upload.file)
        self.uploads = [one for one in self.uploads if one.artifact.listed or one.file != EXPIRED]

    def pair_with_jobs(self, downloads: Downloads, choice: Choice) -> None:
        """Settle which job made each upload, and drop the uploads that do not matter."""
        self._read_logs(downloads)
        for upload in self.uploads:
            if not upload.job and upload.is_report:
                upload.jobs = pairing.named_in(upload.artifact, upload.jobs) or upload.jobs
        self.uploads = [
            upload
            for upload in self.uploads
            if not upload.job or choice.counts(upload.job)
            if upload.has_results or not naming.is_benchmark(upload.origin)
            if choice.artifacts or not self._is_harmless_absence(upload)
        ]

    def _is_harmless_absence(self, upload: Upload) -> bool:
        """Whether it could not be had, but its name and its job show that it was no report."""
        artifact = upload.artifact
        if not isinstance(upload.file, Unavailable) or naming.says_report(artifact):
            return False
        reports = [one for one in self.uploads if one.has_results]
        kinds = {naming.matrix_of(stem(one.artifact.name)) for one in reports}
        if naming.matrix_of(stem(artifact.name)) in kinds or naming.says_test(artifact.name):
            return False
        reported = {one.job for one in reports if one.job}
        matrices = self._matrices_with(reported)
        return bool(upload.jobs) and all(
            naming.matrix_of(job.name) not in matrices
            and (naming.says_no_tests(job.name) or naming.says_product(artifact))
            for job in upload.jobs
            if job not in reported
        )

    def _read_logs(self, downloads: Downloads) -> None:
        """Read the logs of the jobs in doubt. Each may reassign an upload, and so add a job."""
        by_id = {upload.artifact.id: upload for upload in self.uploads}
        while wanted := [job for job in self._in_doubt() if job not in self.logs]:
            for job, log in downloads.logs(wanted).items():
                self.logs[job] = log
                for artifact_id in uploads_in(read_log(log)):
                    if artifact_id in by_id:
                        by_id[artifact_id].jobs = [job]

    def _in_doubt(self) -> list[CiJob]:
        """The jobs whose logs may show what they uploaded, or why they ended."""
        doubted = set(self.without_report())
        settled = {upload.job for upload in self.uploads if upload.is_report}
        for upload in self.uploads:
            if upload.is_report and not upload.job:
                doubted.update(job for job in upload.jobs if job not in settled)
        doubted.update(
            job
            for job in self.jobs
            if job.outcome == "passed" and naming.says_test(job.name) and job not in settled
        )
        # A step's name does not tell one cause from another, but each log costs a request.
        failed = [job for job in self.jobs if job.outcome == "failed"]
        doubted.update(failed if len(failed) <= _MOST_EXTRA_LOGS else ())
        cut_short = {"timed out", "was cancelled"}
        return [
            job
            for job in self.jobs
            if job.outcome in cut_short or (job in doubted and job.outcome != "is unfinished")
            if job.outcome != "passed" or not _is_benchmark(job)
        ]


def read_log(log: Path | None) -> str:
    return log.read_text(encoding="utf-8-sig", errors="replace") if log else ""


def latest_attempt(stored: Sequence[Facts]) -> int:
    """The highest attempt that the stored parts have of any job; 0 if they have none."""
    return max((attempt for _, attempt in _executions(stored)), default=0)


def plan(
    jobs: Sequence[CiJob],
    artifacts: Sequence[Artifact],
    choice: Choice,
    stored: Sequence[Facts],
    test_matrices: set[str],
) -> Gathering:
    """What is left to fetch of a run whose `stored` parts the history has."""
    known = _executions(stored)
    paths = "\n".join(source.path for facts in stored for source in facts.sources)

    def is_new(job: CiJob) -> bool:
        return choice.counts(job) and (job.name, job.attempt) not in known

    def is_wanted(upload: Upload) -> bool:
        if upload.jobs:
            # What an unfinished job has uploaded so far is fetched along with the rest.
            return any(is_new(job) and job.outcome != "is unfinished" for job in upload.jobs)
        if naming.pytorch_job_id(upload.artifact):  # only that id tells two builds apart
            return stem(upload.artifact.name) not in paths
        return (upload.origin.job, upload.origin.attempt) not in known

    # A skip is no attempt: it overrules nothing, and a manual job may yet run.
    skipped = {job.name: replace(job, attempt=0) for job in jobs if job.outcome == "was skipped"}
    started = [job for job in jobs if job.outcome != "was skipped"]
    uploaders = pairing.Uploaders([job for job in started if job.name != WHOLE_RUN])
    uploads = [Upload(artifact, uploaders.possible(artifact)) for artifact in artifacts]
    uploads = _worth_fetching(uploads, choice, test_matrices)
    # A job that was skipped may have been waiting for the chore.
    held_up = any(
        choice.counts(job) and not naming.says_chore(job.name) for job in skipped.values()
    )
    chores = {job for job in started if naming.says_chore(job.name)}
    chores |= {job for job in started if job.name == WHOLE_RUN and uploads}
    return Gathering(
        jobs=[job for job in (*skipped.values(), *started) if is_new(job)],
        uploads=[upload for upload in uploads if is_wanted(upload)],
        examples=[(upload.job, upload.artifact) for upload in uploads if upload.job],
        test_matrices=test_matrices,
        chores=(set() if held_up else chores) | set(filter(_is_benchmark, started)),
    )


def _worth_fetching(uploads: list[Upload], choice: Choice, matrices: set[str]) -> list[Upload]:
    """The uploads that may be reports, among them the only upload of any test job."""
    wanted = [upload for upload in uploads if choice.wants(upload.artifact)]
    if choice.artifacts:
        return wanted
    served = {job for upload in wanted for job in upload.jobs}
    matrices = matrices | {naming.matrix_of(upload.job.name) for upload in wanted if upload.job}
    return wanted + [
        upload
        for upload in uploads
        if (job := upload.job)
        and job not in served
        and not naming.is_pytorch_extra(upload.artifact)
        and (naming.says_test(job.name) or naming.matrix_of(job.name) in matrices)
    ]


def _is_benchmark(job: CiJob) -> bool:
    return naming.is_benchmark(naming.job_origin(job))


def _executions(stored: Sequence[Facts]) -> set[tuple[str, int]]:
    """The jobs that history has, by name and attempt."""
    known = {(job.name, job.attempt) for facts in stored for job in facts.jobs}
    origins = [source.origin for facts in stored for source in facts.sources]
    origins += [problem.origin for facts in stored for problem in facts.problems]
    return known | {(origin.job, origin.attempt) for origin in origins}
