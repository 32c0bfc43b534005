"""Runs that were stopped, and jobs that failed for more than their tests."""

import json
import re
import shutil
from pathlib import Path

import pytest

from opboard.analyse.completeness.stops import may_be_stops
from support.commands import command
from support.nights import WRONG, case, run_of, store, write_report
from support.real_pytest import run_pytest

SUITE = """
import os
import pytest

@pytest.mark.parametrize("n", range(int(os.environ["SIZE"])))
def test_it(n):
    if os.environ["INTERRUPT"] == str(n):
        pytest.exit("interrupted")
    assert os.environ["FAIL"] != str(n)
"""
# By name: pytest's options, the number of tests, the one that fails, and the one that ends the run.
RUNS = {
    "whole": ("-q", 100, None, None),
    "shorter": ("-q", 85, None, None),
    "much-shorter": ("-q", 70, None, None),
    "interrupted": ("-q", 100, None, 85),
    "stopped": ("-x", 100, 3, None),
    "last-fails": ("-vx", 4, 3, None),
}


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    """A folder for each of `RUNS`, with what pytest itself wrote."""
    folder = tmp_path_factory.mktemp("real")
    (folder / "test_app.py").write_text(SUITE)
    for name, (option, *numbers) in RUNS.items():
        with pytest.MonkeyPatch.context() as patch:
            for variable, number in zip(("SIZE", "FAIL", "INTERRUPT"), numbers, strict=True):
                patch.setenv(variable, str(number))
            log = run_pytest(folder, option, f"--junitxml={name}/junit.xml")
        (folder / name / "pytest.log").write_text(log)
    return folder


@pytest.mark.parametrize(
    ("base", "head", "without_log", "with_log"),
    [
        ("whole", "interrupted", 1, 1),
        ("whole", "shorter", 1, 0),
        ("whole", "much-shorter", 1, 1),
        ("stopped", "stopped", 1, 1),
        ("last-fails", "last-fails", 1, 0),
    ],
)
def test_a_log_tells_a_stop_from_an_end(real, base, head, without_log, with_log):
    command("gate", real / head / "junit.xml", "--base", real / base, status=without_log)
    command("gate", real / head, "--base", real / base, status=with_log)


def test_the_log_of_other_tests_shows_nothing(real):
    shutil.copytree(real / "last-fails", "head", ignore=shutil.ignore_patterns("*.xml"))
    write_report(Path("head/other.xml"), [case("test_a", "pass"), case("test_b", WRONG)])
    assert "add the log" in command("gate", "head", "--base", "head", status=1).stdout


def test_a_log_that_comes_later_ends_the_loss(real):
    nights = [real / "whole/junit.xml", real / "shorter/junit.xml", real / "shorter"]
    for number, night in enumerate(nights):
        copy = Path(f"files-{number}")
        copy.mkdir()
        for file in night.iterdir() if night.is_dir() else [night]:
            (copy / file.name).write_text(re.sub(r' timestamp="[^"]*"', "", file.read_text()))
        store("history", copy, number)
    command("gate", "night-1", status=1)
    command("gate", "night-2")


@pytest.mark.parametrize(
    ("file", "results", "status"),
    [
        ("junit.xml", ["pass", WRONG], 1),
        ("junit.xml", [WRONG], 1),
        ("junit.xml", [WRONG, "pass"], 0),
        ("junit.xml", [WRONG, "skip"], 0),
        ("junit.xml", [WRONG, WRONG], 0),
        ("TEST-one.Class.xml", ["pass", WRONG], 0),
    ],
)
def test_an_only_failure_that_ends_its_report_has_no_excuse(known_file, file, results, status):
    report = write_report(Path(file), [case(f"test_{n}", r) for n, r in enumerate(results)])
    command("gate", report, "--base", report, status=status)
    known_file.write_text("- {name: 'test_*', reason: later}")
    command("gate", report, status=status)


def test_a_passing_last_test_is_no_stop():
    assert may_be_stops(run_of(write_report(Path("r.xml"), [case("test_a", "pass")]))).is_empty()


