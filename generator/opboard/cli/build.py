"""`opboard build`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from opboard.cli.ingest import describe_ingest, run_options
from opboard.cli.options import config_option, history_option
from opboard.cli.output import say
from opboard.cli.progress import progress
from opboard.cli.render import out_option, warn

if TYPE_CHECKING:
    from opboard.records import Origin, RunInfo


@click.command()
@click.argument("inputs", metavar="[INPUT]...", nargs=-1)
@history_option
@out_option("site")
@click.option("--allow-empty", is_flag=True, help="With no stored run, build a site that says so.")
@run_options
@config_option
def build(
    inputs: tuple[str, ...],
    history_location: str,
    out: Path,
    config_file: Path | None,
    run: "RunInfo",
    origin: "Origin",
    *,
    allow_empty: bool,
) -> None:
    """Store INPUT as one run, if given, and build the site.

    INPUT is a report, a log, a folder, an archive, or - for standard input.
    """
    from opboard.read.parsing import Parsing

    parsing = Parsing(inputs) if inputs else None

    from opboard.history.ingest import UNDECLARED, UNNAMED, ingest
    from opboard.settings import load_config

    settings = load_config(config_file)
    stored = None
    if not inputs and (run, origin) != (UNNAMED, UNDECLARED):
        raise click.UsageError("--run, --commit and their like describe INPUT, and none is given.")
    if parsing:
        stored = ingest(
            parsing, history_location, settings, run=run, origin=origin, progress=progress
        )
        say(describe_ingest(stored))

    from opboard.history import History
    from opboard.plugin.build import build_empty_site, build_site
    from opboard.render.site.site import load_site
    from opboard.render.terminal import printable

    if allow_empty and not History(history_location).runs():
        warn(build_empty_site(settings, out))
        say(f"No runs are stored yet, and {out / 'index.html'} says so.")
        return
    site = load_site(history_location, settings, progress)
    warn(build_site(site, out, progress))
    if stored and stored.info.id != site.run.info.id:
        shown = f"The site opens with run {site.run.info.id}, the newest of its branch and series"
        say(printable(f"{shown}, and not with {stored.info.id}:"))
    say(printable(site.verdict))
    say(f"Built the site. Open {out / 'index.html'}")
