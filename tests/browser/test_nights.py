"""Reading an earlier night, and the commands that a test's timeline offers."""

import json
import shlex
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from opboard.render.site import urls
from opboard.settings import Settings
from support.browsing import fact, follow, ready, tally
from support.nights import case, store, write_report
from support.pages import build

MATMUL = "test_matches_reference_matmul_cuda_float32"
MODE = "it's $(fast)"
SUITE = f"""import os, pathlib, pytest

@pytest.mark.parametrize("case", ["a 'b' $c"])
def test_sum(case):
    assert os.environ["MODE"] != {MODE!r} or int(pathlib.Path("version").read_text()) < 3
"""


def test_a_finding_of_an_earlier_night_opens_its_own_tests_and_error(visit, example_site):
    kept = json.loads((example_site / "api/runs/night-2.json").read_text())
    page = visit(urls.run("night-2"))
    follow(page, "The error")
    assert tally(page) == f"{kept['findings'][0]['count']} tests of one finding"
    expect(page.locator(".chosen-run")).to_have_text("failed in night-2, 2 Mar 2026")
    expect(page.locator("pre.message")).to_contain_text("Mismatched elements")
    expect(page.locator(".trace pre")).to_contain_text("Traceback")
    expect(page.get_by_text("The latest run is incomplete")).to_be_hidden()
    ready(page).get_by_role("button", name="Clear filters").click()
    expect(page.get_by_role("button", name="461 failing")).to_be_visible()
    assert kept["total"] == len(kept["failures"]) == 461


def test_a_timeline_shows_each_nights_error_and_what_changed(visit):
    page = ready(visit(urls.explorer(q=MATMUL, backend="eager", op="matmul")))
    expect(page.locator(".history label")).to_have_text(["1 Mar", "2 Mar", "3 Mar", "4 Mar"])
    expect(page.locator(".chosen-run")).to_contain_text("passed in night-4")
    page.get_by_role("radio", name="night-2, 2 Mar 2026: failed").check()
    expect(page.locator("pre.message")).to_contain_text("Mismatched elements")
    expect(fact(page, "allow_tf32")).to_have_text("0 → 1")
    commits = page.get_by_role("link", name="c1..c2")
    expect(commits).to_have_attribute("href", "https://git.example.org/c1...c2")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".chosen-run")).to_contain_text("failed in night-3")
    expect(page.locator(".result")).to_contain_text("a trace only for the tests that changed")
    expect(fact(page, "First bad run")).to_have_text("night-2, 2 Mar 2026")


def test_a_history_bar_has_its_date_and_opens_its_run(visit):
    page = visit(urls.op("matmul"))
    page.get_by_title("night-2, 2 Mar 2026: failed").first.click()
    expect(page.locator("h1")).to_have_text("Run night-2")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A repository whose third commit breaks a test, and the site of three of its nights."""
    folder = tmp_path_factory.mktemp("project")
    (folder / "test_ops.py").write_text(SUITE)
    shell(folder, "git init -q && git add .")
    commits = []
    for version in range(1, 5):
        (folder / "version").write_text(str(version))
        shell(
            folder, f"git add version && git -c user.name=a -c user.email=a@b commit -qm v{version}"
        )
        commits.append(shell(folder, "git rev-parse HEAD").stdout.strip())
    nights = [("pass", 0, MODE), ("AssertionError: too new", 3, MODE), ("pass", 3, "exact")]
    for number, (result, commit, mode) in enumerate(nights, 1):
        reports = folder / f"night-{number}"
        write_report(reports / "a.xml", [case("test_sum[a 'b' $c]", result, "test_ops")])
        (reports / "environment.txt").write_text(f"mode={mode}\n")
        if number == 2:
            (reports / "empty.xml").touch()
        store(folder / "history", reports, number, commit=commits[commit])
    python = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {shlex.quote(sys.executable)}"
    return build(
        folder, Settings(rerun=f"MODE={{env.mode}} {python} -m pytest {{node_id}}")
    ), commits


def shell(folder, line):
    return subprocess.run(
        ["sh", "-c", line], cwd=folder, capture_output=True, text=True, check=False
    )


def test_copied_commands_rerun_a_night_and_find_the_commit(open_site, project):
    site, commits = project
    page = ready(open_site(site, urls.EXPLORER))
    page.evaluate("navigator.clipboard.writeText = async (text) => (window.copied = text)")

    def run_copied(button):
        page.get_by_role("button", name=button).click()
        return shell(site.parent, page.evaluate("copied")).stdout

    assert "1 passed" in run_copied("Copy command")
    page.get_by_role("radio", name="night-2").check()
    expect(page.locator("pre.message")).to_have_text("AssertionError: too new")
    assert "1 failed" in run_copied("Copy command")
    assert f"{commits[2]} is the first bad commit" in run_copied("Copy bisect")


def test_the_explorer_says_that_an_earlier_run_is_incomplete(open_site, project):
    page = ready(open_site(project[0], urls.explorer(run="night-2")))
    expect(page.locator("#explorer .notice")).to_contain_text("Run night-2 is incomplete")