def test_pytorchs_report_of_one_process_may_end_with_its_failure():
    cases = [case("test_a", "pass"), case("test_b", WRONG)]
    write_report(Path("test-reports/python-pytest/test_ops/test_ops-1a2b3c4d5e6f7a8b.xml"), cases)
    command("gate", "test-reports", "--base", "test-reports")


def test_allowing_a_module_to_fail_does_not_allow_the_suites_that_it_stopped():
    error = '<testcase classname="" name="test_a"><error message="collection failure"/></testcase>'
    both = [case("test_x", "pass", module) for module in ("test_a", "test_b")]
    for name, cases in {"base": both, "some": [error, both[1]], "none": [error]}.items():
        write_report(Path(name, "cpu/junit.xml"), both)
        write_report(Path(name, "cuda/junit.xml"), cases)
    command("gate", "some", "--base", "base", "--allow-missing", "test_a")
    command("gate", "none", "--base", "base", "--allow-missing", "test_a", status=1)


def job(folder, result, steps, message=""):
    """A collected run of one job. `steps` is None for a job that passed."""
    write_report(Path(folder, "ci/junit.xml"), [case("test_x", result), case("test_y", "pass")])
    status = "passed" if steps is None else "failed"
    jobs = [{"name": "ci", "status": status, "failed_steps": steps or [], "message": message}]
    manifest = {"run": {}, "origins": {"ci": {"job": "ci"}}, "jobs": jobs}
    Path(folder, "opboard-run.json").write_text(json.dumps(manifest))
    return folder


@pytest.mark.parametrize(
    ("base", "head", "status"),
    [
        pytest.param(None, (WRONG, ["test"]), 0, id="one step, with no base"),
        pytest.param(None, (WRONG, ["test", "docs"]), 1, id="two steps, with no base"),
        pytest.param((WRONG, ["test"]), (WRONG, ["test"]), 0, id="the same step"),
        pytest.param((WRONG, ["test"]), (WRONG, ["test", "docs"]), 1, id="a second step"),
        pytest.param((WRONG, ["test"]), (WRONG, ["docs"]), 1, id="another step"),
        pytest.param((WRONG, ["test", "docs"]), (WRONG, ["test", "docs"]), 0, id="the same two"),
        pytest.param((WRONG, None), (WRONG, ["docs"]), 1, id="tests never fail the job"),
        pytest.param(("pass", None), (WRONG, ["test"]), 0, id="the tests began to fail"),
        pytest.param(("pass", None), (WRONG, ["test", "docs"]), 1, id="and so did a step"),
        pytest.param(("pass", ["docs"]), (WRONG, ["test", "docs"]), 0, id="beside an old step"),
        pytest.param((WRONG, []), (WRONG, ["test"]), 0, id="the base names no steps"),
        pytest.param((WRONG, []), (WRONG, ["test", "docs"]), 1, id="so it excuses no second"),
        pytest.param(("pass", ["docs"], "Killed"), ("pass", ["docs"], "Killed"), 0, id="alike"),
        pytest.param(("pass", ["docs"], "Killed"), ("pass", ["lint"], "Killed"), 1, id="elsewhere"),
        pytest.param(("pass", ["docs"], "Killed"), ("pass", ["docs"], "Bus error"), 1, id="unlike"),
        pytest.param(("pass", ["docs"]), ("pass", ["docs"]), 1, id="with no message"),
    ],
)
def test_a_failed_job_is_judged_by_its_steps(known_file, base, head, status):
    known_file.write_text("- {name: test_x, reason: later}")
    against = ["--base", job("base", *base)] if base else []
    command("gate", job("head", *head), *against, status=status)


def test_a_job_that_the_base_lacks_is_new():
    base = write_report(Path("base/junit.xml"), [case("test_x", "pass"), case("test_y", "pass")])
    command("gate", job("head", "pass", ["docs"], "Killed"), "--base", base, status=1)


def test_old_failures_do_not_excuse_a_job_that_was_cancelled():
    manifest = Path(job("head", WRONG, ["test"]), "opboard-run.json")
    manifest.write_text(manifest.read_text().replace('"failed"', '"error"'))
    command("gate", "head", "--base", job("base", WRONG, ["test"]), status=1)
