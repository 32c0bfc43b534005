"""`opboard show`."""

from pathlib import Path

import click

from opboard.cli.options import Decorator, format_option, history_option, settings_option
from opboard.cli.output import progress, warn_if_incomplete, write_result
from opboard.render.exports import FORMATS, export


def _filter(name: str, plural: str, meaning: str) -> Decorator:
    def split(_context: object, _option: object, values: tuple[str, ...]) -> list[str]:
        return [part.strip() for value in values for part in value.split(",") if part.strip()]

    return click.option(name, plural, multiple=True, metavar="NAME", callback=split, help=meaning)


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@format_option(*FORMATS)
@_filter("--backend", "backends", "Only this backend's tests.")
@_filter("--op", "ops", "Only this op's tests.")
@_filter("--dtype", "dtypes", "Only this dtype's tests, in any spelling.")
@_filter(
    "--status",
    "statuses",
    "passed, failed, error, skipped, xfailed, xpassed, retried, or failing for failed and error.",
)
@history_option
@settings_option
def show(
    inputs: tuple[str, ...],
    form: str,
    history_location: str,
    settings_file: Path | None,
    **filters: list[str],
) -> None:
    """Print one run, storing nothing.

    INPUT is a report, a log, a folder, an archive, - for standard input, or the id or release
    label of a stored run. A filter can be repeated, or list several values with commas.
    """
    from opboard.read.parsing import name_or_inputs, parse_if_path

    given = parse_if_path(name_or_inputs(inputs))

    from opboard.load.runs import find_run, read_run
    from opboard.render.exports.selection import select
    from opboard.settings import load_settings

    settings = load_settings(settings_file)
    if isinstance(given, str):
        from opboard.load.gate import load_decision

        # As the gate sees it, with the losses that only its history shows.
        stored = find_run(given, history_location, settings)
        run = load_decision(stored, None, history_location, settings).head
    else:
        run = read_run(given, settings, progress=progress)
    write_result(export(select(run, **filters), form))
    if form in {"csv", "durations"}:  # these have no place for them
        warn_if_incomplete(run.problems)
