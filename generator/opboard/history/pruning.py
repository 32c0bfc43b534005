"""Which runs to let go."""

from collections.abc import Sequence
from datetime import datetime

from opboard.history.stored_run import StoredRun


def prunable(
    runs: Sequence[StoredRun], *, keep: int | None = None, before: datetime | None = None
) -> list[StoredRun]:
    """The runs that neither limit keeps. Releases stay, and so does each branch's newest run.

    `keep` counts within each branch, so that a busy one cannot push out the nightly runs. All pull
    requests count as one more branch.
    """
    if keep is None and before is None:
        return []
    branches: dict[str | None, list[StoredRun]] = {}
    for run in runs:
        branches.setdefault(None if run.info.pull_request else run.info.branch, []).append(run)
    kept = {run.info.id for branch in branches.values() for run in branch[-(keep or 1) :]}
    return [
        run
        for run in runs
        if run.info.id not in kept
        and not run.label
        and (before is None or (run.info.time is not None and run.info.time < before))
    ]
