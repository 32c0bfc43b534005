"""The names of the files in a history. docs/history.md describes them for users."""

import hashlib
import re
from datetime import UTC, datetime
from typing import NamedTuple
from urllib.parse import quote, unquote

from opboard.records import CACHE_FOLDER, RunInfo

RUNS = "runs"
# Inside `RUNS`, which is all that 0.1.0 allows on a data branch. Readers of runs pass over it.
NOTES = f"{RUNS}/_notes"
CACHE = CACHE_FOLDER
CACHE_SUFFIX = ".opboard.cache"  # nothing else in that folder is ever deleted
LABEL = "_label.txt"  # Spark passes over names that start with an underscore

_STAMP = "%Y%m%dT%H%M%SZ"
_PART = re.compile(
    r"(?P<time>\d{8}T\d{6}Z)_[a-z0-9-]*_\d+_"
    r"(?:(?P<group>[0-9a-f]{6})-(?P<suites>[0-9a-f]{8})-(?P<ran>\d+)_)?"
    r"(?P<digest>[0-9a-f]{20})_(?P<checksum>[0-9a-f]{8})\.parquet"
)


class PartName(NamedTuple):
    """What a part's name tells, even when the file cannot be opened."""

    time: datetime
    digest: str  # of what was read
    checksum: str  # of the file's bytes
    # 0.1.0 wrote none of these.
    group: str  # equal for runs of one branch and series
    suites: str  # equal for parts that ran the same classes in the same reports
    ran: int  # how many tests did not skip

    def has_the_tests_of(self, other: "PartName") -> bool:
        return self.suites == other.suites != "" and self.ran >= other.ran


def part_name(run_id: str, job: str, attempt: int, part: PartName) -> str:
    job = re.sub(r"[^a-z0-9]+", "-", job.lower())[:40].strip("-") or "all"
    stamp = part.time.astimezone(UTC).strftime(_STAMP).zfill(16)
    digests = f"{part.group}-{part.suites}-{part.ran}_{part.digest}_{part.checksum}"
    return f"{run_folder(run_id)}/{stamp}_{job}_{attempt}_{digests}.parquet"


def parse_part_name(name: str) -> PartName | None:
    if not (match := _PART.fullmatch(name.rpartition("/")[2])):
        return None
    digests = match.groupdict(default="")
    time, ran = datetime.fromisoformat(digests.pop("time")), int(digests.pop("ran") or 0)
    return PartName(time, ran=ran, **digests)


def digest_in(name: str) -> str:
    """The digest of the reading that a part holds, or the whole name of a renamed part."""
    parsed = parse_part_name(name)
    return parsed.digest if parsed else name


def group_of(run: RunInfo) -> str:
    """A digest that is equal for runs of one branch and series, and for all pull requests."""
    group = "pull request" if run.pull_request else f"{run.branch}\n{run.series}"
    return hashlib.sha256(group.encode(errors="replace")).hexdigest()[:6]


def is_part(name: str) -> bool:
    """Whether the file is a part. Any Parquet file in a run's folder is, even a renamed one."""
    # macOS leaves "._" twins beside the files that it copies.
    return bool(
        parse_part_name(name) or re.fullmatch(rf"{RUNS}/run-[^/]*/[^/.][^/]*\.parquet", name)
    )


def run_folder(run_id: str) -> str:
    return f"{RUNS}/run-{escape(run_id)}"


def run_id_of(folder: str) -> str:
    return unquote(folder.removeprefix(f"{RUNS}/").removeprefix("run-").replace("_", "%"))


def escape(text: str) -> str:
    """A file name of its own for any text, also where case and a final dot are ignored."""
    name = re.sub(r"[A-Z_~]|\.\Z|%..", _escape_character, quote(text, safe="", errors="replace"))
    if len(name) > 100:
        return f"{name[:80]}-{hashlib.sha256(name.encode()).hexdigest()[:20]}"
    return name


def _escape_character(match: re.Match[str]) -> str:
    return "_" + (match[0][1:].lower() or match[0].encode().hex())
