"""The options that say which run some input is, for `ingest` and `build`."""

import functools
import re
from collections.abc import Callable
from typing import Any

import click

from opboard.cli.options import Decorator, options, text_value, time_value


def _shard(_context: object, _option: object, text: str) -> tuple[int | None, int | None]:
    if not text:
        return None, None
    match = re.fullmatch(r"(\d{1,5})(?:\s*(?:/|of)\s*([1-9]\d{0,4}))?", text.strip())
    if not match or (match[2] and int(match[1]) > int(match[2])):
        raise click.BadParameter(f"{text!r} is not a shard and a count, such as 2/8.")
    return int(match[1]), int(match[2]) if match[2] else None


def _text_option(name: str, metavar: str, meaning: str) -> Decorator:
    return click.option(name, default="", metavar=metavar, callback=text_value, help=meaning)


_RUN_OPTIONS = options(
    _text_option("--run", "ID", "The run's id.  [default: the CI run's, else from the reports]"),
    click.option(
        "--time",
        metavar="WHEN",
        callback=time_value,
        help="When it ran, such as 2027-01-04 or '4 Jan 2027 02:00'. UTC unless it says otherwise.",
    ),
    _text_option("--commit", "SHA", "The commit that was tested."),
    _text_option("--branch", "NAME", "The branch that was tested."),
    _text_option("--series", "NAME", "The runs to compare it with.  [default: its CI workflow]"),
    _text_option("--url", "URL", "The CI run's page."),
    _text_option("--pull-request", "NUMBER", "Its pull request. Such runs stay out of trends."),
    _text_option("--job", "NAME", "The CI job that made this part of the run."),
    click.option("--attempt", type=click.IntRange(1, 9999), help="Which try of that job it was."),
    _text_option("--backend", "NAME", "The backend that every result belongs to."),
    _text_option("--configuration", "NAME", "Tells apart runs of one backend, such as two GPUs."),
    click.option("--shard", default="", metavar="I/N", callback=_shard, help="Shard I of N."),
)


def run_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that describe a run, and pass them on as `run` and `origin`."""

    @functools.wraps(command)
    def gather(**given: Any) -> None:  # noqa: ANN401 - click's values
        from opboard.records import Origin, RunInfo

        run = RunInfo(
            id=given.pop("run"),
            time=given.pop("time"),
            commit=given.pop("commit"),
            branch=given.pop("branch"),
            series=given.pop("series"),
            url=given.pop("url"),
            pull_request=given.pop("pull_request").removeprefix("#"),
        )
        shard, shards = given.pop("shard")
        origin = Origin(
            job=given.pop("job"),
            attempt=given.pop("attempt") or 0,
            backend=given.pop("backend"),
            config=given.pop("configuration"),
            shard=shard,
            shards=shards,
        )
        command(run=run, origin=origin, **given)

    return _RUN_OPTIONS(gather)
