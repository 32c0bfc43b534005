"""`opboard tolerances`."""

from pathlib import Path

import click

from opboard.cli.options import format_option, history_option, settings_option
from opboard.cli.output import progress, write_result


@click.command()
@click.argument("inputs", metavar="[INPUT...]", nargs=-1)
@history_option
@format_option("table", "json", "pytorch", meaning="pytorch writes toleranceOverride entries.")
@settings_option
def tolerances(
    inputs: tuple[str, ...], history_location: str, form: str, settings_file: Path | None
) -> None:
    """Propose tolerances for near misses.

    For each op, dtype and backend with only near misses, the smallest round tolerance that covers
    every stored run. INPUT, a run's files or its id, is used in place of the history.
    """
    from opboard.load.tolerances import load_tolerances
    from opboard.render.terminal.tolerances import WRITERS
    from opboard.settings import load_settings

    found = load_tolerances(inputs, history_location, load_settings(settings_file), progress)
    write_result(WRITERS[form](found))
