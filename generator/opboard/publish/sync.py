"""Bring history up to date with a CI service."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from opboard.analyse.completeness.within_run import superseded_problems
from opboard.collect.choice import Choice
from opboard.collect.model import Service
from opboard.collect.runs import Collector
from opboard.history import History
from opboard.history.ingest import Ingested, ingest
from opboard.progress import Progress
from opboard.publish.data_branch import pulled_branch
from opboard.read.files.file import File, FileError
from opboard.read.files.manifest import load_manifest
from opboard.read.files.walk import find_inputs
from opboard.read.formats.detect import read_file
from opboard.records import Facts, Problem
from opboard.settings import Settings

Note = Callable[[str], None]


def collect(  # noqa: PLR0913 - the last three are how it talks to its caller
    service: Service,
    choice: Choice,
    out: Path | None,
    *,
    history_location: str,
    note: Note,
    progress: Progress,
) -> Iterator[Path]:
    """The folders of the chosen runs. Only later stages can read the history and the reports."""
    runs = History(history_location).runs() if choice.new else []
    return Collector(
        service=service,
        choice=choice,
        out=out,
        holds_results=holds_results,
        note=note,
        stored={run.info.id: [part.facts for part in run.parts] for run in runs},
        progress=progress,
    ).collect()


def sync(  # noqa: PLR0913
    service: Service,
    choice: Choice,
    settings: Settings,
    *,
    history_location: str,
    data_branch: str,
    note: Note,
    progress: Progress,
) -> Iterator[Ingested]:
    """Store every run and attempt that history lacks. Each is pushed before the next is begun."""
    branch = pulled_branch(data_branch, history_location)
    with tempfile.TemporaryDirectory() as scratch:
        for folder in collect(
            service,
            replace(choice, new=True),
            Path(scratch),
            history_location=history_location,
            note=note,
            progress=progress,
        ):
            ingested = ingest([str(folder)], history_location, settings, progress=progress)
            if branch:
                branch.push(f"Add run {ingested.info.id}")
            yield ingested


def remaining_problems(folder: Path) -> list[Problem]:
    """A collected run's problems, without those of jobs that ran again."""
    manifest = load_manifest(folder)
    facts = Facts(problems=manifest.problems, jobs=manifest.jobs) if manifest else Facts()
    mended = superseded_problems(facts)
    return [problem for problem in facts.problems if problem not in mended]


def holds_results(path: Path) -> bool:
    return any(map(_has_results, find_inputs([str(path)])[0].files()))


def _has_results(file: File) -> bool:
    try:
        found = None if file.error else read_file(file, file.path)
    except FileError:
        return False
    if not found:
        return False
    kind, report = found
    # A shard with no tests still writes a report.
    return bool(report.cases or report.totals or (kind != "log" and not report.problems))
