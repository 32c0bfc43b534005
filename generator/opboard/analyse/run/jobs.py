"""Which failed jobs say something that the tests do not."""

from collections.abc import Iterable, Sequence

from opboard.analyse.counting import IS_FAILING
from opboard.analyse.model import Run
from opboard.read.naming import module_of_file
from opboard.records import Job


def unexplained_jobs(run: Run) -> list[Job]:
    """A job, or a whole suite, that failed because its tests did is judged by those tests."""
    if not run.failed_jobs:
        return []
    failing = run.tests.select("job", "suite", "status").filter(IS_FAILING)
    jobs, suites = set(failing["job"].unique()), failing["suite"].unique().to_list()
    failed = [job for job in run.jobs if job.status == "failed" and job.name not in jobs]
    return [*(job for job in run.jobs if job.status == "error"), *without_suites(failed, suites)]


def without_suites(jobs: Sequence[Job], suites: Iterable[str]) -> list[Job]:
    """`inductor/test_x`, `inductor/test_x.py` and `inductor.test_x` are one suite."""
    modules = set(map(module_of_file, suites))
    return [job for job in jobs if module_of_file(job.name) not in modules]
