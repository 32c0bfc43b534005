"""A history summed up one run at a time, so that a new run needs no earlier one read again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import msgspec
import polars as pl

from opboard.analyse.causes import find_families
from opboard.analyse.completeness.losses import marked_as_lost
from opboard.analyse.completeness.retired import without_deselected
from opboard.analyse.counting import count_by
from opboard.analyse.findings.ranking import describe_failures
from opboard.analyse.ids import per_dtype
from opboard.analyse.known import Entry
from opboard.analyse.model import Cause, Comparison, Finding, Night, Run, RunSummary
from opboard.analyse.run.environments import disagreements, own_environments
from opboard.analyse.timeline.compare import compare_paired, judged
from opboard.analyse.timeline.night import night_of
from opboard.analyse.timeline.record import Timeline, blank, causes_not_run, extend, pair
from opboard.analyse.timeline.support import count_supported
from opboard.settings import Settings


@dataclass(frozen=True)
class Rollup:
    """All that later runs need of earlier ones."""

    runs: tuple[RunSummary, ...]  # only the last has its findings
    causes: dict[str, Cause]
    timeline: Timeline
    ids: pl.DataFrame


@dataclass(frozen=True)
class Step:
    rollup: Rollup
    run: Run
    comparison: Comparison | None
    night: Night | None  # if the run was explained


def advance(  # noqa: PLR0913 - the last three only steer the comparison
    rollup: Rollup | None,
    run: Run,
    ids: pl.DataFrame,
    settings: Settings,
    *,
    explain: bool,
    deselected: Sequence[Entry],
) -> Step:
    """Add one run, and its split ids, to the rollup of those before it."""
    past = rollup or Rollup((), {}, blank(run), ids)
    if past.causes:
        run = replace(run, causes=find_families(run.causes, past.causes))
    run = judged(run, past.timeline)
    present, absent = pair(past.timeline, run)
    if rollup:
        paired = present, without_deselected(absent, run, deselected)
        comparison = compare_paired(past.timeline, run, paired, settings, explain=explain)
        run, findings = comparison.head, comparison.findings
        absent = marked_as_lost(absent, comparison.lost, present)
    else:
        comparison = None
        findings = describe_failures(run) if explain else ()

    timeline = extend(past.timeline, run, present, absent)
    before = [msgspec.structs.replace(summary, findings=()) for summary in past.runs[-1:]]
    runs = (*past.runs[:-1], *before, _summarise(run, timeline, comparison, findings, settings))
    night = night_of(run, timeline, comparison, findings) if explain else None
    return Step(Rollup(runs, past.causes | run.causes, timeline, ids), run, comparison, night)


def _summarise(
    run: Run,
    after: Timeline,
    comparison: Comparison | None,
    findings: tuple[Finding, ...],
    settings: Settings,
) -> RunSummary:
    changes = (
        comparison.changes["change"].value_counts().sort("change").rows() if comparison else []
    )
    return RunSummary(
        info=run.info,
        counts=run.counts,
        has_rate=run.has_rate,
        by_backend=count_by(run.tests, "backend"),
        by_dtype=count_by(per_dtype(run.tests), "dtype_column"),
        supported=count_supported(after.tests, run, settings.expected),
        causes=run.cause_sizes,
        not_run=causes_not_run(after),
        changes=dict(changes),
        findings=findings,
        problems=run.problems,
        environment=run.environment,
        disagreements=disagreements(run.environments),
        own_environments=own_environments(run),
        environment_changes=comparison.environment if comparison else (),
    )
