"""Lay a gathered run out as a folder with a manifest."""

import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import msgspec
from msgspec.structs import replace

from opboard.collect import naming
from opboard.collect.downloads import Unavailable, is_zip
from opboard.collect.gather import Gathering, Upload, read_log
from opboard.collect.job_log import cause_in
from opboard.collect.model import CiJob
from opboard.errors import OutputError
from opboard.names import extension
from opboard.records import MANIFEST_NAME, Job, Manifest, Origin, Problem, RunInfo


def begin(folder: Path, run: RunInfo) -> None:
    """Remove an earlier collection's files, and mark the folder as unfinished."""
    folder.mkdir(parents=True, exist_ok=True)
    entries = {entry.name: entry for entry in folder.iterdir()}
    try:
        earlier = msgspec.json.decode((folder / MANIFEST_NAME).read_bytes(), type=Manifest).origins
    except (FileNotFoundError, msgspec.DecodeError):
        earlier = {}
    if foreign := sorted(n for n in entries.keys() - {MANIFEST_NAME, *earlier} if n[0] != "."):
        raise OutputError(f"{folder} holds {foreign[0]}, which opboard did not put there.")
    _write_manifest(folder, _unfinished(run, earlier))
    for name in entries.keys() & earlier.keys():
        entries[name].unlink()


def finish(folder: Path, run: RunInfo, gathering: Gathering) -> Manifest:
    """Put the gathered files in the folder, and return the manifest that marks it as finished."""
    files = _entries(gathering)
    origins = {name: origin for name, (_, origin) in files.items()}
    _write_manifest(folder, _unfinished(run, origins))
    for name, (file, _) in files.items():
        try:
            (folder / name).hardlink_to(file)
        except OSError:  # not every disk has links
            shutil.copyfile(file, folder / name)
    jobs, problems = _outcomes(gathering)
    manifest = Manifest(run=run, origins=origins, jobs=tuple(jobs), problems=tuple(problems))
    _write_manifest(folder, manifest)
    return manifest


def remove(folder: Path) -> None:
    begin(folder, RunInfo())
    (folder / MANIFEST_NAME).unlink()
    with suppress(OSError):  # it holds a hidden file
        folder.rmdir()


def _entries(gathering: Gathering) -> dict[str, tuple[Path, Origin]]:
    """The files for the folder, each with its origin, by the name that it gets there."""
    taken = {MANIFEST_NAME}
    entries = {}
    for upload in gathering.uploads:
        if isinstance(upload.file, Path) and not _awaits_retry(upload.job, gathering.uploads):
            name, origin = upload.artifact.name, upload.origin
            suffix = ".zip" if is_zip(upload.file) else extension(name).removesuffix(".zip")
            stem = naming.stem_for_report(upload.job, upload.artifact)
            entry = naming.entry_name(stem, origin.attempt, suffix, taken)
            entries[entry] = upload.file, origin
    for job in gathering.without_report():
        if (log := gathering.logs.get(job)) and read_log(log).strip():
            name = naming.stem_for_log(job, gathering.examples)
            entries[naming.entry_name(name, job.attempt, ".log", taken)] = (
                log,
                naming.job_origin(job),
            )
    return entries


def _outcomes(gathering: Gathering) -> tuple[list[Job], list[Problem]]:
    """The jobs and problems for the manifest."""
    uploads: dict[CiJob | None, list[Upload]] = defaultdict(list)
    for upload in gathering.uploads:
        uploads[upload.job].append(upload)
    lost = set(gathering.without_report())
    jobs, problems = [], list(_unavailable(uploads[None]))
    for job in gathering.jobs:
        cause = cause_in(read_log(gathering.logs.get(job))) if job.outcome != "passed" else ""
        cause = cause or job.reason
        found = list(_unavailable(uploads[job]))
        if job in lost or uploads[job] or job not in gathering.chores:
            found += _endings(job, cause, lost=job in lost)
        if job.outcome == "is unfinished" or _awaits_retry(job, uploads[job]):
            # Filed under the attempt before, these give way once a later collection gets the job.
            earlier = replace(naming.job_origin(job), attempt=job.attempt - 1)
            problems += [replace(problem, origin=earlier) for problem in found]
        else:
            problems += found
            jobs.append(_as_job(job, cause, lost=job in lost))
    return jobs, problems


def _awaits_retry(job: CiJob | None, uploads: Sequence[Upload]) -> bool:
    """Whether none of the job's reports could be downloaded, though a later try may work."""
    own = [upload for upload in uploads if job and upload.job is job]
    broken = any(isinstance(upload.file, Unavailable) and not upload.file.lasting for upload in own)
    return broken and not any(upload.has_results for upload in own)


def _unavailable(uploads: Sequence[Upload]) -> Iterator[Problem]:
    for upload in uploads:
        if isinstance(upload.file, Unavailable):
            yield Problem(**asdict(upload.file), source=upload.artifact.name, origin=upload.origin)


def _endings(job: CiJob, cause: str, *, lost: bool) -> Iterator[Problem]:
    """The problem of a job that left no report or was stopped, if it has one."""
    lost = lost or job.outcome == "is unfinished"
    if lost or job.outcome in {"timed out", "was cancelled"}:
        yield Problem(
            code="lost-job" if lost else "stopped-job",
            reason=job.outcome,
            source=job.name,
            detail=cause,
            origin=naming.job_origin(job),
        )


def _as_job(job: CiJob, cause: str, *, lost: bool) -> Job:
    passed = Job(name=job.name, status="passed", attempt=job.attempt, url=job.url)
    if job.outcome == "passed":
        return passed
    if job.outcome == "was skipped":
        return replace(passed, status="skipped")
    status = "failed" if job.outcome == "failed" and not lost else "error"
    ending = "" if job.outcome == "failed" else f"The job {job.outcome}."
    return replace(passed, status=status, message=cause or ending, failed_steps=job.failed_steps)


def _unfinished(run: RunInfo, origins: dict[str, Origin]) -> Manifest:
    problem = Problem(code="unfinished-collection", source=MANIFEST_NAME)
    return Manifest(run=run, origins=origins, problems=(problem,))


def _write_manifest(folder: Path, manifest: Manifest) -> None:
    draft = folder / f".{MANIFEST_NAME}"
    draft.write_bytes(msgspec.json.format(msgspec.json.encode(manifest)))
    draft.replace(folder / MANIFEST_NAME)
