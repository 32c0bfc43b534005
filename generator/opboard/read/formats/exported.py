"""What opboard's own JUnit and CTRF exports add to those formats, so that they read back."""

import msgspec
from msgspec.structs import replace

from opboard.problems import KINDS
from opboard.read.report import Report
from opboard.records import Job, Problem, Total

RECORDS = ("problem", "job", "total")


def add_record(report: Report, kind: str, fields: object, source: str) -> None:
    """Add one of RECORDS, given as a JSON object or as its text."""
    try:
        text = fields if isinstance(fields, str) else msgspec.json.encode(fields)
        if kind == "problem":
            problem = msgspec.json.decode(text, type=Problem)
            report.problems.append(
                replace(problem, message="") if problem.code in KINDS else problem
            )
        elif kind == "job":
            report.jobs.append(msgspec.json.decode(text, type=Job))
        else:
            report.totals.append(msgspec.json.decode(text, type=Total))
    except (msgspec.MsgspecError, UnicodeError):
        report.problems.append(
            Problem(code="damaged-file", reason="record", source=source, subject=kind)
        )
