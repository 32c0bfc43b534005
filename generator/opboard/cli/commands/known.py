"""`opboard known`."""

from collections.abc import Callable
from datetime import datetime
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from opboard.cli.options import (
    backend_option,
    format_option,
    history_option,
    settings_option,
    time_value,
)
from opboard.cli.output import progress, write_result

if TYPE_CHECKING:
    from opboard.load.known.tasks import ChosenRun, EntryOptions

Command = Callable[..., None]


def _with_run(command: Command) -> Command:
    """Add the arguments that choose a run, and pass them on as `chosen`."""

    @click.argument("inputs", metavar="[RUN]...", nargs=-1)
    @history_option
    @settings_option
    @wraps(command)
    def wrapper(
        inputs: tuple[str, ...],
        history_location: str,
        settings_file: Path | None,
        backend: str = "",
        **others: Any,  # noqa: ANN401 - the command's own options
    ) -> None:
        from opboard.load.known.tasks import ChosenRun
        from opboard.settings import load_settings

        settings = load_settings(settings_file)
        command(chosen=ChosenRun(inputs, history_location, settings, backend, progress), **others)

    return wrapper


def _with_entry_options(command: Command) -> Command:
    """Add the options that describe new entries, and pass them on as `options`."""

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
        from opboard.load.known.tasks import EntryOptions

        command(
            options=EntryOptions(reason, issue, expires.date() if expires else None, deselected),
            **others,
        )

    return wrapper


def _note(lines: list[str]) -> None:
    for line in lines:
        click.echo(line, err=True)


@click.group()
def known() -> None:
    """Keep known-failures.yml, or a skip or xfail file of your own.

    RUN is a report, a log, a folder, an archive or a stored run; by default, the newest stored run.
    """


@known.command()
@click.option(
    "--cause",
    "causes",
    multiple=True,
    help="Only the failures with this cause: its id, or words of its title.",
)
@_with_entry_options
@backend_option
@_with_run
def add(chosen: "ChosenRun", options: "EntryOptions", causes: tuple[str, ...]) -> None:
    """Add a run's failures, in few entries that cover no other test."""
    from opboard.load.known.tasks import add_failures
    from opboard.render.terminal.known import added_text, not_added

    added = add_failures(chosen, options, causes)
    write_result(added_text(added.entries, chosen.settings.known_failures, added.tests))
    _note(not_added(added.passed_over, by_cause=True))


@known.command("list")
@click.option("--stale", is_flag=True, help="Only the entries that no longer hold.")
@backend_option
@_with_run
def list_entries(chosen: "ChosenRun", *, stale: bool) -> None:
    """List the entries, and how each stands in a run."""
    from opboard.load.known.tasks import entry_states
    from opboard.render.terminal.known import list_text

    run = chosen.run if chosen.exists() else None
    write_result(list_text(entry_states(chosen), run, only_stale=stale))


@known.command()
@click.option("--dry-run", is_flag=True, help="Only say what would be removed.")
@backend_option
@_with_run
def prune(chosen: "ChosenRun", *, dry_run: bool) -> None:
    """Remove what is passing again, gone, expired or failing differently."""
    from opboard.load.known import tasks
    from opboard.render.terminal.known import pruned_text

    removed = tasks.prune(chosen, dry_run=dry_run)
    write_result(pruned_text(removed, chosen.run, dry_run=dry_run))


@known.command()
@click.argument("path", metavar="FILE", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--check", is_flag=True, help="Change nothing, and exit 1 if FILE is out of date.")
@click.option(
    "--for-backend", "--backend", default="", metavar="NAME", help="The backend that FILE is for."
)
@click.option("--deselected", is_flag=True, help="FILE's tests are left out of the runs.")
@_with_run
def update(
    chosen: "ChosenRun", path: Path, for_backend: str, *, check: bool, deselected: bool
) -> None:
    """Bring a skip or xfail file of test ids up to date.

    It adds new failures under their cause, removes what passes or is gone, and keeps the rest.
    """
    from opboard.load.known.id_file import IdFile
    from opboard.load.known.tasks import update_for
    from opboard.render.terminal.known import left_out, not_added, updated_text
    from opboard.render.text.known import cause_comment

    file = IdFile(path)
    plan = update_for(file, chosen, for_backend, deselected=deselected)
    is_outdated = bool(plan.added or plan.removed)
    if is_outdated and not check:
        file.rewrite(plan.removed, {cause_comment(cause): ids for cause, ids in plan.added.items()})
    write_result(updated_text(plan, chosen.run, str(path), check=check))
    _note([*not_added(plan.passed_over), *left_out(plan.left_out, str(path))])
    if is_outdated and check:
        raise SystemExit(1)


@known.command()
@format_option(
    *("pytest", "pytest-plugin", "ids", "skip-dict", "decorate-info"),
    meaning="Arguments for `pytest @FILE`, a module for `pytest -p`, one id a line, "
    "the list of torch-xpu-ops, or PyTorch's DecorateInfo entries.",
)
@click.option("--for-backend", default="", metavar="NAME", help="Only this backend's entries.")
@backend_option
@_with_run
def export(chosen: "ChosenRun", form: str, for_backend: str) -> None:
    """Print a skip list of the tests that the entries cover."""
    from opboard.load.known.tasks import skips_for
    from opboard.render.skiplists.formats import WRITERS
    from opboard.render.terminal.known import left_out, never_seen

    skips = skips_for(chosen, for_backend)
    written = WRITERS[form](skips)
    write_result(written.text)
    _note([*never_seen(skips.idle), *left_out(written.left_out, form)])


@known.command("import")
@click.argument("source", metavar="FILE")
@click.option("--backend", default="", metavar="NAME", help="The backend that the list is for.")
@settings_option
@_with_entry_options
def import_list(
    source: str, backend: str, settings_file: Path | None, options: "EntryOptions"
) -> None:
    """Add a torch-xpu-ops skip list, which is not run, or a list of test ids."""
    from opboard.load.known import tasks
    from opboard.render.terminal.known import added_text
    from opboard.settings import load_settings

    settings = load_settings(settings_file)
    entries = tasks.import_list(source, settings, options, backend)
    write_result(added_text(entries, settings.known_failures))
