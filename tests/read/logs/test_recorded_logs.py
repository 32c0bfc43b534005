"""Logs that were recorded or posted, against the readings that come with them."""

import csv
import tarfile
from collections import Counter

import pytest

from opboard.read.formats.junit import read_junit
from opboard.read.formats.logs import read_log
from opboard.records import STATUSES
from support.logs import kinds, standing


def read_file(path):
    return read_log(path.read_text(encoding="utf-8"), path.name)


def read_night(examples, number):
    with tarfile.open(examples / f"pytorch/night-{number}.tar.xz") as tar:
        files = {m.name: tar.extractfile(m).read() for m in tar if m.isfile()}
    return files, {n: read_log(data.decode(), n) for n, data in files.items() if n.endswith(".log")}


def count(*reports):
    cases = [case for report in reports for case in standing(report).values()]
    flaky = sum(case.status in {"passed", "xpassed"} and case.attempt > 1 for case in cases)
    return +Counter(flaky=flaky) + Counter(case.status for case in cases)


def test_night_1_reads_from_its_logs_as_from_its_xml(examples):
    files, logs = read_night(examples, 1)

    assert count(*logs.values()) == Counter(
        passed=20_289, failed=395, skipped=1_065, xfailed=241, xpassed=32, flaky=20
    )
    for name, report in logs.items():
        log, xml = standing(report), standing(read_junit(files[name[:-3] + "xml"], name))
        assert (log.keys(), report.problems) == (xml.keys(), [])
        for key, case in xml.items():
            assert case.status != "failed" or log[key].message.split() == case.message.split()


def test_night_4_names_the_test_whose_process_exited(examples):
    _, logs = read_night(examples, 4)
    [problem] = [problem for report in logs.values() for problem in report.problems]

    assert (problem.kind, problem.test) == ("cut", "test_matches_reference_cumsum_cuda_float32")
    assert "aot_eager" in problem.source
    assert problem.never_ran > 0


@pytest.mark.parametrize(
    ("name", "counts", "problems", "jobs"),
    [
        ("nvfuser-unittest", Counter(passed=736, failed=4, error=35, skipped=57), [], 0),
        ("nvfuser-grepped-failures", Counter(failed=30), ["partial"], 0),
        ("thunder-xdist", Counter(passed=72, skipped=21, xfailed=1, xpassed=2), ["cut"], 0),
        ("drci-comment", Counter(), ["partial"], 136),
        (
            "easybuild-pytorch",
            Counter(passed=244, failed=17, skipped=42, xfailed=3, flaky=5),
            ["partial", "lost"],
            9,
        ),
    ],
)
def test_posted_logs(shared, name, counts, problems, jobs):
    report = read_file(shared / f"data/logs/{name}.txt")

    assert (count(report), kinds(report), len(report.jobs)) == (counts, problems, jobs)


def test_logs_that_other_tools_misread(shared):
    with (shared / "data/reports/expected.tsv").open(encoding="utf-8") as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if "/log" in row["input"]]

    assert rows
    for row in rows:
        reports = [read_file(path) for path in (shared / "data/reports" / row["input"]).iterdir()]
        if "error in place of failed" in row["note"]:
            row["error"], row["failed"] = row["failed"], row["error"]
        expected = +Counter({word: int(row[word]) for word in (*STATUSES, "flaky")})
        assert count(*reports) == expected, row["input"]
        assert any(report.problems for report in reports) == (row["complete"] == "no")
