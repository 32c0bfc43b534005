import csv
import io
import json
import subprocess
import sys
from dataclasses import replace
from xml.sax.saxutils import escape, quoteattr

import polars as pl
import pytest
from junitparser import JUnitXml

from opboard.errors import SettingsError
from opboard.load.runs import read_run
from opboard.render.exports import FORMATS, export
from opboard.render.exports.csv import csv_text
from opboard.render.exports.selection import select
from opboard.render.text.problems import message
from opboard.settings import Settings
from support.stored import write_report

SUITE = """
import pytest

tries = []

class TestCommonCPU:
    def test_out_T_cpu_float32(self): pass
    def test_out_t_cpu_float16(self): assert 0, "=1+1 \\x9b31m <b> \\u202e"
    def test_out_add_cpu_float16(self, absent): pass
    def test_out_nn_functional_conv2d_cpu_int8(self): pytest.skip("not here")
    def test_out_mul_cpu_int8(self): pytest.xfail("known")
    @pytest.mark.flaky(reruns=1)
    def test_out_sub_cpu_int8(self):
        tries.append(1)
        assert len(tries) > 1
    @pytest.mark.xfail
    def test_plain(self): pass
"""


@pytest.fixture(scope="module")
def night(tmp_path_factory):
    """Real pytest output for one backend, and a report that is cut short for another."""
    folder = tmp_path_factory.mktemp("suite")
    (folder / "test_ops.py").write_text(SUITE)
    eager = folder / "night" / "eager"
    eager.mkdir(parents=True)
    command = [sys.executable, "-m", "pytest", "-v", f"--junitxml={eager}/report.xml"]
    command += ["-o", "junit_family=xunit1"]
    with (eager / "report.log").open("w") as log:
        subprocess.run(command, cwd=folder, stdout=log, check=False)
    cut = folder / "night" / "inductor" / "report.xml"
    write_report(cut)
    cut.write_text(cut.read_text().removesuffix("</testsuite>"))
    return folder / "night"


@pytest.fixture(scope="module")
def run(night):
    return read_run([str(night)], Settings())


def read_back(text, tmp_path):
    (tmp_path / "export").write_text(text, encoding="utf-8")
    return read_run([str(tmp_path / "export")], Settings())


def test_json_has_the_fixed_keys(run):
    shown = json.loads(export(select(run), "json"))
    assert shown["counts"] == {
        "tests": 9,
        "passed": 4,
        "failed": 1,
        "error": 1,
        "skipped": 1,
        "xfailed": 1,
        "xpassed": 1,
        "flaky": 1,
    }
    assert (shown["complete"], shown["jobs"]) == (False, [])
    assert shown["problems"][0]["source"].endswith("inductor/report.xml")
    (failed,) = [test for test in shown["tests"] if test["status"] == "failed"]
    assert failed.items() >= {"backend": "eager", "config": "", "op": "t", "attempts": 1}.items()
    assert failed.keys() >= {"suite", "classname", "name", "flaky", "seconds", "message", "check"}
    assert (failed["device"], failed["dtype"]) == ("cpu", "float16")
    assert failed["cause"] in [cause["id"] for cause in shown["causes"]]
    assert shown["ids_not_understood"] == {"count": 1, "examples": ["test_plain"]}


@pytest.mark.parametrize("form", ["junit", "ctrf"])
def test_an_export_reads_back_the_same(run, form, tmp_path):
    back = read_back(export(select(run), form), tmp_path)
    same = ["backend", "config", "suite", "classname", "name", "status", "flaky", "attempts", "op"]
    same += ["dtype", "file", "line"]
    assert back.tests.select(same).rows() == run.tests.select(same).rows()
    assert [message(p) for p in back.problems] == [message(p) for p in run.problems]


@pytest.mark.parametrize("form", ["junit", "ctrf"])
def test_an_export_keeps_the_messages_of_tests_that_passed(run, form, tmp_path):
    said = run.tests.with_columns(message=pl.lit("Error: one"), trace=pl.lit("two"))
    back = read_back(export(select(replace(run, tests=said)), form), tmp_path).tests
    assert back.filter(pl.col("flaky") | (pl.col("status") == "xpassed")).height == 2
    assert set(back.select("message", "trace").rows()) == {("Error: one", "two")}


@pytest.mark.parametrize("form", ["junit", "ctrf"])
def test_an_export_of_the_passes_is_not_a_green_run(night, form, tmp_path):
    run = read_run([str(night / "eager")], Settings())
    assert read_back(export(select(run), form), tmp_path).complete
    assert not read_back(export(select(run, statuses=["passed"]), form), tmp_path).complete


def test_another_reader_agrees_with_the_junit_header(run):
    root = JUnitXml.fromstring(export(select(run), "junit").encode())
    stated = (root.tests, root.failures, root.errors, root.skipped)
    root.update_statistics()
    assert stated == (root.tests, root.failures, root.errors, root.skipped) == (9, 1, 1, 2)


