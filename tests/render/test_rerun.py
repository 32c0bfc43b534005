import shlex
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opboard.analyse.model import RunSummary
from opboard.records import RunInfo
from opboard.render.rerun import rerun_command
from opboard.settings import Settings


def command(suite, classname, name, file=None, template="", **environment):
    test = {"suite": suite, "classname": classname, "name": name, "file": file, "backend": "eager"}
    return rerun_command(
        test, Settings(rerun=template), RunSummary(RunInfo(), environment=environment)
    )


@pytest.mark.parametrize(
    ("test", "words"),
    [
        (("a.test_x", "a.test_x.TestA", "test_y"), ["pytest", "a/test_x.py::TestA::test_y"]),
        (("test_x", "test_x", "test_y[a b]"), ["pytest", "test_x.py::test_y[a b]"]),
        (("test_x", "test_x.TestA.TestB", "test_y"), ["pytest", "test_x.py::TestA::TestB::test_y"]),
        (("a.test_x", "TestA", "test_y", "a/test_x.py"), ["pytest", "a/test_x.py::TestA::test_y"]),
        (("test_x", "test_x.TestA", "test_y", "base.py"), ["pytest", "test_x.py::TestA::test_y"]),
        (("a.test_x", "", "a.test_x"), ["pytest", "a/test_x.py"]),
        (("test_x", "test_x", "test_x"), ["pytest", "test_x.py::test_x"]),
        (("", "TestA", "test_y"), ["pytest", "-k", "test_y"]),
        (
            ("Add/0", "Add/0", "Works", "t/add_test.cc"),
            ["./add_test", "--gtest_filter=Add/0.Works"],
        ),
        (("AddTest", "AddTest", "Works"), ["$TEST_BINARY", "--gtest_filter=AddTest.Works"]),
        (("sum", "sum", "adds", "sum.test.js"), []),
    ],
)
def test_default_commands(test, words):
    assert shlex.split(command(*test)) == words


@pytest.mark.parametrize(
    ("template", "line"),
    [
        ({"Eager": "e {name}", "default": "d {name}"}, "e test_y"),
        ({"inductor": "i {name}", "default": "{backend} {name}"}, "eager test_y"),
        ({"inductor": "i {name}"}, "pytest test_x.py::test_y"),
        ("cd a &&\n  cd b\n\nrun \\\n  {name}\n", "cd a && cd b && run test_y"),
    ],
)
def test_templates(template, line):
    assert command("test_x", "test_x", "test_y", template=template) == line


@pytest.mark.parametrize(
    ("template", "line"),
    [
        ("S={env.seed} run --gpu={env.gpu name}", "S=2 run --gpu='H 1'"),
        ("A=1 V='{env.absent}' run {env.absent}", "A=1  run ''"),
        ("V={env.absent} run -e V={env.absent} x", "run -e V='' x"),
        ("cd a && V={env.absent} S={env.seed} run", "cd a &&  S=2 run"),
    ],
)
def test_a_template_uses_the_recorded_environment(template, line):
    recorded = {"seed": "2", "gpu name": "H 1"}
    assert command("test_x", "test_x", "test_y", template=template, **recorded) == line


@given(
    st.text("a '\"$`\\;(){}\n*-", min_size=1),
    st.sampled_from(["{backend}:{name}", '"{backend}:{name}"', "'{backend}':'{name}'"]),
    st.sampled_from(["{name}", "{env.value}"]),
)
def test_a_name_or_a_recorded_value_stays_text_however_the_template_quotes_it(name, argument, slot):
    line = command(
        "test_x",
        "test_x",
        name,
        template=f"printf %s {argument}".replace("{name}", slot),
        value=name,
    )
    assert subprocess.check_output(["sh", "-c", line], text=True) == f"eager:{name}"
