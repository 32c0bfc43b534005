"""Files fetched side by side into a cache, so that an interrupted collection resumes."""

import hashlib
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from opboard.background import on_threads
from opboard.collect.model import Artifact, BrokenError, CiJob, GoneError, RefusedError, Service
from opboard.progress import Progress

T = TypeVar("T")
R = TypeVar("R")

THREADS = 16  # GitHub allows 100 requests at once
TRIES = 3


@dataclass(frozen=True)
class Unavailable:
    """Why an artifact could not be had, in the fields of a `Problem`."""

    code: str
    reason: str = ""
    detail: str = ""

    @property
    def lasting(self) -> bool:
        """Whether trying again another day would not help."""
        return self.code == "lost-artifact"


EXPIRED = Unavailable("lost-artifact")


class Downloads:
    def __init__(self, service: Service, cache: Path, progress: Progress) -> None:
        self._service, self._cache, self._progress = service, cache, progress
        cache.mkdir(parents=True, exist_ok=True)

    def artifacts(self, artifacts: Sequence[Artifact]) -> dict[Artifact, Path | Unavailable]:
        """Each artifact's file, or why it could not be had."""
        return self._each(self._artifact, artifacts, "Artifacts")

    def logs(self, jobs: Sequence[CiJob]) -> dict[CiJob, Path | None]:
        """Each job's log, or None if it could not be had."""
        return self._each(self._log, jobs, "Logs")

    def _each(self, fetch: Callable[[T], R], items: Sequence[T], label: str) -> dict[T, R]:
        results = self._progress(on_threads(fetch, items, THREADS), label, len(items))
        return dict(zip(items, results, strict=True))

    def _artifact(self, artifact: Artifact) -> Path | Unavailable:
        target = self._path(f"artifact {artifact.id}")
        if target.exists():
            return target
        if artifact.expired:
            return EXPIRED
        draft = target.with_suffix(".part")
        try:
            for _ in range(TRIES):
                self._service.download(artifact, draft)
                if _is_whole(draft, artifact):
                    return draft.replace(target)
        except GoneError:
            return EXPIRED
        except BrokenError as error:
            return Unavailable("failed-download", detail=str(error))
        finally:
            draft.unlink(missing_ok=True)
        return Unavailable("failed-download", "damaged")

    def _log(self, job: CiJob) -> Path | None:
        target = self._path(f"log {job.id}")
        if not target.exists():
            draft = target.with_suffix(".part")
            try:
                self._service.download_log(job, draft)
            except (GoneError, BrokenError, RefusedError):  # a log only adds detail
                return None
            draft.replace(target)
        return target

    def _path(self, key: str) -> Path:
        return self._cache / hashlib.sha256(key.encode()).hexdigest()[:32]


def is_zip(file: Path) -> bool:
    with file.open("rb") as opened:
        return opened.read(4) in {b"PK\x03\x04", b"PK\x05\x06"}


def _is_whole(file: Path, artifact: Artifact) -> bool:
    if artifact.sha256:
        with file.open("rb") as opened:
            return hashlib.file_digest(opened, "sha256").hexdigest() == artifact.sha256
    # The listed size of a zip may be that of its contents, but a cut zip lacks its directory.
    return zipfile.is_zipfile(file) if is_zip(file) else file.stat().st_size >= artifact.size
