"""GitLab CI and merge requests, through the REST API."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from urllib.parse import quote

from msgspec import Struct

from opboard.collect.model import Artifact, CiJob, CiRun, Comment, GoneError, Outcome, PullRequest
from opboard.collect.services.http import Api
from opboard.progress import Note
from opboard.records import RunInfo, series_name

OUTCOMES: dict[str, Outcome] = {
    "success": "passed",
    "failed": "failed",
    "canceled": "was cancelled",
    "skipped": "was skipped",
    "manual": "was skipped",
}
# Reasons for a failure in which the job was stopped, and did not end by itself.
_TIMED_OUT = re.compile("timeout|stuck|no_updates")
_INTERRUPTED = {"runner_system_failure", "runner_interrupted"}


class _Project(Struct):
    default_branch: str


class _Pipeline(Struct):
    id: int
    project_id: int | None = None
    status: str = ""
    sha: str = ""
    ref: str = ""
    source: str = ""
    web_url: str = ""
    created_at: datetime | None = None


class _File(Struct):
    file_type: str = "archive"
    size: int | None = None


class _Job(Struct):
    id: int
    name: str
    status: str
    stage: str = ""
    web_url: str = ""
    failure_reason: str | None = None
    artifacts: list[_File] | None = None
    artifacts_file: _File | None = None
    artifacts_expire_at: datetime | None = None
    downstream_pipeline: _Pipeline | None = None  # on a trigger job


class _DiffRefs(Struct):
    start_sha: str | None = None  # the target branch's commit


class _MergeRequest(Struct):
    iid: int
    state: str = "opened"
    sha: str | None = None
    target_branch: str = ""
    source_project_id: int | None = None
    diff_refs: _DiffRefs | None = None
    head_pipeline: _Pipeline | None = None


class _User(Struct):
    id: int


class _Note(Struct):
    id: int
    body: str
    author: _User


def connect(url: str, note: Note) -> Api:
    if token := os.environ.get("GITLAB_TOKEN", "").strip():
        return Api(url, {"private-token": token}, note=note)
    token = os.environ.get("CI_JOB_TOKEN", "").strip()
    return Api(url, {"job-token": token} if token else {}, note=note)


@dataclass
class GitLab:
    api: Api
    project: str
    branch: str = ""
    source: str = ""
    _listed: dict[str, list[_Job]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.root = f"projects/{quote(self.project, safe='')}"

    def run(self, run_id: str) -> CiRun:
        return _as_run(self._pipeline(run_id))

    def finished_runs(self) -> Iterator[CiRun]:
        params = {"ref": self.branch or self.api.get(self.root, _Project).default_branch}
        params |= {"source": self.source} if self.source else {}
        for page in self.api.pages(f"{self.root}/pipelines", list[_Pipeline], params):
            for pipeline in page:
                if pipeline.status in {"success", "failed", "canceled", "manual"}:
                    yield _as_run(pipeline)

    def jobs(self, run: CiRun) -> list[CiJob]:
        attempts: Counter[str] = Counter()
        jobs = []
        for job in self._jobs(run):
            attempts[job.name] += 1
            reason = (job.failure_reason or "").replace("_", " ")
            jobs.append(
                CiJob(
                    id=str(job.id),
                    name=job.name,
                    attempt=attempts[job.name],
                    outcome=_outcome(job),
                    url=job.web_url,
                    reason=reason and f"GitLab gives the reason “{reason}”.",
                )
            )
        return jobs

    def artifacts(self, run: CiRun) -> list[Artifact]:
        found = []
        for job in self._jobs(run):
            files = {file.file_type: file for file in job.artifacts or ()}
            archive = job.artifacts_file or files.get("archive")
            # An expired archive leaves only its date, and the API serves no `reports:` file.
            ends = job.artifacts_expire_at
            expired = ends and ends.astimezone(UTC) < datetime.now(UTC) and set(files) <= {"trace"}
            listed = bool(archive or expired or "junit" in files)
            if listed or job.artifacts is None:
                found.append(
                    Artifact(
                        id=str(job.id),
                        # A child job's own name says more of its backend than its trigger's.
                        name=" / ".join(reversed(job.name.split(" / "))),
                        url=f"{self.root}/jobs/{job.id}/artifacts",
                        size=(archive and archive.size) or 0,
                        expired=listed and not archive,
                        listed=listed,
                        declared_report="junit" in files,
                        job_id=str(job.id),
                    )
                )
        return found

    def download(self, artifact: Artifact, target: Path) -> None:
        self.api.download(artifact.url, target)

    def download_log(self, job: CiJob, target: Path) -> None:
        self.api.download(f"{self.root}/jobs/{job.id}/trace", target)

    def affords(self, requests: int) -> bool:
        return self.api.affords(requests)

    def run_at_hand(self) -> str:
        return os.environ.get("CI_PIPELINE_ID", "")

    def pull_request(self, number: int) -> PullRequest:
        return _as_pull_request(self._merge_request(number))

    def open_pull_requests(self, run_id: str) -> list[PullRequest]:
        if not run_id:
            return []
        pipeline = self._pipeline(run_id)
        if number := _merge_request_of(pipeline):
            requests = [self._merge_request(int(number))]
        else:
            params = {"state": "opened", "source_branch": pipeline.ref}
            pages = self.api.pages(f"{self.root}/merge_requests", list[_MergeRequest], params)
            listed = chain.from_iterable(pages)
            requests = [one for one in listed if one.source_project_id == pipeline.project_id]
        return [
            _as_pull_request(request)
            for request in requests
            if request.state == "opened" and _is_current(pipeline, request)
        ]

    def own_comment(self, number: int, marker: str) -> Comment | None:
        us = self.api.get("user", _User)
        pages = self.api.pages(f"{self.root}/merge_requests/{number}/notes", list[_Note])
        for note in chain.from_iterable(pages):
            if note.body.startswith(marker) and note.author == us:
                return Comment(note.id, note.body)
        return None

    def save_comment(self, number: int, body: str, replacing: Comment | None) -> None:
        path = f"{self.root}/merge_requests/{number}/notes"
        # A line that starts with a slash can be a quick action, such as /merge.
        note = {"body": re.sub(r"(?m)^/", " /", body)}
        if replacing:
            self.api.write("PUT", f"{path}/{replacing.id}", note)
        else:
            self.api.write("POST", path, note)

    def _pipeline(self, pipeline_id: str) -> _Pipeline:
        return self.api.get(f"{self.root}/pipelines/{quote(pipeline_id, safe='')}", _Pipeline)

    def _merge_request(self, number: int) -> _MergeRequest:
        return self.api.get(f"{self.root}/merge_requests/{number}", _MergeRequest)

    def _jobs(self, run: CiRun) -> list[_Job]:
        if run.info.id not in self._listed:
            jobs = self._jobs_of(run.info.id, "")
            self._listed[run.info.id] = sorted(jobs, key=lambda job: job.id)
        return self._listed[run.info.id]

    def _jobs_of(self, pipeline_id: str, prefix: str) -> Iterator[_Job]:
        path = f"{self.root}/pipelines/{pipeline_id}"
        for page in self.api.pages(f"{path}/jobs", list[_Job], {"include_retried": "true"}):
            for job in page:
                job.name = prefix + job.name
                # A last job that has not begun, such as `pages`, may be waiting for this one.
                is_waiting = (job.stage, job.status) == (".post", "created")
                if str(job.id) != os.environ.get("CI_JOB_ID") and not is_waiting:
                    yield job
        triggers: list[_Job] = []
        with suppress(GoneError):  # the pipeline is there, so this server lists no trigger jobs
            triggers += chain.from_iterable(self.api.pages(f"{path}/bridges", list[_Job]))
        project_id = self._pipeline(pipeline_id).project_id if triggers else None
        for trigger in triggers:
            trigger.name = prefix + trigger.name
            child = trigger.downstream_pipeline
            if child and child.project_id in {project_id, None}:
                yield from self._jobs_of(str(child.id), f"{trigger.name} / ")
            else:
                yield trigger


def _outcome(job: _Job) -> Outcome:
    if _TIMED_OUT.search(job.failure_reason or ""):
        return "timed out"
    if job.failure_reason in _INTERRUPTED:
        return "was cancelled"
    return OUTCOMES.get(job.status, "is unfinished")


def _merge_request_of(pipeline: _Pipeline) -> str:
    """The number in a merge request pipeline's ref; empty for other pipelines."""
    match = re.match(r"refs/merge-requests/(\d+)/", pipeline.ref)
    return match[1] if match else ""


def _is_current(pipeline: _Pipeline, request: _MergeRequest) -> bool:
    """Whether it tested the request's head. A merged results pipeline has a commit of its own."""
    latest = request.head_pipeline
    return pipeline.sha == request.sha or (latest is not None and latest.id == pipeline.id)


def _as_pull_request(request: _MergeRequest) -> PullRequest:
    base_commit = request.diff_refs and request.diff_refs.start_sha
    return PullRequest(request.iid, request.target_branch, base_commit or "")


def _as_run(pipeline: _Pipeline) -> CiRun:
    info = RunInfo(
        id=str(pipeline.id),
        time=pipeline.created_at and pipeline.created_at.astimezone(UTC),
        commit=pipeline.sha,
        branch=pipeline.ref,
        url=pipeline.web_url,
        pull_request=_merge_request_of(pipeline),
        series=series_name("pipeline", pipeline.source),
    )
    return CiRun(info, outcome=OUTCOMES.get(pipeline.status, "is unfinished"))
