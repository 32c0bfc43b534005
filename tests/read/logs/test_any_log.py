"""What holds for every format: wrapping changes nothing, and no cut or text is misread."""

import re
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opboard.read.formats.logs import read_log
from support.logs import PYTEST_SUITE, read, run_pytest, run_python, standing, write_suite

STAMP = "2027-01-04T04:00:00.1234567Z"
UNITTEST = """
    import unittest
    class TestOps(unittest.TestCase):
        def test_add(self): pass
        def test_div(self): self.fail("differs")
        def test_mul(self): pass
"""


@pytest.fixture(scope="module", params=["-v", "-v -p xdist.plugin -n 2", "-q", "unittest"])
def log(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("suite")
    if request.param == "unittest":
        write_suite(folder, {"test_ops.py": UNITTEST})
        return run_python(folder, "-m", "unittest", "-v")
    write_suite(folder, PYTEST_SUITE)
    return run_pytest(folder, f"{request.param} --tb=short")


def outcome(text):
    report = read_log(text, "run.log")
    cases = {
        key: (case.status, (case.message or "").split()) for key, case in standing(report).items()
    }
    return cases, report.problems, report.totals


@pytest.mark.parametrize(
    "wrap",
    [
        "{}\r\n",
        "{}\r",
        "{}  \n",
        "{}\n\n",
        "\x1b[1;32m{}\x1b[0m\n",
        "[32m{}[0m\n",
        STAMP + " {}\n",
        "test (cuda)\tRun tests\t" + STAMP + " {}\n",
        STAMP + " 01O \n" + STAMP + " 01O+{}\n",
        "section_start:1:tests[collapsed=true]\r\x1b[0K{}\n",
        "[2027-01-04T04:00:00.123Z] {}\n",
        "Jan 04 04:00:00 {}\n",
        " 0: {}\n",
        "[rank0]:{}\n",
        STAMP + " #7 12.50 {}\n",
        "tests-1  | {}\n",
        "| {} | |\n",
        "|  | {} |\n",
        "> {}\n",
        "    {}\n",
    ],
)
def test_wrapping_changes_nothing(log, wrap):
    wrapped = "".join(map(wrap.format, log.splitlines()))

    assert outcome(f"Skip to content\n{wrapped}Sign in to comment\n") == outcome(log)


def test_a_web_page_may_collapse_spaces(log):
    assert outcome(re.sub(r"(?m)^ +| +$|(?<= ) +", "", log)) == outcome(log)


def test_tasks_that_write_at_once_are_told_apart(log):
    lines = [f"{task}: {line}" for line in log.splitlines() for task in (0, 1)]

    assert outcome("\n".join(lines)) == outcome(log + log)


@settings(max_examples=150)
@given(data=st.data())
def test_no_cut_reads_as_complete_or_invents_a_result(log, data):
    whole = read_log(log, "run.log")
    last = len(log.rstrip()) - len(log.rstrip().rpartition("\n")[2])
    cut = data.draw(st.integers(0, last))
    report = read_log(log[:cut], "run.log")

    if report is None or report.is_guess:
        assert cut < 60
    else:
        assert report.problems
        results = {(case.name, case.status) for case in whole.cases}
        named = {(case.name, case.status) for case in report.cases}
        assert named <= results


@pytest.mark.parametrize(
    "text", ["..F.", "+ pytest -q\n....s  [ 1", "...\n---", "...\n-----\nRan 3 tests in 0.1s\n\nO"]
)
def test_a_cut_row_of_dots_is_still_a_log(text):
    assert [problem.kind for problem in read_log(text, "run.log").problems] == ["cut"]


TRACE = 'Traceback (most recent call last):\n  File "{}", line 5, in <module>\nImportError: libcuda'


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (TRACE.format("/venv/bin/pytest"), "load"),
        (TRACE.format("test/test_ops.py"), "load"),
        ("/venv/bin/python: No module named pytest", "load"),
        ("+ python3 -m pytest -q\nSegmentation fault", "load"),
        ("$ CUDA=1 uv run pytest tests 2>&1 | tee run.log\n", "cut"),
        ("Installed.\n======= test sess", "cut"),
        ("=======", "cut"),
    ],
)
def test_a_runner_that_never_got_to_its_tests(text, kind):
    assert [problem.kind for problem in read_log(text, "run.log").problems] == [kind]


