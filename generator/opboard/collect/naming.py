"""What the names of jobs and artifacts say about them, and what to call the collected files."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from opboard.collect.model import Artifact, CiJob
from opboard.names import (
    PyTorchUpload,
    Shard,
    attempt_in,
    pytorch_job,
    pytorch_upload,
    shard_in,
    stem,
)
from opboard.records import DISABLED_TESTS, Origin, RunInfo

REPORT_WORDS = {"report", "reports", "result", "results", "junit", "xunit", "ctrf", "xml"}
TEST_WORDS = {"test", "tests", "pytest"}
FILLER = REPORT_WORDS | TEST_WORDS | {"shard", "of", "artifact", "artifacts"}
CHORE_WORDS = {
    *("lint", "linter", "linting", "format", "formatting", "style", "typecheck", "spellcheck"),
    *("mypy", "ruff", "flake8", "pylint", "codeql", "docs", "pages", "deploy", "publish", "notify"),
    *("passed", "green", "required", "summary", "conclusion"),  # jobs that sum up the others
}
PRODUCT_WORDS = CHORE_WORDS | {
    *("wheel", "wheels", "wheelhouse", "whl", "dist", "sdist", "build", "binary", "binaries"),
    *("package", "packages", "docker", "image", "site", "coverage"),
}
_TOOL_WORDS = {"venv", "virtualenv", "ccache", "sccache"}
_SETUP_WORDS = {"build", "compile", "setup", "prepare", "install"}

# PyTorch's configurations that time models, and write CSV in place of XML.
_BENCHMARK = re.compile(r"huggingface|timm|torchbench|benchmark|cachebench|(?<![a-z])perf(?![a-z])")
_WORD = re.compile(r"[^\W_]+")
_MATRIX = re.compile(r" ?[(\[]")
_VALUE = re.compile(r"[^\s,:/()\[\]]+")  # of a matrix, in a job's name


def words(name: str) -> list[str]:
    return _WORD.findall(name.lower())


def matrix_of(job_name: str) -> str:
    """The name that the jobs of one matrix share: `test` for `test (cuda, 1)` and `test 1/4`."""
    shared = re.sub(r"(?<![^\W_])\d+", "", _MATRIX.split(job_name)[0]).strip(" :/-_")
    # `ci (lint)` is no sibling of `ci (cuda)`.
    chores = PRODUCT_WORDS.intersection(words(job_name)).difference(words(shared))
    return " ".join([shared, *sorted(chores)])


def says_test(name: str) -> bool:
    """Whether a name has a word such as `test`."""
    return not TEST_WORDS.isdisjoint(words(name))


def says_chore(job_name: str) -> bool:
    """Whether the job is named as a lint, docs, deploy or summary job."""
    return _is_named_as(job_name, CHORE_WORDS)


def says_no_tests(job_name: str) -> bool:
    """Whether the job is named as a chore, or as one that prepares for the tests."""
    return _is_named_as(job_name, CHORE_WORDS | _SETUP_WORDS)


def _is_named_as(job_name: str, kind: set[str]) -> bool:
    own = words(_MATRIX.split(job_name)[0])  # `ops (memory-format)` may well run tests
    return not kind.isdisjoint(own) and not says_test(job_name)


def says_report(artifact: Artifact) -> bool:
    """Whether the artifact is declared or named as a report."""
    return artifact.declared_report or not REPORT_WORDS.isdisjoint(words(artifact.name))


def says_product(artifact: Artifact) -> bool:
    """Whether the artifact is named as a wheel, a site, a virtual environment or the like."""
    name = artifact.name
    is_named = not (PRODUCT_WORDS | _TOOL_WORDS).isdisjoint(words(name)) and not says_test(name)
    return is_named or name == "opboard-cache" or is_pytorch_extra(artifact)


def is_benchmark(origin: Origin) -> bool:
    """Whether this is one of PyTorch's configurations that write no test report."""
    return bool(_BENCHMARK.search(origin.config))


def series(run: RunInfo, jobs: Iterable[CiJob]) -> str:
    """The run's series. PyTorch's runs of its disabled tests are one of their own."""
    known = filter(None, (pytorch_job(job.name) for job in jobs))
    if any(DISABLED_TESTS in job.flags for job in known):
        return f"{DISABLED_TESTS} of {run.series}".removesuffix(" of ")
    return run.series


