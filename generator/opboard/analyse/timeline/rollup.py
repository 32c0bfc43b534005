"""A history summed up one run at a time, so that a new run needs no earlier one read again."""

from dataclasses import dataclass, replace

import msgspec
import polars as pl

from opboard.analyse.causes import find_families
from opboard.analyse.completeness.losses import marked_as_lost
from opboard.analyse.counting import count_by
from opboard.analyse.findings.ranking import describe_failures
from opboard.analyse.ids import per_dtype
from opboard.analyse.model import Cause, Comparison, Finding, Run, RunSummary
from opboard.analyse.run.environments import disagreements
from opboard.analyse.timeline.compare import compare_paired, judged
from opboard.analyse.timeline.record import KEPT_RUNS, Timeline, blank, extend, pair
from opboard.analyse.timeline.support import count_supported
from opboard.settings import Settings

# Findings are worked out, and kept, for this many of the newest runs.
EXPLAINED_RUNS = 14

_CHANGES = pl.Schema(
    {"key": pl.UInt64(), "run": pl.Int32(), "change": pl.String(), "old_letter": pl.String()}
)


@dataclass(frozen=True)
class Rollup:
    """All that later runs need of earlier ones."""

    runs: tuple[RunSummary, ...]
    causes: dict[str, Cause]
    timeline: Timeline
    changes: pl.DataFrame  # of the last `KEPT_RUNS` runs, with the columns of `_CHANGES`
    ids: pl.DataFrame


@dataclass(frozen=True)
class Step:
    rollup: Rollup
    run: Run
    comparison: Comparison | None


def advance(
    rollup: Rollup | None, run: Run, ids: pl.DataFrame, settings: Settings, *, explain: bool
) -> Step:
    """Add one run, and its split ids, to the rollup of those before it."""
    past = rollup or Rollup((), {}, blank(run), pl.DataFrame(schema=_CHANGES), ids)
    run = judged(replace(run, causes=find_families(run.causes, past.causes)), past.timeline)
    present, absent = pair(past.timeline, run)
    if rollup:
        paired = present, absent
        comparison = compare_paired(past.timeline, run, paired, settings, explain=explain)
        run, findings = comparison.head, comparison.findings
        absent = marked_as_lost(absent, comparison.lost, present)
        changes = _kept_changes(past, comparison)
    else:
        comparison, changes = None, past.changes
        findings = describe_failures(run) if explain else ()

    timeline = extend(past.timeline, run, present, absent)
    runs = [*past.runs, _summarise(run, timeline, comparison, findings)]
    if len(runs) > EXPLAINED_RUNS:
        runs[-EXPLAINED_RUNS - 1] = msgspec.structs.replace(runs[-EXPLAINED_RUNS - 1], findings=())
    causes = past.causes | run.causes
    return Step(Rollup(tuple(runs), causes, timeline, changes, ids), run, comparison)


def _kept_changes(past: Rollup, comparison: Comparison) -> pl.DataFrame:
    index = len(past.runs)
    new = comparison.changes.with_columns(run=pl.lit(index, pl.Int32)).select(_CHANGES.names())
    return pl.concat([past.changes.filter(pl.col("run") > index - KEPT_RUNS), new])


def _summarise(
    run: Run, after: Timeline, comparison: Comparison | None, findings: tuple[Finding, ...]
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
        supported=count_supported(after.tests),
        causes=run.cause_sizes,
        changes=dict(changes),
        findings=findings,
        problems=run.problems,
        environment=run.environment,
        disagreements=disagreements(run.environments),
        environment_changes=comparison.environment if comparison else (),
    )
