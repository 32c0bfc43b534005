"""`opboard build`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from opboard.cli.options import history_option, out_option, settings_option
from opboard.cli.output import say, warn
from opboard.cli.run_options import run_options

if TYPE_CHECKING:
    from opboard.records import Origin, RunInfo


@click.command()
@click.argument("inputs", metavar="[INPUT]...", nargs=-1)
@history_option
@out_option("site")
@click.option("--allow-empty", is_flag=True, help="With no stored run, build a site that says so.")
@run_options
@settings_option
def build(
    inputs: tuple[str, ...],
    history_location: str,
    out: Path,
    settings_file: Path | None,
    run: "RunInfo",
    origin: "Origin",
    *,
    allow_empty: bool,
) -> None:
    """Store INPUT as one run, if given, and build the site.

    INPUT is a report, a log, a folder, an archive, or - for standard input.
    """
    from opboard.cli.build_steps import build_from_history, store
    from opboard.cli.unchanged import Steps
    from opboard.records import Origin, RunInfo

    steps, stored = Steps(history_location), None
    if inputs:
        stored = steps.unless_done(store, settings_file, inputs, run, origin)
        say(stored.text)
    elif (run, origin) != (RunInfo(), Origin(attempt=0)):
        raise click.UsageError("--run, --commit and their like describe INPUT, and none is given.")
    built = steps.unless_done(build_from_history, settings_file, out, allow_empty=allow_empty)
    warn(built.warnings)
    if stored and stored.run_id != built.run_id:
        from opboard.render.text.lines import printable

        shown = f"The site opens with run {built.run_id}, the newest of its branch and series"
        say(printable(f"{shown}, and not with {stored.run_id}:"))
    say(built.text)
