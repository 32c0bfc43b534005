"""Gather what the gate and the pull request report need besides the two runs."""

import os
from dataclasses import replace
from datetime import UTC, date, datetime

from opboard.analyse.gate.decision import NOTHING_ALLOWED, Allowed, Decision, decide
from opboard.analyse.model import Comparison, Run
from opboard.analyse.timeline.compare import Past, compare
from opboard.analyse.timeline.record import Timeline
from opboard.history import History
from opboard.history.ci import describe_ci
from opboard.history.stored_run import first_known
from opboard.load.damage import damage_after, damage_of, with_doubted_flakes
from opboard.load.followed import Followed
from opboard.load.known_file import load_known
from opboard.load.runs import find_run
from opboard.records import RunInfo
from opboard.settings import Settings

_RESULT = ("name", "status", "seconds", "cause", "message")


def today() -> date:
    return datetime.now(UTC).date()


def load_decision(
    head: Run,
    base: Run | None,
    history_location: str,
    settings: Settings,
    allowed: Allowed = NOTHING_ALLOWED,
) -> Decision:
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
    own = followed.series_of(stored.id)
    earlier = followed.before(own or followed.fitting(head, stored, base_id), stored.id)
    before_head = earlier.rollup.timeline if earlier else None
    past = Past(before_head, base_id if followed.series_of(base_id) else "", bool(own))

    damage = damage_of(base) if base else []
    if earlier:
        head = with_doubted_flakes(head, earlier.rollup.timeline, earlier.runs)
        damage += damage_after(earlier.runs)
    problems = tuple(dict.fromkeys((*head.problems, *damage)))
    return replace(head, problems=problems), past


def _as_stored(run: Run, followed: Followed) -> RunInfo:
    """The facts of the stored run that has these very files, else its own and the CI service's."""
    if run.info.id:
        return run.info
    starts = {source.started for source in run.sources}
    if alike := [stored.info for stored in followed.stored if stored.starts == starts]:
        tests = find_run(alike[-1].id, followed.history.location, followed.settings).tests
        if tests[_RESULT].sort(_RESULT).equals(run.tests[_RESULT].sort(_RESULT)):
            return alike[-1]
    ci, _ = describe_ci(os.environ)
    return first_known(run.info, RunInfo(series=ci.series, pull_request=ci.pull_request))
