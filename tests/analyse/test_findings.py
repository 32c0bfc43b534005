import json
import random
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest

from opboard.analyse.findings import patterns
from opboard.analyse.findings.ranking import describe_failures
from opboard.api import compare, load_board
from opboard.render.text.findings import SENTENCES
from opboard.render.text.worded import worded
from opboard.settings import Settings
from support.nights import (
    DTYPES,
    OPS,
    STICKY,
    WRONG,
    board_of,
    case,
    name_of,
    run_of,
    write_night,
    write_report,
)


def all_pass(*_):
    return "pass"


def failing(where, message=WRONG):
    return lambda *test: message if where(*test) else "pass"


def findings(tmp_path, before, after):
    base, head = write_night(tmp_path / "base", before), write_night(tmp_path / "head", after)
    return compare(run_of(base), run_of(head), Settings()).findings


@pytest.mark.parametrize(
    ("rule", "pattern", "summary"),
    [
        (
            failing(lambda b, o, _: (b, o) == ("inductor", "add")),
            "op",
            "8 tests broke on inductor, all in add, in every dtype, with one cause.",
        ),
        (
            failing(lambda _, o, __: o == "add"),
            "op",
            "24 tests broke on every backend, all in add, in every dtype, with one cause.",
        ),
        (
            lambda b, o, d: (
                f"{'Key' if 'f' in d else 'Os'}Error: x" if (b, o) == ("eager", "sum") else "pass"
            ),
            "op",
            "8 tests broke on eager, all in sum, in every dtype, with 2 causes.",
        ),
        (
            failing(lambda b, _, d: (b, d) == ("eager", "float16")),
            "dtype",
            "12 tests broke on eager, all in float16, over 12 ops, with one cause.",
        ),
        (
            failing(lambda b, _, d: b == "eager" and "complex" in d),
            "dtype",
            "24 tests broke on eager, all in complex dtypes, over 12 ops, with one cause.",
        ),
        (
            failing(lambda *t: t[2] in {"float32", "complex64"} or t == ("eager", "abs", "bool")),
            "dtype",
            (
                "73 tests broke on every backend, nearly all in complex64 and float32, "
                "over 12 ops, with one cause."
            ),
        ),
        (
            failing(lambda b, *_: b == "nvfuser"),
            "backend",
            (
                "96 tests broke in 12 ops, all on nvfuser, in tests that other backends "
                "mostly pass, with one cause."
            ),
        ),
        (
            failing(lambda _, o, d: (o, d) in zip(OPS, DTYPES, strict=False)),
            "all-backends",
            "24 tests broke in 8 ops, the same ones on every backend, with one cause.",
        ),
        (
            failing(lambda *test: test == ("eager", "abs", "bool")),
            "scattered",
            "1 test broke on eager (test_out_abs_cuda_bool).",
        ),
        (
            lambda b, *_: None if b == "eager" else "pass",
            "lost",
            "Backend eager left no results; 96 tests are missing.",
        ),
        (
            lambda b, o, _: None if b == "eager" and o in OPS[6:] else "pass",
            "lost",
            "Shard 1 of eager left no results; 48 tests are missing.",
        ),
        (
            lambda b, o, _: None if b == "eager" and o in OPS[:6] else "pass",
            "lost",
            "Shard 0 of eager left no results; 48 tests are missing.",
        ),
        (
            lambda _, o, __: None if o == "cos" else "pass",
            "missing",
            "24 tests vanished across all backends in cos.",
        ),
        (
            failing(lambda b, o, _: b == "eager" and o in OPS[2:6], STICKY),
            "fallout",
            (
                "test_out_cos_cuda_bool left a device error on eager "
                "that failed 31 later tests in its shard."
            ),
        ),
        (
            failing(lambda b, o, _: b == "eager" and o == "cos", STICKY),
            "op",
            "8 tests broke on eager, all in cos, in every dtype, with one cause.",
        ),
        (
            failing(lambda b, _, d: b == "eager" and d in {"float16", "float32"}, STICKY),
            "dtype",
            "24 tests broke on eager, all in float16 and float32, over 12 ops, with one cause.",
        ),
        (
            lambda _, o, __: "skip" if o == "cos" else "pass",
            "skipped",
            "24 passing tests became skipped across all backends in cos.",
        ),
        (
            lambda *test: 60 if test == ("eager", "abs", "bool") else "pass",
            "slower",
            "1 test became markedly slower on eager (test_out_abs_cuda_bool).",
        ),
    ],
)
def test_one_event_is_one_finding(tmp_path, rule, pattern, summary):
    assert [(f.pattern, f.summary) for f in findings(tmp_path, all_pass, rule)] == [
        (pattern, summary)
    ]


