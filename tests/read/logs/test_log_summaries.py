"""Several runs in one log, the tools that print summaries of them, and grepped lines."""

import pytest

from opboard.render.text.problems import message
from support.logs import kinds, read, standing, statuses


def session(*results, planned=None, closing=""):
    """One pytest process under run_test.py. Without `closing` it never ends."""
    lines = [f"nn/test_conv.py::TestConv::{result}" for result in results]
    return "\n".join(
        [
            "===== test session starts =====",
            "collecting ... collected 9 items",
            f"Running {planned or len(results)} items in this shard",
            *lines,
            f"===== {closing} in 1.00s =====\n" if closing else "",
        ]
    )


START = "Running nn/test_conv 1/1 ... [2027-01-04 04:00:00.000]\n"
FAILS = session("test_a PASSED [0.1s]", "test_b FAILED", planned=3, closing="1 failed, 1 passed")
CRASHES = session("test_a PASSED", "test_b Fatal Python error: Aborted", planned=3)
RETRY = "Got exit code 1\nRetrying single test...\n"
FAILS_AGAIN = session("test_b FAILED", closing="1 failed")
PASSES = session("test_b ('RERUN', {'yellow': True}) [0.1s] [ 0%]", "test_b PASSED", planned=1)
PASSES += "===== 1 passed, 1 rerun in 1.00s =====\n"
GO_ON = "Got exit code 0\nTest succeeeded in new process, continuing with the rest of the tests\n"
REST = session("test_c PASSED", closing="1 passed")
STOP = "FAILED CONSISTENTLY: test/nn/test_conv.py::TestConv::test_b\nnn/test_conv 1/1 failed!\n"


@pytest.mark.parametrize(
    ("parts", "status", "attempt", "problems"),
    [
        ([FAILS, RETRY, PASSES, GO_ON, REST], "passed", 3, []),
        ([CRASHES, RETRY, PASSES, GO_ON, REST], "passed", 3, []),
        ([FAILS, RETRY, PASSES, GO_ON], "passed", 3, [("cut", 1)]),
        ([FAILS, RETRY, FAILS_AGAIN, RETRY, FAILS_AGAIN, STOP], "failed", 3, [("cut", 1)]),
        ([CRASHES], "error", 1, [("died", 1)]),
        # Without run_test.py's words, a second run is no retry, whatever it retries itself.
        ([FAILS_AGAIN, PASSES], "failed", 2, []),
        ([FAILS_AGAIN, "Retrying...\n", PASSES], "failed", 2, []),
        ([FAILS_AGAIN, "Got exit code 1\nRetrying...\n", PASSES], "passed", 3, []),
        ([PASSES, FAILS_AGAIN], "failed", 2, []),
        ([FAILS_AGAIN, FAILS_AGAIN, RETRY, PASSES], "failed", 3, []),
    ],
)
def test_a_later_run_is_a_retry_only_on_evidence(parts, status, attempt, problems):
    report = read(START + "".join(parts))
    case = standing(report)["nn.test_conv", "nn.test_conv.TestConv", "test_b"]

    assert (case.status, case.attempt) == (status, attempt)
    assert [(problem.kind, problem.never_ran) for problem in report.problems] == problems


def test_distributed_backends_are_configurations():
    def on(backend, text):
        path = f"/src/test/test-reports/dist-{backend}/nn.test_conv/report.xml"
        return text.replace("\n===== 1", f"\n- generated xml file: {path} -\n===== 1")

    report = read(on("gloo", FAILS_AGAIN) + on("nccl", REST))

    assert [case.config for case in report.cases] == ["dist-gloo", "dist-nccl"]


def test_the_list_of_flaky_tests_names_tests_that_were_cut_off():
    report = read(
        "The following tests failed and then succeeded when run in a new process"
        "['test/test_ops.py::TestOps::test_add']"
    )

    assert [(c.suite, c.attempt, c.status) for c in report.cases] == [
        ("test_ops", 1, "failed"),
        ("test_ops", 2, "passed"),
    ]
    assert kinds(report) == ["partial"]


def test_suites_without_results_are_lost():
    report = read(
        "Name: tests to run (est. time: 1min)\n  Serial tests (0):\n  Parallel tests (5):\n"
        "    nn/test_conv 1/1\n    test_fx 1/1\n    test_jit 1/2\n    test_jit 2/2\n"
        "    test_nn 1/1\n"
        f"{START}Running test_jit 1/2 ... [2027-01-04]\nRunning test_nn 1/1 ... [2027-01-04]\n"
        f"PRINTING LOG FILE of nn/test_conv 1/1 (a.log)\n{FAILS_AGAIN}"
        "test_nn 1/1 was successful, full logs can be found in artifacts\n"
        "nn/test_conv 1/1 failed!\ntest_fx 1/1 failed! Received signal: SIGSEGV\n"
    )

    assert [(job.name, job.status, job.message) for job in report.jobs] == [
        ("test_nn", "passed", ""),
        ("nn/test_conv", "failed", ""),
        ("test_fx", "failed", "Received signal: SIGSEGV"),
    ]
    assert [(p.kind, p.suite) for p in report.problems] == [
        ("lost", "test_fx"),
        ("lost", "test_jit"),
        ("lost", "test_jit"),
    ]


