"""`opboard init`."""

from pathlib import Path
from textwrap import fill

import click

from opboard.cli.output import say


@click.command()
@click.argument(
    "ci", type=click.Choice(["github", "gitlab"], case_sensitive=False), default="github"
)
@click.option(
    "--workflow",
    metavar="FILE",
    default="",
    help="The GitHub workflow that runs the tests.  [default: the likeliest, else a new one]",
)
@click.option(
    "--history",
    "bucket",
    metavar="URL",
    default="",
    help="Keep the history under this s3:// URL.  [default: on the branch opboard-history]",
)
@click.option(
    "--install",
    "requirement",
    metavar="REQUIREMENT",
    default="",
    help="What pip installs in CI.  [default: a wheel of this copy, which you commit]",
)
@click.option(
    "--publish",
    type=click.Choice(["pages", "branch", "artifact"], case_sensitive=False),
    help="As the whole Pages site, as a folder of the branch gh-pages, or only as an artifact.  "
    "[default: pages, unless that could replace a site]",
)
@click.option(
    "--folder",
    metavar="PATH",
    default="status",
    show_default=True,
    help="Where the pages go inside another site.",
)
@click.option("--issues", is_flag=True, help="Keep a GitHub issue for each new family of causes.")
def init(publish: str | None, *, issues: bool, **given: str) -> None:
    """Set up this repository to publish a status site. Nothing is overwritten."""
    from opboard.scaffold.setup import Options, set_up

    setup = set_up(Path.cwd(), Options(publish=publish or "", issues=issues, **given))
    if setup.docs:
        fate = "replaces it on Pages, as asked" if setup.publish == "pages" else "keeps it"
        say(f"This repository seems to have a site, going by {setup.docs.evidence}.")
        say(f"The workflow {fate}.\n")
    say(f"In {setup.root}:")
    for name in setup.written:
        say(f"  wrote {name}")
    for name in setup.kept:
        say(f"  kept  {name}, which was there already")
    if any("opboard" in name and "/" in name for name in setup.kept):
        say("To upgrade opboard's own CI files, delete them all and run this again.")
    say("\nWhat is left to do:")
    for number, step in enumerate(setup.steps, 1):
        say(fill(f"  {number}. {step}", 100, subsequent_indent="     ", break_on_hyphens=False))
