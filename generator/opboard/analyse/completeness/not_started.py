"""Leave out the backends that a pull request's run never meant to test."""

from dataclasses import replace

import polars as pl

from opboard.analyse.completeness.within_run import lost_backend
from opboard.analyse.model import Run
from opboard.analyse.tables import BACKEND_CONFIG


def without_unstarted(head: Run, base: Run) -> tuple[Run, Run, list[str]]:
    """Both runs without the backends that no job was started for, and the names of those.

    Only a job list can show that. Where a job was lost, it may have held the others up.
    """
    started = [job.name for job in head.jobs if job.url and job.status != "skipped"]
    if not started or any(problem.origin.job for problem in head.problems):
        return head, base, []
    left_out = (
        base.tests.group_by(BACKEND_CONFIG)
        .agg(started=pl.col("job").is_in(started).fill_null(value=True).any())
        .remove("started")
        .join(head.tests.select(BACKEND_CONFIG).unique(), on=BACKEND_CONFIG, how="anti")
        .sort(BACKEND_CONFIG)
    )
    excused = set(map(lost_backend, left_out["backend"]))
    return (
        replace(head, problems=tuple(p for p in head.problems if p not in excused)),
        replace(
            base, tests=base.tests.join(left_out, BACKEND_CONFIG, "anti", maintain_order="left")
        ),
        [" ".join(filter(None, place)) for place in left_out.select(BACKEND_CONFIG).iter_rows()],
    )
