"""CI runs and pull requests in the terms that all services share."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal, Protocol

from opboard.errors import ServiceError
from opboard.records import RunInfo

Outcome = Literal["passed", "failed", "timed out", "was cancelled", "was skipped", "is unfinished"]

WHOLE_RUN = "workflow"  # the name of the job that stands for a failure that no job accounts for


class GoneError(ServiceError):
    """The service says that the thing has expired or never existed."""


class RefusedError(ServiceError):
    """The token is missing, or may not do this."""


class EmptyRunError(ServiceError):
    """The run has neither jobs nor reports."""


class BrokenError(ServiceError):
    """A request kept failing, though another day it may not."""


@dataclass(frozen=True)
class CiRun:
    info: RunInfo
    attempts: int | None = None  # None where only the job list shows it
    outcome: Outcome = "passed"


@dataclass(frozen=True)
class CiJob:
    """One attempt of a job."""

    id: str
    name: str
    attempt: int
    outcome: Outcome
    url: str = ""
    reason: str = ""  # the service's own word on a failure
    failed_steps: tuple[str, ...] = ()
    started: datetime | None = None
    finished: datetime | None = None


@dataclass(frozen=True)
class Artifact:
    id: str
    name: str
    url: str
    size: int = 0
    sha256: str = ""
    expired: bool = False
    listed: bool = True  # otherwise only asking for it shows whether there is one
    declared_report: bool = False  # the job's definition says that it holds one
    # What the service says of who uploaded it.
    job_id: str = ""
    attempt: int | None = None
    created: datetime | None = None


@dataclass(frozen=True)
class PullRequest:
    """A pull request, or on GitLab a merge request."""

    number: int
    base_branch: str
    base_commit: str
    may_be_read_only: bool = False  # this job is a fork's own, whose token cannot comment


@dataclass(frozen=True)
class Comment:
    id: int
    body: str


class Service(Protocol):
    def run(self, run_id: str) -> CiRun: ...

    def finished_runs(self) -> Iterator[CiRun]:
        """The runs that the site follows, the most urgent to store first."""

    def jobs(self, run: CiRun) -> list[CiJob]:
        """Every attempt of every job."""

    def artifacts(self, run: CiRun) -> list[Artifact]: ...

    def download(self, artifact: Artifact, target: Path) -> None: ...

    def download_log(self, job: CiJob, target: Path) -> None: ...

    def affords(self, requests: int) -> bool:
        """Whether so many requests fit in what is left of the rate limit."""


class PullRequestService(Service, Protocol):
    """A service that also has pull requests."""

    def run_at_hand(self) -> str:
        """The id of the run that the current CI job is to report on; empty if there is none."""

    def pull_request(self, number: int) -> PullRequest: ...

    def open_pull_requests(self, run_id: str) -> list[PullRequest]:
        """The current job's pull request, else those whose head is what the run tested."""

    def own_comment(self, number: int, marker: str) -> Comment | None:
        """Our comment that starts with `marker`. Others can post it too, and then edit theirs."""

    def save_comment(self, number: int, body: str, replacing: Comment | None) -> None: ...