def stated_attempt(artifact: Artifact) -> int | None:
    return artifact.attempt or attempt_in(artifact.name)


def pytorch_job_id(artifact: Artifact) -> str:
    """The id of the job that made one of PyTorch's zips of reports; empty for other artifacts."""
    upload = _pytorch_reports(artifact)
    return upload.job_id if upload else ""


def is_pytorch_extra(artifact: Artifact) -> bool:
    """Whether it is one of the uploads that PyTorch's test jobs make besides their reports."""
    upload = pytorch_upload(artifact.name)
    return upload is not None and upload.kind != "test-reports"


def _pytorch_reports(artifact: Artifact) -> PyTorchUpload | None:
    is_zip_of_reports = artifact.name.endswith(".zip") and not is_pytorch_extra(artifact)
    return pytorch_upload(artifact.name) if is_zip_of_reports else None


def stem_for_report(job: CiJob | None, artifact: Artifact) -> str:
    """What to call the artifact. Paths name backends, so `reports-0` gets its job's name."""
    name = stem(artifact.name)
    return f"{job.name} {name}" if job and _is_plain(name) and not _is_plain(job.name) else name


def _is_plain(name: str) -> bool:
    """Whether a name has only numbers and filler, and so names no backend."""
    return all(word in FILLER or word.isdecimal() for word in words(name))


def stem_for_log(job: CiJob, reports: Iterable[tuple[CiJob, Artifact]]) -> str:
    """What to call the job's log: as its report would have been, going by its siblings'."""
    own, kind = _VALUE.findall(job.name), matrix_of(job.name)
    siblings = [
        (_differences(theirs, own), stem_for_report(sibling, artifact))
        for sibling, artifact in reports
        if len(theirs := _VALUE.findall(sibling.name)) == len(own)
        and matrix_of(sibling.name) == kind
    ]
    if not siblings or pytorch_job(job.name):
        return job.name
    # Another shard of the same backend is a better pattern than the same shard of another.
    changes, name = min(siblings, key=lambda pair: (len(_named(pair[0])), len(pair[0])))
    found = [old for old in changes if re.search(_whole(old), name)]
    if _named(changes) and not _named(found):
        return job.name
    for old in found:
        name = changes[old].join(re.split(_whole(old), name, maxsplit=1))
    return name


def _differences(theirs: list[str], own: list[str]) -> dict[str, str]:
    return {old: new for old, new in zip(theirs, own, strict=True) if old != new}


def _named(values: Iterable[str]) -> list[str]:
    return [value for value in values if not value.isdecimal()]


def _whole(value: str) -> str:
    return rf"(?i)(?<![^\W_])(?<!\d\.){re.escape(value)}(?![^\W_])"


def entry_name(name: str, attempt: int, suffix: str, taken: set[str]) -> str:
    """A safe file name that is not in `taken`, and is added to it."""
    safe = re.sub(r"[^\w.+-]+", "-", name).encode()[:200].decode(errors="ignore").strip("-.")
    safe = safe or "artifact"
    entry = f"{safe}{suffix}" if attempt == 1 else f"{safe}.attempt-{attempt}{suffix}"
    copy = 1
    while entry.casefold() in taken:
        copy += 1
        entry = f"{safe}.attempt-{attempt}.{copy}{suffix}"
    taken.add(entry.casefold())
    return entry


def job_origin(job: CiJob, artifact_name: str = "") -> Origin:
    """What a job's name, or else its artifact's, says about its results."""
    if known := pytorch_job(job.name):
        origin = _origin(known.shard, known.build, known.config)
    else:
        origin = _origin(shard_in(job.name) or shard_in(artifact_name))
    return replace(origin, job=job.name, attempt=job.attempt, url=job.url)


def artifact_origin(artifact: Artifact, attempt: int) -> Origin:
    """The origin of an artifact whose job is unknown."""
    if known := _pytorch_reports(artifact):
        # An upload does not name its build, so the runner stands for the backend.
        origin = _origin(known.shard, known.runner, known.config)
        return replace(origin, job=known.job, attempt=attempt)
    return replace(_origin(shard_in(artifact.name)), job=stem(artifact.name), attempt=attempt)


def _origin(shard: Shard | None, backend: str = "", config: str = "") -> Origin:
    number, total = shard or (None, None)
    config = "" if config == "default" else config
    return Origin(backend=backend, config=config, shard=number, shards=total)
