"""What opboard's own JUnit and CTRF exports add to those formats, so that they read back."""

import msgspec

from opboard.read.report import Report, file_problem
from opboard.records import Job, Problem, Total

RECORDS = ("problem", "job", "total")


def add_record(report: Report, kind: str, fields: object, source: str) -> None:
    """Add one of RECORDS, given as a JSON object or as its text."""
    try:
        text = fields if isinstance(fields, str) else msgspec.json.encode(fields)
        if kind == "problem":
            report.problems.append(msgspec.json.decode(text, type=Problem))
        elif kind == "job":
            report.jobs.append(msgspec.json.decode(text, type=Job))
        else:
            report.totals.append(msgspec.json.decode(text, type=Total))
    except (msgspec.MsgspecError, UnicodeError):
        what = f"tells of a {kind} in a way that cannot be read"
        report.problems.append(file_problem("unreadable", source, what))
