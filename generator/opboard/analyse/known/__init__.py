"""Known failures: which tests an entry covers, whether it still holds, and how to write one.

`matching` and `excusing` hold entries against a run, and `staleness` reviews them. `adding` chooses
the failures for new entries, which `describing` writes.
"""

from opboard.analyse.known.entry import Entry
from opboard.analyse.known.excusing import mark_known
from opboard.analyse.known.matching import match
from opboard.analyse.known.staleness import EntryState, review

__all__ = ["Entry", "EntryState", "mark_known", "match", "review"]
