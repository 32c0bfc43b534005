"""Compare a run with a base: the run before it, another stored run, or plain files."""

from dataclasses import dataclass, replace
from typing import Literal

import polars as pl

from opboard.analyse.completeness.losses import find_losses
from opboard.analyse.completeness.renames import has_backend_in
from opboard.analyse.counting import IS_FAILING, IS_PASSING
from opboard.analyse.findings.pattern import Changes
from opboard.analyse.findings.ranking import describe_changes, without_repeats
from opboard.analyse.model import Comparison, Run
from opboard.analyse.node_ids import IS_WHOLE_SUITE
from opboard.analyse.owners import owned_comparison
from opboard.analyse.run.environments import environment_changes
from opboard.analyse.tables import IDENTITY, beside, is_among
from opboard.analyse.timeline.changes import rate_move, set_against_past
from opboard.analyse.timeline.flakiness import judge
from opboard.analyse.timeline.letters import ABSENT, LETTERS
from opboard.analyse.timeline.record import Timeline, blank, extend, pair, up_to
from opboard.records import PASSING
from opboard.settings import Settings

# What a head is to the series that it is judged by. A member is in it, or will be once stored.
# A run apart is of another workflow or branch, which may rightly have fewer tests.
Role = Literal["member", "pull-request", "apart", "unknown"]


@dataclass(frozen=True)
class Past:
    """What the history holds on a base and a head."""

    before_head: Timeline | None = None
    base_id: str = ""  # empty unless the base is one of the history's runs
    role: Role = "unknown"


NO_PAST = Past()


def compare(base: Run, head: Run, settings: Settings, past: Past = NO_PAST) -> Comparison:
    """The changes from `base` to `head`. What went wrong in both alike is no finding."""
    earlier = past.before_head or blank(head)
    # A base from outside the history counts as its next run, so a flake in it starts a streak.
    base = judged(base, blank(base) if past.base_id else earlier)
    alone = _followed_by(blank(base), base)
    if not past.base_id:
        earlier = _followed_by(earlier, base) if past.before_head else alone
    head = judged(head, earlier)

    present, absent = pair(alone, head)
    if past.base_id and past.base_id in earlier.run_ids:
        up_to_base = up_to(earlier, past.base_id)
        present, absent = (_looking_back(tests, up_to_base) for tests in (present, absent))
        alone = replace(
            alone,
            failed_tries=_failed_tries_up_to(alone, up_to_base),
            environments=up_to_base.environments | alone.environments,
        )
    comparison = compare_paired(alone, head, (present, absent), settings)

    findings = without_repeats(comparison.findings, base)
    problems = comparison.head.problems
    named = {(p.code, p.source, p.origin) for p in problems}
    lost = with_losses(head, still_expected(head, base, past), settings, past.role).problems
    problems += tuple(p for p in lost if (p.code, p.source, p.origin) not in named)
    comparison = replace(comparison, head=replace(head, problems=problems), findings=findings)
    return owned_comparison(comparison, base.tests)


def judged(run: Run, timeline: Timeline) -> Run:
    """The run with each test's `letter` and `why_no_flake`, as the next run of the timeline."""
    return replace(
        run, tests=judge(run.tests.drop("letter", "why_no_flake", strict=False), timeline)
    )


def with_losses(
    head: Run, timeline: Timeline | None, settings: Settings, role: Role = "unknown"
) -> Run:
    """The head with what its history shows to be lost, unless that is a history of other tests."""
    if not timeline:
        return head
    present, absent = pair(timeline, head)
    # Tests that moved to another module are still this history's.
    added = present.filter(pl.col("old_source").is_null())["name"]
    unknown = ~added.is_in(timeline.tests["name"].implode())
    if unknown.sum() > present.height / 2 and role != "member":
        return head
    return replace(head, problems=find_losses(present, absent, head, settings).problems)


