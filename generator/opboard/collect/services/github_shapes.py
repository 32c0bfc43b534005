"""The fields that opboard reads of GitHub's replies and events."""

import os
from datetime import datetime
from pathlib import Path

import msgspec
from msgspec import UNSET, Struct, UnsetType

from opboard.errors import SettingsError


class Repository(Struct):
    full_name: str = ""
    default_branch: str = ""


class Ref(Struct):
    ref: str = ""
    sha: str = ""
    repo: Repository | None = None


class Pull(Struct):
    number: int
    head: Ref
    base: Ref


class User(Struct):
    login: str


class Comment(Struct):
    id: int
    body: str | None = None
    user: User | None = None


class Commit(Struct):
    id: str


class Workflow(Struct):
    name: str


class Run(Struct):
    id: int
    name: str | None = None  # the workflow's, unless it sets `run-name`
    workflow_id: int | None = None
    path: str = ""
    head_sha: str = ""
    head_commit: Commit | None = None
    head_branch: str | None = None
    head_repository: Repository | None = None
    event: str = ""
    conclusion: str | None = None
    run_attempt: int = 1
    created_at: datetime | None = None
    html_url: str = ""

    @property
    def is_for_pull_request(self) -> bool:
        return self.event.startswith(("pull_request", "merge_group"))

    @property
    def commit(self) -> str:
        """The tested commit. Under `pull_request_target`, `head_sha` can be the base's."""
        head = self.head_commit if self.event == "pull_request_target" else None
        return head.id if head else self.head_sha

    @property
    def workflow_file(self) -> str:
        return workflow_file(self.path)


class Step(Struct):
    name: str
    conclusion: str | None = None


class Job(Struct):
    id: int
    name: str
    conclusion: str | None = None
    run_attempt: int = 0  # the API may leave it out
    started_at: datetime | None = None
    completed_at: datetime | None = None
    html_url: str | None = None
    runner_name: str | UnsetType | None = UNSET
    labels: list[str] = []
    steps: list[Step] = []

    @property
    def is_check_run(self) -> bool:
        """Whether a reporter made it. A job asks for a runner by labels, even if it gets none."""
        has_no_runner = self.runner_name in {None, ""} and not self.labels and not self.steps
        return has_no_runner and self.conclusion in {"success", "failure", "neutral"}


class RunReference(Struct):
    id: int


class Artifact(Struct):
    id: int
    name: str
    size_in_bytes: int = 0
    expired: bool = False
    created_at: datetime | None = None
    digest: str | None = None
    workflow_run: RunReference | None = None


class Runs(Struct):
    workflow_runs: list[Run]


class Jobs(Struct):
    jobs: list[Job]


class Artifacts(Struct):
    artifacts: list[Artifact]


class Event(Struct):
    workflow_run: Run | None = None
    pull_request: Pull | None = None


def read_event() -> Event:
    """What started this GitHub Actions job. It is empty anywhere else."""
    path = os.environ.get("GITHUB_EVENT_PATH")
    try:
        return msgspec.json.decode(Path(path).read_bytes(), type=Event) if path else Event()
    except FileNotFoundError:  # a container may get the variable without the file
        return Event()
    except (OSError, msgspec.DecodeError) as error:
        raise SettingsError(f"GITHUB_EVENT_PATH names no event: {error}") from error


def workflow_file(path: str) -> str:
    """`tests.yml` for `.github/workflows/tests.yml@refs/heads/main`."""
    return path.partition("@")[0].rpartition("/")[2]
