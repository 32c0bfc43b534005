"""`opboard known`."""

from collections.abc import Callable
from datetime import datetime
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from opboard.cli.ingest import time_value
from opboard.cli.options import backend_option, config_option, history_option
from opboard.cli.output import format_option, write_result
from opboard.cli.progress import progress
from opboard.render.terminal import printable

if TYPE_CHECKING:
    from opboard.load.known_tasks import Evidence, Terms

Command = Callable[..., None]


def _with_evidence(command: Command) -> Command:
    @click.argument("inputs", metavar="[RUN]...", nargs=-1)
    @backend_option
    @history_option
    @config_option
    @wraps(command)
    def wrapper(
        inputs: tuple[str, ...],
        backend: str,
        history_location: str,
        config_file: Path | None,
        **others: Any,  # noqa: ANN401 - the command's own options
    ) -> None:
        from opboard.load.known_tasks import Evidence
        from opboard.settings import load_config

        settings = load_config(config_file)
        command(evidence=Evidence(inputs, history_location, settings, backend, progress), **others)

    return wrapper


def _with_terms(command: Command) -> Command:
    @click.option("--reason", default="", help="Why they fail.  [default: the error or comment]")
    @click.option("--issue", default="", metavar="URL", help="Where they are tracked.")
    @click.option(
        "--expires", callback=time_value, metavar="DATE", help="The last day to accept them."
    )
    @click.option("--deselected", is_flag=True, help="They will be left out of the runs.")
    @wraps(command)
    def wrapper(
        *,
        reason: str,
        issue: str,
        expires: datetime | None,
        deselected: bool,
        **others: Any,  # noqa: ANN401 - the command's own options
    ) -> None:
        from opboard.load.known_tasks import Terms

        command(
            terms=Terms(reason, issue, expires.date() if expires else None, deselected), **others
        )

    return wrapper


@click.group()
def known() -> None:
    """Keep known-failures.yml, and make skip lists from it.

    RUN is a report, a log, a folder, an archive or a stored run; by default, the newest stored run.
    """


@known.command()
@click.option(
    "--cause",
    "causes",
    multiple=True,
    help="Only the failures with this cause: its id, or words of its title.",
)
@_with_terms
@_with_evidence
def add(evidence: "Evidence", terms: "Terms", causes: tuple[str, ...]) -> None:
    """Add a run's failures, in few entries that cover no other test."""
    from opboard.load.known_tasks import add_failures
    from opboard.render.terminal.known import added_text

    added = add_failures(evidence.run(), evidence.settings, terms, causes)
    write_result(added_text(added.entries, evidence.settings.known_failures, added.tests))
    if added.passed_over:
        what = "a suite's failure to load, or fallout, which only --cause adds"
        click.echo(f"Not added: {added.passed_over:,} that are {what}.", err=True)


@known.command("list")
@click.option("--stale", is_flag=True, help="Only the entries that no longer hold.")
@_with_evidence
def list_entries(evidence: "Evidence", *, stale: bool) -> None:
    """List the entries, and how each stands in a run."""
    from opboard.analyse.known import review
    from opboard.load.gate import today
    from opboard.load.known_file import load_known
    from opboard.render.terminal.known import list_text

    entries = load_known(evidence.settings)
    run = evidence.run() if evidence.exists() else None
    standings = review(entries, run, today())
    write_result(list_text(standings, run, only_stale=stale))


@known.command()
@click.option("--dry-run", is_flag=True, help="Only say what would be removed.")
@_with_evidence
def prune(evidence: "Evidence", *, dry_run: bool) -> None:
    """Remove what is passing again, gone, expired or failing differently."""
    from opboard.load import known_tasks
    from opboard.render.terminal.known import pruned_text

    run = evidence.run()
    removed = known_tasks.prune(run, evidence.settings, dry_run=dry_run)
    write_result(pruned_text(removed, run, "Would remove" if dry_run else "Removed"))


@known.command()
@format_option(
    *("pytest", "pytest-plugin", "skip-dict", "decorate-info"),
    meaning="Arguments for `pytest @FILE`, a module for `pytest -p`, the list of torch-xpu-ops, "
    "or PyTorch's DecorateInfo entries.",
)
@click.option("--for-backend", default="", metavar="NAME", help="Only this backend's entries.")
@_with_evidence
def export(evidence: "Evidence", form: str, for_backend: str) -> None:
    """Print a skip list of the tests that the entries cover."""
    from opboard.load.known_tasks import skips_for
    from opboard.render.skiplists import WRITERS
    from opboard.render.text.gate import describe_entry

    skips = skips_for(evidence, for_backend)
    text, left_out = WRITERS[form](skips)
    write_result(text)
    for entry in skips.idle:
        matches = printable(describe_entry(entry))
        click.echo(f"Left out, as no run shows its tests: {matches}", err=True)
    for name in left_out:
        click.echo(f"Left out, as {form} cannot skip it alone: {printable(name)}", err=True)


@known.command("import")
@click.argument("source", metavar="FILE")
@click.option("--backend", default="", metavar="NAME", help="The backend that the list is for.")
@config_option
@_with_terms
def import_list(source: str, backend: str, config_file: Path | None, terms: "Terms") -> None:
    """Add a torch-xpu-ops skip list, which is not run, or a list of test ids."""
    from opboard.load import known_tasks
    from opboard.render.terminal.known import added_text
    from opboard.settings import load_config

    settings = load_config(config_file)
    entries = known_tasks.import_list(source, settings, terms, backend)
    write_result(added_text(entries, settings.known_failures))
