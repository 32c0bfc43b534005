"""`opboard collect`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from opboard.cli.options import options
from opboard.cli.output import note, progress, say
from opboard.cli.services import add_services

if TYPE_CHECKING:
    from opboard.collect.choice import Choice
    from opboard.collect.model import Service
    from opboard.settings import Settings


@click.group()
def collect() -> None:
    """Fetch a CI run's reports and job list into a folder that `ingest` reads.

    It takes the latest finished run unless --run or --new is given, and prints each folder.
    """


def _collect(
    service: "Service",
    choice: "Choice",
    _settings: "Settings",
    history_location: str,
    out: Path | None,
) -> None:
    from opboard.publish.sync import Fetcher, remaining_problems
    from opboard.render.text.problems import message

    for folder in Fetcher(service, history_location, note, progress).collect(choice, out):
        for problem in remaining_problems(folder):
            note(f"Incomplete: {message(problem)}")
        say(folder)


add_services(
    collect,
    options(
        click.option("--new", is_flag=True, help="Every run and attempt that the history lacks."),
        click.option(
            "--out",
            metavar="DIR",
            type=click.Path(file_okay=False, path_type=Path),
            help="The run's folder; with --new, the parent of each.  [default: collected/<run>]",
        ),
    ),
    _collect,
)
