"""Tell a file's format from its content, and read it."""

from collections.abc import Callable
from importlib import import_module

from opboard.read.files.file import File, FileError, promises_report
from opboard.read.formats import junit
from opboard.read.report import Report

Reader = Callable[[File, str], Report | None]


def _reader(module: str) -> Reader:
    """The `read` of a module here. It is imported only for a file that gets as far as it."""
    return lambda file, source: import_module(f"{__package__}.{module}").read(file, source)


# By the name that is stored with each file. A reader gets the file and the path by which the run
# knows it, and returns None for a file of another format. The first that returns a report stands.
FORMATS: dict[str, Reader] = {
    "junit": junit.read,
    "report-log": _reader("report_log"),
    "ctrf": _reader("ctrf"),
    "log": _reader("logs"),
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
