"""GitHub Actions and pull requests, through the REST API."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from urllib.parse import quote

from msgspec.structs import replace

from opboard.collect.model import (
    Artifact,
    CiJob,
    CiRun,
    Comment,
    GoneError,
    Outcome,
    PullRequest,
    RefusedError,
)
from opboard.collect.services import github_shapes as shapes
from opboard.collect.services.http import Api, Params
from opboard.errors import SettingsError
from opboard.progress import Note
from opboard.records import UNNUMBERED, RunInfo, series_name

OUTCOMES: dict[str | None, Outcome] = {
    "success": "passed",
    "neutral": "passed",
    "skipped": "was skipped",
    "cancelled": "was cancelled",
    "timed_out": "timed out",
    None: "is unfinished",
}


def connect(url: str, note: Note) -> Api:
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
        self._workflow_names: dict[int, str] = {}

    @cached_property
    def default_branch(self) -> str:
        return self.api.get(self.root, shapes.Repository).default_branch

    def run(self, run_id: str) -> CiRun:
        run = self.workflow_run(run_id)
        if not run.is_for_pull_request:
            return self._as_run(run)
        try:
            pulls = self._pulls_tested_by(run, "all")
        except RefusedError:
            pulls = []
        if pulls and pulls[0].head.sha != run.commit:  # the run names only the base's commit
            run = replace(run, head_commit=None, head_sha="")
        return self._as_run(run, str(pulls[0].number) if pulls else UNNUMBERED)

    def finished_runs(self) -> Iterator[CiRun]:
        """The run that started this job, if the site follows it, and then the newest first."""
        if not self.workflow:
            raise SettingsError("Name a run with --run, or a workflow's file with --workflow.")
        file, branch = shapes.workflow_file(self.workflow), self.branch or self.default_branch
        # A filtered list comes from a search index, which can lag.
        newest = next(self._run_pages(file, {}))
        older = chain.from_iterable(
            self._run_pages(file, {"branch": branch, "status": "completed"})
        )
        trigger = shapes.read_event().workflow_run
        is_ours = trigger and trigger.workflow_file in {file, ""}
        seen = set()
        for run in chain([trigger] if trigger and is_ours else [], newest, older):
            # A fork's branch can have the same name.
            is_followed = run.head_branch == branch and not run.is_for_pull_request
            if is_followed and run.conclusion not in {None, "skipped"} and run.id not in seen:
                seen.add(run.id)
                # An event can be old, if this job waited or is itself a re-run.
                yield self.run(str(run.id)) if run is trigger else self._as_run(run)

    def jobs(self, run: CiRun) -> list[CiJob]:
        first_attempts: dict[object, int] = {}
        jobs = []
        for job in sorted(self._every_attempt(run), key=lambda job: (job.run_attempt, job.id)):
            if job.is_check_run or _is_this_job(job, run):
                continue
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
                url=self.artifact_url(artifact),
                size=artifact.size_in_bytes,
                sha256=(artifact.digest or "").partition("sha256:")[2],
                expired=artifact.expired,
                created=artifact.created_at,
            )
            for page in self.api.pages(f"{self._path(run.info.id)}/artifacts", shapes.Artifacts)
            for artifact in page.artifacts
        ]

    def artifact_url(self, artifact: shapes.Artifact) -> str:
        return f"{self.root}/actions/artifacts/{artifact.id}/zip"

    def download(self, artifact: Artifact, target: Path) -> None:
        self.api.download(artifact.url, target)

    def download_log(self, job: CiJob, target: Path) -> None:
        self.api.download(f"{self.root}/actions/jobs/{job.id}/logs", target)

    def affords(self, requests: int) -> bool:
        return self.api.affords(requests)

    def workflow_run(self, run_id: str) -> shapes.Run:
        try:
            return self.api.get(self._path(run_id), shapes.Run)
        except GoneError:
            raise GoneError(
                f"{self.repository} has no run {run_id} that the token in GITHUB_TOKEN can see."
            ) from None

    def run_at_hand(self) -> str:
        run = shapes.read_event().workflow_run
        return str(run.id) if run else ""

    def pull_request(self, number: int) -> PullRequest:
        return _as_pull_request(self.api.get(f"{self.root}/pulls/{number}", shapes.Pull))

    def open_pull_requests(self, run_id: str) -> list[PullRequest]:
        if pull := shapes.read_event().pull_request:
            return [_as_pull_request(pull, may_be_read_only=pull.head.repo != pull.base.repo)]
        run = self.workflow_run(run_id) if run_id else None
        pulls = self._pulls_tested_by(run, "open") if run and run.is_for_pull_request else []
        return list(map(_as_pull_request, pulls))

    def own_comment(self, number: int, marker: str) -> Comment | None:
        pages = self.api.pages(f"{self.root}/issues/{number}/comments", list[shapes.Comment])
        for comment in chain.from_iterable(pages):
            body, author = comment.body or "", comment.user.login if comment.user else ""
            if body.startswith(marker) and self.is_us(author):
                return Comment(comment.id, body)
        return None

    def save_comment(self, number: int, body: str, replacing: Comment | None) -> None:
        if replacing:
            self.api.write("PATCH", f"{self.root}/issues/comments/{replacing.id}", {"body": body})
        else:
            self.api.write("POST", f"{self.root}/issues/{number}/comments", {"body": body})

    def is_us(self, author: str) -> bool:
        """Whether this login is the token's. For an app's token, which cannot ask, any bot is."""
        return author == self._login if self._login else author.endswith("[bot]")

    @cached_property
    def _login(self) -> str:
        try:
            return self.api.get("user", shapes.User).login
        except (RefusedError, GoneError):  # a workflow's or an app's token has no user
            return ""

    def _run_pages(self, workflow: str, params: Params) -> Iterator[list[shapes.Run]]:
        path = f"{self.root}/actions/workflows/{quote(workflow, safe='')}/runs"
        return (page.workflow_runs for page in self.api.pages(path, shapes.Runs, params))

    def _every_attempt(self, run: CiRun) -> list[shapes.Job]:
        path, attempts = self._path(run.info.id), run.attempts or 1
        pages = self.api.pages(f"{path}/jobs", shapes.Jobs, {"filter": "all"})
        jobs = [job for page in pages for job in page.jobs]
        if attempts == 1 or all(job.run_attempt for job in jobs):
            return [replace(job, run_attempt=job.run_attempt or 1) for job in jobs]
        return [
            replace(job, run_attempt=attempt)
            for attempt in range(1, attempts + 1)
            for page in self.api.pages(f"{path}/attempts/{attempt}/jobs", shapes.Jobs)
            for job in page.jobs
        ]

    def _pulls_tested_by(self, run: shapes.Run, state: str) -> list[shapes.Pull]:
        """The pull requests whose head the run tested. A run's own list is empty for forks."""
        if not run.head_repository:
            return []
        source = run.head_repository.full_name
        params = {"state": state, "head": f"{source.partition('/')[0]}:{run.head_branch}"}
        pages = self.api.pages(f"{self.root}/pulls", list[shapes.Pull], params)
        return [
            pull
            for pull in chain.from_iterable(pages)
            if pull.head.repo and pull.head.repo.full_name == source
            if pull.head.sha == run.commit or self._is_latest_without_commit(run)
        ]

    def _is_latest_without_commit(self, run: shapes.Run) -> bool:
        """Whether the run may name only the base's commit, and is its branch's newest."""
        if run.event != "pull_request_target" or run.commit != run.head_sha:
            return False
        params = {"event": run.event, "branch": run.head_branch or ""}
        others = next(self._run_pages(run.workflow_file, params)) if run.path else []
        return not any(
            other.id > run.id and other.head_repository == run.head_repository for other in others
        )

    def _as_run(self, run: shapes.Run, pull_request: str = "") -> CiRun:
        info = RunInfo(
            id=str(run.id),
            time=run.created_at,
            commit=run.commit,
            branch=run.head_branch or "",
            url=run.html_url,
            pull_request=pull_request,
            series=series_name(self._workflow_name(run), run.event),
        )
        return CiRun(info, run.run_attempt, OUTCOMES.get(run.conclusion, "failed"))

    def _workflow_name(self, run: shapes.Run) -> str:
        if not run.workflow_id:
            return run.name or ""
        if run.workflow_id not in self._workflow_names:
            path = f"{self.root}/actions/workflows/{run.workflow_id}"
            try:
                self._workflow_names[run.workflow_id] = self.api.get(path, shapes.Workflow).name
            except GoneError:  # it has been deleted
                return run.name or ""
        return self._workflow_names[run.workflow_id]

    def _path(self, run_id: str) -> str:
        return f"{self.root}/actions/runs/{quote(run_id, safe='')}"


def _is_this_job(job: shapes.Job, run: CiRun) -> bool:
    """Whether this is the job in which opboard itself is running."""
    here = (os.environ.get("GITHUB_RUN_ID"), os.environ.get("RUNNER_NAME"))
    return job.conclusion is None and here == (run.info.id, job.runner_name)


def _as_job(job: shapes.Job) -> CiJob:
    failed = [step.name for step in job.steps if step.conclusion == "failure"]
    return CiJob(
        id=str(job.id),
        name=job.name,
        attempt=job.run_attempt,
        outcome=OUTCOMES.get(job.conclusion, "failed"),
        url=job.html_url or "",
        reason=f"The step “{failed[0]}” failed." if failed else "",
        failed_steps=tuple(failed),
        started=job.started_at,
        finished=job.completed_at,
    )


def _as_pull_request(pull: shapes.Pull, *, may_be_read_only: bool = False) -> PullRequest:
    return PullRequest(pull.number, pull.base.ref, pull.base.sha, may_be_read_only)
