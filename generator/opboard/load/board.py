"""Load all that the site shows."""

from msgspec.structs import replace

from opboard.analyse.model import Board, Releases
from opboard.analyse.tables import in_order
from opboard.errors import HistoryError
from opboard.history import History
from opboard.load.owners import Owners, owned_board
from opboard.load.stored import cache
from opboard.load.stored.followed import Followed
from opboard.load.stored.series import Series
from opboard.progress import Progress, silent
from opboard.settings import Settings


def load_board(history_location: str, settings: Settings, *, progress: Progress = silent) -> Board:
    """The leading series, and the latest run of each other one."""
    history = History(history_location)
    followed = Followed(history, settings, progress=progress)
    if not followed.stored:
        raise HistoryError(
            f"{history_location} has no runs yet. Add one with `opboard build REPORTS`."
        )
    # A history of nothing but pull requests has no trends; it shows the newest.
    lead = followed.lead or Series("", (followed.stored[-1],))
    replay, nights = followed.replay(lead.runs).with_nights()
    step = replay.last_step
    newest_first = sorted(followed.series, key=lambda series: series.runs[-1].time, reverse=True)
    # A damaged run that cannot tell its series is in all of them, and shown only in the lead.
    others = [followed.replay(s.runs) for s in newest_first if not lead.has(s.runs[-1].info.id)]
    other_causes = {id_: cause for one in others for id_, cause in one.rollup.causes.items()}
    keys = [key for one in (replay, *others) for key in one.keys[-2:]]
    labelled, all_releases = [run for run in followed.stored if run.label], None
    if not all(lead.has(run.info.id) for run in labelled):
        together = followed.replay(labelled)
        all_releases = Releases(together.rollup.runs, together.rollup.timeline.tests)
        keys += together.keys[-2:]
    keys += [name for one in nights.values() for name in (one.cache_name, cache.rendered_name(one))]
    history.prune_cache([*keys, cache.NAMES, cache.SHARED_TESTS])
    board = Board(
        runs=tuple(
            replace(run, findings=nights[index].findings) if index in nights else run
            for index, run in enumerate(step.rollup.runs)
        ),
        latest=step.run,
        comparison=step.comparison,
        findings=step.rollup.runs[-1].findings,
        timeline=in_order(step.rollup.timeline.tests),
        failed_tries=step.rollup.timeline.failed_tries,
        nights=dict(sorted(nights.items())),
        causes=other_causes | step.rollup.causes,
        releases={run.info.id: run.label for run in labelled},
        all_releases=all_releases,
        other_series=tuple(one.rollup.runs[-1] for one in others),
    )
    return owned_board(board, Owners(settings))
