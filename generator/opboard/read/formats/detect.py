"""Tell a file's format from its content, and read it."""

from collections.abc import Callable

from opboard.read.files.file import File, FileError, promises_report
from opboard.read.formats import ctrf, junit, logs, report_log
from opboard.read.report import Report

# By the name that is stored with each file. A reader gets the file and the path by which the run
# knows it, and returns None for a file of another format. The first that returns a report stands.
FORMATS: dict[str, Callable[[File, str], Report | None]] = {
    "junit": junit.read,
    "report-log": report_log.read,
    "ctrf": ctrf.read,
    "log": logs.read,
}


def read_file(file: File, source: str) -> tuple[str, Report] | None:
    """The name of the file's format and its report; None if it is plainly no test report."""
    for name, read in FORMATS.items():
        if report := read(file, source):
            return name, report
    if file.is_data or not promises_report(file.path):
        return None
    if not file.binary and not file.head.strip():
        raise FileError("empty-file")
    raise FileError("damaged-file", "start")
