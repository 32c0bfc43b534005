"""`opboard known update`, on the skip and xfail files that projects keep themselves."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opboard.read.formats.listed_ids import parse_id
from support.commands import command
from support.nights import STICKY, WRONG, case, store, write_night, write_report
from support.real_pytest import run_pytest

FILE = Path("xfails.txt")
ID = "test_ops.py::TestCommonCUDA::"
HEADING = f"# {WRONG} (cause c1eb37735b97)"
XPASS = "[XPASS(strict)] listed"

# Like array-api-tests: a line is a whole id, an id without parameters, a file or a folder.
CONFTEST = """
import pytest

def pytest_collection_modifyitems(items):
    lines = open("xfails.txt", encoding="utf-8").read().split("\\n")
    for item in items:
        id_ = item.nodeid
        if {id_, id_.split("[")[0], id_.split("::")[0], id_.split("/")[0] + "/"} & set(lines):
            item.add_marker(pytest.mark.xfail(strict=STRICT))
"""
SUITE = """
import pytest

@pytest.mark.parametrize("dtype", ["int8", "int16"])
def test_iinfo(dtype): assert 0
def test_fixed(): pass
@pytest.mark.parametrize("case", ["f(x1 < 0) -> -0", "a[0] - b # c", "*", "é::x", "fine"])
def test_special(case): assert case == "fine", "first\\ntest_injected"
class TestA:
    def test_new(self): raise KeyError(1)
def test_last(): pass
"""
LISTED = """\
# Takes no arrays
api/test_ops.py::test_iinfo

