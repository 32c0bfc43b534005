"""A branch's history, rolled forward one run at a time."""

from dataclasses import dataclass, replace

import msgspec
import polars as pl

from opboard.analyse.counting import count_by
from opboard.analyse.findings.ranking import describe_failures
from opboard.analyse.model import Cause, Comparison, Finding, Run, RunSummary
from opboard.analyse.timeline import letters
from opboard.analyse.timeline.baseline import DESCRIPTION, Baseline, baseline_of, pair
from opboard.analyse.timeline.compare import compare_paired
from opboard.analyse.timeline.support import count_supported
from opboard.settings import Settings

# Findings are worked out, and kept, for this many of the newest runs.
EXPLAINED_RUNS = 14


@dataclass(frozen=True)
class Timeline:
    """All that later runs need of earlier ones.

    The baseline's tests also have `letters`, and `causes` as one text, which is quick to extend.
    """

    runs: tuple[RunSummary, ...]
    causes: dict[str, Cause]
    baseline: Baseline
    ids: pl.DataFrame


@dataclass(frozen=True)
class Step:
    timeline: Timeline
    run: Run
    comparison: Comparison | None


def advance(
    timeline: Timeline | None, run: Run, ids: pl.DataFrame, settings: Settings, *, explain: bool
) -> Step:
    """Add one run, and its split ids, to the timeline of those before it."""
    past = timeline or _blank(run, ids)
    present, absent = pair(past.baseline, run)
    if timeline:
        comparison = compare_paired(
            past.baseline, run, present, absent, settings=settings, explain=explain
        )
        run, findings = comparison.head, comparison.findings
    else:
        comparison, findings = None, describe_failures(run) if explain else ()

    if comparison:
        absent = absent.with_columns(lost=pl.col("key").is_in(comparison.lost.implode()))
    baseline = Baseline(
        _carry_forward(present, absent, len(past.runs)),
        run.environment or past.baseline.environment,
        run.failed_jobs,
    )
    runs = [*past.runs, _summarise(run, baseline, comparison, findings)]
    if len(runs) > EXPLAINED_RUNS:
        runs[-EXPLAINED_RUNS - 1] = msgspec.structs.replace(runs[-EXPLAINED_RUNS - 1], findings=())
    return Step(Timeline(tuple(runs), past.causes | run.causes, baseline, ids), run, comparison)


def _blank(run: Run, ids: pl.DataFrame) -> Timeline:
    no_tests = baseline_of(replace(run, tests=run.tests.clear())).tests
    return Timeline(
        (), {}, Baseline(no_tests.with_columns(letters=pl.lit(""), causes=pl.lit(""))), ids
    )


def _carry_forward(present: pl.DataFrame, absent: pl.DataFrame, earlier_runs: int) -> pl.DataFrame:
    """A skip, fallout or absence leaves a test's last real result standing."""
    ran = (pl.col("status") != "skipped") & ~pl.col("victim")
    seen = pl.coalesce(pl.when(~pl.col("victim")).then("status"), "seen_status", "status")
    cause, causes = pl.coalesce("cause", "retried_cause"), pl.col("causes").fill_null("")
    is_new_cause = ran & ~causes.str.contains(cause, literal=True)
    updated = present.select(
        *DESCRIPTION,
        age=pl.lit(0),
        lost=False,
        previous="status",
        seen_status=seen,
        ran_status=pl.when(ran).then("status").otherwise("ran_status"),
        ran_cause=pl.when(ran).then("cause").otherwise("ran_cause"),
        ran_seconds=pl.when(ran).then("seconds").otherwise("ran_seconds"),
        ran_age=pl.when(ran).then(0).otherwise(pl.col("ran_age") + 1),
        letters=letters.LETTERS.fill_null(letters.ABSENT * earlier_runs) + letters.letter(),
        causes=pl.when(is_new_cause).then(causes + cause + " ").otherwise(causes),
    )
    aged = absent.with_columns(
        age=pl.col("age") + 1,
        ran_age=pl.col("ran_age") + 1,
        previous=pl.lit(None, absent.schema["previous"]),
        letters=letters.LETTERS + letters.ABSENT,
    )
    return pl.concat([updated, aged])


def _summarise(
    run: Run, after: Baseline, comparison: Comparison | None, findings: tuple[Finding, ...]
) -> RunSummary:
    changes = (
        comparison.changes["change"].value_counts().sort("change").rows() if comparison else []
    )
    return RunSummary(
        info=run.info,
        counts=run.counts,
        has_rate=run.has_rate,
        by_backend=count_by(run.tests, "backend"),
        by_dtype=count_by(run.tests, "dtype_column"),
        supported=count_supported(after.tests),
        causes=run.cause_sizes,
        changes=dict(changes),
        findings=findings,
        problems=run.problems,
        environment=run.environment,
        environment_changes=comparison.environment if comparison else (),
    )
