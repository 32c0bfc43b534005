"""GitHub Actions, through the REST API."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PurePath
from urllib.parse import quote

from msgspec import Struct
from msgspec.structs import replace

from opboard.collect.http import Api, RefusedError
from opboard.collect.model import Artifact, CiJob, CiRun, GoneError, Outcome
from opboard.errors import SettingsError
from opboard.records import RunInfo

OUTCOMES: dict[str | None, Outcome] = {
    "success": "passed",
    "neutral": "passed",
    "skipped": "was skipped",
    "cancelled": "was cancelled",
    "timed_out": "timed out",
    None: "is unfinished",
}
UNKNOWN_PULL_REQUEST = "unknown"


class _Repository(Struct):
    full_name: str = ""
    default_branch: str = ""


class _Ref(Struct):
    ref: str = ""
    sha: str = ""
    repo: _Repository | None = None


class PullRequest(Struct):
    number: int
    head: _Ref
    base: _Ref


class _Run(Struct):
    id: int
    head_sha: str = ""
    head_branch: str | None = None
    head_repository: _Repository | None = None
    event: str = ""
    conclusion: str | None = None
    run_attempt: int = 1
    created_at: datetime | None = None
    html_url: str = ""

    @property
    def tests_a_proposal(self) -> bool:
        return self.event.startswith("pull_request")


class _Step(Struct):
    name: str
    conclusion: str | None = None


class _Job(Struct):
    id: int
    name: str
    conclusion: str | None = None
    run_attempt: int = 0  # the API may leave it out
    started_at: datetime | None = None
    completed_at: datetime | None = None
    html_url: str | None = None
    runner_name: str | None = None
    steps: list[_Step] = []


class _Artifact(Struct):
    id: int
    name: str
    size_in_bytes: int = 0
    expired: bool = False
    created_at: datetime | None = None
    digest: str | None = None


class _Runs(Struct):
    workflow_runs: list[_Run]


class _Jobs(Struct):
    jobs: list[_Job]


class _Artifacts(Struct):
    artifacts: list[_Artifact]


def connect(url: str, note: Callable[[str], None]) -> Api:
    headers = {"accept": "application/vnd.github+json"}
    if token := (os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN", "")).strip():
        headers["authorization"] = f"Bearer {token}"
    return Api(url, headers, note=note)


@dataclass
class GitHub:
    api: Api
    repository: str
    workflow: str = ""
    branch: str = ""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[\w.-]+/[\w.-]+", self.repository):
            raise SettingsError(f"A repository is written OWNER/NAME, not {self.repository!r}.")
        self.root = f"repos/{self.repository}"

    def run(self, run_id: str) -> CiRun:
        run = self._run(run_id)
        if not run.tests_a_proposal:
            return _as_run(run)
        try:
            pulls = self._pull_requests(run, "all")
        except RefusedError:
            pulls = []
        return _as_run(run, str(pulls[0].number) if pulls else UNKNOWN_PULL_REQUEST)

    def finished_runs(self) -> Iterator[CiRun]:
        if not self.workflow:
            raise SettingsError("Name a run with --run, or a workflow's file with --workflow.")
        branch = self.branch or self.api.get(self.root, _Repository).default_branch
        workflow = quote(PurePath(self.workflow).name, safe="")
        path = f"{self.root}/actions/workflows/{workflow}/runs"
        for page in self.api.pages(path, _Runs, {"branch": branch, "status": "completed"}):
            for run in page.workflow_runs:
                # The filter also lets through a fork's branch of the same name.
                if not run.tests_a_proposal and run.conclusion not in {None, "skipped"}:
                    yield _as_run(run)

    def jobs(self, run: CiRun) -> list[CiJob]:
        listed = [job for job in self._every_attempt(run) if not _is_this_job(job, run)]
        first_attempts: dict[object, int] = {}
        jobs = []
        for job in sorted(listed, key=lambda job: (job.run_attempt, job.id)):
            # A partial re-run may list the jobs that it kept once more, with their old times.
            # With no times, only a job that passed is taken to have been kept.
            start = job.started_at or job.conclusion == "success" or job.id
            execution = (job.name, start, job.completed_at, job.conclusion)
            if first_attempts.setdefault(execution, job.run_attempt) == job.run_attempt:
                jobs.append(_as_job(job))
        return jobs

    def artifacts(self, run: CiRun) -> list[Artifact]:
        return [
            Artifact(
                id=str(artifact.id),
                name=artifact.name,
                url=f"{self.root}/actions/artifacts/{artifact.id}/zip",
                size=artifact.size_in_bytes,
                sha256=(artifact.digest or "").partition("sha256:")[2],
                expired=artifact.expired,
                created=artifact.created_at,
            )
            for page in self.api.pages(f"{self._path(run.info.id)}/artifacts", _Artifacts)
            for artifact in page.artifacts
        ]

    def download(self, artifact: Artifact, target: Path) -> None:
        self.api.download(artifact.url, target)

    def download_log(self, job: CiJob, target: Path) -> None:
        self.api.download(f"{self.root}/actions/jobs/{job.id}/logs", target)

    def affords(self, requests: int) -> bool:
        return self.api.affords(requests)

    def open_pull_requests(self, run_id: str) -> list[PullRequest]:
        """Those whose head is still the commit that the run tested, on GitHub's word alone."""
        run = self._run(run_id)
        return self._pull_requests(run, "open") if run.tests_a_proposal else []

    def _every_attempt(self, run: CiRun) -> list[_Job]:
        path, attempts = self._path(run.info.id), run.attempts or 1
        pages = self.api.pages(f"{path}/jobs", _Jobs, {"filter": "all"})
        jobs = [job for page in pages for job in page.jobs]
        if attempts == 1 or all(job.run_attempt for job in jobs):
            return [replace(job, run_attempt=job.run_attempt or 1) for job in jobs]
        return [
            replace(job, run_attempt=attempt)
            for attempt in range(1, attempts + 1)
            for page in self.api.pages(f"{path}/attempts/{attempt}/jobs", _Jobs)
            for job in page.jobs
        ]

    def _pull_requests(self, run: _Run, state: str) -> list[PullRequest]:
        # A run's own list of pull requests is empty for forks.
        if not run.head_repository:
            return []
        source = run.head_repository.full_name
        params = {"state": state, "head": f"{source.partition('/')[0]}:{run.head_branch}"}
        return [
            pull
            for page in self.api.pages(f"{self.root}/pulls", list[PullRequest], params)
            for pull in page
            if pull.head.repo
            and (pull.head.repo.full_name, pull.head.sha) == (source, run.head_sha)
        ]

    def _run(self, run_id: str) -> _Run:
        try:
            return self.api.get(self._path(run_id), _Run)
        except GoneError:
            raise GoneError(
                f"{self.repository} has no run {run_id} that the token in GITHUB_TOKEN can see."
            ) from None

    def _path(self, run_id: str) -> str:
        return f"{self.root}/actions/runs/{quote(run_id, safe='')}"


def _is_this_job(job: _Job, run: CiRun) -> bool:
    here = (os.environ.get("GITHUB_RUN_ID"), os.environ.get("RUNNER_NAME"))
    return job.conclusion is None and here == (run.info.id, job.runner_name)


def _as_run(run: _Run, pull_request: str = "") -> CiRun:
    info = RunInfo(
        id=str(run.id),
        time=run.created_at,
        commit=run.head_sha,
        branch=run.head_branch or "",
        url=run.html_url,
        pull_request=pull_request,
    )
    return CiRun(info, run.run_attempt, OUTCOMES.get(run.conclusion, "failed"))


def _as_job(job: _Job) -> CiJob:
    failed = [step.name for step in job.steps if step.conclusion == "failure"]
    return CiJob(
        id=str(job.id),
        name=job.name,
        attempt=job.run_attempt,
        outcome=OUTCOMES.get(job.conclusion, "failed"),
        url=job.html_url or "",
        reason=f"The step “{failed[0]}” failed." if failed else "",
        started=job.started_at,
        finished=job.completed_at,
    )
