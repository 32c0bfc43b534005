"""Read shards, attempts and PyTorch's conventions from the names of jobs, artifacts and files.

`reports-cuda-2-of-4-attempt-3.zip` is shard 2 of 4, from attempt 3, and has the stem
`reports-cuda-2-of-4`.
"""

import re
from typing import NamedTuple

_SHARD = re.compile(
    r"""
    (?: (?:(?<![a-z\d])shard[-_ ]?|(?<!\d)) (?P<number>\d{1,4}) [-_ ]?of[-_ ]? (?P<count>\d{1,4})
      | (?<![a-z\d./]) (?:shard[-_ ]?)? (?P<above>\d{1,4}) / (?P<below>\d{1,4}) (?!/)
      | (?<![a-z\d]) shard[-_ ]? (?P<alone>\d{1,4})
    ) (?![a-z\d])
    """,
    re.IGNORECASE | re.VERBOSE,
)
# `collect` adds a copy number, as in `.attempt-2.3`, when two files would have one name.
_ATTEMPT = re.compile(r"[-_. ]*(?:run[-_]?)?attempt[-_ ]?(\d{1,4})(?:\.\d+$)?(?!\d)", re.IGNORECASE)
_EXTENSION = re.compile(
    r"(?:\.(?:xml|jsonl?|log|txt|out|err|html?|zip|tar|t[gx]z|gz|bz2|xz|zst))+$", re.IGNORECASE
)
# linux-jammy-py3.10 / test (default, 1, 3, linux.2xlarge, unstable)
_PYTORCH_JOB = re.compile(
    r"(?P<build>.+?) / (?:.+ / )?test[\w-]* "
    r"\((?P<config>[\w.-]+), (?P<number>\d+), (?P<count>\d+), (?P<rest>[^()]+)\)"
)
# test-reports-runattempt1-test-default-1-3-linux.2xlarge_123456.zip
_PYTORCH_UPLOAD = re.compile(
    r"(?P<kind>test-reports|test-jsons|logs|debug|profiler-traces|tlparse)-"
    r"(?P<job>[\w.-]+?-(?P<config>[A-Za-z][\w.]*)-(?P<number>\d{1,4})-(?P<count>\d{1,4})"
    r"-(?P<runner>(?:\d+-)?[A-Za-z].*))_(?P<job_id>\d+)"
)


class Shard(NamedTuple):
    number: int
    total: int | None = None


class PyTorchJob(NamedTuple):
    build: str
    config: str
    shard: Shard
    flags: tuple[str, ...]  # such as `unstable` or `rerun_disabled_tests`


class PyTorchUpload(NamedTuple):
    kind: str  # only `test-reports` holds reports
    job: str  # its name without the build, which an upload does not give
    job_id: str
    config: str
    shard: Shard
    runner: str


def shard_in(name: str) -> Shard | None:
    """The shard that a name states as `shard-2`, `2-of-4` or `2/4`. `5-of-4` states none."""
    for match in _SHARD.finditer(name):
        if match["alone"]:
            return Shard(int(match["alone"]))
        number, total = (
            int(match["number"] or match["above"]),
            int(match["count"] or match["below"]),
        )
        if number <= total and total:
            return Shard(number, total)
    return None


def replace_shards(name: str, replacement: str) -> str:
    """The name with `replacement` wherever it states a shard."""
    return _SHARD.sub(replacement, name)


def attempt_in(name: str) -> int | None:
    """The attempt that a name states as `attempt-2` or `runattempt2`."""
    match = _ATTEMPT.search(name)
    return int(match[1]) if match else None


def stem(name: str) -> str:
    """The name without its extensions and attempt, so the same in every attempt."""
    return _EXTENSION.sub("", _ATTEMPT.sub("", _EXTENSION.sub("", name)))


def extension(name: str) -> str:
    """The endings that name a format, such as `.xml.gz`. `py3.11` has none."""
    match = _EXTENSION.search(name)
    return match[0] if match else ""


def pytorch_job(name: str) -> PyTorchJob | None:
    """The parts of a name of one of PyTorch's test jobs; None for any other name."""
    match = _PYTORCH_JOB.fullmatch(name)
    if not match:
        return None
    _runner, *flags = match["rest"].split(", ")
    return PyTorchJob(match["build"], match["config"], _stated_shard(match), tuple(flags))


def pytorch_upload(name: str) -> PyTorchUpload | None:
    """The parts of an upload's name, or of the folder that it was unpacked into."""
    match = _PYTORCH_UPLOAD.fullmatch(stem(name))
    if not match:
        return None
    kind, job, job_id, config, runner = match.group("kind", "job", "job_id", "config", "runner")
    return PyTorchUpload(kind, job, job_id, config, _stated_shard(match), runner)


def _stated_shard(match: re.Match[str]) -> Shard:
    return Shard(int(match["number"]), int(match["count"]))
