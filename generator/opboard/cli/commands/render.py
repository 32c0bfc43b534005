"""`opboard render`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from opboard.cli.options import history_option, settings_option
from opboard.cli.output import say
from opboard.cli.progress import progress


def _folder(_context: object, _option: object, text: str) -> Path:
    if not text:  # as from an unset variable; Path would take it for the working folder
        raise click.BadParameter("it is empty.")
    return Path(text)


def out_option(default: str) -> Callable[[Any], Any]:
    return click.option(
        "--out",
        metavar="DIR",
        type=click.Path(file_okay=False),
        callback=_folder,
        default=default,
        show_default=True,
        help="Where to write. Files that opboard did not write are left alone.",
    )


def warn(warnings: list[str]) -> None:
    from opboard.render.terminal import printable

    for warning in warnings:
        click.echo(f"Warning: {printable(warning)}", err=True)


@click.command()
@history_option
@out_option("site-src")
@settings_option
def render(history_location: str, out: Path, settings_file: Path | None) -> None:
    """Write the Markdown and a mkdocs.yml, for any builder."""
    from opboard.render.site.build.standalone import write_project
    from opboard.render.site.site import load_site
    from opboard.settings import load_settings

    site = load_site(history_location, load_settings(settings_file), progress)
    warn(write_project(site, out, progress))
    say(f"Wrote the site's sources. Build them with: mkdocs build -f {out / 'mkdocs.yml'}")
