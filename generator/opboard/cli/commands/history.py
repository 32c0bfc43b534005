"""`opboard history`."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import click

from opboard.cli.options import (
    data_branch_option,
    format_option,
    history_option,
    settings_option,
    text_value,
    time_value,
)
from opboard.cli.output import note, say
from opboard.cli.services import repository_options
from opboard.errors import HistoryError
from opboard.render.text.lines import printable


@click.group(invoke_without_command=True)
@history_option
@format_option("table", "json")
@click.pass_context
def history(context: click.Context, history_location: str, form: str) -> None:
    """List, label, remove, prune and pull the stored runs."""
    # Options given before the subcommand count for it too.
    given = {"history_location": history_location, "form": form}
    context.default_map = dict.fromkeys(history.commands, given)
    if not context.invoked_subcommand:
        context.invoke(list_runs, **given)


@history.command("list")
@history_option
@format_option("table", "json")
def list_runs(history_location: str, form: str) -> None:
    """List the runs, oldest first."""
    from opboard.history import History
    from opboard.render.terminal.history import listing_json, listing_table

    stored = History(history_location)
    runs = stored.verified(stored.runs())
    if form == "json":
        say(listing_json(runs))
    else:
        say(listing_table(runs) if runs else f"No runs are stored in {history_location}.")


@history.command()
@click.argument("run_id", metavar="RUN")
@click.argument("release", default="", callback=text_value)
@click.option("--clear", is_flag=True, help="Take the run's label away.")
@history_option
def label(run_id: str, release: str, history_location: str, *, clear: bool) -> None:
    """Mark RUN as the release named RELEASE."""
    from opboard.history import History

    if bool(release) == clear:
        raise click.UsageError("Give either the release's name or --clear.")
    History(history_location).label(run_id, release)
    say(printable(f"Run {run_id} is {f'release {release}' if release else 'no release'}."))


@history.command()
@click.argument("run_ids", metavar="RUN...", nargs=-1, required=True)
@click.option("--force", is_flag=True, help="Even if a red run would then turn green.")
@history_option
@settings_option
def remove(
    run_ids: tuple[str, ...], history_location: str, settings_file: Path | None, *, force: bool
) -> None:
    """Delete the named runs."""
    from opboard.history import History
    from opboard.load.pruning import evidence_among
    from opboard.settings import load_settings

    stored = History(history_location)
    if not force and (needed := evidence_among(stored, load_settings(settings_file), run_ids)):
        raise HistoryError(
            f"Nothing was removed: without {', '.join(needed)}, the latest run would hide a loss "
            "or excuse a failure. Add --force to remove the evidence anyway."
        )
    stored.remove(*run_ids)
    say(printable(f"Removed {', '.join(run_ids)}."))


@history.command()
@click.option(
    "--keep", type=click.IntRange(1), metavar="N", help="Keep the last N runs of each series."
)
@click.option("--days", type=click.IntRange(0, 36500), metavar="N", help="Keep the last N days.")
@click.option(
    "--before", metavar="WHEN", callback=time_value, help="Keep the runs from this date on."
)
@click.option("--yes", "-y", is_flag=True, help="Delete them, rather than only list them.")
@history_option
@settings_option
def prune(
    keep: int | None,
    days: int | None,
    before: datetime | None,
    history_location: str,
    settings_file: Path | None,
    *,
    yes: bool,
) -> None:
    """List old runs, and with --yes delete them.

    A run stays if any of the limits keeps it. Releases and the newest run of each series always
    stay, and so does a run without which a red one would turn green.
    """
    from opboard.history import History
    from opboard.load.pruning import plan_pruning
    from opboard.render.terminal.history import describe_pruning
    from opboard.render.text.phrases import plural
    from opboard.settings import load_settings

    if days is not None:
        recent = datetime.now(UTC) - timedelta(days=days)
        before = min(before or recent, recent)
    if keep is None and before is None:
        raise click.UsageError("Say what to keep, with --keep, --days or --before.")
    stored = History(history_location)
    old, evidence = plan_pruning(stored, load_settings(settings_file), keep=keep, before=before)
    say(describe_pruning(old, evidence))
    if not old:
        return
    if yes:
        stored.remove(*(run.info.id for run in old))
        say(f"Removed {plural(len(old), 'run')}.")
    else:
        say(f"This would remove {plural(len(old), 'run')}. Add --yes to do so.")


@history.command()
@history_option
@data_branch_option
@click.option(
    "--cache-artifact",
    metavar="NAME",
    default="",
    help="The GitHub artifact in which the site's workflow keeps the analysis cache.",
)
@repository_options(required=False)
def pull(
    history_location: str, data_branch: str, cache_artifact: str, repository: str, api_url: str
) -> None:
    """Copy the history from its branch into a folder, and its cache from an artifact."""
    from opboard.collect.services.github import GitHub, connect
    from opboard.publish.cache_artifact import restore_cache
    from opboard.publish.data_branch import pulled_branch

    if not data_branch and not cache_artifact:
        raise click.UsageError("Name the history's branch, as in --data-branch opboard-history.")
    pulled_branch(data_branch, history_location)
    if cache_artifact:
        github = GitHub(connect(api_url, note), repository)
        restore_cache(github, cache_artifact, Path(history_location), note)
