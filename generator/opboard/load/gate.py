"""Gather what the gate and the pull request report need besides the two runs."""

from datetime import UTC, date, datetime
from functools import partial

import polars as pl

from opboard.analyse.gate.decision import NO_ALLOWANCE, Accounts, Allowance, account
from opboard.analyse.model import Comparison, Run
from opboard.analyse.timeline.compare import compare
from opboard.history import History
from opboard.load.board import followed_runs, load_timeline
from opboard.load.known_file import load_known
from opboard.load.runs import find_run
from opboard.settings import Settings

_RESULT = ("name", "status", "seconds", "cause")


def today() -> date:
    return datetime.now(UTC).date()


def load_accounts(
    head: Run,
    base: Run | None,
    history_location: str,
    settings: Settings,
    allowance: Allowance = NO_ALLOWANCE,
) -> Accounts:
    known = load_known(settings)
    judge = partial(account, head, base, settings, today=today(), known=known, allowance=allowance)
    own_id = _stored_id(head, history_location, settings)
    is_nightly = _is_followed(own_id, history_location, settings)
    # Reading the history is slow, and needless if it has nothing to show or to excuse.
    if base and not is_nightly and (accounts := judge()).tests("new").is_empty():
        return accounts
    return judge(
        timeline=load_timeline(history_location, settings, before=own_id), is_nightly=is_nightly
    )


def load_comparison(base: Run, head: Run, history_location: str, settings: Settings) -> Comparison:
    """A run that the site shows is as incomplete here as it is there."""
    own_id = _stored_id(head, history_location, settings)
    if not _is_followed(own_id, history_location, settings):
        return compare(base, head, settings)
    return compare(base, head, settings, load_timeline(history_location, settings, before=own_id))


def timeline_before(run: Run, history_location: str, settings: Settings) -> pl.DataFrame | None:
    """The history up to this run, whether it is given by its id or by its files."""
    return load_timeline(
        history_location, settings, before=_stored_id(run, history_location, settings)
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
