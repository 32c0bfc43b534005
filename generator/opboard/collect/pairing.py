"""Which job uploaded an artifact. GitHub does not say, and a wrong guess would hide a lost job."""

import re
from collections.abc import Sequence
from datetime import timedelta
from itertools import pairwise

from opboard.collect import naming
from opboard.collect.model import Artifact, CiJob
from opboard.names import stem

_CLOCK_SKEW = timedelta(seconds=30)
_SHARD_PADDING = re.compile(r"^(?:shard|split|part|group)?0*(?=\d)")


class Uploaders:
    """A run's jobs, as the possible uploaders of its artifacts."""

    def __init__(self, jobs: Sequence[CiJob]) -> None:
        self._by_id = {job.id: job for job in jobs}
        self._terms = [(job, _terms(job.name)) for job in jobs]

    def possible(self, artifact: Artifact) -> list[CiJob]:
        """The jobs that may have uploaded it: one, if ids, times and names single it out."""
        stated = artifact.job_id or naming.pytorch_job_id(artifact)
        if stated:
            return [self._by_id[stated]] if stated in self._by_id else []
        for word in naming.words(artifact.name):
            if len(word) > 8 and word in self._by_id:
                return [self._by_id[word]]

        attempt = naming.stated_attempt(artifact)
        jobs = [pair for pair in self._terms if attempt in {None, pair[0].attempt}]
        jobs = [pair for pair in jobs if _was_running(pair[0], artifact)] or jobs
        own = _terms(stem(artifact.name))
        shared = [len(own & terms) for _, terms in jobs]
        most = max(shared, default=0)
        best = [pair for pair, count in zip(jobs, shared, strict=True) if count == most]
        if most and len({naming.matrix_of(job.name) for job, _ in best}) == 1:
            fewest = min(len(terms) for _, terms in best)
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
    """The jobs whose whole name is in the artifact's, as `test` is in `test-results`."""
    own = set(naming.words(artifact.name))
    named = [job for job in jobs if own.issuperset(naming.words(job.name))]
    return [job for job in named if job.attempt == attempt_at(artifact, named)]


def _terms(name: str) -> frozenset[object]:
    """The name's words less fillers, and their pairs, by which `1-of-3` differs from `3-of-3`."""
    words = (_SHARD_PADDING.sub("", word) for word in naming.words(name))
    kept = [word for word in words if word not in naming.FILLER]
    return frozenset([*kept, *pairwise(kept)])


def _was_running(job: CiJob, artifact: Artifact) -> bool:
    if not (artifact.created and job.started):
        return False
    over = job.finished and artifact.created > job.finished + _CLOCK_SKEW
    return job.started <= artifact.created and not over
