"""Short histories, told through the command line in the current folder."""

import os
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest import mock

from click.testing import CliRunner

from opboard.cli import main
from opboard.load.board import load_board
from opboard.settings import load_settings
from support.commands import command
from support.nights import WRONG, case

NIGHTLY = {"GITHUB_WORKFLOW": "nightly", "GITHUB_EVENT_NAME": "schedule"}
QUICK = {"GITHUB_WORKFLOW": "quick", "GITHUB_EVENT_NAME": "push"}
_START = datetime.now(UTC).replace(microsecond=0) - timedelta(days=100)


def day(number):
    """Day 100 is now."""
    return (_START + timedelta(days=number)).isoformat()


def healthy(count=12):
    return [case(f"test_fine_{number}", "pass") for number in range(count)]


def broken():
    return [case("test_x", WRONG), *healthy()]


EAGER = {"eager": healthy()}
BOTH = EAGER | {"inductor": healthy()}


def write(number, backends, folder="reports", *, clean=True):
    """The reports of a day, with these cases by backend."""
    if clean:
        shutil.rmtree(folder, ignore_errors=True)
    for backend, cases in backends.items():
        suite = f'<testsuite name="pytest" timestamp="{day(number)}">{"".join(cases)}</testsuite>'
        Path(folder, backend).mkdir(parents=True, exist_ok=True)
        Path(folder, backend, "junit.xml").write_text(suite)
    return folder


def in_ci(run_id, workflow):
    known = {"GITHUB_RUN_ID": str(run_id), "GITHUB_REF_NAME": "main", "GITHUB_REPOSITORY": "o/r"}
    return mock.patch.dict(os.environ, known | workflow)


def store(number, backends, *flags, workflow=None):
    """Store the run `nNUMBER`."""
    with in_ci(f"n{number}", workflow) if workflow else mock.patch.dict(os.environ):
        command("ingest", write(number, backends), "--run", f"n{number}", *flags)


def status(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False).exit_code


def board():
    return load_board("history", load_settings(None))


def site_is_green():
    latest = board().latest
    return latest.complete and not latest.counts.failing


def shown():
    return [run.info.id for run in board().runs]


def part_of(run_id):
    return min(Path("history/runs", f"run-{run_id}").glob("*.parquet"))


def cut(run_id):
    os.truncate(part_of(run_id), 500)


def alter(run_id):
    """Change the results, and leave the footer whole."""
    part = part_of(run_id)
    part.write_bytes(b"PAR1xxxx" + part.read_bytes()[8:])


def as_0_1_0():
    """A context in which parts are stored with the first format's number."""
    return mock.patch("opboard.history.parts.FORMAT", 1)
