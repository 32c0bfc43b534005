"""What users put in an entry comes back as they gave it."""

from datetime import UTC, datetime, timedelta

import pytest

from opboard.load.known.file import load_known
from opboard.settings import Settings
from support.commands import command
from support.pages import Html
from support.reports import suite, write


@pytest.fixture(autouse=True)
def _in_a_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_failure(folder, name):
    cases = f'<testcase name="{name}"><failure message="No"/></testcase><testcase name="ok"/>'
    write(folder, {"reports/junit.xml": suite(cases)})


@pytest.mark.parametrize("line_end", ["\u2028", "\u2029", "\x85"])
def test_any_line_end_can_be_added(tmp_path, line_end):
    write_failure(tmp_path, f"a{line_end}b")
    command("known", "add", "reports", "--reason", f"c{line_end}d")
    assert [entry.reason for entry in load_known(Settings())] == [f"c{line_end}d"]
    command("gate", "reports")


def test_an_entry_that_expired_after_the_latest_run_is_stale_on_the_site(tmp_path):
    write_failure(tmp_path, "test_a")
    run, expiry = (datetime.now(UTC).date() - timedelta(days) for days in (9, 2))
    (tmp_path / "known-failures.yml").write_text(
        f"- {{name: test_a, reason: r, expires: {expiry}}}"
    )
    command("build", "reports", "--time", run)
    stale, current = Html(tmp_path / "site/known.html").text.split("Entries that still hold")
    assert "expired" in stale
    assert current.split()[0] == "None."
