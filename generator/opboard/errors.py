"""What can go wrong. The command line prints any of these as one message and exits 2."""


class OpboardError(Exception):
    """A fault that the user can mend; the message names its cause."""


class SettingsError(OpboardError):
    """A settings file or an option is wrong."""


class InputError(OpboardError):
    """The input is absent, holds no test report, or is past a limit."""


class HistoryError(OpboardError):
    """The history cannot be read or written."""


class OutputError(OpboardError):
    """The site or another output cannot be written."""


class ServiceError(OpboardError):
    """A CI service or bucket refused a request or did not answer."""
