"""What one earlier run shows to be lost. Each threshold has a row on either side."""

import shutil
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from opboard.analyse.completeness.loss_rules import RULES
from opboard.analyse.timeline.compare import compare
from opboard.load.runs import find_runs
from opboard.records import RunInfo
from opboard.settings import Settings
from opboard.settings.schema import Expected
from support.nights import WRONG, case, run_of, write_report

LOAD_ERROR = (
    '<testcase classname="" name="test_app"><error message="collection failure">'
    "E   ImportError: no module named kernels</error></testcase>"
)


def suite(numbers, module="test_app", failing=(), result="pass"):
    return [case(f"test_{n}", WRONG if n in failing else result, module) for n in numbers]


def without(size, gone):
    """`size` numbers, less `gone` of them from the start, where a stop takes none."""
    return range(gone, size)


def compared(tmp_path, before, after, retired=()):
    """A run is the cases of one report, or the cases by path."""
    for name, files in (("base", before), ("head", after)):
        for path, cases in (files if isinstance(files, dict) else {"cpu/junit": files}).items():
            write_report(tmp_path / name / f"{path}.xml", cases)
    settings = Settings(expected=Expected(retired=tuple(retired)))
    return compare(
        *find_runs([[str(tmp_path / name)] for name in ("base", "head")], str(tmp_path), settings),
        settings,
    )


ALL, TEN, KEPT = suite(range(100)), suite(range(10)), suite(range(5), "test_kept")
BOTH = {"eager/junit": TEN, "inductor/junit": TEN}
HALVES = {"cpu/a": suite(range(30)), "cpu/b": suite(range(30, 60))}
SHARDS = {"cpu/shard-1": suite(range(30)), "cpu/shard-2": suite(range(30, 60))}
DEALT = {f"cpu/part-{'abcdefgh'[n]}": suite(range(n, 64, 8)) for n in range(8)}
TWO_FAIL = suite(range(10), failing=[1, 2])


def seven_files(numbers):
    return {f"cpu/part-{'abcdefg'[n]}": suite(numbers[n::7]) for n in range(7)}


def renamed(cases, old=TEN):
    return {"eager/junit": TEN, "inductor/junit": old}, {"eager/junit": TEN, "acme/junit": cases}


