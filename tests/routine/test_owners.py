import json
from pathlib import Path

import pytest

from support.commands import command
from support.nights import WRONG, case, write_report

OOM = "RuntimeError: CUDA out of memory. Tried to allocate 2.00 GiB"
OPS, NN = "test_out_add_cuda_float32", "test_relu"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path(".git").mkdir()
    write_reports("reports")


def write_reports(folder, ops=OOM, nn="pass"):
    cases = [case(OPS, ops), *([case(NN, nn, "nn.test_layers.TestNN")] if nn else [])]
    write_report(Path(folder, "eager/junit.xml"), cases)


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def printed(*arguments, status=0):
    return json.loads(command(*arguments, "--format", "json", status=status).stdout)


def owners(tests):
    return {test["name"]: test["owners"] for test in tests}


def rules(*lines):
    return {"CODEOWNERS": "* @all", "opboard.yml": "\n".join(["owners:", *lines])}


@pytest.mark.parametrize(
    ("files", "of_ops", "of_nn"),
    [
        ({}, [], []),
        ({"CODEOWNERS": "* @all\nnn/ @acme/nn a@b.org"}, ["@all"], ["@acme/nn", "a@b.org"]),
        ({"docs/CODEOWNERS": "\ufeff* @all # ask @bob\r\n\r\n/nn/\r\n"}, ["@all"], []),
        ({".github/CODEOWNERS": "* @first", "CODEOWNERS": "* @second"}, ["@first"], ["@first"]),
        ({".gitlab/CODEOWNERS": "[Op tests] @x\na[b @y\ntest_ops.py @ops"}, ["@ops"], []),
        # PyTorch's reports leave out the folder.
        ({"CODEOWNERS": "/test/test_ops.py @ops", "test/test_ops.py": ""}, ["@ops"], []),
        (
            {"CODEOWNERS": "nn/ @nn", "test/nn/test_layers.py": '# Owner(s): ["module: nn", "b"]'},
            [],
            ["@nn", "module: nn", "b"],
        ),
        (
            {"opboard.yml": "sources: py", "py/test_ops.py": "", "CODEOWNERS": "/py/ @py"},
            ["@py"],
            [],
        ),
        (rules("- {owner: '@e', backend: Eager}"), ["@e"], ["@e"]),
        (rules("- {owner: a, op: 'ad*'}", "- {owner: [b, a], dtype: f32}"), ["a", "b"], ["@all"]),
        (rules("- {owner: a, op: add, dtype: int64}"), ["@all"], ["@all"]),
        (rules("- {owner: infra, cause: out of memory}"), ["infra"], ["@all"]),
        (rules("- {owner: infra, cause: timed out}"), ["@all"], ["@all"]),
        (rules("  '@math': {op: add}"), ["@math"], ["@all"]),
    ],
)
def test_who_owns_a_test(files, of_ops, of_nn):
    write(files)
    assert owners(printed("show", "reports")["tests"]) == {OPS: of_ops, NN: of_nn}


@pytest.mark.parametrize(
    ("file", "expected"), [("/home/ci/work/lib/test_a.py", ["ours"]), ("../test_a.py", [])]
)
def test_only_files_of_the_repository_are_read(monkeypatch, file, expected):
    write({"test_a.py": '# Owner(s): ["outside"]', "in/lib/test_a.py": '# Owner(s): ["ours"]'})
    monkeypatch.chdir("in")
    Path(".git").mkdir()
    write_report(Path("a.xml"), [f'<testcase classname="T" name="test_x" file="{file}"/>'])
    assert owners(printed("show", "a.xml")["tests"]) == {"test_x": expected}


def test_a_rule_that_would_match_everything_is_refused():
    write(rules("- owner: a"))
    assert "line 2: owners: it needs a backend" in command("show", "reports", status=2).stderr


def test_changes_failures_and_findings_name_their_owners():
    write({"CODEOWNERS": "* @ops\nnn/ @nn"})
    write_reports("base", "pass")
    write_reports("head", WRONG, nn=None)
    diff = printed("diff", "base", "head")
    assert (owners(diff["broke"]), owners(diff["missing"])) == ({OPS: ["@ops"]}, {NN: ["@nn"]})
    assert sorted(finding["owners"] for finding in diff["findings"]) == [["@nn"], ["@ops"]]
    assert owners(printed("gate", "head", status=1)["failures"]) == {OPS: ["@ops"]}
    assert "(for @ops)" in command("show", "head").stdout
    assert "`@ops" in command("diff", "base", "head", "--format", "markdown").stdout
    assert command("show", "head", "--format", "csv").stdout.endswith(",'@ops\n")
