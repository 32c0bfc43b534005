"""Output that GitHub's runner reads. Others' text in it must not become a workflow command."""

from opboard.read.rows.secrets import mask
from opboard.render.terminal import printable


def harmless(text: str) -> str:
    """One line for the job's log, with no credential and no command for the runner."""
    return printable(mask(text))


def annotation(level: str, title: str, message: str, file: str = "", line: int = 0) -> str:
    properties = {"title": title, "file": file, "line": str(line or "") if file else ""}
    listed = ",".join(
        f"{key}={_data(value).replace(':', '%3A').replace(',', '%2C')}"
        for key, value in properties.items()
        if value
    )
    return f"::{level} {listed}::{_data(message)}"


def _data(text: str) -> str:
    return harmless(text).replace("%", "%25")