@given(data=st.data())
def test_no_loss_of_lines_hides_a_test(log, data):
    lines = log.splitlines()
    start = data.draw(st.integers(0, len(lines)))
    end = data.draw(st.integers(start, len(lines)))
    report = read_log("\n".join(lines[:start] + lines[end:]), "run.log")

    if report and not report.problems:
        assert standing(report).keys() == standing(read_log(log, "run.log")).keys()


@given(data=st.data())
def test_no_text_crashes_a_reader(log, data):
    pieces = st.one_of(st.sampled_from(re.split(r"(?=[ \n])", log)), st.text(max_size=5))
    lines = st.one_of(st.sampled_from(log.splitlines()), st.lists(pieces).map("".join))
    report = read_log("\n".join(data.draw(st.lists(lines))), "run.log")

    assert report is None or report.cases or report.problems or report.jobs


@pytest.mark.parametrize(
    "text",
    [
        "",
        "python: 3.12.3\ntorch: 2.11.0",
        "ERROR: timeout (retrying)\nPreparing (pyproject.toml) ... done\nBuild failed!",
        "FAILED: src/ops.cpp.o\nc10::Error at ops.cpp::add\n3 files changed in 2s",
        TRACE.format("setup.py"),
        "Run pytest > out.log\nProcess completed with exit code 1.",
        "#!/bin/sh\npytest -v",
        "Notes\n=====",
        "Skipped:\ntest_ops.py::test_add\ntest_ops.py::test_mul",
    ],
)
def test_other_text_is_no_log(text):
    assert read_log(text, "notes.txt") is None


def test_versions_hardware_and_time_are_taken_from_the_log():
    report = read(f"""
        {STAMP} | NVIDIA-SMI 570.1     Driver Version: 570.1     CUDA Version: 12.8 |
        |   0  NVIDIA A100-SXM4-80GB      On  | 00000000:00:04.0 Off |     0 |
        Package     Version
        ----------- -------
        numpy       1.26.4
        Some_Kernels 0.3    /src/kernels
        Successfully installed numpy-2.1.0 pytest-xdist-3.8.0
        triton==3.4.0
        PyTorch version: 2.8.0+cu126
        Python 3.12.3
        1 passed in 0.01s
    """)

    assert report.started == datetime(2027, 1, 4, 4, 0, 0, 123456, UTC)
    assert report.environment == {
        "cuda": "12.8",
        "driver": "570.1",
        "gpu": "NVIDIA A100-SXM4-80GB",
        "numpy": "2.1.0",
        "pytest-xdist": "3.8.0",
        "python": "3.12.3",
        "some-kernels": "0.3",
        "torch": "2.8.0+cu126",
        "triton": "3.4.0",
    }


QUOTING = r"""
    import pytest
    @pytest.mark.parametrize("code", ["\x1b[30mx\x1b[0m", "[45m"])
    def test_colour(code): pass
    def test_closes():
        print("a.py::test_ghost PASSED\n==== 1 passed in 0.10s ====\nFAILED a.py::test_ghost - x")
        assert False
    def test_runs_quietly():
        print("F [100%]\n== short test summary info ==\nFAILED a.py::test_ghost\n1 failed in 0.1s")
        assert False
    def test_last(): assert False
"""


@pytest.mark.parametrize(("options", "passes"), [("-v", 2), ("-q -k closes", 0)])
def test_a_test_may_print_what_pytest_does(tmp_path, options, passes):
    write_suite(tmp_path, {"test_ops.py": QUOTING})
    report = read_log(run_pytest(tmp_path, options), "run.log")

    colours = [r"test_colour[\x1b[30mx\x1b[0m]", "test_colour[[45m]"]
    others = ["test_runs_quietly", "test_last"] if passes else []
    assert [case.name for case in report.cases] == [*colours[:passes], "test_closes", *others]
    assert report.problems == []


def test_an_id_may_hold_a_stray_bracket():
    report = read_log("FAILED a.py::test_p[x] y] - assert [1]\n", "run.log")
    assert [(case.name, case.message) for case in report.cases] == [("test_p[x] y]", "assert [1]")]
