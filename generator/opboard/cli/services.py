"""The arguments that name a CI service, for the commands that talk to one."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from opboard.cli.options import Decorator, history_option, options, settings_option
from opboard.cli.output import note

if TYPE_CHECKING:
    from opboard.collect.model import Service
    from opboard.collect.services.github import GitHub
    from opboard.collect.services.gitlab import GitLab
    from opboard.settings import Settings


class _Lines(click.types.StringParamType):
    """Text that a variable lists one value a line, as job names hold spaces."""

    def split_envvar_value(self, rv: str) -> list[str]:
        return [line.strip() for line in rv.splitlines() if line.strip()]


def repository_options(*, required: bool) -> Decorator:
    """The options that name a GitHub repository and its API."""
    return options(
        click.option(
            "--repo",
            "repository",
            metavar="OWNER/NAME",
            envvar="GITHUB_REPOSITORY",
            show_envvar=True,
            required=required,
            callback=lambda _context, _option, name: name or "",
            help="The repository on GitHub.",
        ),
        click.option(
            "--api-url",
            metavar="URL",
            envvar="GITHUB_API_URL",
            show_envvar=True,
            default="https://api.github.com",
            show_default=True,
            help="For GitHub Enterprise Server, https://HOST/api/v3.",
        ),
    )


def project_options(api_url_flag: str, *aliases: str, required: bool) -> Decorator:
    """The options that name a GitLab project and its API."""
    return options(
        click.option(
            "--project",
            *aliases,
            metavar="PATH",
            envvar="CI_PROJECT_ID",
            show_envvar=True,
            required=required,
            help="The project on GitLab: GROUP/NAME, or its number.",
        ),
        click.option(
            api_url_flag,
            metavar="URL",
            envvar="CI_API_V4_URL",
            show_envvar=True,
            default="https://gitlab.com/api/v4",
            show_default=True,
            help="For your own GitLab server, https://HOST/api/v4.",
        ),
    )


bucket_option = click.option(
    "--bucket",
    metavar="URL",
    default="",
    help="Also fetch reports from s3://BUCKET/PREFIX/<run>/<attempt>/artifact/.",
)
filter_options = options(
    click.option(
        "--artifact",
        "artifacts",
        metavar="GLOB",
        type=_Lines(),
        multiple=True,
        envvar="OPBOARD_ARTIFACTS",
        help="Fetch only these artifacts.  [default: all but wheels and the like]",
    ),
    click.option(
        "--ignore-job",
        "ignored_jobs",
        metavar="GLOB",
        type=_Lines(),
        multiple=True,
        envvar="OPBOARD_IGNORED_JOBS",
        help="Jobs that run no tests, so that their failure loses none.",
    ),
)
_branch_option = click.option(
    "--branch", default="", help="The tested branch.  [default: the configured, else the default]"
)
_choice_options = options(
    click.option(
        "--run", "run_id", metavar="ID", default="", help="This run or pipeline, finished or not."
    ),
    click.option(
        "--limit",
        type=click.IntRange(min=1),
        default=30,
        show_default=True,
        help="How many of the newest runs to check against the history.",
    ),
    filter_options,
    history_option,
    settings_option,
)


def open_github(
    settings: "Settings", repository: str, api_url: str, bucket: str, workflow: str, branch: str
) -> "GitHub":
    from opboard.collect.services.github import GitHub, connect

    arguments = (connect(api_url, note), repository, workflow, branch or settings.branch)
    if not bucket:
        return GitHub(*arguments)
    from opboard.collect.services.s3 import GitHubWithBucket

    return GitHubWithBucket(*arguments, bucket)


def open_gitlab(
    settings: "Settings", project: str, api_url: str, source: str, branch: str
) -> "GitLab":
    from opboard.collect.services.gitlab import GitLab, connect

    return GitLab(connect(api_url, note), project, branch or settings.branch, source)


def _open_s3(_settings: "Settings", url: str) -> "Service":
    from opboard.collect.services.s3 import Bucket

    return Bucket(url)


_SERVICES: dict[str, tuple[Callable[..., "Service"], str, Decorator]] = {
    "github": (
        open_github,
        "From GitHub Actions, with the token in GITHUB_TOKEN or GH_TOKEN.",
        options(
            repository_options(required=True),
            bucket_option,
            click.option(
                "--workflow", metavar="FILE", default="", help="Whose runs, such as tests.yml."
            ),
            _branch_option,
        ),
    ),
    "gitlab": (
        open_gitlab,
        "From GitLab CI, with the token in GITLAB_TOKEN.",
        options(
            project_options("--api-url", "--repo", required=True),
            click.option("--source", default="", help="Only such pipelines, such as schedule."),
            _branch_option,
        ),
    ),
    "s3": (
        _open_s3,
        "From s3://BUCKET/PREFIX, which holds a folder for each run.",
        click.argument("url"),
    ),
}


def add_services(group: click.Group, own_options: Decorator, act: Callable[..., None]) -> None:
    """A subcommand per service, which calls `act(service, choice, settings, **others)`."""
    for name, (open_service, summary, service_options) in _SERVICES.items():
        command = options(service_options, _choice_options, own_options)(
            _command(open_service, act)
        )
        group.command(name, help=summary)(command)


def _command(
    open_service: Callable[..., "Service"], act: Callable[..., None]
) -> Callable[..., None]:
    """The function of one subcommand. It hands each option to whoever has such a parameter."""

    def command(**given: Any) -> None:  # noqa: ANN401 - click's values
        from inspect import signature

        from opboard.collect.choice import Choice
        from opboard.settings import load_settings

        settings = load_settings(given.pop("settings_file"))
        choice = Choice(**{k: given.pop(k) for k in signature(Choice).parameters if k in given})
        place = {k: given.pop(k) for k in signature(open_service).parameters if k in given}
        act(open_service(settings, **place), choice, settings, **given)

    return command