# Mended upstream
api/test_ops.py::test_fixed
api/test_ops.py::test_deleted
api/test_whole.py
"""


def report(results, path="r.xml"):
    cases = [case(f"test_{name}", result) for name, result in results.items()]
    return write_report(Path(path), [*cases, case("test_last", "pass")])


def updated(text, *arguments, file=FILE):
    """The file after an update. `--check` foretells it, and a second one changes nothing."""
    file.write_bytes(text.encode())
    command("known", "update", file, *arguments)
    after = file.read_bytes()
    command("known", "update", file, *arguments, "--check")
    file.write_bytes(text.encode())
    command("known", "update", file, *arguments, "--check", status=int(after != text.encode()))
    assert file.read_bytes() == text.encode()
    file.write_bytes(after)
    return after.decode()


@pytest.mark.parametrize("strict", [False, True])
def test_pytest_passes_with_the_updated_file(tmp_path, strict):
    Path("api").mkdir()
    Path("conftest.py").write_text(CONFTEST.replace("STRICT", str(strict)))
    Path("api/test_ops.py").write_text(SUITE, "utf-8")
    Path("api/test_whole.py").write_text("def test_a(): assert 0")
    FILE.write_text(LISTED)
    run_pytest(tmp_path, "--junitxml=r.xml")
    text = updated(LISTED, "r.xml")
    assert text.startswith(re.sub(r".*test_(fixed|deleted)\n", "", LISTED))
    assert "\ntest_injected" not in text
    assert " 3 passed, 8 xfailed in " in run_pytest(tmp_path, "--junitxml=r.xml")
    assert updated(text, "r.xml") == text


def test_an_id_without_parameters_covers_them_all(known_file):
    folder = Path(__file__).parent / "id-without-parameters"
    command("known", "import", folder / "xfails.txt")
    assert "8 known" in command("gate", folder / "junit.xml").stdout
    assert "Nothing is stale" in command("known", "prune", folder / "junit.xml").stdout
    text = (folder / "xfails.txt").read_text()
    assert updated(text, folder / "junit.xml") == text
    known_file.write_text("- {name: 'test_i*', except: test_iinfo, reason: x}")
    command("gate", folder / "junit.xml", status=1)


@pytest.mark.parametrize(
    ("results", "stays"),
    [
        ({"a": WRONG}, True),
        ({"a": "xfail"}, True),
        ({"a": "skip"}, True),
        ({"a": "flaky"}, True),
        ({"a[1]": "pass", "a[2]": "xfail"}, True),
        ({"a[1]": "pass", "a[2]": "pass", "ab": "xfail"}, False),
        ({"a": "pass"}, False),
        ({"a": XPASS}, False),
        ({}, False),
    ],
)
def test_which_lines_stay(results, stays):
    assert updated(f"# Ours\n{ID}test_a\n", report(results)) == "# Ours\n" + f"{ID}test_a\n" * stays


@pytest.mark.parametrize(
    ("line", "new"),
    [
        (f"{ID}test_a  # slow", f"{ID}test_b[x y]"),
        (f"./tests/{ID}test_a", f"./tests/{ID}test_b[x y]"),
        (f"--deselect={ID}test_a", f"--deselect={ID}test_b[x y]"),
        (f'  "{ID}test_a",', f'  "{ID}test_b[x y]",'),
        ("TestCommonCUDA.test_a", "TestCommonCUDA.test_b[x y]"),
        ("- `test_a`", "- `test_b[x y]`"),
        ("test_a (__main__.TestCommonCUDA)", "test_b[x y] (__main__.TestCommonCUDA)"),
        ("op_ut,test_ops.TestCommonCUDA,test_a", "op_ut,test_ops.TestCommonCUDA,test_b[x y]"),
    ],
)
def test_new_lines_are_spelled_like_the_others(line, new):
    run = report({"a": "xfail", "b[x y]": WRONG})
    assert updated(f"{line}\n", run) == f"{line}\n\n{HEADING}\n{new}\n"


def test_paths_may_start_below_the_runs():
    cases = [case(name, WRONG, "repo.api.test_ops") for name in ("test_a", "test_b")]
    text = updated("api/test_ops.py::test_a\n", write_report(Path("r.xml"), cases))
    assert text.endswith("\napi/test_ops.py::test_b\n")


@pytest.mark.parametrize(("mark", "ending"), [("", "\n"), ("\ufeff", "\r\n"), ("", "\r")])
def test_every_other_line_stays(mark, ending):
    def saved(*lines):
        return mark + ending.join(lines)

    old = ("Our xfails", "", HEADING, f"{ID}test_a", "", "see the wiki!", f"{ID}test_b", "# end")
    run = report({"a": "xfail", "b": "pass", "c": WRONG, "d": "KeyError: 1"})
    text = updated(saved(*old), run)
    assert re.sub(r"# KeyError.*?\)", "#", text) == saved(
        *old[:4], f"{ID}test_c", *old[4:6], "# end", "", "#", f"{ID}test_d", ""
    )


@pytest.mark.parametrize("line", ["test_z", f"--deselect={ID}test_z"])
def test_a_line_that_would_take_a_passing_test_is_left_out(line):
    cases = [
        case("test_b", WRONG),
        case("test_b", "pass", "test_ops.TestB"),
        case("test_bb", "pass"),
    ]
    FILE.write_text(line)
    run = write_report(Path("r.xml"), [case("test_z", "xfail"), *cases])
    assert "Left out" in command("known", "update", FILE, run).stderr
    assert FILE.read_text() == line


def test_fallout_and_load_errors_are_not_added():
    run = report({"a": "pass", "b": STICKY, "c": STICKY, "d": STICKY})
    run.write_text(run.read_text().replace(case("test_last", "pass"), ""))
    unloaded = (
        '<testcase classname="" name="test_nn"><error message="collection failure"/></testcase>'
    )
    assert re.findall(
        r"\S*test_\S+", updated("", run, write_report(Path("nn.xml"), [unloaded]))
    ) == [f"{ID}test_b"]


@pytest.mark.parametrize("path", ["cut.xml", "shard-2.xml", "r-1-of-2.xml"])
def test_part_of_a_run_removes_only_what_it_shows_whole(path):
    run = report({"a": "pass", "b[1]": "pass"}, path)
    if path == "cut.xml":
        run.write_text(run.read_text().removesuffix("</testsuite></testsuites>"))
    rest = f"{ID}test_b\n{ID}test_c\n"
    assert updated(f"{ID}test_a\n{rest}", run) == rest


@pytest.mark.parametrize(
    "absent", ["test_nn.py::test_x\n", "".join(f"{ID}test_x{n}\n" for n in range(5))]
)
def test_files_that_lack_a_suite_or_many_ids_may_be_a_shard(absent):
    run = report({"a": "xfail"}, "night/r.xml")
    assert updated(f"{ID}test_a\n{absent}", run) == f"{ID}test_a\n{absent}"
    store("history", run.parent, 1)
    assert updated(f"{ID}test_a\n{absent}") == f"{ID}test_a\n"


RESULTS = st.sampled_from([WRONG, "KeyError: 1", "pass", "xfail", "skip", None, None, None])


@settings(max_examples=12)
@given(st.lists(st.tuples(st.booleans(), RESULTS), min_size=10, max_size=20))
def test_any_update_lists_the_failures_and_is_final(tmp_path_factory, tests):
    folder = tmp_path_factory.mktemp("any")
    results = {number: result for number, (_, result) in enumerate(tests) if result}
    listed = {number for number, (is_listed, _) in enumerate(tests) if is_listed}
    text = "".join(f"{ID}test_{number}\n" for number in sorted(listed))
    after = updated(text, report(results, folder / "r.xml"), file=folder / "skips.txt")
    needed = {n for n, r in results.items() if ":" in r or (n in listed and r != "pass")}
    assert set(map(int, re.findall(r"::test_(\d+)", after))) & set(results) == needed


def test_new_lines_do_not_make_a_shard_look_whole():
    text = "".join(f"{ID}test_x{number}\n" for number in range(5))
    assert updated(text, report(dict.fromkeys(range(20), WRONG))).startswith(text)


def test_a_file_that_deselects_keeps_its_lines():
    run, skips = report({"b": WRONG}), Path("skips.txt")
    assert updated(f"{ID}test_a\n", run, file=skips) == f"{ID}test_a\n\n{HEADING}\n{ID}test_b\n"
    text = f"{ID}test_a\n{ID}test_b\n"
    assert updated(text, run, "--deselected", file=skips) == text
    assert updated(text, report({"b": "skip"}), file=skips) == f"{ID}test_b\n"


@pytest.mark.parametrize(
    ("results", "stays"),
    [
        ([WRONG, WRONG, "pass"], False),
        (["xfail", "pass", "xfail", "pass"], True),
        (["xfail", XPASS, "xfail", XPASS], True),
        ([WRONG, "xfail", XPASS], False),
        ([WRONG, "pass", WRONG, "pass"], True),
        (["flaky", "pass"], True),
    ],
)
def test_one_pass_does_not_drop_an_unstable_test(known_file, results, stays):
    for number, result in enumerate(results):
        store("history", report({"a": result}, f"night-{number}/r.xml").parent, number)
    assert bool(updated(f"{ID}test_a\n")) == stays
    if XPASS not in results:
        known_file.write_text("- {name: test_a, reason: x}")
        command("known", "prune")
        assert ("test_a" in known_file.read_text()) == stays


def test_backends_that_share_ids_need_a_choice():
    night = write_night(
        Path("night"), lambda *t: WRONG if t == ("eager", "add", "bool") else "pass"
    )
    FILE.touch()
    assert "--for-backend: eager, ind" in command("known", "update", FILE, night, status=2).stderr
    text = updated("", night, "--for-backend=eager")
    assert text == f"{HEADING}\n{ID}test_out_add_cuda_bool\n"
    assert updated(text, night, "--backend=inductor") == f"{HEADING}\n"


@pytest.mark.parametrize(
    "data", [b"- op: add\n  reason: x\n", b"<testsuite/>", b"skip_dict = {}", "a".encode("utf-16")]
)
def test_another_kind_of_file_is_left_alone(data):
    FILE.write_bytes(data)
    assert FILE.name in command("known", "update", FILE, report({"a": WRONG}), status=2).stderr
    assert FILE.read_bytes() == data


@settings(max_examples=200)
@given(
    st.text("ab ,'\"#-|:*()]>", max_size=12).filter(lambda text: " " not in text.partition("]")[2])
)
def test_a_node_id_reads_back_whatever_its_parameters(parameters):
    listed = parse_id(f"a/test_b.py::TestC::test_d[{parameters}]")
    assert listed[1:4] == ("a/test_b.py", "TestC", f"test_d[{parameters}]")
