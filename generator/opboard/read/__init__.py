"""Turn files into results and problems.

`files/` finds and unpacks the files, `formats/` reads each into a `Report`, and `parsing` does
so on every core. `rows/` turns the reports' cases into clean rows, and `inputs` makes a reading.
"""

from typing import TYPE_CHECKING

from opboard.progress import Progress, silent
from opboard.records import Origin

if TYPE_CHECKING:
    from opboard.read.parsing import Inputs
    from opboard.read.reading import Reading

_UNDECLARED = Origin()


def read_inputs(
    inputs: "Inputs", *, origin: Origin = _UNDECLARED, progress: Progress = silent
) -> "Reading":
    """Read files, folders, archives or `-` as one reading. `origin` is what flags declared."""
    from opboard.read.inputs import read_all  # noqa: PLC0415 - polars is slow to import

    return read_all(inputs, origin, progress)