def test_two_events_with_one_error_are_two_findings(tmp_path):
    rule = failing(lambda b, o, d: (b, o) == ("eager", "add") or (b, d) == ("inductor", "int64"))
    found = {(f.pattern, f.backend, f.op, f.dtype) for f in findings(tmp_path, all_pass, rule)}
    assert found == {("op", "eager", "add", None), ("dtype", "inductor", None, "int64")}


def test_a_dtype_is_no_pattern_where_no_other_dtype_ran(tmp_path):
    def night(result):
        return lambda b, o, d: (
            None if d != "float32" else result if (b, o[0]) == ("eager", "s") else "pass"
        )

    assert [f.pattern for f in findings(tmp_path, night("pass"), night(WRONG))] == ["scattered"]


@pytest.mark.parametrize("seed", range(8))
def test_random_failures_are_scattered(tmp_path, seed):
    chance = random.Random(seed)
    found = findings(tmp_path, all_pass, failing(lambda *_: chance.random() < 0.04))
    assert {finding.pattern for finding in found} == {"scattered"}


def test_skipping_failures_is_no_fix(tmp_path):
    before = failing(lambda b, o, _: (b, o) == ("eager", "add"))
    (finding,) = findings(tmp_path, before, lambda *t: "pass" if before(*t) == "pass" else "skip")
    assert (finding.pattern, finding.count, finding.backend) == ("silenced", 8, "eager")


def test_a_run_beside_itself_has_no_findings(tmp_path):
    rule = failing(lambda b, o, _: b == "eager" and o in OPS[2:6], STICKY)
    assert findings(tmp_path, rule, rule) == ()


def test_the_environment_stands_beside_the_break(tmp_path):
    base = write_night(tmp_path / "base")
    head = write_night(tmp_path / "head", failing(lambda _, __, d: d == "float32"))
    (base / "environment.txt").write_text("allow_tf32: 0\n")
    (head / "environment.txt").write_text("allow_tf32: 1\n")
    (finding,) = compare(run_of(base), run_of(head), Settings()).findings
    assert finding.summary.endswith("with one cause; allow_tf32 changed from 0 to 1.")


@pytest.mark.parametrize(
    ("results", "first", "victims"),
    [
        # Other errors follow once the device is poisoned.
        (
            ["pass"] * 5 + [STICKY, "RuntimeError: CUBLAS_STATUS_EXECUTION_FAILED", "skip", STICKY],
            5,
            2,
        ),
        # A lone device error that the process survived is not the first.
        ([STICKY] + ["pass"] * 20 + [STICKY] * 4, 21, 3),
        # Under xdist, the other worker keeps passing.
        (["pass"] * 4 + [STICKY, "pass"] * 10, 4, 9),
        # A device that we have never heard of.
        (["pass"] * 30 + ["RuntimeError: queue is wedged"] * 30, 30, 29),
        (["pass", STICKY] + ["pass"] * 20 + [STICKY] + ["pass"] * 20 + [STICKY, "pass"], None, 0),
        (["pass"] * 30 + [WRONG] * 30, None, 0),
    ],
)
def test_fallout(tmp_path, results, first, victims):
    cases = [case(f"test_{n}", result, "test_app") for n, result in enumerate(results)]
    run = run_of(write_report(tmp_path / "report.xml", cases))
    assert [f.first_test for f in run.fallouts] == ([] if first is None else [f"test_{first}"])
    assert run.tests["victim"].sum() == victims


