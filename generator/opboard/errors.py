"""What can go wrong. The command line prints any of these as one message and exits 2."""

from opboard.records import Problem


class OpboardError(Exception):
    """A fault that the user can mend; the message names its cause."""


class SettingsError(OpboardError):
    """A settings file or an option is wrong."""


class InputError(OpboardError):
    """The input is absent, holds no test report, or is past a limit."""

    def __init__(self, message: str, problem: Problem | None = None) -> None:
        super().__init__(message)
        self.problem = problem  # the cause, which `render.text.problems.error_message` adds


class HistoryError(OpboardError):
    """The history cannot be read or written."""


class OutputError(OpboardError):
    """The site or another output cannot be written."""


class ServiceError(OpboardError):
    """A CI service or bucket refused a request or did not answer."""
