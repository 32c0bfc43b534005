"""Gather what `opboard support` prints."""

from collections.abc import Sequence

from opboard.analyse.model import Run
from opboard.analyse.timeline.compare import judged
from opboard.analyse.timeline.record import Timeline, blank, extend, pair
from opboard.analyse.timeline.support_table import SupportTable, support_table, with_reasons
from opboard.errors import InputError
from opboard.history import History
from opboard.load.known.file import load_known, today
from opboard.load.runs import find_run
from opboard.load.stored.followed import Followed
from opboard.progress import Progress, silent
from opboard.read.parsing import name_or_inputs
from opboard.settings import Settings


def load_support(
    inputs: Sequence[str],
    history_location: str,
    settings: Settings,
    backend: str = "",
    progress: Progress = silent,
) -> SupportTable:
    """The table for the inputs, else for the run that the site opens with."""
    followed = Followed(History(history_location), settings, progress=progress)
    if inputs:
        run = find_run(name_or_inputs(inputs), history_location, settings, progress=progress)
        run, timeline = _stored(run.info.id, followed) or _alone(run)
    elif followed.lead and (latest := _stored(followed.lead.runs[-1].info.id, followed)):
        run, timeline = latest
    else:
        raise InputError(f"Name a run, or store one in {history_location} first.")
    results = with_reasons(run, load_known(settings), today())
    return support_table(run, timeline, settings.expected, results, backend)


def _stored(run_id: str, followed: Followed) -> tuple[Run, Timeline] | None:
    """A run of some series, with the timeline that the site had on its night."""
    series = followed.series_of(run_id) if run_id else None
    if series is None:
        return None
    ids = [run.info.id for run in series.runs]
    step = followed.replay(series.runs[: ids.index(run_id) + 1]).last_step
    return step.run, step.rollup.timeline


def _alone(run: Run) -> tuple[Run, Timeline]:
    """A run that is in no series, with a timeline of just that run."""
    before = blank(run)
    run = judged(run, before)
    return run, extend(before, run, *pair(before, run))
