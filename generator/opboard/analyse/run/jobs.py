"""Which failed jobs say something that the tests do not."""

from collections.abc import Iterable, Sequence

from opboard.analyse.counting import IS_FAILING
from opboard.analyse.model import Run
from opboard.read.naming import module_of_file
from opboard.records import Job


def unexplained_jobs(run: Run, base: Run | None = None) -> list[Job]:
    """The failed jobs, less those that failed because their tests did.

    Failing tests explain one failed step. The `base` can show that it is not that one.
    """
    if not run.failed_jobs:
        return []
    with_failures = _with_failures(run)
    failed = [
        job
        for job in run.jobs
        if job.status == "failed"
        and (
            job.name not in with_failures
            or len(job.failed_steps) > 1
            or _has_new_step(job, run, base)
        )
    ]
    suites = run.tests.select("suite", "status").filter(IS_FAILING)["suite"].unique()
    return [*(job for job in run.jobs if job.status == "error"), *without_suites(failed, suites)]


def fails_as_in_base(job: Job, head: Run, base: Run | None) -> bool:
    """Whether the base's job failed in the same steps and, if no test tells why, the same way."""
    before = _same_job(job, base)
    if not (base and before) or _has_new_step(job, head, base):
        return False
    if job.status == "failed" and before.failed_steps and job.name in _with_failures(head):
        return True
    # Without a message on both sides, nothing shows that two failures of a job are one.
    cause = head.job_causes.get(job.name)
    return bool(cause) and base.job_causes.get(job.name) == cause


def without_suites(jobs: Sequence[Job], suites: Iterable[str]) -> list[Job]:
    """The jobs that are not named as one of the suites, be it as a path or a module."""
    modules = set(map(module_of_file, suites))
    return [job for job in jobs if module_of_file(job.name) not in modules]


def _has_new_step(job: Job, head: Run, base: Run | None) -> bool:
    """Whether a step failed that did not in the base, other than the one that runs the tests."""
    before = _same_job(job, base)
    if not (base and before) or (before.status != "passed" and not before.failed_steps):
        return False
    new_steps = set(job.failed_steps) - set(before.failed_steps)
    tests_began_to_fail = job.name in _with_failures(head) - _with_failures(base)
    return len(new_steps) > int(tests_began_to_fail)


def _same_job(job: Job, run: Run | None) -> Job | None:
    return next((other for other in run.jobs if other.name == job.name), None) if run else None


def _with_failures(run: Run) -> set[str]:
    """The names of the jobs in which a test failed."""
    return set(run.tests.select("job", "status").filter(IS_FAILING)["job"].unique())
