"""The formats in which `show` prints a run."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from opboard.render.exports.selection import Selection

# Each is a module here with a function `report`, loaded only when it is asked for.
FORMATS = ("table", "json", "csv", "junit", "ctrf", "durations")


def export(selection: "Selection", form: str) -> str:
    """The selection in one of `FORMATS`."""
    text: str = import_module(f"{__name__}.{form}").report(selection)
    return text
