"""`opboard notify`."""

import os
from datetime import UTC, datetime
from pathlib import Path

import click

from opboard.cli.options import data_branch_option, history_option, settings_option
from opboard.cli.output import note, progress, say


@click.command()
@click.option("--dry-run", is_flag=True, help="Print the message, and neither post nor record it.")
@click.option("--always", is_flag=True, help="Also post a run in which nothing changed.")
@click.option(
    "--site-url", metavar="URL", default="", help="The site to link to, if the settings name none."
)
@history_option
@data_branch_option
@settings_option
def notify(
    site_url: str,
    history_location: str,
    data_branch: str,
    settings_file: Path | None,
    *,
    dry_run: bool,
    always: bool,
) -> None:
    """Post the latest run's digest to the webhook in OPBOARD_WEBHOOK_URL.

    It posts once for each run, if something changed or the run is incomplete, and once when the
    next run is overdue.
    """
    from msgspec.structs import replace

    from opboard.history.notes import DigestNote, read_note
    from opboard.publish.data_branch import keep_note, pulled_branch
    from opboard.publish.notify import plan_post, send
    from opboard.render.site.site import load_site
    from opboard.settings import load_settings

    url = os.environ.get("OPBOARD_WEBHOOK_URL", "").strip()
    if not url and not dry_run:
        raise click.UsageError("Set OPBOARD_WEBHOOK_URL to the webhook's URL, or use --dry-run.")
    settings = load_settings(settings_file)
    settings = replace(settings, site_url=settings.site_url or site_url)
    branch = pulled_branch(data_branch, history_location)
    site = load_site(history_location, settings, progress)
    post = plan_post(
        site, read_note(history_location, DigestNote), datetime.now(UTC), always=always
    )
    if not dry_run:
        keep_note(post.before, history_location, branch)
    if not post.text:
        note(f"There is nothing new to post about run {site.run.info.id}.")
    elif dry_run:
        say(post.text)
    else:
        send(url, post.text)
        keep_note(post.after, history_location, branch)
        note(f"Posted the digest of run {site.run.info.id}.")
