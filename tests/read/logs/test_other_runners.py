"""googletest, absltest, ctest, Bazel and Catch2 as recorded; ggml and lists as people paste."""

import re
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opboard.read.formats.logs import read_log
from support.logs import read, statuses
from support.reports import FAIL, PASS, shown, suite, write

RECORDED = Path(__file__).parent.parent / "recorded"
GGML = """\
Testing 3 devices

Backend 1/3: CUDA0
  ADD(type=f16,ne=[1,1,8,1]): OK
[ADD] ERR = 0.250000000 > 0.000000100   ADD(type=f32,ne=[1,1,8,1]): FAIL
  POOL_2D(pool_type=avg,type_input=f32): not supported [CUDA0]
  1/2 tests passed

Failing tests:
  ADD(type=f32,ne=[1,1,8,1])
  Backend CUDA0: FAIL
Backend 2/3: Vulkan0
  ADD(type=f16,ne=[1,1,8,1]): ggml_vulkan: compiling shaders
OK
  1/1 tests passed
  Backend Vulkan0: OK
Backend 3/3: CPU
  Skipping CPU backend
2/3 backends passed
"""
CTEST_VERBOSE = {"passed": 7, "failed": 6, "error": 2, "skipped": 4}
CTEST_PLAIN = {"passed": 2, "failed": 5, "error": 2, "skipped": 2}
WHOLE = {
    name: (RECORDED / name).read_text(encoding="utf-8")
    for name in (
        "googletest/usual.log",
        "absltest/usual.log",
        "ctest/parallel.log",
        "ctest/failures.log",
        "bazel/console.log",
    )
} | {"ggml": GGML}


def codes(report):
    return [problem.code for problem in report.problems]


@pytest.mark.parametrize(
    ("files", "counts", "problems"),
    [
        ("googletest/usual.log", {"passed": 5, "failed": 2, "skipped": 2}, []),
        ("googletest/usual.*", {"passed": 5, "failed": 2, "skipped": 2}, []),
        ("googletest/brief.log", {"failed": 2}, ["unlisted-tests"]),
        ("googletest/crash.log", {"passed": 1, "failed": 1, "error": 1}, ["process-died"]),
        ("googletest/leak.log", {"passed": 5, "failed": 2, "error": 1, "skipped": 2}, []),
        ("googletest/leak.*", {"passed": 5, "failed": 2, "error": 1, "skipped": 2}, []),
        ("googletest/no-device.log", {"error": 1, "skipped": 8}, ["load-failure"]),
        ("googletest/no-device.*", {"error": 1, "skipped": 9}, ["load-failure"]),
        (
            "googletest/no-weights.*",
            {"passed": 4, "failed": 2, "error": 1, "skipped": 3},
            ["load-failure"],
        ),
        ("absltest/usual.log", {"passed": 5, "failed": 2, "error": 1, "skipped": 1}, []),
        ("absltest/usual.*", {"passed": 5, "failed": 2, "error": 1, "skipped": 1}, []),
        (
            "absltest/crash.log",
            {"passed": 3, "failed": 2, "error": 1, "skipped": 1},
            ["process-died"],
        ),
        (
            "absltest/no-weights.*",
            {"passed": 4, "failed": 2, "error": 2, "skipped": 1},
            ["load-failure"],
        ),
        ("ctest/plain.log", CTEST_PLAIN, []),
        ("ctest/plain.xml", CTEST_PLAIN, []),
        ("ctest/plain.*", CTEST_PLAIN, []),
        ("ctest/failures.log", CTEST_VERBOSE, []),
        ("ctest/verbose.log", CTEST_VERBOSE, []),
        ("ctest/parallel.log", CTEST_VERBOSE, []),
        ("ctest/repeat.log", {"passed": 1, "failed": 1, "flaky": 1}, []),
        ("ctest/stop.log", {"passed": 1, "failed": 1}, ["stopped-early"]),
        ("catch2.xml", {"passed": 2, "failed": 1, "error": 1}, []),
        (
            "bazel/console.log",
            {"passed": 13, "failed": 6, "error": 3, "skipped": 2, "flaky": 2},
            ["load-failure", "process-died"],
        ),
        (
            "bazel/testlogs",
            {"passed": 13, "failed": 4, "error": 4, "skipped": 2, "flaky": 2},
            ["cut-log"],
        ),
        (
            "bazel/*",
            {"passed": 13, "failed": 4, "error": 6, "skipped": 2, "flaky": 2},
            ["cut-log", "load-failure", "process-died"],
        ),
    ],
)
def test_recorded_output(files, counts, problems):
    run = shown(*RECORDED.glob(files))

    assert (run.counts, sorted(run.codes)) == (counts, problems)


def test_googletest_says_the_same_in_its_log_and_its_xml():
    log, xml = (shown(RECORDED / f"googletest/usual.{kind}").tests for kind in ("log", "xml"))
    fields = ("classname", "name", "status", "message", "dtype")

    assert [[t[field] for field in fields] for t in log] == [[t[f] for f in fields] for t in xml]


