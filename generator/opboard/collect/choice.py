"""Which runs, jobs and artifacts to collect."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from opboard.collect import naming
from opboard.collect.model import Artifact, CiJob

LARGEST_REPORT = 2_000_000_000
LARGEST_UNKNOWN = 100_000_000  # for an artifact whose name does not say what it holds

# The jobs that publish the site can be part of the run that they publish.
_OWN_JOBS = (
    "opboard",
    "opboard-deploy",
    "opboard-comment",
    "* / opboard",
    "* / opboard-deploy",
    "pages:deploy",
)


@dataclass(frozen=True)
class Choice:
    run_id: str = ""
    new: bool = False  # every run and attempt that history lacks, among the newest `limit`
    limit: int = 30
    artifacts: Sequence[str] = ()  # globs; by default, names and sizes decide
    ignored_jobs: Sequence[str] = ()  # globs

    def counts(self, job: CiJob) -> bool:
        """Whether the job is one that the user has not asked to ignore."""
        return not _matches(job.name, self.ignored_jobs)

    def wants(self, artifact: Artifact) -> bool:
        """Whether the artifact may hold reports, and so is worth its download."""
        if self.artifacts:
            return _matches(artifact.name, self.artifacts)
        is_unknown = not naming.says_product(artifact) and artifact.size <= LARGEST_UNKNOWN
        return naming.says_report(artifact) or is_unknown


def publishes(job: CiJob) -> bool:
    """Whether the job is one of opboard's own, which publish the site."""
    return _matches(job.name, _OWN_JOBS)


def _matches(name: str, globs: Sequence[str]) -> bool:
    # GitLab's job names hold brackets, which a glob would read as a set.
    return any(name == glob or fnmatchcase(name, glob) for glob in globs)
