import ast
import re
from pathlib import Path

import pytest

from opboard.load.known.file import load_known
from opboard.settings import Settings
from support.commands import command
from support.nights import WRONG, case, run_of, store, write_night, write_report
from support.real_pytest import run_pytest

LAST = case("test_last", "pass")  # shows that the run did not stop at its failure
# Each failing test has a passing one that a careless list would take too.
SUITE = """
import pytest

def test_add(): assert 0
def test_add_out(): pass
def test_other_test_add(): pass

@pytest.mark.parametrize("text", ["a b", "a b c", "x*", "xy", "it's::é"])
def test_text(text): assert text in ("a b c", "xy")

class TestA:
    def test_same(self): assert 0
    def test_same_again(self): pass

class TestAB:
    def test_same(self): pass
"""
SKIP_LIST = """
from elsewhere import ROOT
DIR = "../../test"
raise SystemExit("never run")
skip_dict = {
    "test_none.py": None,
    f"{DIR}/test_ops.py": (
        # Wrong on some cards:
        # https://example.org/issues/7
        "test_out_add_cuda",
        "(test_out_s and not sum)",
        "test_hangs",  # for hours
    ),
    f"{ROOT}/test_nn.py": ("test_nn.py::",),
}
"""


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    folder = tmp_path_factory.mktemp("suite")
    (folder / "test_ops.py").write_text(SUITE, "utf-8")
    (folder / "test_other.py").write_text("def test_add(): pass")
    run_pytest(folder, "--junitxml=report.xml")
    return folder


def exported(form, *arguments):
    result = command("known", "export", f"--format={form}", *arguments)
    assert not result.stderr
    return result.stdout


def skip_dict(text):
    return ast.literal_eval(text.removeprefix("skip_dict = "))


@pytest.mark.parametrize("form", ["pytest", "pytest-plugin"])
def test_pytest_deselects_exactly_the_known_failures(suite, form):
    command("known", "add", suite / "report.xml")
    (suite / "skips.py").write_text(exported(form, suite / "report.xml"), "utf-8")
    output = run_pytest(suite, "@skips.py" if form == "pytest" else "-pskips")
    assert " 7 passed, 5 deselected" in output
    assert "failed" not in output


def test_the_launcher_of_torch_xpu_ops_skips_exactly_the_known_failures(suite):
    command("known", "add", suite / "report.xml")
    result = command("known", "export", "--format=skip-dict", suite / "report.xml")
    ((file, names),) = skip_dict(result.stdout).items()
    output = run_pytest(suite, file, "-k", "not " + " and not ".join(names))
    assert " 6 passed, 5 deselected" in output


def test_a_test_that_cannot_be_skipped_alone_is_left_out_and_named():
    report = write_report(Path("r.xml"), [case("test_op_T", WRONG), case("test_op_t", "pass")])
    command("known", "add", report)
    result = command("known", "export", "--format=skip-dict", report)
    assert skip_dict(result.stdout) == {}
    assert "test_op_T" in result.stderr


@pytest.mark.parametrize(
    ("entry", "skipped"),
    [
        ("suite: test_ops, cause: not close", ["test_a"]),
        ("keyword: test_, except: [test_b, test_c]", ["test_a"]),
        ("name: 'test_ops.py::TestCommonCUDA::test_absent'", ["test_absent"]),
    ],
)
def test_a_list_skips_no_more_than_its_entry_covers(known_file, entry, skipped):
    known_file.write_text(f"- {{{entry}, reason: later}}")
    cases = [case("test_a", WRONG), case("test_b", "pass"), case("test_c", "no driver")]
    assert exported("pytest", write_report(Path("r.xml"), cases)).split() == [
        f"--deselect=test_ops.py::TestCommonCUDA::{name}" for name in skipped
    ]


def test_one_backends_expression_is_not_exported_for_all(known_file):
    known_file.write_text("- {keyword: add, backend: eag*, reason: later}")
    night = write_night(Path("night"))
    assert "--for-backend: eager" in command("known", "export", night, status=2).stderr
    assert exported("pytest", night, "--for-backend=inductor") == ""


