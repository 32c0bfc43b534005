"""The Python API of docs/python-api.md. Only users import it."""

from opboard.analyse.timeline.compare import compare
from opboard.history.ingest import ingest
from opboard.load.board import load_board
from opboard.load.runs import find_runs, read_run
from opboard.settings import load_config

__all__ = ["compare", "find_runs", "ingest", "load_board", "load_config", "read_run"]
