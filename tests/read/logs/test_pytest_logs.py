"""Real pytest runs, judged by the XML that the same run wrote."""

import pytest

from opboard.read.formats.junit import read_junit
from opboard.records import FAILING
from opboard.render.text.problems import message
from support.logs import PYTEST_SUITE, kinds, read, run_pytest, standing, statuses, write_suite

XDIST = "-p xdist.plugin -n 2"
RERUNS = "-p pytest_rerunfailures --reruns 2"


def run(folder, options, files=PYTEST_SUITE, **variables):
    write_suite(folder, files)
    return read(run_pytest(folder, options, **variables))


def xml_of(folder):
    return standing(read_junit((folder / "report.xml").read_bytes(), "report.xml"))


def words(text):
    return " ".join(text.split())


def module(body):
    return {"test_ops.py": "import os, signal, pytest\n" + "\n".join(body)}


@pytest.mark.parametrize(
    ("options", "has_traces"),
    [
        ("-v", True),
        ("-vv -rA --durations=0 --color=yes", True),
        ("-v -s --tb=short", True),
        ("-v --tb=native -l -rN", True),
        ("-v --tb=line -o console_output_style=times", False),
        ("-v --tb=no --setup-show", False),
        ("-v -o log_cli=1 -o console_output_style=count", True),
        (f"-v {XDIST} --dist=loadgroup", True),
        (f"-v {RERUNS} -o console_output_style=classic", True),
    ],
)
def test_a_verbose_log_agrees_with_its_xml(tmp_path, options, has_traces):
    report = run(tmp_path, options, CI="true")
    log, xml = standing(report), xml_of(tmp_path)

    assert (report.problems, report.totals) == ([], [])
    assert log.keys() == xml.keys()
    for key, case in xml.items():
        assert log[key].status == ("xpassed" if case.name == "test_xpasses" else case.status)
        assert log[key].file == case.suite.replace(".", "/") + ".py"
        if case.status in FAILING:
            assert words(log[key].message).replace("AssertionError: assert", "assert") in words(
                case.message
            )
            assert not has_traces or words(log[key].trace) in words(case.trace)
    fails = log["ops.test_ops", "ops.test_ops", "test_fails"]
    assert fails.message == "ValueError: shapes differ\n\n  at index 3"


@pytest.mark.parametrize("options", ["", "-q", "-qq"])
def test_a_quiet_log_names_its_failures_and_counts_the_rest(tmp_path, options):
    report = run(tmp_path, options)
    failing = {key for key, case in xml_of(tmp_path).items() if case.status in FAILING}

    assert standing(report).keys() == failing
    assert kinds(report) == ["partial"]
    assert report.totals[0].counts["passed"] == 7
    assert report.totals[0].counts["tests"] == len(xml_of(tmp_path))


def test_reasons_durations_and_versions_are_kept(tmp_path):
    report = run(tmp_path, "-vv --durations=0 -k skips")
    [case] = report.cases

    assert (case.message, report.problems) == ("no float64 (yet)", [])
    assert case.seconds is not None
    assert report.environment["pytest"] == pytest.__version__


def test_each_rerun_is_a_failed_attempt(tmp_path):
    flaky = ["tries = []", "def test_add(): tries.append(1); assert len(tries) > 2"]
    report = run(tmp_path, f"-v {RERUNS}", module(flaky))

    attempts = [(case.attempt, case.status) for case in report.cases]
    assert attempts == [(1, "failed"), (2, "failed"), (3, "passed")]
    assert report.problems == []


@pytest.mark.parametrize(
    ("options", "statement", "kind", "test", "status"),
    [
        ("-v", "os._exit(1)", "cut", "test_b", None),
        ("-v", "signal.raise_signal(signal.SIGABRT)", "died", "test_b", "error"),
        ("", "signal.raise_signal(signal.SIGABRT)", "died", "test_b", None),
        ("-v", "raise KeyboardInterrupt", "cut", "test_b", None),
        ("-v", "pytest.exit('no device')", "cut", "test_b", None),
        ("-v -x", "assert False", "cut", "", "failed"),
        ("-x", "assert False", "cut", "", "failed"),
    ],
)
def test_a_run_that_ends_early_says_where(tmp_path, options, statement, kind, test, status):
    tests = ["def test_a(): pass", f"def test_b(): {statement}"]
    report = run(tmp_path, options, module([*tests, "def test_c(): pass", "def test_d(): pass"]))

    problem = report.problems[0]
    assert (problem.kind, problem.test, problem.never_ran) == (kind, test, 2)
    assert statuses(report).get("test_b") == status


def test_an_internal_error_is_a_death(tmp_path):
    hook = "def pytest_runtest_logfinish(): raise RuntimeError('broken hook')"
    files = module(["def test_a(): pass", "def test_b(): pass"]) | {"conftest.py": hook}
    [problem] = run(tmp_path, "-v", files).problems

    assert (problem.kind, problem.never_ran) == ("died", 1)
    assert "RuntimeError: broken hook" in message(problem)


