"""Jobs that each ingest a file of the same name into one run."""

from pathlib import Path

import pytest

from opboard.load.board import load_board
from opboard.settings import Settings
from support.commands import command
from support.nights import DTYPES, OPS, STICKY, case, name_of, write_report

FLAGS = {
    "backends": ("--backend=eager", "--backend=inductor"),
    "shards": ("--shard=1/2", "--shard=2/2"),
    "jobs": ("--job=one", "--job=two"),
    "nothing": ("--branch=main", "--branch=main"),
}


def job(ops, *flags, run="1", cut=False, poisoned=()):
    results = {name_of(op, d): STICKY if op in poisoned else "pass" for op in ops for d in DTYPES}
    report = write_report(Path("work/report.xml"), map(case, results, results.values()))
    if cut:
        report.write_bytes(report.read_bytes()[:-200])
    return command("ingest", report, "--run", run, "--time", f"2026-01-0{run}", *flags).stdout


def latest():
    return load_board("history", Settings()).latest


@pytest.mark.parametrize(("first", "second"), FLAGS.values(), ids=FLAGS)
def test_only_its_own_retry_mends_a_job(first, second):
    job(OPS[:6], first, cut=True)
    job(OPS[6:], second)
    job(OPS[6:], second, "--attempt=2")
    assert [problem.kind for problem in latest().problems] == ["cut"]
    job(OPS[:6], first, "--attempt=2")
    assert (latest().complete, latest().counts.passed) == (True, 96)


@pytest.mark.parametrize(("first", "second"), FLAGS.values(), ids=FLAGS)
def test_a_small_job_is_missed(first, second):
    job(OPS[:11], first)
    job(OPS[11:], second)
    job(OPS[:11], first, run="2")
    assert not latest().complete


@pytest.mark.parametrize(("first", "second"), FLAGS.values(), ids=FLAGS)
def test_fallout_is_found_in_its_own_job(first, second):
    job(OPS[:6], first, poisoned=OPS[4:6])
    job(OPS[6:], second)
    assert [(f.first_test, f.victims) for f in latest().fallouts] == [(name_of("log", "bool"), 15)]


def test_other_results_under_one_id_are_pointed_out():
    assert "already had" not in job(OPS)
    assert "already had other results for 8 tests" in job(OPS, poisoned=["abs"])


def test_a_job_that_first_reports_on_its_retry_mends_no_other():
    job(OPS[:6], cut=True)
    job(OPS[6:], "--attempt=2")
    assert not latest().complete


def test_a_retry_mends_a_job_that_had_no_test_to_show():
    job(OPS[6:])
    unloaded = (
        '<testcase classname="" name="a.test_b"><error message="collection failure"/></testcase>'
    )
    command("ingest", write_report(Path("work/report.xml"), [unloaded]), "--run=1")
    assert not latest().complete
    job(OPS[:6], "--attempt=2")
    assert (latest().complete, latest().counts.tests) == (True, 96)
