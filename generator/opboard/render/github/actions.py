"""Output that GitHub's runner reads. Others' text in it must not become a workflow command."""

from opboard.read.rows.secrets import mask
from opboard.render.terminal import printable


def harmless(text: str) -> str:
    """One line for the job's log, with no credential and no command for the runner."""
    return printable(mask(text))
