"""`opboard support`, and the durations that pytest-split reads."""

import csv
import io
import json
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from support.commands import command
from support.nights import STICKY, WRONG, case, name_of, store, write_night, write_report
from support.pages import Html
from support.real_pytest import run_pytest

NO_KERNEL = "RuntimeError: no kernel"


def mixed(backend, op, dtype):
    if (backend, op) == ("eager", "add"):
        return NO_KERNEL if "complex" in dtype else "pass"
    by_op = {"cos": WRONG, "exp": "skip", "log": "xfail"}
    return by_op.get(op, "pass") if backend == "nvfuser" else "pass"


def cells(*arguments, column="backend"):
    found = json.loads(command("support", "--format=json", *arguments).stdout)["cells"]
    return {(cell["op"], cell[column]): (cell["state"], cell["reasons"]) for cell in found}


def test_ops_by_backend_and_by_dtype(known_file):
    known_file.write_text("- {op: cos, reason: Waits for the compiler}")
    night = write_night(Path("night"), mixed)
    assert {key: cell for key, cell in cells(night).items() if cell != ("works", [])} == {
        ("add", "eager"): ("partial", [NO_KERNEL]),
        ("cos", "nvfuser"): ("fails", ["Waits for the compiler"]),
        ("exp", "nvfuser"): ("skipped", ["later"]),
        ("log", "nvfuser"): ("xfail", ["later"]),
    }
    by_dtype = cells(night, "--backend=Eager", column="dtype")
    assert (by_dtype["add", "complex64"], by_dtype["add", "bool"]) == (
        ("fails", [NO_KERNEL]),
        ("works", []),
    )
    lines = command("support", night).stdout.splitlines()
    assert lines[0] == "| Op | eager | inductor | nvfuser |"
    assert {"| `add` | ◐[^op1] | ✓ | ✓ |", f"[^op1]: {NO_KERNEL}"} <= set(lines)
    assert "only eager, inductor" in command("support", night, "--backend=tpu", status=2).stderr


def test_a_stored_run_has_the_states_of_the_site():
    def later(backend, op, dtype):
        result = mixed(backend, op, dtype)
        return None if backend == "inductor" else "skip" if result == NO_KERNEL else result

    store("history", write_night(Path("first"), mixed), 1)
    store("history", write_night(Path("second"), later), 2)
    states = cells()
    assert (states["add", "eager"][0], states["add", "inductor"][0]) == ("partial", "missing")
    assert cells("night-1") == cells("first")

    result = command("support")
    assert result.stdout.startswith("The run was incomplete")
    assert "Incomplete: " in result.stderr
    command("build")
    site = Html(Path("site/ops/index.html")).text
    for state, words in {"partial": "partly works", "missing": "no result"}.items():
        number = sum(cell[0] == state for cell in states.values())
        assert site.count(words) in {number, number + 1}  # the legend has them too


def test_fallout_is_no_reason():
    cases = [case(name_of(op, "bool"), STICKY) for op in ("abs", "add", "cos", "exp")]
    states = cells(write_report(Path("r.xml"), [case(name_of("sin", "bool"), "pass"), *cases]))
    assert (states["abs", "cuda"][0], states["exp", "cuda"]) == ("fails", ("missing", []))


def test_users_text_stays_text(known_file):
    hostile = "=cmd|' /C calc'!A0 <b>x</b> [a](http://e.org) @all\n# title"
    known_file.write_text(json.dumps([{"op": "add", "reason": hostile}]))
    for backend in ("a|b*c*", "eager"):
        write_report(Path("night", backend, "r.xml"), [case(name_of("add", "bool"), WRONG)])
    report = Path("night")
    html = MarkdownIt().enable("table").render(command("support", report).stdout)
    assert html.count("<th") == 4  # <thead> and three cells
    assert not any(tag in html for tag in ("<b>", "<a ", "<h1", "<em>"))
    row, _ = csv.DictReader(io.StringIO(command("support", report, "--format=csv").stdout))
    assert row["reasons"] == f"'{hostile}"


@pytest.mark.parametrize(("inputs", "words"), [([], "Name a run"), (["r.xml"], "has an op")])
def test_nothing_to_show(inputs, words):
    write_report(Path("r.xml"), [case("test_it", "pass")])
    assert words in command("support", *inputs, status=2).stderr


def test_pytest_split_balances_shards_with_the_durations(tmp_path):
    Path("tests").mkdir()
    Path("tests/test_ops.py").write_text(
        "import time, pytest\n"
        "class TestSlow:\n"
        "    @pytest.mark.parametrize('x', ['a b::é'])\n"
        "    def test_slow(self, x): time.sleep(0.3)\n"
        "@pytest.mark.parametrize('x', range(5))\n"
        "def test_quick(x): pass\n",
        "utf-8",
    )
    split = ("-p", "pytest_split.plugin")
    run_pytest(tmp_path, *split, "--junitxml=r.xml", "--store-durations", "--durations-path=own")
    durations = command("show", "r.xml", "--format=durations").stdout
    assert json.loads(durations).keys() == json.loads(Path("own").read_text()).keys()
    Path(".test_durations").write_text(durations)
    assert "1/6 tests" in run_pytest(tmp_path, *split, "--splits=2", "--group=1", "--co", "-q")
