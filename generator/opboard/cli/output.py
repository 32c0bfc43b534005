"""Results for the standard output, and notes, warnings and progress for the standard error."""

import os
import re
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeVar

import click

from opboard.errors import OutputError

if TYPE_CHECKING:
    from opboard.records import Problem

T = TypeVar("T")


def say(line: object) -> None:
    """Print one line of the result."""
    write_result(f"{line}\n")


def warn_if_incomplete(problems: Iterable["Problem"]) -> None:
    from opboard.render.text.lines import printable
    from opboard.render.text.problems import message

    for problem in problems:
        click.echo(f"Incomplete: {printable(message(problem))}", err=True)


def write_result(text: str) -> None:
    """Print a result as UTF-8. A reader that closes the pipe early is no error."""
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


def note(text: str) -> None:
    """Tell of the work on the standard error, in a line that is safe in a public CI log."""
    from opboard.render.text.lines import masked_line

    click.echo(masked_line(text), err=True)


def warn(warnings: list[str]) -> None:
    from opboard.render.text.lines import printable

    for warning in warnings:
        click.echo(f"Warning: {printable(warning)}", err=True)


def progress(items: Iterable[T], label: str, total: int | None = None) -> Iterable[T]:
    """The items, behind a progress bar if the standard error is a terminal."""
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, desc=label, total=total, leave=False, delay=0.2)
