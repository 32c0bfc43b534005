"""Options that several commands share."""

from pathlib import Path

import click

settings_option = click.option(
    "--config",
    "settings_file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Settings file.  [default: opboard.yml, if there is one]",
)
history_option = click.option(
    "--history",
    "history_location",
    metavar="DIR",
    default="history",
    show_default=True,
    help="Folder or s3:// URL of the stored runs.",
)
backend_option = click.option(
    "--backend", default="", metavar="NAME", help="The backend that every result belongs to."
)
