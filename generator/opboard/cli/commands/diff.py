"""`opboard diff`."""

from pathlib import Path

import click

from opboard.cli.options import backend_option, format_option, history_option, settings_option
from opboard.cli.output import progress, write_result


@click.command()
@click.argument("base_name", metavar="BASE")
@click.argument("head_name", metavar="HEAD")
@format_option("table", "json", "markdown", meaning="markdown is the pull request report.")
@backend_option
@history_option
@settings_option
def diff(
    base_name: str,
    head_name: str,
    form: str,
    backend: str,
    history_location: str,
    settings_file: Path | None,
) -> None:
    """Compare two runs.

    BASE and HEAD are each a report, a log, a folder, an archive, or the id or release label of a
    stored run.
    """
    from opboard.read.parsing import parse_if_path

    runs = [parse_if_path(name) for name in (base_name, head_name)]

    from opboard.load.gate import load_comparison, load_decision
    from opboard.load.runs import find_runs
    from opboard.render.github.report import pull_request_report
    from opboard.render.terminal.diff import diff_json, diff_table
    from opboard.settings import load_settings

    settings = load_settings(settings_file)
    base, head = find_runs(runs, history_location, settings, backend=backend, progress=progress)
    if form == "markdown":
        text = pull_request_report(load_decision(head, base, history_location, settings), settings)
    elif form == "json":
        text = diff_json(base, load_comparison(base, head, history_location, settings))
    else:
        text = diff_table(base, load_comparison(base, head, history_location, settings), settings)
    write_result(text)