@pytest.mark.parametrize(
    ("names", "suites"),
    [
        ("TestZ.test_a, TestZ.test_b, TestA.test_c", ["nn.test_conv", "nn.test_conv", "test_fx"]),
        ("TestA.test_a, TestA.test_b, TestZ.test_c", ["", "", ""]),
        ("test_a, test_b, test_c", ["", "", ""]),
    ],
)
def test_easybuild_names_get_a_suite_only_where_it_is_certain(names, suites):
    report = read(f"""
        == 2027-01-04 pytorch.py:1 WARNING Found 3 individual tests with failed assertions: {names}
        3 test failures, 0 test errors (out of 900):
        Failed tests (suites/files):
        \tnn/test_conv (2 failed, 5 passed, 1 skipped, 0 errors)
        \ttest_fx 1/1 (40 total tests, failures=1, expected failures=2)
        Could not count failed tests for the following test suites/files:
        \ttest_jit (Terminated with SIGSEGV) (at easybuild/pytorch.py:9 in test_step)
        == FAILED: build failed (first 300 chars): 3 test failures, 0 test errors (out of 900):
        nn/test_co
    """)

    assert [case.suite for case in report.cases] == suites
    assert [(p.kind, p.suite) for p in report.problems] == [("partial", ""), ("lost", "test_jit")]
    assert [total.counts["tests"] for total in report.totals] == [900, 8, 40]
    assert [job.name for job in report.jobs] == ["nn/test_conv", "test_fx", "test_jit"]


@pytest.mark.parametrize(
    ("summary", "lost"),
    [
        ("WARNING: 2 tests (out of 90) failed:\n* test_fx\n* test_nn", ["test_fx", "test_nn"]),
        (
            "Failed tests (suites/files):\ntest_nn 1/1 (1 failed, 2 rerun)\n+ test_fx 1/1",
            ["test_fx"],
        ),
        ("Failed tests (suites/files):\n* test_nn\ntest_nn (2 unit test(s) failed)", []),
    ],
)
def test_older_easybuild_summaries(summary, lost):
    report = read(summary)

    assert [problem.suite for problem in report.problems if problem.kind == "lost"] == lost
    assert "test_nn" in [job.name for job in report.jobs]


DR_CI_PAGE = """
    ❌ 2 New Failures, 1 Cancelled Job, 1 Unrelated Failure
    As of commit abc1234 with merge base def5678 ():
    NEW FAILURES - The following jobs have failed:
    pull / linux / test (default, 1, 2) (gh)
    FAILED test_ops.py::test_add
    pull / lint (gh)
    CANCELLED JOB - The following job was cancelled. Please retry:
    trunk / mac (gh) (similar failure)
    This comment was automatically generated by Dr. CI and updates every 15 minutes.
"""
DR_CI_MARKDOWN = """
    ## :x: 2 New Failures, 1 Cancelled Job, 1 Unrelated Failure
    As of commit abc1234 with merge base def5678 (<sub></sub>):
    <details open><summary><b>NEW FAILURES</b> - The following jobs have failed:</summary><p>

    * [pull / linux / test (default, 1, 2)](https://example.org/1) ([gh](https://example.org/2))
        `FAILED test_ops.py::test_add`
    * [pull / lint](https://example.org/3) ([gh](https://example.org/4))
    </p></details>
    <details ><summary><b>CANCELLED JOB</b> - The following job was cancelled:</summary><p>

    * [trunk / mac](https://example.org/5) ([gh](https://example.org/6))
    </p></details>
"""


@pytest.mark.parametrize("comment", [DR_CI_PAGE, DR_CI_MARKDOWN])
def test_dr_ci_gives_jobs_and_no_tests(comment):
    report = read(comment)

    assert [(job.name, job.status, job.message) for job in report.jobs] == [
        ("pull / linux / test (default, 1, 2)", "failed", "FAILED test_ops.py::test_add"),
        ("pull / lint", "failed", ""),
        ("trunk / mac", "error", ""),
    ]
    assert (report.cases, report.commit, kinds(report)) == ([], "abc1234", ["partial"])
    assert "1 more failed" in message(report.problems[0])


@pytest.mark.parametrize("prefix", ["", "12:", "logs/a.log:12:", "    ", "- ", "> "])
@pytest.mark.parametrize(
    "line",
    [
        "FAIL: test_add (test_ops.TestOps)",
        "test_add (test_ops.TestOps.test_add) ... FAIL",
        "FAILED test_ops.py::TestOps::test_add - AssertionError: no",
        "FAILED [0.25s] test_ops.py::TestOps::test_add",
        "test_ops.py::TestOps::test_add FAILED [ 10%]",
        "[gw3] [ 10%] FAILED test_ops.py::TestOps::test_add",
    ],
)
def test_grepped_lines_are_failures_only(prefix, line):
    report = read(f"These fail for me:\n{prefix}{line}\nAny ideas?\n")

    assert list(standing(report)) == [("test_ops", "test_ops.TestOps", "test_add")]
    assert (statuses(report), kinds(report)) == ({"test_add": "failed"}, ["partial"])


def test_failures_that_a_script_repeats_leave_a_run_complete():
    report = read(FAILS_AGAIN + "FAILED nn/test_conv.py::TestConv::test_b - no\n")

    assert (len(report.cases), report.problems) == (1, [])


def test_a_suite_that_printed_no_result_is_lost():
    printed = "PRINTING LOG FILE of nn/test_conv 1/1 (a.log)\n"
    report = read(f"{START}{printed}ImportError: no kernels\nFINISHED {printed}")

    assert [(p.kind, p.suite) for p in report.problems] == [("lost", "nn.test_conv")]


def test_a_later_success_does_not_hide_a_failed_suite():
    report = read("test_fx 1/1 failed!\ntest_fx 1/1 was successful\n")

    assert [(job.name, job.status) for job in report.jobs] == [("test_fx", "failed")]