@pytest.mark.parametrize("title", ["Failures", "tests", "Known failures:"])
def test_a_title_is_no_test(title):
    Path("ids.txt").write_text(f"{title}\ntest_x\n", "utf-16")
    command("known", "import", "ids.txt")
    assert [entry.name for entry in load_known(Settings())] == [("test_x",)]


def test_an_imported_function_is_no_method():
    command("known", "import", "-", stdin="test_ops.py::test_x")
    command("gate", write_report(Path("r.xml"), [case("test_x", WRONG, "test_ops"), LAST]))
    command("gate", write_report(Path("r.xml"), [case("test_x", WRONG), LAST]), status=1)


def test_a_class_outside_its_suites_module_is_exported_once():
    Path("r.xml").write_text(
        '<testsuite name="unit"><testcase classname="test_a.TestA" name="test_x"><failure/>'
        '</testcase><testcase classname="test_a.TestA" name="test_y"/></testsuite>'
    )
    command("known", "add", "r.xml", "--reason=Broken")
    assert exported("ids", "r.xml").split() == ["#", "Broken", "test_a.py::TestA::test_x"]


def test_decorate_info_needs_one_backend():
    def rule(backend, op, dtype):
        return WRONG if (backend, op) == ("eager", "add") and "complex" in dtype else "pass"

    night = write_night(Path("night"), rule)
    command("known", "add", night, '--reason=No "kernel"')
    assert "--for-backend: eager" in command("known", "export", night, status=2).stderr
    text = exported("decorate-info", night, "--for-backend=eager")
    assert ast.unparse(ast.parse(text).body[-1]) == (
        "skips = {'add': (DecorateInfo(unittest.skip('No \"kernel\"'), 'TestCommon', 'test_out', "
        "device_type='cuda', dtypes=[torch.complex128, torch.complex64]),)}"
    )


@pytest.mark.parametrize("remembered_by", ["entry", "history"])
def test_a_list_keeps_the_tests_that_it_has_taken_out(remembered_by):
    first = write_night(Path("first"), lambda _, op, __: WRONG if op == "add" else "pass")
    command("known", "add", first, *["--deselected"] * (remembered_by == "entry"))
    text = exported("pytest", first)
    if remembered_by == "history":
        store("history", first, 1)
    second = write_night(Path("second"), lambda _, op, __: None if op == "add" else "pass")
    assert exported("pytest", second) == text
    assert text.count("--deselect=test_ops.py::TestCommonCUDA::test_out_add_") == 8


@pytest.mark.parametrize("cause", ["c1eb37735b97", "not close"])
def test_the_history_shows_which_absent_tests_had_the_cause(known_file, cause):
    known_file.write_text(f"- {{suite: test_ops, cause: {cause}, reason: later}}")
    nights = [
        {"a": WRONG, "b": WRONG, "c": "no driver", "d": "pass"},
        {"a": WRONG, "b": "pass", "c": "no driver", "d": "pass"},
        {},
    ]
    for number, results in enumerate(nights):
        cases = [case(f"test_{name}", result) for name, result in results.items()]
        store("history", write_report(Path(f"night-{number}/r.xml"), [*cases, LAST]).parent, number)
    assert exported("ids") == "# later\ntest_ops.py::TestCommonCUDA::test_a\n"


def test_a_skip_dict_is_imported_without_running_it_and_exported_again():
    Path("skip_list.py").write_text(SKIP_LIST)
    command("known", "import", "skip_list.py")
    assert [(e.reason, e.issue, e.deselected) for e in load_known(Settings())] == [
        ("Wrong on some cards", "https://example.org/issues/7", True),
        ("for hours", "", True),
        ("Listed in skip_list.py", "", True),
    ]
    assert command("known", "import", "skip_list.py").stdout == "Nothing to add.\n"
    assert skip_dict(exported("skip-dict")) == {
        "../../test/test_ops.py": ("test_out_add_cuda", "(test_out_s and not sum)", "test_hangs"),
        "test_nn.py": ("test_nn.py",),
    }
    night = write_night(
        Path("night"), lambda _, o, __: None if o in {"add", "sin", "sqrt"} else "pass"
    )
    assert "Nothing is stale" in command("known", "prune", night).stdout
    assert "4 deselected" in command("gate", night).stdout


