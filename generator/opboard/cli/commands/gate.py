"""`opboard gate`."""

import sys
from pathlib import Path

import click

from opboard.cli.options import backend_option, format_option, history_option, settings_option
from opboard.cli.output import progress, write_result


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option("--base", "base_name", metavar="BASE", help="An input or stored run to compare with.")
@click.option(
    "--allow-failures",
    "failures",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Pass with up to N failures that nothing accounts for.",
)
@click.option(
    "--allow-missing",
    "suites",
    multiple=True,
    metavar="SUITE",
    help="Let this suite be missing or fail to load. Can be repeated.",
)
@click.option(
    "--series",
    default="",
    metavar="NAME",
    help="The stored runs to judge files by.  [default: the CI workflow's]",
)
@format_option("table", "json")
@backend_option
@history_option
@settings_option
def gate(
    inputs: tuple[str, ...],
    base_name: str | None,
    failures: int,
    suites: tuple[str, ...],
    series: str,
    form: str,
    backend: str,
    history_location: str,
    settings_file: Path | None,
) -> None:
    """Exit 1 for an incomplete run or a new failure.

    A failure is not new if it is in known-failures.yml, fails the same way in BASE, or is a flake:
    the test has failed that way before, and chance explains its present streak.
    """
    from opboard.read.parsing import name_or_inputs, parse_if_path

    names = [name_or_inputs(inputs), *([base_name] if base_name else [])]
    runs = [parse_if_path(name) for name in names]

    from opboard.analyse.gate.decision import Allowed
    from opboard.load.gate import in_series, load_decision
    from opboard.load.runs import find_runs
    from opboard.render.terminal.gate import gate_json, gate_text
    from opboard.settings import load_settings

    settings = load_settings(settings_file)
    head, *bases = find_runs(runs, history_location, settings, backend=backend, progress=progress)
    head = in_series(head, series, history_location)
    base = bases[0] if bases else None
    decision = load_decision(head, base, history_location, settings, Allowed(failures, suites))
    write_result(gate_json(decision) if form == "json" else gate_text(decision, settings))
    sys.exit(0 if decision.passes() else 1)
