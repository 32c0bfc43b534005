"""Store and load runs."""

from opboard.history.parts import DamagedPart, Part
from opboard.history.runs import History
from opboard.history.stored_run import StoredRun

__all__ = ["DamagedPart", "History", "Part", "StoredRun"]