@pytest.mark.parametrize(
    "line",
    [
        "test_ops.py::TestCommonCUDA::test_x[a b]",
        "FAILED test/test_ops.py::TestCommonCUDA::test_x[a b] - assert 0",
        "--deselect=test_ops.py::TestCommonCUDA::test_x[a b]",
        "FAILED [0.0123s] test_ops.py::TestCommonCUDA::test_y - assert 0",
        "test_ops.py::TestCommonCUDA::test_y FAILED [ 10%]",
        "=====\n1. `test_y`",
        "test_y\tslow",
        "test_ops.py::TestCommonCUDA",
        "test_ops.py",
        "test_ops.py::TestCommonCUDA::test_x",
        "op_ut, test_ops.TestCommonCUDA, test_y",
        "TestCommonCUDA.test_x[a b]  # slow",
        "  'test_x[a b]',",
        "FAIL: test_y (__main__.TestCommonCUDA)",
        "test_y (test_ops.TestCommonCUDA.test_y)",
        "op_ut,test_ops.TestCommonCUDA,test_y",
        "op_ut,third_party.torch-xpu-ops.test.test_ops.TestCommonCUDA,test_y",
    ],
)
def test_a_list_of_ids_is_imported(line):
    name = "test_y" if "test_y" in line else "test_x[a b]"
    report = write_report(Path("r.xml"), [case(name, WRONG), LAST])
    command("known", "import", "-", stdin=f"\ufeffOur failing tests\r\n\r\n{line}\r\n")
    assert len(load_known(Settings())) == 1
    command("gate", report)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("test_a\nthis is prose", "line 2"),
        ("test_a, test_b, test_c\ntest_d", "line 1"),
        ("", "lists no test"),
        ("skip_dict = {'a.py': names()}", "only running the file"),
        ("skip_dict = {}\nskip_dict['a.py'] = ('test_a',)", "line 2"),
        ("skip_dict = {", "not valid Python"),
    ],
)
def test_a_list_that_cannot_be_read_adds_nothing(known_file, text, words):
    assert words in command("known", "import", "-", stdin=text, status=2).stderr
    assert not known_file.exists()


@pytest.mark.parametrize("form", ["pytest", "pytest-plugin", "skip-dict", "decorate-info"])
def test_the_grepped_failures_of_nvfuser_are_listed_exactly(shared, form):
    log = shared / "data/logs/nvfuser-grepped-failures.txt"
    command("known", "add", log)
    text = exported(form, log)
    names = re.findall(r"test_nvfuser_\w+_cuda_complex\d+", text)
    if form == "decorate-info":
        names = [
            f"{call.args[2].value}_{op.value}_cuda_{dtype.attr}"
            for table in [ast.parse(text).body[-1].value]
            for op, calls in zip(table.keys, table.values, strict=True)
            for call in calls.elts
            for dtype in call.keywords[1].value.elts
        ]
    assert sorted(names) == sorted(run_of(log).tests["name"])
    assert len(names) == 30


@pytest.mark.parametrize(
    "heading",
    ["test_ops.py", "Failures of test_ops:", "test_ops.py - failures", "category,class,name"],
)
def test_a_heading_excuses_nothing(heading):
    command("known", "import", "-", stdin=f"{heading}\n  test_x\n")
    report = write_report(Path("r.xml"), [case("test_x", WRONG), case("test_y", WRONG)])
    assert len(load_known(Settings())) == 1
    assert "1 new failure" in command("gate", report, status=1).stdout
