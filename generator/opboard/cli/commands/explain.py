"""`opboard explain`."""

import click

from opboard.cli.output import say
from opboard.render.text.troubleshooting import entries


@click.command()
@click.argument("codes", metavar="CODE...", nargs=-1, required=True, type=click.Choice(entries()))
def explain(codes: tuple[str, ...]) -> None:
    """Say what a problem means and what to do about it."""
    texts = entries()
    say("\n\n".join(f"{code}\n\n{texts[code]}" for code in codes))
