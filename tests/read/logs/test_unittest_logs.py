import pytest

from support.logs import kinds, read, run_python, standing, statuses, write_suite

SUITE = """
    import sys, unittest, warnings

    class TestOps(unittest.TestCase):
        def test_documented(self):
            '''Adds (two) tensors ... slowly.'''
            self.assertEqual(1, 2)
        def test_errs(self):
            try: {}["key"]
            except KeyError: raise RuntimeError("no kernel\\nfor int8")
        def test_noisy(self):
            warnings.warn("old")
            sys.stderr.write("ERROR\\nno newline")
        def test_passes(self): pass
        @unittest.skip("isn't ready")
        def test_skips(self): pass
        def test_subtests(self):
            for dim in range(3):
                with self.subTest(dim=dim): self.assertEqual(dim, 0)
        @unittest.expectedFailure
        def test_xfails(self): self.fail()
        @unittest.expectedFailure
        def test_xpasses(self): pass

    if __name__ == "__main__":
        unittest.main()
"""
STATUSES = {
    "test_documented": "failed",
    "test_errs": "error",
    "test_noisy": "passed",
    "test_passes": "passed",
    "test_skips": "skipped",
    "test_subtests": "failed",
    "test_xfails": "xfailed",
    "test_xpasses": "failed",
}
RULE, THIN_RULE = "=" * 70, "-" * 70


def run(folder, *arguments, files=None):
    write_suite(folder, files or {"test_ops.py": SUITE})
    return run_python(folder, *arguments)


@pytest.mark.parametrize("options", ["-v", "-v -b", "-v --locals"])
def test_every_verdict_and_message_is_read(tmp_path, options):
    report = read(run(tmp_path, "-m", "unittest", *options.split()))
    cases = {name: case for (_, _, name), case in standing(report).items()}

    assert (statuses(report), report.problems) == (STATUSES, [])
    assert {(c.suite, c.classname) for c in report.cases} == {("test_ops", "test_ops.TestOps")}
    assert cases["test_documented"].message == "AssertionError: 1 != 2"
    assert cases["test_errs"].message == "RuntimeError: no kernel\nfor int8"
    assert "KeyError" in cases["test_errs"].trace
    assert cases["test_skips"].message == "isn't ready"


def test_without_v_the_passes_are_a_total(tmp_path):
    report = read(run(tmp_path, "-m", "unittest"))

    assert statuses(report) == {n: s for n, s in STATUSES.items() if s in {"failed", "error"}}
    assert (kinds(report), report.totals[0].counts["tests"]) == (["partial"], 8)


@pytest.mark.parametrize(
    ("command", "suite", "classname"),
    [
        ("", "", "TestOps"),
        ("$ python3 -u test/test_ops.py -v", "test.test_ops", "test.test_ops.TestOps"),
        ("Running nn/test_ops 1/1 ... [2027-01-04 04:00:00]", "nn.test_ops", "nn.test_ops.TestOps"),
    ],
)
def test_the_command_names_the_main_module(tmp_path, command, suite, classname):
    report = read(f"{command}\n" + run(tmp_path, "test_ops.py", "-v"))

    assert {(case.suite, case.classname) for case in report.cases} == {(suite, classname)}
    assert report.problems == []


def test_modules_and_classes_that_fail_to_load(tmp_path):
    files = {
        "test_broken.py": "import no_such_kernels",
        "test_gpu.py": """
            import unittest
            class TestGpu(unittest.TestCase):
                @classmethod
                def setUpClass(cls): raise OSError("no device")
                def test_add(self): pass
        """,
    }
    report = read(run(tmp_path, "-m", "unittest", "-v", files=files))

    assert set(standing(report)) == {
        ("test_broken", "unittest.loader._FailedTest", "test_broken"),
        ("test_gpu", "", "setUpClass (test_gpu.TestGpu)"),
    }
    assert [(p.kind, p.suite) for p in report.problems] == [
        ("load", "test_broken"),
        ("load", "test_gpu"),
    ]


def test_the_format_before_python_3_11():
    report = read(f"""
        test_dims (test_ops.TestOps) ... test_sum (test_ops.TestOps)
        Sums a tensor. ... ok
        ERROR

        {RULE}
        ERROR: setUpClass (test_ops.TestGpu)
        {THIN_RULE}
        Traceback (most recent call last):
          File "test_ops.py", line 20, in setUpClass
            connect()
        socket.timeout: timed out

        {RULE}
        FAIL: test_dims (test_ops.TestOps) (dim=1)
        {THIN_RULE}
        Traceback (most recent call last):
        File "test_ops.py", line 9, in test_dims
        check
        AssertionError: 1 != 0

        {THIN_RULE}
        Ran 2 tests in 0.001s

        FAILED (failures=1, errors=1)
    """)

    assert [(case.name, case.status, case.message) for case in report.cases] == [
        ("test_sum", "passed", None),
        ("setUpClass (test_ops.TestGpu)", "error", "socket.timeout: timed out"),
        ("test_dims", "failed", "AssertionError: 1 != 0"),
    ]
    assert kinds(report) == ["load"]


def test_xmlrunner_gives_durations():
    report = read(f"""
        Running tests...
        {THIN_RULE}
          test_add (test_ops.TestOps) ... ok (0.250s)
          test_div (test_ops.TestOps) ... skip (0.001s)

        {THIN_RULE}
        Ran 2 tests in 0.251s

        OK (skipped=1)
    """)

    assert [(c.status, c.seconds) for c in report.cases] == [("passed", 0.25), ("skipped", 0.001)]
    assert report.problems == []


@pytest.mark.parametrize(
    ("ending", "kind", "status"),
    [("", "cut", None), ("Segmentation fault (core dumped)", "died", "error")],
)
def test_a_later_run_does_not_close_an_unfinished_one(ending, kind, status):
    report = read(f"""
        test_add (test_a.TestA) ... ok
        test_div (test_a.TestA) ... {ending}
        test_mul (test_b.TestB) ... ok

        Ran 1 test in 0.001s

        OK
    """)

    assert [(p.kind, p.test) for p in report.problems] == [(kind, "test_div")]
    assert statuses(report).get("test_div") == status


def test_a_generated_name_may_hold_spaces(tmp_path):
    module = """
        import unittest
        class TestOps(unittest.TestCase): pass
        setattr(TestOps, "test_add_(1, 2) x", lambda self: None)
        setattr(TestOps, "test_mul by 0.5", lambda self: self.fail("off"))
    """
    write_suite(tmp_path, {"test_ops.py": module})
    report = read(run_python(tmp_path, "-m", "unittest", "-v"))

    assert statuses(report) == {"test_add_(1, 2) x": "passed", "test_mul by 0.5": "failed"}
    assert ({case.classname for case in report.cases}, kinds(report)) == ({"test_ops.TestOps"}, [])
