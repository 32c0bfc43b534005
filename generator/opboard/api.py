"""The Python API of docs/python-api.md. Only users import it."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from opboard.analyse.timeline import compare as _comparing
from opboard.errors import InputError
from opboard.history import ingest as _ingesting
from opboard.load import board as _board
from opboard.load import runs as _runs
from opboard.render.text.problems import error_message
from opboard.render.text.worded import worded
from opboard.settings import load_settings

__all__ = ["compare", "find_runs", "ingest", "load_board", "load_config", "read_run"]

_P = ParamSpec("_P")
_R = TypeVar("_R")


def _with_sentences(function: Callable[_P, _R]) -> Callable[_P, _R]:
    """The function, with a sentence in each problem and finding that it returns or raises."""

    @wraps(function)
    def call(*args: _P.args, **kwargs: _P.kwargs) -> _R:
        try:
            return worded(function(*args, **kwargs))
        except InputError as error:
            raise InputError(error_message(error)) from error

    return call


compare = _with_sentences(_comparing.compare)
find_runs = _with_sentences(_runs.find_runs)
ingest = _with_sentences(_ingesting.ingest)
load_board = _with_sentences(_board.load_board)
load_config = load_settings
read_run = _with_sentences(_runs.read_run)