@pytest.mark.parametrize("text", ["a&b <c> \"d\" 'e'", "a\tb\nc ]]> </testsuite>", "&amp; é"])
def test_another_reader_gets_the_same_text_from_the_junit_export(tmp_path, text):
    said = quoteattr(text)
    case = f"<testcase name={said}><failure message={said}>{escape(text)}</failure></testcase>"
    (tmp_path / "a.xml").write_bytes(f"<testsuite name={said}>{case}</testsuite>".encode())
    exported = export(select(read_run([str(tmp_path / "a.xml")], Settings())), "junit")
    (found,) = (case for suite in JUnitXml.fromstring(exported.encode()) for case in suite)
    assert (found.name, found.result[0].message, found.result[0].text) == (text, text, text)


def test_ctrf_meets_its_specification(run):
    report = json.loads(export(select(run), "ctrf"))
    assert (report["reportFormat"], report["specVersion"]) == ("CTRF", "0.0.0")
    summary, tests = report["results"]["summary"], report["results"]["tests"]
    statuses = ("passed", "failed", "skipped", "pending", "other")
    assert all(type(summary[key]) is int for key in ("tests", "start", "stop", *statuses))
    assert [summary[key] for key in statuses] == [5, 2, 2, 0, 0]
    assert [sum(test["status"] == key for test in tests) for key in statuses] == [5, 2, 2, 0, 0]
    allowed = {"name": str, "status": str, "duration": int, "rawStatus": str, "suite": list}
    allowed |= {"message": str, "trace": str, "filePath": str, "line": int, "flaky": bool}
    allowed |= {"retries": int, "extra": dict}
    for test in tests:
        assert test.keys() >= {"name", "status", "duration"}
        assert all(type(value) is allowed[key] for key, value in test.items())


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ('a, "b"\nc - d', 'a, "b"\nc - d'),
        ("=1+1", "'=1+1"),
        ("-2", "'-2"),
        ("@a", "'@a"),
        (" +a", "' '+a"),
        ("\ra", "'\na"),
        ("a;=b", "a;'=b"),
        ("a\n+cmd|b\n-SUM(1)", "a\n'+cmd|b\n'-SUM(1)"),
        ("a\n- f(1)\n+ 2\n-3.5\n@@ b\n=====", "a\n- f(1)\n+ 2\n-3.5\n@@ b\n====="),
        ("a\x1b[2J", "a#x1B[2J"),
    ],
)
def test_a_csv_cell_is_never_a_formula(text, cell):
    written = csv_text(pl.DataFrame({"text": [text], "number": [-1]}))
    assert list(csv.reader(io.StringIO(written)))[1] == [cell, "-1"]


@pytest.mark.parametrize(
    ("filters", "ops"),
    [
        ({"ops": ["T"]}, ["T"]),
        ({"ops": ["ADD"], "backends": ["Inductor"]}, ["add"]),
        ({"ops": ["conv2d"]}, ["nn_functional_conv2d"]),
        ({"ops": ["torch.nn.functional.conv2d"]}, ["nn_functional_conv2d"]),
        ({"dtypes": ["half"]}, ["add", "t"]),
        ({"dtypes": ["torch.float16"], "statuses": ["failed"]}, ["t"]),
        ({"statuses": ["failing", "Flaky"]}, ["add", "sub", "t"]),
        ({"ops": ["T"], "dtypes": ["int8"]}, []),
    ],
)
def test_filters(run, filters, ops):
    outputs = {form: export(select(run, **filters), form) for form in FORMATS}
    shown = json.loads(outputs["json"])
    assert ([test["op"] for test in shown["tests"]], shown["counts"]["tests"]) == (ops, len(ops))
    assert [row["op"] for row in csv.DictReader(io.StringIO(outputs["csv"]))] == ops
    assert outputs["table"].startswith("Incomplete run: 2 of 9")


@pytest.mark.parametrize(
    ("filters", "message"),
    [({"backends": ["eagre"]}, "'eager'"), ({"statuses": ["bad"]}, "xfailed")],
)
def test_a_mistyped_filter_is_not_an_empty_result(run, filters, message):
    with pytest.raises(SettingsError, match=message):
        select(run, **filters)


def test_the_table(opboard, night):
    text = opboard("show", night, "--status", "failed,error").stdout
    rows = [line.split() for line in text.splitlines()]
    assert ["eager", "7", "2", "1", "1", "1", "1", "1", "1", "60.0%", "1"] in rows
    assert ["inductor", "2", "2", *"000000", "100%", "0+"] in rows
    assert all(line.isprintable() for line in text.split("\n"))
    assert "1 of 9. For example:\n  test_plain" in text


def test_a_list_of_failures_has_no_rate(opboard):
    text = opboard("show", "-", stdin="FAILED test_ops.py::test_a - Wrong\n").stdout
    assert text.startswith("Incomplete")
    assert "%" not in text


def test_a_closed_pipe_is_no_error(night):
    command = [sys.executable, "-m", "opboard", "show", night, "--format", "json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
