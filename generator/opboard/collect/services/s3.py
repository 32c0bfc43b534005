"""Reports in a bucket, laid out as PyTorch's are: `<run id>/<attempt>/artifact/<name>`."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from obstore.exceptions import BaseError

from opboard.buckets import open_store, reason
from opboard.collect import naming
from opboard.collect.model import Artifact, BrokenError, CiJob, CiRun, GoneError
from opboard.collect.services.github import GitHub
from opboard.errors import ServiceError
from opboard.records import RunInfo

_CREDENTIALS = (
    "AWS_ACCESS_KEY_ID",
    "AWS_WEB_IDENTITY_TOKEN_FILE",
    "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
    "AWS_CONTAINER_CREDENTIALS_FULL_URI",
    "AWS_SKIP_SIGNATURE",  # set to false, it asks for the machine's role
)


class Bucket:
    """Runs as folders of files, with no jobs, commits or branches."""

    def __init__(self, url: str) -> None:
        if not url.lower().startswith("s3://"):
            raise ServiceError(f"{url} names no bucket. Write s3://BUCKET/PREFIX.")
        self._url = url.rstrip("/")
        self._store = open_store(url, anonymous=not any(map(os.environ.get, _CREDENTIALS)))

    def run(self, run_id: str) -> CiRun:
        times = [artifact.created for artifact in self.uploads(run_id) if artifact.created]
        if not times:
            raise GoneError(f"There are no files under {self._url}/{run_id}/.")
        return CiRun(RunInfo(id=run_id, time=min(times)))

    def finished_runs(self) -> Iterator[CiRun]:
        with self._listing():
            folders = self._store.list_with_delimiter()["common_prefixes"]
        # Longer numbers are later.
        for run_id in sorted(folders, key=lambda name: (len(name), name), reverse=True):
            yield self.run(run_id)

    def jobs(self, run: CiRun) -> list[CiJob]:  # noqa: ARG002
        return []

    def artifacts(self, run: CiRun) -> list[Artifact]:
        """The run's files. Two builds can share a name; neither then counts as a later attempt."""
        uploads = self.uploads(run.info.id)
        jobs = [naming.artifact_origin(upload, 1).job for upload in uploads]
        counts = Counter(zip(jobs, (upload.attempt for upload in uploads), strict=True))
        shared = {job for (job, _), count in counts.items() if count > 1}
        return [
            replace(upload, attempt=1)
            if job in shared and naming.pytorch_job_id(upload)
            else upload
            for upload, job in zip(uploads, jobs, strict=True)
        ]

    def uploads(self, run_id: str) -> list[Artifact]:
        with self._listing():
            files = self._store.list(run_id).collect()
        uploads = []
        for file in files:
            path = file["path"].removeprefix(f"{run_id}/")
            attempt, _, name = path.partition("/")
            numbered = attempt.isdecimal() and name.startswith("artifact/")
            uploads.append(
                Artifact(
                    id=f"{file['path']} {file['e_tag']}",
                    name=name.removeprefix("artifact/") if numbered else path,
                    url=f"{self._url}/{file['path']}",
                    size=file["size"],
                    attempt=int(attempt) if numbered else None,
                    created=file["last_modified"],
                )
            )
        return uploads

    def holds(self, artifact: Artifact) -> bool:
        return artifact.url.startswith(self._url)

    def download(self, artifact: Artifact, target: Path) -> None:
        try:
            chunks = self._store.get(artifact.url.removeprefix(f"{self._url}/"))
        except FileNotFoundError as error:
            raise GoneError(reason(error)) from error
        except BaseError as error:
            raise BrokenError(reason(error)) from error
        try:
            with target.open("wb") as file:
                file.writelines(chunks.stream())
        except BaseError as error:
            raise BrokenError(reason(error)) from error

    def download_log(self, job: CiJob, target: Path) -> None:  # noqa: ARG002
        raise GoneError("A bucket keeps no job logs.")

    def affords(self, requests: int) -> bool:  # noqa: ARG002
        return True

    @contextmanager
    def _listing(self) -> Iterator[None]:
        try:
            yield
        except (BaseError, OSError) as error:
            raise ServiceError(f"Cannot list {self._url}: {reason(error)}") from error


@dataclass
class GitHubWithBucket(GitHub):
    """GitHub's runs and jobs, with the artifacts of both GitHub and a bucket."""

    bucket_url: str = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._bucket = Bucket(self.bucket_url)

    def artifacts(self, run: CiRun) -> list[Artifact]:
        return self._bucket.uploads(run.info.id) + super().artifacts(run)

    def download(self, artifact: Artifact, target: Path) -> None:
        if self._bucket.holds(artifact):
            self._bucket.download(artifact, target)
        else:
            super().download(artifact, target)
