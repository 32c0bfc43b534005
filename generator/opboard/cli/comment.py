"""`opboard comment`."""

from pathlib import Path

import click

from opboard.cli.options import config_option, history_option
from opboard.cli.progress import progress
from opboard.cli.services import (
    data_branch_option,
    filter_options,
    note,
    open_github,
    repository_options,
)


@click.command()
@click.argument("inputs", metavar="[INPUT]...", nargs=-1)
@click.option(
    "--run",
    "run_id",
    metavar="ID",
    default="",
    help="The run to report on.  [default: the one that started this workflow]",
)
@click.option(
    "--pull-request",
    "number",
    metavar="NUMBER",
    type=click.IntRange(min=1),
    help="Where to comment.  [default: this job's or the run's pull request]",
)
@click.option(
    "--base",
    metavar="BASE",
    default="",
    help="An input or stored run to compare with.  [default: the base branch's, from the history]",
)
@repository_options
@filter_options
@history_option
@data_branch_option
@config_option
def comment(
    inputs: tuple[str, ...],
    run_id: str,
    number: int | None,
    base: str,
    repository: str,
    api_url: str,
    bucket: str,
    artifacts: tuple[str, ...],
    ignored_jobs: tuple[str, ...],
    history_location: str,
    data_branch: str,
    config_file: Path | None,
) -> None:
    """Keep a GitHub pull request's comment up to date, and write the summary and annotations.

    Without INPUT, the run's reports are fetched. Failing tests leave the exit status at 0.
    """
    from opboard.collect.choice import Choice
    from opboard.publish.pull_request import Reporter
    from opboard.settings import load_config

    settings = load_config(config_file)
    reporter = Reporter(
        github=open_github(settings, repository, api_url, bucket, workflow="", branch=""),
        settings=settings,
        history_location=history_location,
        data_branch=data_branch,
        note=note,
        progress=progress,
    )
    choice = Choice(run_id=run_id, artifacts=artifacts, ignored_jobs=ignored_jobs)
    for annotation in reporter.report(inputs, choice, number or 0, base):
        click.echo(annotation)
