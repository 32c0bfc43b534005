"""Options that several commands share."""

from collections.abc import Callable
from datetime import datetime
from functools import reduce
from pathlib import Path
from typing import Any

import click

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def options(*decorators: Decorator) -> Decorator:
    """One decorator that adds all these options, in this order."""
    return lambda command: reduce(lambda inner, add: add(inner), reversed(decorators), command)


def time_value(_context: object, _option: object, text: str | None) -> datetime | None:
    """The time that an option's text spells, as a callback for click."""
    if not text:
        return None
    from opboard.settings.times import parse_time

    try:
        return parse_time(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from error


def text_value(_context: object, _option: object, text: str) -> str:
    """An option's text without spaces at its ends, as a callback. It must be printable."""
    if not text.strip().isprintable():
        raise click.BadParameter(f"{text!r} has a character that cannot be printed.")
    return text.strip()


def format_option(*forms: str, meaning: str = "") -> Decorator:
    """The option `--format`, with the first of `forms` as its default."""
    choice = click.Choice(forms, case_sensitive=False)
    return click.option(
        "--format", "form", type=choice, default=forms[0], show_default=True, help=meaning
    )


def _folder(_context: object, _option: object, text: str) -> Path:
    if not text:  # as from an unset variable; Path would take it for the working folder
        raise click.BadParameter("it is empty.")
    return Path(text)


def out_option(default: str) -> Decorator:
    return click.option(
        "--out",
        metavar="DIR",
        type=click.Path(file_okay=False),
        callback=_folder,
        default=default,
        show_default=True,
        help="Where to write. Files that opboard did not write are left alone.",
    )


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
data_branch_option = click.option(
    "--data-branch", metavar="NAME", default="", help="The branch of origin that keeps the history."
)
