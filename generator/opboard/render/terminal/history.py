"""The list of stored runs, and what storing and pruning did."""

from collections.abc import Sequence

import msgspec

from opboard.history import StoredRun
from opboard.history.ingest import Ingested
from opboard.render.terminal.layout import table
from opboard.render.text.lines import printable
from opboard.render.text.phrases import plural
from opboard.render.text.problems import message
from opboard.render.text.troubleshooting import explain_command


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


def describe_ingest(ingested: Ingested) -> str:
    """What storing some input did, and the first few of its problems."""
    run = printable(ingested.info.id)
    if not ingested.added:
        same = f"Run {run} already holds this input, so nothing changed."
        advice = f" To change its {', '.join(ingested.kept)}, remove the run and ingest it again."
        return same + (advice if ingested.kept else "")
    lines = [f"Stored the results of {plural(ingested.files, 'file')} in run {run}."]
    if ingested.differing:
        lines.append(
            f"The run already had other results for {plural(ingested.differing, 'test')} of these "
            "files. Both count, and a failure stands. Give a new run another --run, and a retry "
            "--attempt 2; `opboard history remove` takes a run away."
        )
    # A report and its log may tell of the same thing.
    messages = list(dict.fromkeys(map(message, ingested.problems)))
    lines += [f"Incomplete: {printable(text)}" for text in messages[:5]]
    if more := len(messages[5:]):
        lines.append(f"Incomplete: {plural(more, 'more problem')}.")
    if messages:
        lines.append(f"What to do: {explain_command(ingested.problems)}")
    return "\n".join(lines)


def describe_pruning(old: Sequence[StoredRun], evidence: Sequence[StoredRun]) -> str:
    """The old runs that may go, after a line on those that must stay."""
    lines = []
    if evidence:
        kept = ", ".join(run.info.id for run in evidence)
        why = "later runs would otherwise hide a loss or excuse a failure"
        lines.append(printable(f"Keeping {kept}: {why}."))
    if old:
        lines.append(listing_table(old))
    else:
        lines.append(f"No {'other run' if evidence else 'run'} is old enough to remove.")
    return "\n".join(lines)
