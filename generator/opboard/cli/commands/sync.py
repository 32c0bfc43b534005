"""`opboard sync`."""

from typing import TYPE_CHECKING

import click

from opboard.cli.options import data_branch_option
from opboard.cli.output import note, progress, say
from opboard.cli.services import add_services

if TYPE_CHECKING:
    from opboard.collect.choice import Choice
    from opboard.collect.model import Service
    from opboard.settings import Settings


@click.group()
def sync() -> None:
    """Collect and store every CI run and attempt that the history lacks."""


def _sync(
    service: "Service",
    choice: "Choice",
    settings: "Settings",
    history_location: str,
    data_branch: str,
) -> None:
    from opboard.publish.sync import Fetcher
    from opboard.render.terminal.history import describe_ingest
    from opboard.render.text.lines import masked_line

    fetcher = Fetcher(service, history_location, note, progress)
    ingested = None
    for ingested in fetcher.sync(choice, settings, data_branch):
        for line in describe_ingest(ingested).splitlines():
            say(masked_line(line))
    if not ingested:
        say("No finished run has anything new to store.")


add_services(sync, data_branch_option, _sync)
