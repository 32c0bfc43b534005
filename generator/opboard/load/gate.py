"""Gather what the gate and the pull request report need besides the two runs."""

import os
from dataclasses import replace

from opboard.analyse.gate.decision import NOTHING_ALLOWED, Allowed, Decision, decide
from opboard.analyse.model import Comparison, Run
from opboard.analyse.timeline.compare import Past, Role, compare, with_losses
from opboard.analyse.timeline.record import Timeline
from opboard.history import History
from opboard.history.ci import describe_ci
from opboard.history.stored_run import first_known
from opboard.load.known.file import load_known, today
from opboard.load.runs import find_run
from opboard.load.stored.damage import damage_after, damage_of, with_damage_behind_flakes
from opboard.load.stored.followed import Followed
from opboard.load.stored.series import Series, home_of
from opboard.records import BY_HAND, SCHEDULED, RunInfo
from opboard.settings import Settings

_RESULT = ("name", "status", "seconds", "cause", "message")


def in_series(run: Run, name: str, history_location: str) -> Run:
    """The run as one of the series that the user named, who may leave out its `(scheduled)`."""
    if not name:
        return run
    names = {stored.info.series for stored in History(history_location).as_stored()}
    name += SCHEDULED if name not in names and name + SCHEDULED in names else ""
    return replace(run, info=first_known(RunInfo(series=name), run.info))


def load_decision(
    head: Run,
    base: Run | None,
    history_location: str,
    settings: Settings,
    allowed: Allowed = NOTHING_ALLOWED,
) -> Decision:
    """The gate's decision on `head`, given the base, the history and the known failures."""
    head, past = _with_past(base, head, history_location, settings)
    return decide(
        head,
        base,
        settings,
        today=today(),
        known=load_known(settings),
        past=past,
        allowed=allowed,
    )


def load_comparison(base: Run, head: Run, history_location: str, settings: Settings) -> Comparison:
    """The changes between two runs, which for stored ones are those that the site shows."""
    head, past = _with_past(base, head, history_location, settings)
    return compare(base, head, settings, past)


def timeline_before(run: Run, history_location: str, settings: Settings) -> Timeline | None:
    """The series of this run up to it, whether it is given by its id or by its files."""
    return _with_past(None, run, history_location, settings)[1].before_head


def _with_past(
    base: Run | None, head: Run, history_location: str, settings: Settings
) -> tuple[Run, Past]:
    """The head with the damage that it depends on, and what its series holds on both runs."""
    followed = Followed(History(history_location), settings)
    stored = _as_stored(head, followed)
    base_id = _as_stored(base, followed).id if base else ""
    series = followed.series_of(stored.id) or followed.fitting(head, stored, base_id)
    earlier = followed.before(series, stored.id)
    role = _role(stored, series, has_file_base=bool(base and not base_id)) if series else "unknown"
    if on_branch := followed.before(followed.other_branch(stored), stored.id):
        head = with_losses(head, on_branch.rollup.timeline, settings, "member")
        role = "apart" if base else role
    before_head = earlier.rollup.timeline if earlier else None
    past = Past(before_head, base_id if followed.series_of(base_id) else "", role)

    damage = damage_of(base) if base else []
    if earlier:
        head = with_damage_behind_flakes(head, earlier.rollup.timeline, earlier.runs)
        damage += damage_after(earlier.runs)
    problems = tuple(dict.fromkeys((*head.problems, *damage)))
    return replace(head, problems=problems), past


def _role(run: RunInfo, series: Series, *, has_file_base: bool) -> Role:
    """How the run stands to the series that it is judged by."""
    if series.has(run.id):
        return "member"
    if run.pull_request:
        return "pull-request"
    if run.series and home_of(run.series, {series.name}) == series.name:
        # Beside a base of files it may be one job's share of the run.
        return "member" if series.is_scheduled and not has_file_base else "unknown"
    is_apart = run.series and series.name and not run.series.endswith((SCHEDULED, BY_HAND))
    return "apart" if is_apart else "unknown"


def _as_stored(run: Run, followed: Followed) -> RunInfo:
    """The facts of the stored run that has these very files, else its own and the CI service's."""
    if run.info.id:
        return run.info
    starts = {source.started for source in run.sources}
    if alike := [stored.info for stored in followed.stored if stored.starts == starts]:
        tests = find_run(alike[-1].id, followed.history.location, followed.settings).tests
        if tests[_RESULT].hash_rows().sort().equals(run.tests[_RESULT].hash_rows().sort()):
            return alike[-1]
    ci, _ = describe_ci(os.environ)
    return first_known(run.info, RunInfo(series=ci.series, pull_request=ci.pull_request))
