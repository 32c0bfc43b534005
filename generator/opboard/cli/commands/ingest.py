"""`opboard ingest`, and the options that say which run some input is."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from opboard.cli.options import history_option, settings_option
from opboard.cli.output import progress, say
from opboard.cli.run_options import run_options

if TYPE_CHECKING:
    from opboard.records import Origin, RunInfo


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
    from opboard.render.terminal.history import describe_ingest
    from opboard.settings import load_settings

    settings = load_settings(settings_file)
    ingested = store(parsing, history_location, settings, run=run, origin=origin, progress=progress)
    say(describe_ingest(ingested))
