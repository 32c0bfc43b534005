"""Which job uploaded an artifact. GitHub does not say, and a wrong guess would hide a lost job."""

import re
from collections.abc import Sequence
from datetime import timedelta
from itertools import pairwise

from opboard.collect import names
from opboard.collect.model import Artifact, CiJob
from opboard.names import stem

_CLOCK_SKEW = timedelta(seconds=30)
_SHARD_PADDING = re.compile(r"^(?:shard|split|part|group)?0*(?=\d)")
_UPLOADED = re.compile(r"Artifact ID (?:is )?(\d+)")


class Uploaders:
    def __init__(self, jobs: Sequence[CiJob]) -> None:
        self._by_id = {job.id: job for job in jobs}
        self._marks = [(job, _marks(job.name)) for job in jobs]

    def possible(self, artifact: Artifact) -> list[CiJob]:
        """One job if the evidence singles it out, else all that it leaves."""
        stated = artifact.job_id or names.pytorch_job_id(artifact)
        if stated:
            return [self._by_id[stated]] if stated in self._by_id else []
        for word in names.words(artifact.name):
            if len(word) > 8 and word in self._by_id:
                return [self._by_id[word]]

        attempt = names.stated_attempt(artifact)
        jobs = [pair for pair in self._marks if attempt in {None, pair[0].attempt}]
        jobs = [pair for pair in jobs if _was_running(pair[0], artifact)] or jobs
        own = _marks(stem(artifact.name))
        shared = [len(own & marks) for _, marks in jobs]
        most = max(shared, default=0)
        best = [pair for pair, count in zip(jobs, shared, strict=True) if count == most]
        if most and len({names.family(job.name) for job, _ in best}) == 1:
            fewest = min(len(marks) for _, marks in best)
            best = [pair for pair in best if len(pair[1]) == fewest]
        alike = [job for job, _ in best]
        if len({job.name for job in alike}) > 1:
            return alike
        attempt = attempt or attempt_at(artifact, alike)
        return [job for job in alike if job.attempt == attempt]


def attempt_at(artifact: Artifact, jobs: Sequence[CiJob]) -> int:
    """The latest attempt that had begun when the artifact was made."""
    created = artifact.created
    begun = [job.attempt for job in jobs if created and job.started and job.started <= created]
    return max(begun, default=min((job.attempt for job in jobs), default=1))


def named_in(artifact: Artifact, jobs: Sequence[CiJob]) -> list[CiJob]:
    """The last resort, when no log claims it: `test-results` is taken to come from `test`."""
    own = set(names.words(artifact.name))
    named = [job for job in jobs if own.issuperset(names.words(job.name))]
    return [job for job in named if job.attempt == attempt_at(artifact, named)]


def uploads_in(log: str) -> list[str]:
    """The ids that upload-artifact printed."""
    return _UPLOADED.findall(log)


def _marks(name: str) -> frozenset[object]:
    """Telling words, and pairs of them, so that shard 1 of 3 differs from shard 3 of 3."""
    words = (_SHARD_PADDING.sub("", word) for word in names.words(name))
    telling = [word for word in words if word not in names.FILLER]
    return frozenset([*telling, *pairwise(telling)])


def _was_running(job: CiJob, artifact: Artifact) -> bool:
    if not (artifact.created and job.started):
        return False
    over = job.finished and artifact.created > job.finished + _CLOCK_SKEW
    return job.started <= artifact.created and not over
