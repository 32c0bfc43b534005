"""`opboard comment`."""

from pathlib import Path

import click
from click.core import ParameterSource

from opboard.cli.options import data_branch_option, history_option, settings_option
from opboard.cli.output import note, progress
from opboard.cli.services import (
    bucket_option,
    filter_options,
    open_github,
    open_gitlab,
    project_options,
    repository_options,
)


@click.command()
@click.argument("inputs", metavar="[INPUT]...", nargs=-1)
@click.option(
    "--run",
    "run_id",
    metavar="ID",
    default="",
    help="The run to report on.  [default: the one that started this workflow, or this pipeline]",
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
@repository_options(required=False)
@bucket_option
@project_options("--gitlab-api-url", required=False)
@filter_options
@history_option
@data_branch_option
@settings_option
def comment(
    inputs: tuple[str, ...],
    run_id: str,
    number: int | None,
    base: str,
    repository: str,
    api_url: str,
    bucket: str,
    project: str | None,
    gitlab_api_url: str,
    artifacts: tuple[str, ...],
    ignored_jobs: tuple[str, ...],
    history_location: str,
    data_branch: str,
    settings_file: Path | None,
) -> None:
    """Keep one comment on a pull or merge request up to date with the gate's report.

    Without INPUT, the run's reports are fetched. Failing tests leave the exit status at 0.
    """
    from opboard.collect.choice import Choice
    from opboard.publish.pull_request import Reporter
    from opboard.settings import load_settings

    source = click.get_current_context().get_parameter_source("project")
    if repository and source != ParameterSource.COMMANDLINE:
        project = None  # a GitLab job may test a repository on GitHub
    if not repository and not project:
        raise click.UsageError("Name GitHub's repository with --repo, or GitLab's with --project.")
    settings = load_settings(settings_file)
    reporter = Reporter(
        service=open_gitlab(settings, project, gitlab_api_url, source="", branch="")
        if project
        else open_github(settings, repository, api_url, bucket, workflow="", branch=""),
        settings=settings,
        history_location=history_location,
        data_branch=data_branch,
        note=note,
        progress=progress,
    )
    choice = Choice(run_id=run_id, artifacts=artifacts, ignored_jobs=ignored_jobs)
    annotations = reporter.report(inputs, choice, number or 0, base)
    if annotations and not project:  # only GitHub reads them
        click.echo("\n".join(annotations))