def test_a_list_of_failures_is_described_but_proves_no_pattern(tmp_path):
    names = [name_of(op, dtype) for op in OPS for dtype in ("complex64", "complex128")]
    lines = [f"FAILED test_ops.py::TestCommonCUDA::{name}\n" for name in names]
    (tmp_path / "failures.txt").write_text("".join(lines))
    (finding,) = worded(describe_failures(run_of(tmp_path / "failures.txt")))
    assert (finding.pattern, finding.count) == ("scattered", 24)
    assert "all in complex dtypes" in finding.summary


@pytest.mark.parametrize(("size", "seed"), [(1_500, 2), (6_000, 3)])
def test_a_synthetic_week(tmp_path, pytestconfig, size, seed):
    runs, truths = [], []
    for night in range(1, 8):
        out = tmp_path / f"night-{night}"
        options = [f"--tests={size}", f"--night={night}", f"--seed={seed}"]
        generator = pytestconfig.rootpath / "benchmarks/make_night.py"
        subprocess.run([sys.executable, generator, out, *options], check=True)
        runs.append(run_of(out))
        truths.append(json.loads(out.with_suffix(".truth.json").read_text()))
    story = truths[0]["story"]
    planted = {
        2: [("op", "op_break")],
        3: [("dtype", "dtype_break"), ("lost", "lost_shard")],
        4: [("fallout", "fallout")],
        5: [("silenced", "silenced")],
    }
    for night, ((base, head), truth) in enumerate(zip(pairwise(runs), truths[1:], strict=True), 2):
        comparison = compare(base, head, Settings())
        assert len(head.causes) == truth["causes"]
        for change, tests in truth["since_previous_night"].items():
            found = comparison.tests(change).select("backend", "name").rows()
            assert sorted(found) == sorted(map(tuple, tests))
        for pattern, event in planted.get(night, []):
            (finding,) = [f for f in comparison.findings[:4] if f.pattern == pattern]
            assert finding.backend == story[event]["backend"]
            assert finding.op == story[event].get("op", finding.op)
            assert finding.dtype == story[event].get("dtype", finding.dtype)
            assert finding.first_test == story[event].get("first", finding.first_test)
    assert comparison.findings == ()


def test_jobs_are_ranked_by_cause(shared):
    findings = describe_failures(run_of(shared / "data/logs/drci-comment.txt"))
    assert sum(finding.count for finding in findings) == 136
    assert [finding.count for finding in findings[:3]] == [37, 25, 11]
    assert findings[1].error == "inductor/test_torchinductor.py::<test>"
    assert (findings[-1].count, findings[-1].fields["group"]) == (12, "rest")


@pytest.mark.parametrize("verbosity", ["-v", "-q"])
def test_a_module_that_fails_to_load_is_one_finding_with_its_error(tmp_path, verbosity):
    (tmp_path / "test_fine.py").write_text("def test_a(): pass\n")
    runs = []
    for night, line in enumerate(["", "import absent_package\n"]):
        (tmp_path / "test_sparse.py").write_text(f"{line}def test_b(): pass\ndef test_c(): pass\n")
        report = f"--junitxml=night-{night}/junit.xml"
        command = [
            sys.executable,
            "-B",
            "-m",
            "pytest",
            "--continue-on-collection-errors",
            verbosity,
        ]
        log = subprocess.run([*command, report], cwd=tmp_path, capture_output=True, check=False)
        (tmp_path / f"night-{night}/console.log").write_bytes(log.stdout)
        runs.append(run_of(tmp_path / f"night-{night}"))
    comparison = compare(*runs, Settings())
    assert [problem.kind for problem in comparison.head.problems] == ["load"]
    (finding,) = comparison.findings
    assert finding.summary == (
        "“ModuleNotFoundError: No module named 'absent_package'” kept test_sparse from loading; "
        "2 tests are missing."
    )


def test_every_pattern_has_its_own_sentence_and_a_row_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs/triage.md").read_text(encoding="utf-8")
    table = manual.partition("## Patterns")[2]
    assert sorted(patterns.PATTERNS) == sorted(SENTENCES)
    assert [name for name in patterns.PATTERNS if f"`{name}`" not in table] == []


