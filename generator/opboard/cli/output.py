"""The form of a command's result, and writing it."""

import os
import re
import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import click

from opboard.errors import OutputError

if TYPE_CHECKING:
    from opboard.records import Problem


def format_option(*forms: str, meaning: str = "") -> Callable[[Any], Any]:
    """The first is the default."""
    choice = click.Choice(forms, case_sensitive=False)
    return click.option(
        "--format", "form", type=choice, default=forms[0], show_default=True, help=meaning
    )


def say(line: object) -> None:
    write_result(f"{line}\n")


def warn_if_incomplete(problems: Iterable["Problem"]) -> None:
    from opboard.render.terminal import printable
    from opboard.render.text.problems import message

    for problem in problems:
        click.echo(f"Incomplete: {printable(message(problem))}", err=True)


def write_result(text: str) -> None:
    if sys.stdout is None:
        raise OutputError("Cannot write the output: the standard output is closed.")
    if sys.stdout.isatty():
        # JSON escapes only the first 32 control characters, and terminals obey more.
        text = re.sub(
            "[\x7f-\x9f\u202a-\u202e\u2066-\u2069]", lambda c: f"\\u{ord(c[0]):04x}", text
        )
    try:
        click.echo(text.encode(errors="surrogateescape"), nl=False)
    except BrokenPipeError:
        # The reader has had enough. Python would try the pipe again on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        raise OutputError(f"Cannot write the output: {error.strerror}") from error
