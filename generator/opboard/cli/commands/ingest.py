"""`opboard ingest`, and the options that say which run some input is."""

import functools
import re
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from opboard.cli.options import history_option, settings_option
from opboard.cli.output import say
from opboard.cli.progress import progress

if TYPE_CHECKING:
    from opboard.history.ingest import Ingested
    from opboard.records import Origin, RunInfo


def time_value(_context: object, _option: object, text: str | None) -> datetime | None:
    if not text:
        return None
    from opboard.settings.times import parse_time

    try:
        return parse_time(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from error


def _shard(_context: object, _option: object, text: str) -> tuple[int | None, int | None]:
    if not text:
        return None, None
    match = re.fullmatch(r"(\d{1,5})(?:\s*(?:/|of)\s*([1-9]\d{0,4}))?", text.strip())
    if not match or (match[2] and int(match[1]) > int(match[2])):
        raise click.BadParameter(f"{text!r} is not a shard and a count, such as 2/8.")
    return int(match[1]), int(match[2]) if match[2] else None


def text_value(_context: object, _option: object, text: str) -> str:
    if not text.strip().isprintable():
        raise click.BadParameter(f"{text!r} has a character that cannot be printed.")
    return text.strip()


def _text_option(name: str, metavar: str, meaning: str) -> Callable[[Any], Any]:
    return click.option(name, default="", metavar=metavar, callback=text_value, help=meaning)


_RUN_OPTIONS = (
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

    decorated: Callable[..., None] = gather
    for option in reversed(_RUN_OPTIONS):
        decorated = option(decorated)
    return decorated


def describe_ingest(ingested: "Ingested") -> str:
    from opboard.render.terminal import printable
    from opboard.render.text.phrases import plural
    from opboard.render.text.problems import message
    from opboard.render.text.troubleshooting import explain_command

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


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@history_option
@run_options
@settings_option
def ingest(
    inputs: tuple[str, ...],
    history_location: str,
    settings_file: Path | None,
    run: "RunInfo",
    origin: "Origin",
) -> None:
    """Store one run, or one job's part of it.

    INPUT is a report, a log, a folder, an archive, or - for standard input.
    """
    from opboard.read.parsing import Parsing

    parsing = Parsing(inputs)

    from opboard.history.ingest import ingest as store
    from opboard.settings import load_settings

    settings = load_settings(settings_file)
    ingested = store(parsing, history_location, settings, run=run, origin=origin, progress=progress)
    say(describe_ingest(ingested))
