"""One run of real pytest gives the same tests in its XML, its console log and its report log."""

import json
import random
import re
import tarfile

import pytest

from support.logs import PYTEST_SUITE, run_pytest, write_suite
from support.reports import read_data, shown, suite, write

OUTPUTS = ("report.xml", "run.log", "events.jsonl")
XDIST = "-p xdist -n 2"
RERUNS = "-p pytest_rerunfailures --reruns 1"
ONCE = """
import os, pytest, signal
def is_first(name):
    return not os.path.exists(name) and not open(name, "w").close()
def test_a(): pass
def test_b(): {}
def test_c(): pass
"""
# Each is given its name by a loop, as absltest's and CuPy's parameters are.
GENERATED = """
import json, pytest
for number, (owner, name) in enumerate(json.load(open("names.json"))):
    def test(self=None, fails=number % 3 == 0): assert not fails
    test.__name__ = name
    if number % 5 == 0: test = pytest.mark.xdist_group("gpu")(test)
    if owner: globals()[owner] = type(owner, (), {name: test})
    else: globals()[name] = test
del test
"""
PIECES = [
    *" ._-,=@'\"()[]{}<>",
    *(" - ", ", ", "a b", "0.5", "int8", "é", "PASSED", "('int8', 'bool')", "[0, 1]_", "{x=[1]}"),
    "<class 'numpy.int16'>",
]


def run(folder, files, options):
    write_suite(folder, files)
    options += " -p pytest_reportlog.plugin --report-log events.jsonl"
    (folder / "run.log").write_text(run_pytest(folder, options), encoding="utf-8")
    return [folder / name for name in OUTPUTS]


def results(*paths, fields=("name", "status", "flaky", "attempts")):
    return sorted(tuple(test[field] for field in fields) for test in shown(*paths).tests)


@pytest.mark.parametrize(
    ("seed", "options"), [(1, "-v"), (2, "-v -s -rA"), (3, f"-v {XDIST} --dist loadgroup")]
)
def test_any_name_is_one_test(tmp_path, seed, options):
    chance = random.Random(seed)

    def name(start):
        return start + "".join(chance.choices(PIECES, k=chance.randint(0, 5))) + "x"

    names = [(n % 2 and name(f"Test{n}_"), name(f"test_{n}_")) for n in range(120)]
    files = {"test_ops.py": GENERATED, "names.json": json.dumps(names)}
    outputs = run(tmp_path, files, f"{options} --tb=short --assert=plain")

    for given in (*([path] for path in outputs), outputs):
        found = shown(*given)
        assert (found.counts, found.codes) == ({"passed": 80, "failed": 40}, [])


def test_a_name_that_the_log_cuts_is_the_test_of_its_report(tmp_path):
    report = suite('<testcase classname="a" name="test_pad_(0, 1) wide"/>')
    log = b"a.py::test_pad_(0, 1) widesome output\nPASSED\n== 1 passed in 0.1s ==\n"

    assert results(write(tmp_path, {"a.xml": report, "a.log": log}), fields=["name"]) == [
        ("test_pad_(0, 1) wide",)
    ]


def test_the_report_log_agrees_with_the_others(tmp_path):
    xml, log, lines = run(tmp_path, PYTEST_SUITE, "-v")
    fields = ("suite", "classname", "name", "status")
    fails = next(test for test in shown(lines).tests if "shapes" in (test["message"] or ""))

    assert results(lines, fields=fields) == results(log, fields=fields)
    assert results(xml, log, lines, fields=fields) == results(log, fields=fields)
    assert results(lines, fields=("name", "cause")) == results(xml, fields=("name", "cause"))
    assert fails["message"] == "ValueError: shapes differ\n\n  at index 3"
    assert {test["backend"] for test in shown(tmp_path).tests} == {"default"}


@pytest.mark.parametrize(
    ("statement", "options", "readers"),
    [
        ("assert not is_first('b')", RERUNS, OUTPUTS),
        ("is_first('b') and os._exit(1)", f"{XDIST} --dist loadfile", OUTPUTS),
        ("is_first('b') and os._exit(1)", f"{XDIST} {RERUNS}", OUTPUTS[1:]),
    ],
)
def test_a_retry_that_the_runner_shows(tmp_path, statement, options, readers):
    outputs = run(tmp_path, {"test_ops.py": ONCE.format(statement)}, f"-v {options}")

    for given in (*([tmp_path / name] for name in readers), outputs):
        found = shown(*given)
        assert (found.counts, found.codes) == ({"passed": 3, "flaky": 1}, [])


@pytest.mark.parametrize(
    ("statement", "code"),
    [
        ("signal.raise_signal(signal.SIGKILL)", "cut-log"),
        ("raise KeyboardInterrupt", "stopped-early"),
        ("pytest.exit('done', returncode=0)", "stopped-early"),
    ],
)
def test_the_report_log_keeps_what_came_before_a_stop(tmp_path, statement, code):
    module = ONCE.format(statement).replace("test_a(): pass", "test_a(): raise KeyError('lost')")
    found = shown(run(tmp_path, {"test_ops.py": module}, "-q")[2])

    assert [(t["name"], t["message"]) for t in found.tests] == [("test_a", "KeyError: 'lost'")]
    assert [(p["code"], p["test"]) for p in found.problems] == [(code, "test_b")]


def test_the_report_log_has_properties_and_failures_to_load(tmp_path):
    recorded = "record_property('backend', 'acme'); record_property('error', float('nan'))"
    files = {"test_a.py": f"def test_a(record_property): {recorded}", "test_b.py": "import no_such"}
    xml, _, lines = run(tmp_path, files, "-q --continue-on-collection-errors")
    fields = ("backend", "suite", "name", "status")

    assert results(lines, fields=fields) == results(xml, fields=fields)
    assert shown(lines).codes == shown(lines, xml).codes == ["load-failure"]


START = b'{"$report_type": "SessionStart"}\n'
CALL = b'{"$report_type": "TestReport", "nodeid": "a.py::t", "when": "call", "outcome": "passed"}\n'
FINISH = b'{"$report_type": "SessionFinish", "exitstatus": 0}\n'


@pytest.mark.parametrize(
    ("data", "codes"),
    [
        (START + CALL + FINISH, []),
        (b"```json\r" + (START + CALL + FINISH).replace(b"\n", b"\r") + b"```", []),
        (START + CALL + FINISH[:20], ["cut-log"]),
        (START + CALL[:30] + b"\n" + CALL + FINISH, ["damaged-file"]),
        (START + CALL + START + CALL + FINISH, ["cut-log"]),
        (START + CALL + FINISH + START[:9], ["cut-file"]),
        (START + FINISH, ["no-results"]),
    ],
)
def test_a_report_log_that_lacks_something(tmp_path, data, codes):
    assert [p.code for p in read_data(tmp_path, data, "events.jsonl").facts.problems] == codes


@pytest.mark.parametrize("name", ["keras", "jax", "scipy", "array-api"])
def test_other_projects_have_the_counts_of_their_closing_lines(shared, tmp_path, name):
    with tarfile.open(shared / f"data/suites/{name}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    reports = list(tmp_path.glob("*/night-1/*/junit.xml"))

    assert reports
    for report in reports:
        closing = next(report.parent.glob("*.log")).read_text(encoding="utf-8").splitlines()[-1]
        stated = re.findall(r"(\d+) (passed|failed|skipped|xfailed)", closing)
        assert shown(report.parent).counts == {word: int(number) for number, word in stated}
