"""`opboard render`."""

from pathlib import Path

import click

from opboard.cli.options import history_option, out_option, settings_option
from opboard.cli.output import progress, say, warn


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
