"""Bring history up to date with a CI service."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from opboard.analyse.completeness.within_run import superseded_problems
from opboard.collect.choice import Choice
from opboard.collect.model import Service
from opboard.collect.runs import Collector
from opboard.history import History
from opboard.history.ingest import Ingested, ingest
from opboard.progress import Note, Progress, silent
from opboard.publish.data_branch import pulled_branch
from opboard.read.files.file import File, FileError
from opboard.read.files.manifest import load_manifest
from opboard.read.files.walk import find_inputs
from opboard.read.formats.detect import read_file
from opboard.records import Facts, Problem
from opboard.settings import Settings


@dataclass(frozen=True)
class Fetcher:
    """Fetches a service's runs for one history."""

    service: Service
    history_location: str
    note: Note
    progress: Progress = silent

    def collect(self, choice: Choice, out: Path | None) -> Iterator[Path]:
        """The folders of the chosen runs.

        `collect/` can read neither the history nor a report, so it is handed both from here.
        """
        runs = History(self.history_location).runs() if choice.new else []
        return Collector(
            service=self.service,
            choice=choice,
            out=out,
            holds_results=holds_results,
            note=self.note,
            stored={run.info.id: [part.facts for part in run.parts] for run in runs},
            progress=self.progress,
        ).collect()

    def sync(self, choice: Choice, settings: Settings, data_branch: str) -> Iterator[Ingested]:
        """Store every run and attempt that the history lacks. Each is pushed before the next."""
        location = self.history_location
        branch = pulled_branch(data_branch, location)
        with tempfile.TemporaryDirectory() as scratch:
            for folder in self.collect(replace(choice, new=True), Path(scratch)):
                ingested = ingest([str(folder)], location, settings, progress=self.progress)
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
    """Whether a downloaded artifact holds a test report."""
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