def still_expected(head: Run, base: Run | None, past: Past) -> Timeline | None:
    """The history's tests that the head must have. With a base, those that the base had lost."""
    earlier = past.before_head
    if not earlier or past.role == "member" or (not base and past.role != "apart"):
        return earlier
    if past.base_id in earlier.run_ids:
        runs = earlier.run_ids.index(past.base_id) + 1
        came_back = pl.col("age") < len(earlier.run_ids) - runs
        had_left = LETTERS.str.head(runs).str.contains(f"[^{ABSENT}][{ABSENT}]+$")
        lost = had_left & (pl.col("lost") | came_back)
        if head.info.pull_request and head.jobs:  # it may start only some of the nightly's jobs
            lost &= pl.col("job").is_in([job.name for job in head.jobs if job.status != "skipped"])
    elif base and not past.base_id and past.role == "unknown":
        # Two inputs may be one shard each, so only a whole backend shows a new loss.
        lost = pl.col("lost") | ((pl.col("age") == 0) & ~has_backend_in(base.tests))
    else:
        return None
    in_head = is_among(head.tests["key"])
    tests = earlier.tests.with_columns(lost=lost).filter(in_head | pl.col("lost"))
    return replace(earlier, tests=tests)


def compare_paired(
    timeline: Timeline,
    head: Run,
    paired: tuple[pl.DataFrame, pl.DataFrame],
    settings: Settings,
    *,
    explain: bool = True,
) -> Comparison:
    """The changes since the end of the timeline. `head` is `judged`, and `paired` is its `pair`."""
    present, absent = paired
    losses = find_losses(present, absent, head, settings)
    head = replace(head, problems=losses.problems)

    compared = set_against_past(present, absent, timeline.failed_tries)
    compared = compared.drop(set(present.columns) - set(head.tests.columns))
    changes = compared.drop_nulls("change").sort(IDENTITY)
    failures = compared.filter(IS_FAILING, pl.col("letter") != ABSENT)
    if not losses.renamed.is_empty():
        old = _under_old_names(head, losses.renamed, absent, timeline.failed_tries)
        failures = failures.update(old, on="key", include_nulls=True)
    environment = environment_changes(timeline.environments, head)
    comparison = Comparison(head, changes, failures, (), environment, None, losses.lost)
    if not explain:
        return comparison

    idle = present.filter(pl.col("previous").is_in(PASSING), ~(IS_PASSING | IS_FAILING))
    changed = Changes(changes, losses.vanished, idle, timeline.failed_jobs, losses.tests)
    findings = describe_changes(head, changed, environment)
    # What stands in for a suite that failed to load is no new test.
    own = present.select("previous", "status", IS_WHOLE_SUITE.alias("stands_in"))
    statuses = [
        own.remove("stands_in", pl.col("previous").is_null()),
        absent.filter(age=0).select("previous"),
    ]
    move = rate_move(pl.concat(statuses, how="diagonal")) if head.has_rate else None
    return replace(comparison, findings=findings, rate_move=move)


def _under_old_names(
    head: Run, renamed: pl.DataFrame, absent: pl.DataFrame, failed_tries: pl.DataFrame
) -> pl.DataFrame:
    """The failures of a renamed backend, set against the past that they had under its old name."""
    past = absent.select("key", "letters", "ran_seconds")
    tests = head.tests.filter(IS_FAILING).join(renamed, on="key")
    tests = tests.with_columns(key="old_key", new_key="key").join(past, on="key")
    compared = set_against_past(tests, absent.clear(), failed_tries)
    return compared.select("change", "old_letter", "last_cause", key="new_key")


def _followed_by(timeline: Timeline, run: Run) -> Timeline:
    return extend(timeline, run, *pair(timeline, run))


def _looking_back(tests: pl.DataFrame, timeline: Timeline) -> pl.DataFrame:
    """The tests, with their `letters` of all runs up to the base in place of its own."""
    stored = beside(tests.select("key"), timeline.tests.select("key", "letters", "ran_seconds"))
    alone = LETTERS.str.pad_start(len(timeline.run_ids), ABSENT)
    return tests.with_columns(
        letters=pl.coalesce(stored["letters"], alone),
        ran_seconds=pl.coalesce("ran_seconds", stored["ran_seconds"]),
    )


def _failed_tries_up_to(base: Timeline, timeline: Timeline) -> pl.DataFrame:
    """The timeline's failed tries, with those of a base too old for it to have kept them."""
    index = len(timeline.run_ids) - 1
    own = base.failed_tries.with_columns(run=pl.lit(index, pl.Int32))
    return pl.concat([timeline.failed_tries.filter(pl.col("run") < index), own])