def test_absltest_gives_each_failure_its_exception():
    messages = {case.name: case.message for case in read(WHOLE["absltest/usual.log"]).cases}

    assert messages["testMatmul1 (dtype='complex64')"] == "NotImplementedError: no lowering"
    assert messages["testHypot_('int8', 'bool')"] == "AssertionError: 2 != 1"


def test_a_crash_that_bazel_retried_costs_nothing(tmp_path):
    target = shutil.copytree(RECORDED / "bazel/testlogs/ops/retried_test", tmp_path / "ops/retried")
    for kind in ("log", "xml"):
        crashed = RECORDED / f"bazel/testlogs/ops/crash_test/test.{kind}"
        shutil.copy(crashed, target / f"test_attempts/attempt_1.{kind}")
    run = shown(tmp_path)

    assert (run.counts, run.codes) == ({"passed": 2}, [])


def test_an_earlier_pass_never_hides_bazels_last_try(tmp_path):
    earlier = FAIL.replace('<failure message="off"/>', "")
    files = {"ops/t/test.xml": suite(FAIL), "ops/t/test_attempts/attempt_1.xml": suite(earlier)}

    assert shown(write(tmp_path, files)).counts == {"failed": 1}


@pytest.mark.parametrize(
    ("verdict", "counts"), [("", {"passed": 1}), ("<error/>", {"passed": 1, "error": 1})]
)
def test_bazels_own_report_counts_only_for_a_failure_that_the_log_lacks(tmp_path, verdict, counts):
    files = {
        "ops/t/test.xml": suite(f'<testcase name="ops/t">{verdict}</testcase>', 'name="ops/t"'),
        "ops/t/test.log": b"a.py::test_a PASSED\n== 1 passed in 0.1s ==\n",
    }

    assert shown(write(tmp_path, files)).counts == counts


