"""Store and load runs.

`ingest` decides which run some input belongs to, and `runs` is the history itself. `parts` and
`layout` define its files, which lie in a `storage`.
"""

from opboard.history.parts import DamagedPart, Part
from opboard.history.runs import History
from opboard.history.stored_run import StoredRun

__all__ = ["DamagedPart", "History", "Part", "StoredRun"]
