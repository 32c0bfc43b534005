"""`opboard pull`."""

from pathlib import Path

import click

from opboard.cli.options import history_option
from opboard.cli.services import data_branch_option, note, repository_options


@click.command()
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
    from opboard.collect.github import GitHub, connect
    from opboard.publish.branch import pulled_branch
    from opboard.publish.cache_artifact import restore_cache

    if not data_branch and not cache_artifact:
        raise click.UsageError("Name the history's branch, as in --data-branch opboard-history.")
    pulled_branch(data_branch, history_location)
    if cache_artifact:
        github = GitHub(connect(api_url, note), repository)
        restore_cache(github, cache_artifact, Path(history_location), note)