@pytest.mark.parametrize(
    ("text", "results", "problems"),
    [
        ("[  FAILED  ] Ops.Add\n[  FAILED  ] Ops.Mul", "Add:failed Mul:failed", ["failures-only"]),
        ("[  FAILED  ] a/B.C/IS=(1, 3) (2 ms)", "C/IS=(1, 3):failed", ["failures-only"]),
        ("7: [ RUN      ] Ops.Add\n7: [       OK ] Ops.Add (1 ms)\n", "Add:passed", ["cut-log"]),
        (
            "The following tests FAILED:\n\t  2 - add (Failed)\n\t 10 - mul (Not Run)",
            "add:failed mul:error",
            ["failures-only"],
        ),
        (
            (
                "1/1 Test #1: a ...Subprocess aborted***Exception:   0.1 sec\n"
                "0% tests passed, 1 tests failed out of 1"
            ),
            "a:failed",
            [],
        ),
        ("1/1 Test #1: a ...   Passed    0.1 sec\n100% tests passed out of 1", "a:passed", []),
        (
            (
                "Test project /src\n  Start 1: a\n1: [==========] Running 2 tests from Ops\n"
                "1: [  FAILED  ] Ops.Add (1 ms)\n"
            ),
            "Add:failed",
            ["cut-log"],
        ),
        (
            (
                "2/2 Test #2: b ...   Passed  0.1 sec\n50% tests passed, 1 tests failed out of 2\n"
                "The following tests FAILED:\n  1 - a (Failed)\n\n1: [  FAILED  ] Ops.Add"
            ),
            "b:passed Add:failed",
            ["failures-only"],
        ),
        ("Test project /src\nNo tests were found!!!", "", ["no-results"]),
        ("Test project /src\n    Start 1: a\nKilled\n", "a:error", ["process-died"]),
        (
            "//ops:a  (cached) PASSED in 0.1s\n//ops:b  NO STATUS\nExecuted 0 out of 2 tests: 1",
            "ops/a:passed",
            ["lost-suite"],
        ),
        (
            "//ops:a  FAILED in 1 out of 4 in 0.1s\nExecuted 9 out of 9 tests: 8 tests pass",
            "ops/a:failed",
            ["unlisted-tests"],
        ),
        ("INFO: Found 3 test targets...\n[1 / 9] Compiling a.cc", "", ["cut-log"]),
        ("ERROR: No test targets were found, yet testing was requested", "", ["no-start"]),
        ("  ABS(type=f32): [ABS] NMSE = 1.0 > 0.1 FAIL", "ABS(type=f32):failed", ["failures-only"]),
        ("Failing tests:\n  ABS(type=f32)\n", "ABS(type=f32):failed", ["failures-only"]),
        (
            "Backend 1/2 (CUDA0)\n  ABS(type=f32): CUDA error\nAborted (core dumped)\n",
            "ABS(type=f32):error",
            ["process-died"],
        ),
        ("Backend 1/1: CPU\n  Skipping CPU backend\n1/1 backends passed\nOK", "", ["no-results"]),
        ("Backend 1/1: CUDA0\n  Failed to initialize CUDA0 backend\n", "", ["no-start"]),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_excerpts_and_other_versions(text, results, problems):
    report = read_log(text, "run.log")

    assert " ".join(f"{case.name}:{case.status}" for case in report.cases) == results
    assert codes(report) == problems


@pytest.mark.parametrize(
    "text",
    [
        "Test project /src\n  Test #1: add\n\nTotal Tests: 1",
        "Start 1: download the weights",
        "INFO: Found 3 targets...\nINFO: Build completed successfully",
        "Backend 1/1: CUDA0\n  ADD(type=f32):   8190 runs -  3.01 us/run - 48 kB/run",
        "[  OK  ] Started Network Service.\n[FAILED] Failed to mount /data",
    ],
)
def test_output_that_tests_nothing_is_no_log(text):
    assert read_log(text, "run.log") is None


def test_ggml_has_results_for_each_backend():
    report = read(GGML)

    assert [(case.backend, case.status, case.message) for case in report.cases] == [
        ("CUDA0", "passed", None),
        ("CUDA0", "failed", "[ADD] ERR = 0.250000000 > 0.000000100"),
        ("CUDA0", "skipped", "not supported"),
        ("Vulkan0", "passed", None),
    ]
    assert report.problems == []


def test_nix_quotes_the_end_of_a_log_that_it_has_shown():
    log = ["= test session starts =", "a.py::test_a FAILED", "a.py::test_b PASSED"]
    log += ["= short test summary info =", "FAILED a.py::test_a", "= 1 failed, 1 passed in 1s ="]
    lines = [*(f"python3.12-ops> {line}" for line in log), "       last 2 log lines:"]
    report = read_log("\n".join([*lines, *(f"       > {line}" for line in log[-2:])]), "run.log")

    assert (len(report.cases), report.problems) == (2, [])


@pytest.mark.parametrize(
    "wrap", ["{}\r\n", "\x1b[32m{}\x1b[m\n", "2027-01-04T04:00:00.1Z {}\n", "#7 1.5 {}\n", "> {}\n"]
)
@pytest.mark.parametrize("name", WHOLE)
def test_wrapping_changes_nothing(name, wrap):
    whole = read_log(WHOLE[name], "run.log")
    wrapped = read_log("".join(map(wrap.format, WHOLE[name].splitlines())), "run.log")

    assert (wrapped.cases, wrapped.problems) == (whole.cases, whole.problems)


@pytest.mark.parametrize("name", WHOLE)
@settings(max_examples=20)
@given(data=st.data())
def test_no_cut_reads_as_complete_or_invents_a_test(name, data):
    text = WHOLE[name]
    ending = re.search(r"\[=+\] \d+ tests|\nRan |% tests passed|\nExecuted |Skipping CPU", text)
    report = read_log(text[: data.draw(st.integers(0, ending.start()))], "run.log")

    if report:
        assert report.problems
        assert {case.name for case in report.cases} <= set(statuses(read(text))) | {"ops_test"}


@pytest.mark.parametrize(
    ("line", "classname"),
    [
        ("test_ops.py::TestOps::test_add", "test_ops.TestOps"),
        ("- [ ] `test_ops.py::TestOps::test_add`", "test_ops.TestOps"),
        ("1. TestOps.test_add  # since Monday", "TestOps"),
        ("| test_add (test_ops.TestOps) | off by one |", "test_ops.TestOps"),
        ("op_ut,test_ops.TestOps,test_add", "test_ops.TestOps"),
        ('"op_ut";"test_ops.TestOps";"test_add"', "test_ops.TestOps"),
        ("category,class,test_name\nop_ut,test_ops.TestOps,test_add", "test_ops.TestOps"),
        ("test_add , test_ops.TestOps , op_ut", "test_ops.TestOps"),
        ("TestOps,test_add,failed\nTestOps,test_mul,passed", "TestOps"),
        ("test_add", ""),
    ],
)
def test_a_list_by_itself_is_of_failures(tmp_path, line, classname):
    run = shown(write(tmp_path, {"list.txt": f"From Monday\n\n{line}\n".encode()}))

    assert [(t["classname"], t["name"], t["status"]) for t in run.tests] == [
        (classname, "test_add", "failed")
    ]
    assert run.codes == ["failures-only"]


@pytest.mark.parametrize(
    ("name", "heading", "is_read"),
    [
        ("failed.txt", "", True),
        ("notes.md", "## New failures\n```", True),
        ("tests.txt", "", False),
        ("xfails.txt", "", False),
        ("plan.yml", "cases:", False),
        ("notes.md", "Expected failures:", False),
    ],
)
def test_beside_a_report_a_list_must_say_that_its_tests_failed(tmp_path, name, heading, is_read):
    files = {"report.xml": suite(PASS), name: f"{heading}\na.py::test_div\n".encode()}

    assert shown(write(tmp_path, files)).counts == {"passed": 1} | (
        {"failed": 1} if is_read else {}
    )
