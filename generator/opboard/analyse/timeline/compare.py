"""Compare a run with a base: the run before it, another stored run, or plain files."""

from dataclasses import dataclass, replace

import polars as pl
from msgspec.structs import replace as replace_fields

from opboard.analyse.completeness.losses import find_losses
from opboard.analyse.counting import IS_FAILING, IS_PASSING
from opboard.analyse.findings.pattern import Changes
from opboard.analyse.findings.ranking import describe_changes, without_repeats
from opboard.analyse.model import IDENTITY, Comparison, Run
from opboard.analyse.timeline.changes import environment_changes, rate_move, set_against_past
from opboard.analyse.timeline.flakiness import judge
from opboard.analyse.timeline.letters import ABSENT, LETTERS
from opboard.analyse.timeline.record import Timeline, beside, blank, extend, pair, up_to
from opboard.records import PASSING
from opboard.settings import Settings


@dataclass(frozen=True)
class Past:
    """What the history holds on a base and a head."""

    before_head: Timeline | None = None
    base_id: str = ""  # empty unless the base is one of the history's runs
    is_nightly: bool = False  # the head is one of them, so it must hold all that they do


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
        alone = replace(alone, troubles=_troubles_up_to(alone, up_to_base))
    comparison = compare_paired(alone, head, (present, absent), settings)

    findings = without_repeats(comparison.findings, base)
    problems = comparison.head.problems
    if past.before_head and past.is_nightly:
        named = {replace_fields(problem, never_ran=0) for problem in problems}
        lost = with_losses(head, past.before_head, settings).problems
        problems += tuple(p for p in lost if replace_fields(p, never_ran=0) not in named)
    return replace(comparison, head=replace(head, problems=problems), findings=findings)


def judged(run: Run, timeline: Timeline) -> Run:
    """The run with each test's `letter` and `doubt`, as the next run of the timeline."""
    return replace(run, tests=judge(run.tests.drop("letter", "doubt", strict=False), timeline))


def with_losses(run: Run, timeline: Timeline, settings: Settings) -> Run:
    """The run with what its history shows to be lost, unless that is the history of other tests."""
    present, absent = pair(timeline, run)
    # Tests that moved to another module are still this history's.
    added = present.filter(pl.col("old_source").is_null())["name"]
    if (~added.is_in(timeline.tests["name"].implode())).sum() > present.height / 2:
        return run
    return replace(run, problems=find_losses(present, absent, run, settings).problems)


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

    compared = set_against_past(present, absent, timeline.troubles)
    compared = compared.drop(set(present.columns) - set(head.tests.columns))
    changes = compared.drop_nulls("change").sort(IDENTITY)
    failures = compared.filter(IS_FAILING, pl.col("letter") != ABSENT)
    environment = environment_changes(timeline.environment, head)
    comparison = Comparison(head, changes, failures, (), environment, None, losses.lost)
    if not explain:
        return comparison

    idle = present.filter(pl.col("previous").is_in(PASSING), ~(IS_PASSING | IS_FAILING))
    changed = Changes(changes, losses.vanished, idle, timeline.failed_jobs)
    findings = describe_changes(head, changed, environment)
    statuses = [present.select("previous", "status"), absent.filter(age=0).select("previous")]
    move = rate_move(pl.concat(statuses, how="diagonal")) if head.has_rate else None
    return replace(comparison, findings=findings, rate_move=move)


def _followed_by(timeline: Timeline, run: Run) -> Timeline:
    return extend(timeline, run, *pair(timeline, run))


def _looking_back(tests: pl.DataFrame, timeline: Timeline) -> pl.DataFrame:
    """Tests that were paired with the base alone, with their `letters` of all runs up to it."""
    stored = beside(tests.select("key"), timeline.tests.select("key", "letters", "ran_seconds"))
    alone = LETTERS.str.pad_start(len(timeline.run_ids), ABSENT)
    return tests.with_columns(
        letters=pl.coalesce(stored["letters"], alone),
        ran_seconds=pl.coalesce("ran_seconds", stored["ran_seconds"]),
    )


def _troubles_up_to(base: Timeline, timeline: Timeline) -> pl.DataFrame:
    """The timeline's troubles, with those of a base that is too old for it to have kept them."""
    index = len(timeline.run_ids) - 1
    own = base.troubles.with_columns(run=pl.lit(index, pl.Int32))
    return pl.concat([timeline.troubles.filter(pl.col("run") < index), own])