# By name: the base, the head, and each problem's code and number of tests.
CASES = {
    "a backend": (BOTH, {"eager/junit": TEN}, [("lost-backend", 10)]),
    "a configuration": (
        {"cuda/h100/junit": TEN, "cuda/a100/junit": TEN},
        {"cuda/h100/junit": TEN},
        [("lost-backend", 10)],
    ),
    "the odd test with no backend": (
        {"eager/junit": TEN, "junit": KEPT},
        {"eager/junit": TEN},
        [("lost-suite", 5)],
    ),
    "the odd test with no configuration": (
        {"cuda/h100/junit": TEN, "cuda/a100/junit": TEN, "cuda/junit": KEPT},
        {"cuda/h100/junit": TEN, "cuda/a100/junit": TEN},
        [("lost-suite", 5)],
    ),
    "a backend renamed": (*renamed(TEN), []),
    "renamed with four fifths of its tests": (*renamed(suite(without(10, 2))), []),
    "with fewer it is another backend": (*renamed(suite(without(10, 3))), [("lost-backend", 10)]),
    "renamed with half its failures": (*renamed(suite(range(10), failing=[1]), TWO_FAIL), []),
    "without them it is another backend": (*renamed(TEN, TWO_FAIL), [("lost-backend", 10)]),
    "nor with a third of them": (
        *renamed(suite(range(10), failing=[1]), suite(range(10), failing=[1, 2, 3])),
        [("lost-backend", 10)],
    ),
    "renamed, and stopped": (*renamed(suite(range(85)), ALL), [("shorter-file", 15)]),
    "one new backend stands for one old": (BOTH, {"acme/junit": TEN}, [("lost-backend", 10)]),
    "another well-known backend": (
        {"inductor/junit": TEN},
        {"eager/junit": TEN},
        [("lost-backend", 10)],
    ),
    "a new configuration of another backend": (
        {"acme/junit": TEN, "eager/junit": TEN},
        {"eager/junit": TEN, "eager/h100/junit": TEN},
        [("lost-backend", 10)],
    ),
    "the tests ran on the cpu instead": (
        {"cuda/junit": [case(f"test_out_add_cuda_int{n}", "pass") for n in (8, 16)]},
        {"cpu/junit": [case(f"test_out_add_cpu_int{n}", "pass") for n in (8, 16)]},
        [("lost-backend", 2)],
    ),
    "the last shard": (SHARDS, {"cpu/shard-1": suite(range(30))}, [("lost-shard", 30)]),
    "fewer shards, the same tests": (SHARDS, {"cpu/shard-1": suite(range(60))}, []),
    "fewer shards, one test deleted": (SHARDS, {"cpu/shard-1": suite(range(59))}, []),
    "a file": (HALVES, {"cpu/a": suite(range(30))}, [("lost-file", 30)]),
    "no test is left": (TEN, suite(range(100, 110)), [("lost-file", 10)]),
    "nine gone from the end": (ALL, suite(range(91)), []),
    "ten gone from the end": (ALL, suite(range(90)), [("shorter-file", 10)]),
    "ten, and one deleted elsewhere": (ALL, suite(range(1, 90)), [("shorter-file", 11)]),
    "ten gone, though not the last": (ALL, suite([*range(89), 99]), []),
    "the last tests renamed": (ALL, suite([*range(70), *range(200, 230)]), []),
    "stopped after a new test": (ALL, suite([*range(89), 200]), [("shorter-file", 11)]),
    "one deleted after a failure": (ALL, suite(range(99), failing=[98]), []),
    "two gone after a failure": (ALL, suite(range(98), failing=[97]), [("shorter-file", 2)]),
    "two gone, not after a failure": (ALL, suite(range(98), failing=[96]), []),
    "-x under xdist": (ALL, suite([*range(88), 92, 95], failing=[80]), [("shorter-file", 10)]),
    "gaps within the last fifty": (
        ALL,
        suite([*range(49), *range(58, 99)]),
        [("shorter-file", 10)],
    ),
    "gaps before the last fifty": (ALL, suite([*range(48), *range(57, 99)]), []),
    "an end is nothing among tests dealt afresh": (
        ALL,
        {"cpu/a": suite(range(0, 88, 2)), "cpu/b": suite(range(1, 88, 2))},
        [],
    ),
    "a stop takes later suites with it": (ALL + KEPT, suite(range(90)), [("shorter-file", 15)]),
    "a suite": (KEPT + suite([1]), KEPT, [("lost-suite", 1)]),
    "a large suite at the end": (KEPT + ALL, KEPT, [("lost-suite", 100)]),
    "a suite renamed": (KEPT + suite([1]), KEPT + suite([1], "test_new"), []),
    "a class renamed": (suite(range(20), "test_a.TestA"), suite(range(20), "test_a.TestB"), []),
    "a suite renamed, less a fifth": (KEPT + TEN, KEPT + suite(range(8), "test_new"), []),
    "less more than that": (KEPT + TEN, KEPT + suite(range(7), "test_new"), [("lost-suite", 3)]),
    "a failure went with the old name": (
        KEPT + suite([1], failing=[1]),
        KEPT + suite([1], "test_new"),
        [("lost-suite", 1)],
    ),
    "a failure moved with its suite": (
        KEPT + suite([1], failing=[1]),
        KEPT + suite([1], "test_new", failing=[1]),
        [],
    ),
    "one new suite stands for one old": (
        KEPT + TEN + suite(range(10), "test_b"),
        KEPT + suite(range(10), "test_new"),
        [("lost-suite", 10)],
    ),
    "under a fifth gone": (ALL, suite(without(100, 19)), []),
    "a fifth gone": (ALL, suite(without(100, 20)), [("fewer-tests", 20)]),
    "a fifth gone, and one added": (ALL, suite([200, *without(100, 20)]), []),
    "nine of a few gone": (suite(range(20)), suite(without(20, 9)), []),
    "ten of a few gone": (suite(range(20)), suite(without(20, 10)), [("fewer-tests", 10)]),
    "new ids": (suite(range(60)), suite([0, *range(100, 158), 59]), []),
    "a file fewer, under half of one gone": (DEALT, seven_files(range(60)), []),
    "a file fewer, half of one gone": (DEALT, seven_files(range(59)), [("fewer-tests", 5)]),
    "nine skipped": (suite(range(9)), suite(range(9), result="skip"), []),
    "ten skipped": (TEN, suite(range(10), result="skip"), [("all-skipped", 0)]),
    "they never ran": (suite(range(10), result="skip"), suite(range(10), result="skip"), []),
    "ten skipped, and one deleted": (
        suite(range(11)),
        suite(range(10), result="skip"),
        [("all-skipped", 0)],
    ),
    "2% still run": (ALL, suite(range(100), result="skip") + KEPT[:2], [("all-skipped", 0)]),
    "failures still run": (
        ALL,
        suite(range(100), result="skip") + suite(range(3), "test_b", range(3)),
        [],
    ),
    "3% still run": (ALL, suite(range(100), result="skip") + KEPT[:3], []),
    "a module fails to load": (KEPT + TEN, [LOAD_ERROR, *KEPT], [("load-failure", 10)]),
    "a problem with no test absent": (TEN, [LOAD_ERROR, *TEN], [("load-failure", 0)]),
    "a stopped session explains no other report": (
        {"cpu/a": KEPT, "cpu/b": TEN + suite([1], "test_b")},
        {"cpu/a": [LOAD_ERROR], "cpu/b": TEN},
        [("load-failure", 5), ("lost-suite", 1)],
    ),
    "a module loads again": ([LOAD_ERROR], KEPT + TEN, []),
    "a backend that did not load is gone": (
        {"eager/junit": TEN, "inductor/junit": [LOAD_ERROR]},
        {"eager/junit": TEN},
        [("lost-backend", 1)],
    ),
    "one fails to load, and another suite is gone": (
        KEPT + TEN + suite([1], "test_b"),
        [LOAD_ERROR, *KEPT],
        [("load-failure", 10), ("lost-suite", 1)],
    ),
    "one fails to load, and stops the session": (KEPT + TEN, [LOAD_ERROR], [("load-failure", 15)]),
    "and stops one report's session": (
        {"cpu/a": KEPT + TEN, "cpu/b": suite([1], "test_b")},
        {"cpu/a": [LOAD_ERROR], "cpu/b": suite([1], "test_b")},
        [("load-failure", 15)],
    ),
    "and stops every shard's": (
        {"cpu/shard-1": KEPT, "cpu/shard-2": suite([1], "test_b")},
        {"cpu/shard-1": [LOAD_ERROR], "cpu/shard-2": [LOAD_ERROR]},
        [("load-failure", 6)],
    ),
}


