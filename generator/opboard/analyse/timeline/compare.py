"""Compare a run with what came before it."""

from dataclasses import replace

import polars as pl
from msgspec.structs import replace as replace_fields

from opboard.analyse.completeness.losses import find_losses
from opboard.analyse.counting import IS_FAILING, IS_PASSING
from opboard.analyse.findings.ranking import describe_changes, describe_mishaps
from opboard.analyse.model import IDENTITY, Comparison, Run
from opboard.analyse.timeline.baseline import DESCRIPTION, Baseline, baseline_of, pair
from opboard.analyse.timeline.changes import changed, environment_changes, rate_move
from opboard.records import PASSING
from opboard.settings import Settings


def compare(
    base: Run, head: Run, settings: Settings, timeline: pl.DataFrame | None = None
) -> Comparison:
    """Two runs as they stand. What went wrong in both alike is no finding.

    The `timeline` of the runs before `head` shows what it has lost along with its base.
    """
    baseline = baseline_of(base)
    comparison = compare_paired(baseline, head, *pair(baseline, head), settings=settings)
    old = {(finding.pattern, finding.summary) for finding in describe_mishaps(base)}
    findings = tuple(f for f in comparison.findings if (f.pattern, f.summary) not in old)
    problems = comparison.head.problems
    if timeline is not None:
        told = {replace_fields(problem, never_ran=0) for problem in problems}
        lost = with_losses(head, timeline, settings).problems
        problems += tuple(p for p in lost if replace_fields(p, never_ran=0) not in told)
    return replace(comparison, head=replace(head, problems=problems), findings=findings)


def with_losses(run: Run, timeline: pl.DataFrame, settings: Settings) -> Run:
    """The run with what its history shows to be lost, unless that is the history of other tests."""
    present, absent = pair(Baseline(timeline), run)
    # Tests that moved to another module are still this history's.
    added = present.filter(pl.col("old_source").is_null())["name"]
    if (~added.is_in(timeline["name"].implode())).sum() > present.height / 2:
        return run
    return replace(run, problems=find_losses(present, absent, run, settings).problems)


def compare_paired(  # noqa: PLR0913 - the timeline needs the paired frames too, so they are passed in
    baseline: Baseline,
    head: Run,
    present: pl.DataFrame,
    absent: pl.DataFrame,
    *,
    settings: Settings,
    explain: bool = True,
) -> Comparison:
    losses = find_losses(present, absent, head, settings)
    head = replace(head, problems=losses.problems)

    just_gone = absent.filter(age=0)
    kept = (*head.tests.columns, "change", "old_status", "old_cause", "old_seconds")
    missing = just_gone.select(
        *DESCRIPTION,
        status="previous",
        flaky=False,
        victim=False,
        attempts=pl.lit(1, pl.UInt16),
        seconds="ran_seconds",
        cause="ran_cause",
        change=pl.lit("missing"),
        old_status="previous",
        old_cause="ran_cause",
        old_seconds="ran_seconds",
    )
    changes = pl.concat([changed(present).select(kept), missing], how="diagonal").sort(IDENTITY)
    environment = environment_changes(baseline.environment, head)
    if not explain:
        return Comparison(head, changes, (), environment, None, losses.lost)

    idle = present.filter(pl.col("previous").is_in(PASSING), ~(IS_PASSING | IS_FAILING))
    quiet = {"missing": losses.vanished, "skipped": idle}
    findings = describe_changes(head, changes, quiet, environment, baseline.failed_jobs)
    statuses = [present.select("previous", "status"), just_gone.select("previous")]
    move = rate_move(pl.concat(statuses, how="diagonal")) if head.has_rate else None
    return Comparison(head, changes, findings, environment, move, losses.lost)
