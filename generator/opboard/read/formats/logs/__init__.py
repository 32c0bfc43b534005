"""Console logs. Each format adds what it finds to one `Log`, which is then settled as a report."""

from collections.abc import Callable, Sequence
from functools import partial

from opboard.read.files.file import File
from opboard.read.formats.logs import (
    bazel,
    ctest,
    drci,
    easybuild,
    ggml,
    googletest,
    lists,
    pytest,
    pytorch,
    unittest,
    unstarted,
)
from opboard.read.formats.logs.environment import find_environment
from opboard.read.formats.logs.model import Log
from opboard.read.formats.logs.settle import settle
from opboard.read.formats.logs.unwrap import first_timestamp, unwrap
from opboard.read.report import Report

FORMATS: tuple[Callable[[Log], None], ...] = (
    # Tools that quote test runners, and take those quotations out of the log.
    drci.read,
    bazel.read,
    ctest.read,
    # Test runners.
    pytest.read,
    googletest.read,
    ggml.read,
    unittest.read,
    # Tools that build on what the runners printed.
    easybuild.read,
    pytorch.read,
    # For a log in which nothing else was found.
    lists.read,
    unstarted.read,
)


def read(file: File, source: str) -> Report | None:
    return None if file.is_data or file.is_page or not file.head else read_log(file.text, source)


def read_log(
    text: str, source: str, death: str = "", formats: Sequence[Callable[[Log], None]] = FORMATS
) -> Report | None:
    """What a console log says about its tests, or None if it is plainly no test log.

    `death` says how the process ended, if the tool that ran it saw it fail.
    """
    log = Log(unwrap(text), source, death)
    for number, read_format in enumerate(formats, 1):
        log.read_output = partial(read_log, source=source, formats=formats[number:])
        read_format(log)
    if log.is_unread():
        return None
    settle(log)
    report = log.report
    report.environment = find_environment(log.text) | report.environment
    report.started = first_timestamp(text)
    report.unread = "".join(log.text[start:end] for start, end in log.unclaimed())
    return report
