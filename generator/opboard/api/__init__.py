"""The Python API: store runs, and load a run or a whole history, analysed."""

from opboard.analyse.timeline.compare import compare
from opboard.api.board import load_board, load_timeline
from opboard.api.runs import find_run, find_runs, read_run
from opboard.history.ingest import ingest
from opboard.settings import load_config

__all__ = [
    "compare",
    "find_run",
    "find_runs",
    "ingest",
    "load_board",
    "load_config",
    "load_timeline",
    "read_run",
]
