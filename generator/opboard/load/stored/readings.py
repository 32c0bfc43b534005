"""Bring stored runs into the form that analysis takes."""

from collections.abc import Sequence

import msgspec
import polars as pl

from opboard.analyse.backends.places import needs_evidence
from opboard.analyse.run.analysis import names_that_distinguish
from opboard.columns import RESULTS
from opboard.history import DamagedPart, History, StoredRun
from opboard.history.parts import FORMAT
from opboard.load.stored.cache import NAMES, remembering
from opboard.read.reading import Reading
from opboard.read.rows.cleaning import clean_facts, clean_rows
from opboard.records import Facts, Problem
from opboard.settings import Settings


def readings_of(history: History, run: StoredRun) -> list[Reading]:
    """The run's parts, with the problems that other runs show. A damaged part has no results."""
    readings, damaged = [], list(run.damaged)
    for part in run.parts:
        try:
            facts, rows = part.facts, history.results(part)
        except DamagedPart:
            damaged.append(part.name)
            continue
        if part.format < FORMAT:
            facts, rows = clean_facts(facts), clean_rows(rows)
        readings.append(Reading(_with_leftovers(facts, run), rows))
    problems = tuple(
        Problem(code="damaged-history", source=name, subject=run.info.id) for name in damaged
    )
    problems += tuple(problem for problem in run.problems if problem.code == "damaged-history")
    if problems:
        readings.append(Reading(Facts(problems=problems), pl.DataFrame(schema=RESULTS)))
    return readings


def _with_leftovers(facts: Facts, run: StoredRun) -> Facts:
    """A part's facts, with the problems of its own leftover reports.

    As problems of that part, they are cleared by a later attempt.
    """
    own = {(source.path, source.origin) for source in facts.sources} if run.problems else set()
    found = [problem for problem in run.problems if (problem.source, problem.origin) in own]
    return msgspec.structs.replace(facts, problems=(*facts.problems, *found))


def backend_names(
    history: History, runs: Sequence[StoredRun], settings: Settings
) -> frozenset[str]:
    """The names in paths that, in any of `runs`, tell apart runs of the same tests."""

    def names_in(run: StoredRun) -> list[str]:
        if not needs_evidence({source.path for source in run.sources}, settings):
            return []
        return sorted(names_that_distinguish(readings_of(history, run), settings))

    with remembering(history, NAMES, settings) as recall:
        return frozenset(name for run in runs for name in recall(names_in, run))
