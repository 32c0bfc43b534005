"""The list of stored runs."""

from collections.abc import Sequence

import msgspec

from opboard.history import StoredRun
from opboard.render.terminal import printable, table


def listing_table(runs: Sequence[StoredRun]) -> str:
    rows = [
        (
            run.info.id,
            f"{run.info.time:%Y-%m-%d %H:%M}" if run.info.time else "",
            run.info.branch,
            run.info.series,
            run.info.commit[:10],
            run.info.pull_request,
            len(run.parts) + len(run.damaged),
            run.label,
        )
        for run in runs
    ]
    header = ("run", "time (UTC)", "branch", "series", "commit", "pull request", "parts", "release")
    damage = [f"Damaged: {printable(name)}" for run in runs for name in run.damaged]
    return "\n".join([*table(header, rows, right={6}), *damage])


def listing_json(runs: Sequence[StoredRun]) -> str:
    objects = [
        msgspec.structs.asdict(run.info)
        | {"label": run.label, "parts": [part.name for part in run.parts], "damaged": run.damaged}
        for run in runs
    ]
    return msgspec.json.format(msgspec.json.encode(objects)).decode()
