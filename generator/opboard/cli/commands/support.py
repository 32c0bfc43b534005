"""`opboard support`."""

from pathlib import Path

import click

from opboard.cli.options import format_option, history_option, settings_option
from opboard.cli.output import progress, warn_if_incomplete, write_result


@click.command()
@click.argument("inputs", metavar="[RUN]...", nargs=-1)
@format_option("markdown", "csv", "json")
@click.option("--backend", default="", metavar="NAME", help="Show this backend's ops by dtype.")
@history_option
@settings_option
def support(
    inputs: tuple[str, ...],
    form: str,
    backend: str,
    history_location: str,
    settings_file: Path | None,
) -> None:
    """Print which ops work on which backend, and why not.

    RUN is a report, a log, a folder, an archive or a stored run; by default, the newest stored run.
    """
    from opboard.load.support import load_support
    from opboard.render.terminal.support import WRITERS
    from opboard.settings import load_settings

    table = load_support(inputs, history_location, load_settings(settings_file), backend, progress)
    write_result(WRITERS[form](table))
    if form != "json":
        warn_if_incomplete(table.run.problems)
