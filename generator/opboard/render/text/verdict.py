"""A run in one sentence."""

from opboard.analyse.causes import causes_among, count_causes
from opboard.analyse.model import Run
from opboard.analyse.run.jobs import unexplained_jobs
from opboard.render.text.findings import with_causes
from opboard.render.text.phrases import plural


def verdict(run: Run) -> str:
    outcome = _outcome(run)
    return f"{outcome[0].upper()}{outcome[1:]}." if run.complete else f"Incomplete run: {outcome}."


def _outcome(run: Run) -> str:
    counts = run.counts
    failed_jobs = len(unexplained_jobs(run))
    jobs = f"{plural(failed_jobs, 'job')} failed" if failed_jobs else ""
    if jobs and failed_jobs < len(run.failed_jobs):
        jobs += " with no failing test to show for it"
    tests = "test" if run.complete else "reported test"
    if counts.failing:
        among = plural(counts.tests, tests)
        failed = (
            f"{counts.failing:,} of {among}"
            if run.has_rate
            else plural(counts.failing, "named test")
        )
        causes = count_causes(causes_among(run.causes, run.tests["cause"]))
        return f"{failed} failed, {with_causes(causes)}" + (f", and {jobs}" if jobs else "")
    if jobs:
        return jobs + (
            f", though none of the {plural(counts.tests, tests)} did" if counts.tests else ""
        )
    if not counts.passing:
        idle = f"none of the {plural(counts.tests, tests)} passed or failed"
        nothing = "the input names no test" if run.totals else "no test left a result"
        return idle if counts.tests else nothing
    if not run.complete:
        return f"no failure among the {plural(counts.tests, tests)}, but others may have failed"
    if idle_tests := counts.tests - counts.passing:
        idle = f"{idle_tests:,} skipped or expected to fail"
        return f"{plural(counts.passing, 'test')} passed and none failed, with {idle}"
    return "the one test passed" if counts.tests == 1 else f"all {counts.tests:,} tests passed"
