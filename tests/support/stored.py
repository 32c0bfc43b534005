"""Small readings and reports for tests of the history."""

from datetime import UTC, datetime

import polars as pl

from opboard.columns import RESULTS
from opboard.read.reading import Reading
from opboard.records import Facts, Origin, RunInfo, Source


def day(number):
    return datetime(2026, 1, number, 2, tzinfo=UTC)


def reading(run="1", *, time=None, statuses=("passed", "failed"), job="", attempt=1, **info):
    path = f"{job or 'eager'}/report.xml"
    rows = [
        {"source": path, "position": position, "suite": "ops", "classname": "TestOps"}
        | {"name": f"test_{position}", "status": status, "flaky": False, "attempts": 1}
        for position, status in enumerate(statuses)
    ]
    source = Source(path=path, format="junit", origin=Origin(job=job, attempt=attempt))
    facts = Facts(run=RunInfo(id=run, time=time, **info), sources=(source,))
    return Reading(facts, pl.DataFrame(rows, RESULTS))


def write_report(path, *, failing=(), time="", ops=("add", "mul"), seconds=0.5):
    cases = "".join(
        f'<testcase classname="test_ops.TestCommonCPU" name="test_out_{op}_cpu_float32" '
        f'time="{seconds}">{"<failure>Wrong</failure>" if op in failing else ""}</testcase>'
        for op in ops
    )
    stamp = f' timestamp="{time}"' if time else ""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'<testsuite name="pytest"{stamp}>{cases}</testsuite>')
    return str(path)


def files_in(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}
