"""Gather what the gate and the pull request report need besides the two runs."""

from datetime import UTC, date, datetime

from opboard.analyse.gate.decision import NOTHING_ALLOWED, Allowed, Decision, decide
from opboard.analyse.model import Comparison, Run
from opboard.analyse.timeline.compare import Past, compare
from opboard.analyse.timeline.record import Timeline
from opboard.history import History
from opboard.load.board import followed_runs, load_timeline
from opboard.load.known_file import load_known
from opboard.load.runs import find_run
from opboard.settings import Settings

_RESULT = ("name", "status", "seconds", "cause")


def today() -> date:
    return datetime.now(UTC).date()


def load_decision(
    head: Run,
    base: Run | None,
    history_location: str,
    settings: Settings,
    allowed: Allowed = NOTHING_ALLOWED,
) -> Decision:
    return decide(
        head,
        base,
        settings,
        today=today(),
        known=load_known(settings),
        past=_load_past(base, head, history_location, settings),
        allowed=allowed,
    )


def load_comparison(base: Run, head: Run, history_location: str, settings: Settings) -> Comparison:
    """The changes between two runs, which for stored ones are those that the site shows."""
    return compare(base, head, settings, _load_past(base, head, history_location, settings))


def timeline_before(run: Run, history_location: str, settings: Settings) -> Timeline | None:
    """The history up to this run, whether it is given by its id or by its files."""
    return load_timeline(
        history_location, settings, before=_stored_id(run, history_location, settings)
    )


def _load_past(base: Run | None, head: Run, history_location: str, settings: Settings) -> Past:
    head_id = _stored_id(head, history_location, settings)
    base_id = _stored_id(base, history_location, settings) if base else ""
    return Past(
        load_timeline(history_location, settings, before=head_id),
        base_id if _is_followed(base_id, history_location, settings) else "",
        _is_followed(head_id, history_location, settings),
    )


def _is_followed(run_id: str, history_location: str, settings: Settings) -> bool:
    followed = followed_runs(History(history_location).runs(), settings) if run_id else []
    return any(run.info.id == run_id for run in followed)


def _stored_id(run: Run, history_location: str, settings: Settings) -> str:
    """The run's id, else the one that these very files were stored under, if they were."""
    if run.info.id:
        return run.info.id
    starts = {source.started for source in run.sources}
    alike = [
        stored.info.id for stored in History(history_location).runs() if stored.starts == starts
    ]
    if not alike:
        return ""
    results = find_run(alike[-1], history_location, settings).tests[_RESULT]
    return alike[-1] if results.sort(_RESULT).equals(run.tests[_RESULT].sort(_RESULT)) else ""
