"""Console logs. Each format adds what it finds to one `Log`, which is then settled as a report."""

from collections.abc import Callable

from opboard.read.formats.logs import drci, easybuild, pytest, pytorch, unittest, unstarted
from opboard.read.formats.logs.environment import find_environment
from opboard.read.formats.logs.model import Log
from opboard.read.formats.logs.settle import settle
from opboard.read.formats.logs.unwrap import first_timestamp, unwrap
from opboard.read.report import Report

# In this order: a tool that wraps test runners builds on what the runners printed.
FORMATS: tuple[Callable[[Log], None], ...] = (
    drci.read,
    pytest.read,
    unittest.read,
    easybuild.read,
    pytorch.read,
    unstarted.read,
)


def read_log(text: str, source: str) -> Report | None:
    """What a console log says about its tests, or None if it is plainly no test log."""
    log = Log(unwrap(text), source)
    for read in FORMATS:
        read(log)
    report = log.report
    if not (log.sessions or report.problems or report.jobs):
        return None
    settle(log)
    report.environment = find_environment(log.text) | report.environment
    report.started = first_timestamp(text)
    return report
