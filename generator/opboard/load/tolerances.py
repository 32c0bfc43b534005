"""Gather the failures that `opboard tolerances` proposes tolerances for."""

from collections.abc import Sequence

from opboard.analyse.numerics.tolerances import TEST, Tolerances, propose
from opboard.analyse.timeline.record import FAILED_TRY, KEPT_RUNS
from opboard.load.board import load_board
from opboard.load.runs import find_run
from opboard.progress import Progress, silent
from opboard.read.parsing import name_or_inputs
from opboard.settings import Settings


def load_tolerances(
    inputs: Sequence[str],
    history_location: str,
    settings: Settings,
    progress: Progress = silent,
) -> Tolerances:
    """The proposals for the run that the inputs make up, else for the stored runs."""
    if inputs:
        run = find_run(name_or_inputs(inputs), history_location, settings, progress=progress)
        results = run.tests.select(*TEST, cause=FAILED_TRY["cause"], mismatch="mismatch")
        return propose(results.drop_nulls("cause"), run.causes, runs=1)
    board = load_board(history_location, settings, progress=progress)
    tests = board.timeline.select(TEST)
    results = board.failed_tries.select("key", "cause", "mismatch").join(tests, on="key")
    return propose(results, board.causes, runs=min(len(board.runs), KEPT_RUNS))