def test_a_module_that_fails_to_load_has_the_identity_of_its_xml(tmp_path):
    files = module(["def test_a(): pass"]) | {"gpu/test_gpu.py": "import no_such_kernels"}
    report = run(tmp_path, "-v --continue-on-collection-errors", files)

    assert standing(report).keys() == xml_of(tmp_path).keys()
    assert [(p.kind, p.suite) for p in report.problems] == [("load", "gpu.test_gpu")]
    assert report.cases[-1].message == "ModuleNotFoundError: No module named 'no_such_kernels'"


@pytest.mark.parametrize(
    ("options", "files", "kind", "reason"),
    [
        ("-v", {"conftest.py": "import no_such_kernels"}, "load", "no_such_kernels"),
        ("--no-such-option", {}, "load", "--no-such-option"),
        ("-v", {}, "lost", "no tests ran"),
        ("-q", module(["def helper(): pass"]), "lost", "no tests ran"),
    ],
)
def test_a_run_without_results_is_never_complete(tmp_path, options, files, kind, reason):
    report = run(tmp_path, options, files)

    assert (report.cases, kinds(report)) == ([], [kind])
    assert reason in message(report.problems[0])


def test_tests_that_never_were_selected_are_not_missed(tmp_path):
    files = module(["def test_a(): pass", "def test_b(): pass"]) | {
        "conftest.py": "def pytest_collection_modifyitems(items): del items[1:]",
        "test_skipped.py": "import pytest; pytest.importorskip('no_such_kernels')",
    }
    report = run(tmp_path, "-v", files)

    assert (statuses(report), report.problems) == ({"test_a": "passed"}, [])


def test_a_run_that_a_failing_test_quotes_is_not_counted(tmp_path):
    files = module(["def test_outer(): pytest.main(['-v', 'inner.py']); assert False"])
    report = run(tmp_path, "-v", files | {"inner.py": "def test_inner(): assert False"})

    assert (statuses(report), report.problems) == ({"test_outer": "failed"}, [])


@pytest.mark.parametrize(
    ("lines", "name", "status"),
    [
        ("../a.py::test_a <- ../base.py PASSED [ 50%]", "test_a", "passed"),
        ("[04:00:00.123] a.py::test_a[1] XFAIL [0.10s] (slow) [ 50%]", "test_a[1]", "xfailed"),
        ("a.py::test_a warning\nFAILED (tries=1)\nPASSED [1.00s] [ 50%]", "test_a", "passed"),
        ("a.py::test_a [view] (dim=2) SUBFAIL [ 50%]\na.py::test_a PASSED", "test_a", "failed"),
        ("a.py::test_a SUBSKIPPED[view] (no) [ 50%]\na.py::test_a PASSED", "test_a", "passed"),
        ("= short test summary info =\nXPASS a.py::test_a[1] see [2]", "test_a[1]", "xpassed"),
        ("a.py::test_a \n::error file=a.py::no\nFAILED [ 50%]", "test_a", "failed"),
        ("a.py::test_a PASSED [0.10s] [ 50%][W socket.cpp:4] closed", "test_a", "passed"),
        ("[gw0] SUBFAILED(dim=2) a.py::test_a[x y] ", "test_a[x y]", "failed"),
    ],
)
def test_lines_of_plugins_and_other_versions(lines, name, status):
    report = read(f"{lines}\n")

    assert {key: case.status for key, case in standing(report).items()} == {
        ("a", "a", name): status
    }


def test_a_time_limit_is_a_death_of_every_running_test():
    report = read("""
        ===== test session starts =====
        2 workers [10 items]
        a.py::test_a
        a.py::test_b
        [gw0] [ 10%] PASSED a.py::test_a
        a.py::test_c
        slurmstepd: error: *** JOB 1 ON node CANCELLED AT 2027-01-04 DUE TO TIME LIMIT ***
    """)

    assert statuses(report) == {"test_a": "passed", "test_b": "error", "test_c": "error"}
    assert [(p.kind, p.test, p.never_ran) for p in report.problems] == [("died", "test_b", 7)]


@pytest.mark.parametrize("half", ["test_a", "test_add[", "test_add[1"])
def test_half_an_id_at_a_cut_is_no_result(half):
    report = read(f"= test session starts =\na.py::test_add[10]\n[gw0] [ 10%] PASSED a.py::{half}")

    assert (report.cases, report.problems[0].test) == ([], "test_add[10]")


@pytest.mark.parametrize("title", ["a.py::", "::", "../"])
def test_a_damaged_heading_still_names_its_case(title):
    [case] = read(f"____ ERROR collecting {title} ____\nE   ImportError\n").cases

    assert (bool(case.name), case.status) == (True, "error")
