"""Public reports of many producers, and the project's own recorded nights."""

import csv
import gzip
from collections import Counter

import polars as pl
import pytest
from junitparser import Failure, JUnitXml, Skipped

from opboard.errors import InputError
from opboard.load.runs import read_run
from opboard.records import STATUSES
from opboard.settings import Settings
from support.reports import counts, read

FOUR = ("passed", "failed", "error", "skipped")
# Whole files that tell of tests which never started, or whose header counts results that it lacks.
INCOMPLETE = {
    "go-junit-report/013-report.xml",
    "jenkins-junit/junit-report-empty-testcasename.xml",
    "junit2html/junit-testrun.xml",
}
# The table counts as passed a test that googletest 1.10 skipped with result="skipped" alone.
CORRECTED = {"jenkins-xunit/googletest/testcase4/input.xml": {"passed": 17, "skipped": 3}}


def rows_of(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def four_counts(statuses):
    plain = {"xfailed": "skipped", "xpassed": "passed"}
    found = Counter(plain.get(status, status) for status in statuses)
    return [found[status] for status in FOUR]


def outcome(path):
    try:
        reading = read(path)
    except InputError:
        return [0] * 4, "refused"
    return four_counts(reading.results["status"]), "partial" if reading.facts.problems else "ok"


def test_public_files(shared):
    allowed = {"refuse": {"refused"}, "empty": {"refused", "partial"}}
    wrong = {}
    for row in rows_of(shared / "data/junit/expected.tsv"):
        row.update(CORRECTED.get(row["path"], {}))
        found, verdict = outcome(shared / "data/junit" / row["path"])
        expected = "partial" if row["path"] in INCOMPLETE else row["verdict"]
        if found != [int(row[s]) for s in FOUR] or verdict not in allowed.get(expected, {expected}):
            wrong[row["path"]] = found, verdict
    assert wrong == {}


def test_pytorch_folders(shared):
    rows = rows_of(shared / "data/junit/expected-merged.tsv")
    runs = {
        row["dir"]: read_run([str(shared / "data/junit" / row["dir"])], Settings()) for row in rows
    }
    assert {name: four_counts(run.tests["status"]) for name, run in runs.items()} == {
        row["dir"]: [int(row[status]) for status in FOUR] for row in rows
    }


def test_reports_that_other_tools_misread(shared):
    found, expected = {}, {}
    for row in rows_of(shared / "data/reports/expected.tsv"):
        if row["input"].endswith("/xml"):
            reading = read(shared / "data/reports" / row["input"])
            tally = counts(reading) + Counter(flaky=reading.results["flaky"].sum())
            keys = (*STATUSES, "flaky")
            found[row["input"]] = [tally[key] for key in keys], not reading.facts.problems
            expected[row["input"]] = [int(row[key]) for key in keys], row["complete"] == "yes"
    assert found == expected


def test_night_one_reads_the_same_from_its_reports_and_its_logs(examples):
    reading = read(examples / "pytorch/night-1.tar.xz")
    sides = reading.results.with_columns(
        pl.col("source").str.replace(r"\.\w+$", ""),
        pl.col("status").replace("xpassed", "passed"),
        is_log=pl.col("source").str.ends_with(".log"),
    ).partition_by("is_log", as_dict=True)
    columns = ["source", "suite", "classname", "name", "status", "flaky", "attempts"]
    reports, logs = (sides[is_log,].select(columns).sort(columns) for is_log in (False, True))
    assert reports.equals(logs)
    assert (len(reports), reports["flaky"].sum()) == (22_022, 20)
    assert four_counts(reports["status"]) == [20_321, 395, 0, 1_306]
    assert not reading.facts.problems
    assert reading.facts.environment["gpu"] == "NVIDIA H200"


@pytest.mark.parametrize("backend", ["onnxruntime", "openvino", "reference"])
def test_agrees_with_an_independent_reader(examples, backend):
    path = examples / "onnx/run-1" / backend / "report.xml.gz"
    names = {Failure: "failed", Skipped: "skipped"}
    expected = {
        (
            case.classname,
            case.name,
            names.get(type(case.result[0]), "error") if case.result else "passed",
        )
        for suite in JUnitXml.fromstring(gzip.decompress(path.read_bytes()))
        for case in suite
    }
    assert set(read(path).results.select("classname", "name", "status").rows()) == expected
