"""Load one run, from files or from history."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from opboard.analyse.ids.remembered import split_with_earlier, with_raw_id
from opboard.analyse.model import Run
from opboard.analyse.run.analysis import analyse_run, names_that_distinguish
from opboard.analyse.run.assembly import assemble
from opboard.analyse.tables import in_order
from opboard.background import on_threads
from opboard.errors import InputError
from opboard.history import History
from opboard.history.unstored import with_leftover_reports
from opboard.load.owners import Owners
from opboard.load.stored.readings import backend_names, readings_of
from opboard.progress import Progress, silent
from opboard.read import read_inputs
from opboard.read.parsing import Inputs, parse_if_path
from opboard.read.reading import Reading
from opboard.records import Origin, RunInfo
from opboard.settings import Settings


def read_run(
    inputs: Inputs, settings: Settings, *, backend: str = "", progress: Progress = silent
) -> Run:
    """Read files, folders or archives as one run, storing nothing."""
    reading = read_inputs(inputs, origin=Origin(backend=backend), progress=progress)
    return _analyse(
        reading.facts.run, [reading], settings, names_that_distinguish([reading], settings)
    )


def find_run(
    run: str | Inputs,
    history_location: str,
    settings: Settings,
    *,
    backend: str = "",
    progress: Progress = silent,
) -> Run:
    """The input at some paths, else the stored run with that id or release label."""
    (found,) = find_runs([run], history_location, settings, backend=backend, progress=progress)
    return found


def find_runs(
    runs: Sequence[str | Inputs],
    history_location: str,
    settings: Settings,
    *,
    backend: str = "",
    progress: Progress = silent,
) -> list[Run]:
    """Runs to be compared, each given as for `find_run`.

    They are analysed together, so that a small run keeps the backends and ops of a whole one.
    """
    history = History(history_location)
    names: frozenset[str] = frozenset()
    found: list[tuple[RunInfo, list[Reading]]] = []
    stored, unstored = history.runs(), {}
    for run in map(parse_if_path, runs):
        if isinstance(run, str):
            matches = [r for r in stored if r.info.id == run] or [
                r for r in stored if r.label == run
            ]
            if not matches:
                raise InputError(f"{run} is neither a path nor a run in {history_location}.")
            found.append((matches[-1].info, readings_of(history, matches[-1])))
            names |= backend_names(history, stored, settings)
        else:
            reading = read_inputs(run, origin=Origin(backend=backend), progress=progress)
            unstored[len(found)] = reading
            found.append((reading.facts.run, [reading]))
            names |= names_that_distinguish([reading], settings)
    for index, reading in unstored.items():
        marked = with_leftover_reports(reading, unstored.values(), stored, history)
        found[index] = (reading.facts.run, [marked])
    results = [reading.results for _, readings in found for reading in readings]
    ids = split_with_earlier(with_raw_id(pl.concat(results)), settings)
    return list(on_threads(lambda run: _analyse(run[0], run[1], settings, names, ids), found))


def _analyse(
    info: RunInfo,
    readings: list[Reading],
    settings: Settings,
    names: frozenset[str],
    ids: pl.DataFrame | None = None,
) -> Run:
    run = analyse_run(info, assemble(readings, settings, names, ids), settings)
    return replace(run, tests=Owners(settings).added_to(in_order(run.tests)))