def test_an_error_that_says_what_went_wrong_is_not_split_by_op(tmp_path):
    def rule(backend, op, _):
        fails = backend == "eager" and op in {"add", "cos", "sum"}
        return "ValueError: the workspace is locked" if fails else "pass"

    (finding,) = findings(tmp_path, all_pass, rule)
    assert finding.summary == "24 tests broke on eager in add, cos and sum, with one cause."


def test_a_failure_on_one_backend_is_not_the_same_on_every_backend(tmp_path):
    everywhere = set(zip(OPS, DTYPES, strict=False))
    rule = failing(lambda b, o, d: (o, d) in everywhere or (b, o, d) == ("eager", "tanh", "bool"))
    same, other = findings(tmp_path, all_pass, rule)
    assert (same.pattern, same.count) == ("all-backends", 24)
    assert other.summary == "1 other test broke on eager (test_out_tanh_cuda_bool)."


def test_a_finding_of_an_earlier_run_has_its_tests_and_an_example(tmp_path):
    broken = failing(lambda b, o, _: (b, o) == ("eager", "add"))
    board_of(tmp_path, all_pass, broken, all_pass, all_pass)
    board = load_board(str(tmp_path / "history"), Settings())  # from the cache
    (finding,) = board.runs[1].findings
    tests = finding.tests(board.timeline)
    assert sorted(tests["name"]) == sorted(name_of("add", dtype) for dtype in DTYPES)
    assert (set(tests["backend"]), finding.example) == ({"eager"}, WRONG)
    assert finding.summary == "8 tests broke on eager, all in add, in every dtype, with one cause."


def cut_log(shard, running, ending=""):
    lines = ["=== test session starts ===", "collected 10 items", ""]
    lines += [f"test_{shard}.py::test_first PASSED [ 10%]", f"test_{shard}.py::{running} "]
    return "\n".join(lines) + ending


INTERRUPTED = "\n\n!!!!!! KeyboardInterrupt !!!!!!\n=== 1 passed in 60.00s ===\n"


@pytest.mark.parametrize(
    ("running", "ending", "pattern", "first_test", "count"),
    [
        (["test_a"], "", "fallout", "test_a", 9),
        (["test_a", "test_a"], "", "fallout", "test_a", 18),
        (["test_a", "test_b", "test_c"], "", "interrupted", None, 27),
        (["test_a"], INTERRUPTED, "interrupted", None, 9),
        (["test_a", "test_b"], INTERRUPTED, "interrupted", None, 18),
    ],
)
def test_stopped_processes(tmp_path, running, ending, pattern, first_test, count):
    for shard, name in enumerate(running):
        (tmp_path / f"shard-{shard}.log").write_text(cut_log(shard, name, ending))
    (finding,) = describe_failures(run_of(tmp_path))
    assert (finding.pattern, finding.first_test, finding.count) == (pattern, first_test, count)


def test_no_test_is_blamed_for_the_end_of_a_log_of_workers(tmp_path):
    lines = ["=== test session starts ===", "2 workers [10 items]", "", "test_a.py::test_slow "]
    lines += ["test_a.py::test_quick ", "[gw1] [ 10%] PASSED test_a.py::test_quick ", ""]
    (tmp_path / "run.log").write_text("\n".join(lines))
    (finding,) = describe_failures(run_of(tmp_path))
    assert (finding.pattern, finding.first_test, finding.count) == ("interrupted", None, 9)


def test_a_time_limit_and_a_family_on_a_real_night(shared):
    found = worded(describe_failures(run_of(shared / "data/opinfo/night-5.tar.xz")))
    assert found[0].summary == (
        "16 test processes on eager stopped early (KeyboardInterrupt), as at a time limit, "
        "and 2,326 tests left no result."
    )
    assert {"fallout", "lost"}.isdisjoint(finding.pattern for finding in found)
    assert [f.count for f in found if "deterministic" in f.error] == [282]
