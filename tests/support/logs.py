"""Run real test runners on small suites, and read what they print."""

import os
import subprocess
import sys
import textwrap

from opboard.read.formats.logs import read_log

WORST_LAST = ("skipped", "passed", "xpassed", "xfailed", "error", "failed")

PYTEST_SUITE = {
    "pytest.ini": "[pytest]\nmarkers = xdist_group\n",
    "ops/base.py": """
        class Shared:
            def test_inherited(self): assert "a" == "b"
    """,
    "ops/test_more.py": """
        def test_fails(): raise KeyError("same name, other file")
    """,
    "ops/test_ops.py": r"""
        import logging, sys, unittest, warnings
        import pytest
        from base import Shared

        @pytest.fixture
        def no_device(): raise OSError("no device")
        @pytest.fixture
        def leaks():
            yield
            raise RuntimeError("512 bytes leaked")
        @pytest.fixture
        def chatty():
            yield
            print("cleaning up")

        def test_passes(): warnings.warn("old")
        def test_prints(chatty):
            print("FAILED to connect\nERROR: trying again\nc10::Error ignored")
            logging.getLogger("ops").error("logged")
            sys.stdout.write("no newline")
        def test_fails():
            print("PASSED\n____ not a heading ____")
            try: {}["key"]
            except KeyError as error: raise ValueError("shapes differ\n\n  at index 3") from error
        def test_setup(no_device): pass
        def test_teardown(leaks): pass
        def test_both(leaks): assert 1 + 1 == 3
        @pytest.mark.skip(reason="no float64 (yet)")
        def test_skips(): pass
        @pytest.mark.xfail(reason="tolerance")
        def test_xfails(): assert False
        @pytest.mark.xfail(reason="old drivers")
        def test_xpasses(): pass
        @pytest.mark.xfail(strict=True, reason="kernel")
        def test_strict(): pass
        @pytest.mark.xdist_group("gpu")
        def test_grouped(): raise MemoryError("out of memory")
        @pytest.mark.parametrize("x", ["aten::add", "a - b", "was PASSED", "x[0] y", "1.5"])
        def test_ids(x):
            if " " in x: raise TypeError(x)

        class TestOuter(Shared):
            class TestInner:
                def test_nested(self): pass
        class TestSubtests(unittest.TestCase):
            def test_dims(self):
                for dim in range(3):
                    with self.subTest("dims", dim=dim): self.assertLess(dim, 2)

        def dotted(): raise OverflowError("too large")
        dotted.__name__ = "test_add_lib.dtypes.int8"
        globals()[dotted.__name__] = dotted
    """,
}


def write_suite(folder, files):
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text))


def run_python(folder, *arguments, python=sys.executable, **variables):
    """Both output streams of a Python process, as a console shows them."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("PYTEST_", "CI"))}
    fixed = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "COLUMNS": "100", "PYTHONUNBUFFERED": "1"}
    return subprocess.run(
        [python, *arguments],
        cwd=folder,
        env=inherited | fixed | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        check=False,
    ).stdout


def run_pytest(folder, options, **settings):
    return run_python(folder, "-m", "pytest", "--junitxml=report.xml", *options.split(), **settings)


def read(text):
    """Read a sample that is indented with the test around it."""
    return read_log(textwrap.dedent(text), "run.log")


def standing(report):
    """The case that stands for each test: the worst of its last attempt."""
    ranked = sorted(report.cases, key=lambda c: (-c.attempt, -WORST_LAST.index(c.status)))
    return {(c.suite, c.classname, c.name): c for c in reversed(ranked)}


def statuses(report):
    return {name: case.status for (_, _, name), case in standing(report).items()}


def kinds(report):
    return [problem.kind for problem in report.problems]
