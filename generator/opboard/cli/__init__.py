"""The command line: arguments, progress and exit codes."""

import atexit
import gc
import os
import sys
from importlib import import_module

import click

from opboard.errors import OpboardError

# Each is the function of that name in the module of that name in `commands/`.
COMMANDS = (
    "build",
    "ingest",
    "render",
    "show",
    "diff",
    "gate",
    "explain",
    "known",
    "tolerances",
    "support",
    "comment",
    "notify",
    "issues",
    "collect",
    "sync",
    "deploy",
    "init",
    "history",
)


class UnusableInput(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    """Loads only the command that runs."""

    def list_commands(self, ctx: click.Context) -> list[str]:  # noqa: ARG002
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:  # noqa: ARG002
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"opboard.cli.commands.{cmd_name}")
        command: click.Command = getattr(module, cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except OpboardError as error:
            from opboard.render.text.problems import error_message

            raise UnusableInput(error_message(error)) from error
        except OSError as error:
            message = ": ".join(str(part) for part in (error.filename, error.strerror) if part)
            raise UnusableInput(f"{message or error}.") from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="opboard")
def main() -> None:
    """Turn the reports of a large test suite into a status site."""
    _tune_for_one_short_job()


def _tune_for_one_short_job() -> None:
    """Tune the whole process for speed, which the API must not do to its caller."""
    # A command makes many objects and hardly a cycle.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)  # or the exit collects what the system frees anyway
    # Threads that wait for polars get back to it sooner.
    sys.setswitchinterval(0.001)
    # polars' allocator hands freed pages back at once, and faulting them in again is slow.
    os.environ.setdefault("_RJEM_MALLOC_CONF", "dirty_decay_ms:5000,oversize_threshold:0,narenas:1")
