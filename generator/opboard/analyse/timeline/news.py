"""Which runs hold news that is worth a message."""

from datetime import datetime, timedelta

from opboard.analyse.model import Board, Finding
from opboard.analyse.timeline import letters

_BACKGROUND = {"flaky", "slower"}


def news_of(board: Board, run: int) -> list[Finding]:
    """The findings of the run with this index, without those about flakes and slower tests."""
    was = letters.LETTERS.str.head(run).str.strip_chars_end(letters.NOT_RUN).str.tail(1)

    def is_end_of_flakes(finding: Finding) -> bool:
        if finding.pattern != "fixed":
            return False
        tests = finding.tests(board.timeline.select("key", "letters"))
        return bool(tests.select(was.is_in([*letters.FLAKES]).all()).item())

    return [
        finding
        for finding in board.runs[run].findings
        if finding.pattern not in _BACKGROUND and not is_end_of_flakes(finding)
    ]


def is_overdue(board: Board, hours: int, now: datetime) -> bool:
    """Whether the latest run is older than `hours`. With 0, no run is ever due."""
    time = board.latest.info.time
    return bool(hours and time and now - time > timedelta(hours=hours))