@pytest.mark.parametrize(("before", "after", "problems"), CASES.values(), ids=CASES)
def test_what_the_run_before_shows_to_be_lost(tmp_path, before, after, problems):
    comparison = compared(tmp_path, before, after)
    assert [(p.code, p.never_ran) for p in comparison.head.problems] == problems
    assert len(comparison.lost) == sum(number for _, number in problems)


def test_every_rule_has_a_case():
    assert {code for *_, problems in CASES.values() for code, _ in problems} >= set(RULES)


@pytest.mark.parametrize(
    ("name", "retired", "complete"),
    [
        ("a backend", "inductor", True),
        ("a backend", "induct", False),
        ("a backend", "eager", False),
        ("a configuration", "a100", True),
        ("a configuration", "cuda", False),
        ("a suite", "test_app.py", True),
        ("a suite", "test_a*", True),
        ("a suite", "test_a.*", False),
        ("ten gone from the end", "test_9?", False),
        ("ten gone from the end", "test_90", True),
        ("ten gone from the end", "test_app", False),  # still in use, so it retires nothing
        ("ten skipped", "cpu", True),
    ],
)
def test_what_a_name_retires(tmp_path, name, retired, complete):
    before, after, _ = CASES[name]
    assert compared(tmp_path, before, after, [retired]).head.complete == complete


@pytest.mark.parametrize("date", ["2027-01-23", "2027/01/23", "23 Jan 2027", "January 23, 2027"])
def test_a_retirement_date_is_told_from_a_name(date):
    expected = Expected(retired=(date, "2024.1.0", "12.4.1"))
    assert expected.retired_times() == [datetime(2027, 1, 23, tzinfo=UTC)]
    assert expected.retired_names() == ["2024.1.0", "12.4.1"]


def test_a_time_retires_tests_from_a_run_that_has_none(tmp_path):
    base = run_of(write_report(tmp_path / "base/junit.xml", KEPT + TEN))
    base = replace(base, info=RunInfo(time=datetime(2026, 1, 1, tzinfo=UTC)))
    head = run_of(write_report(tmp_path / "head/junit.xml", KEPT))
    for time, complete in {"2026-01-01": False, "2026-01-02": True}.items():
        settings = Settings(expected=Expected(retired=(time,)))
        assert compare(base, head, settings).head.complete == complete


def test_an_expected_backend_is_lost_once(tmp_path):
    settings = Settings(expected=Expected(backends=("eager", "inductor")))
    compared(tmp_path, *CASES["a backend"][:2])
    base, head = (run_of(tmp_path / name, settings) for name in ("base", "head"))
    assert [p.never_ran for p in compare(base, head, settings).head.problems] == [10]


def test_a_collection_error_leads_with_its_error_and_moves_no_rate(tmp_path):
    comparison = compared(tmp_path, KEPT + TEN, [LOAD_ERROR])
    (problem,) = comparison.head.problems
    assert (problem.reason, problem.detail) == ("session", "ImportError: no module named kernels")
    assert comparison.rate_move is None


def test_a_real_collection_error_is_one_problem(shared, tmp_path):
    shutil.unpack_archive(shared / "data/suites/array-api-numpy.tar.xz", tmp_path, filter="data")
    base, head = (
        run_of(tmp_path / f"array-api-numpy/{n}/numpy") for n in ("night-4", "no-collection")
    )
    assert [(p.code, p.never_ran) for p in head.problems] == [("load-failure", 1169)]
    (problem,) = compare(base, head, Settings()).head.problems
    assert problem.never_ran == base.counts.tests
    assert problem.detail.startswith("AttributeError")
