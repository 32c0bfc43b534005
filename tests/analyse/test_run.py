import msgspec
import pytest

from opboard.history.ingest import ingest
from opboard.load.board import load_board
from opboard.load.runs import find_run, find_runs, read_run
from opboard.records import MANIFEST_NAME, Manifest, Origin, Problem, RunInfo
from opboard.render.text.problems import message
from opboard.render.text.verdict import verdict
from opboard.settings import Settings
from opboard.settings.schema import Expected
from support.nights import WRONG, case, run_of, store, write_night, write_report

LOAD_FAILURE = (
    '<testcase classname="" name="test_app"><error message="collection failure"/></testcase>'
)


def reports(folder, *paths):
    for path in paths:
        write_report(
            folder / path, [case(f"test_{path.rpartition('/')[2][:-4]}", "pass", "test_app")]
        )
    return folder


@pytest.mark.parametrize(
    ("paths", "expected", "messages"),
    [
        (["cpu/shard-0.xml", "cpu/shard-1.xml"], Expected(), []),
        (["cpu/shard-1.xml", "cpu/shard-2.xml"], Expected(), []),
        (["cpu/shard-5.xml"], Expected(), []),
        (["cpu/shard-0.xml", "xpu/shard-1.xml"], Expected(), []),
        (
            ["cpu/shard-0.xml", "xpu/shard-2.xml"],
            Expected(),
            ["Shard 1 left no results."],
        ),
        (
            ["cpu/shard-0.xml", "cpu/shard-1.xml", "xpu/shard-1.xml", "xpu/shard-2.xml"],
            Expected(),
            [],
        ),
        (["cpu/shard-0.xml", "cpu/shard-2.xml"], Expected(), ["Shard 1 of cpu left no results."]),
        (["cpu/shard-1-of-2.xml"], Expected(), ["Shard 2 of cpu left no results."]),
        (["cpu/shard-0.xml"], Expected(shards=2), ["Shard 1 of cpu left no results."]),
        (["cpu/shard-0.xml"], Expected(shards={"cuda": 2}), ["Backend cuda left no results."]),
        (["cpu/a.xml"], Expected(shards=2), ["Backend cpu has 1 of 2 shards."]),
        (["cpu/a.xml"], Expected(backends=("cpu", "xpu")), ["Backend xpu left no results."]),
    ],
)
def test_what_one_run_shows_to_be_absent(tmp_path, paths, expected, messages):
    run = run_of(reports(tmp_path / "night", *paths), Settings(expected=expected))
    assert [message(problem) for problem in run.problems] == messages


@pytest.mark.parametrize(
    ("results", "sentence"),
    [
        (["pass", "pass"], "All 2 tests passed."),
        (["pass", "skip"], "1 test passed and none failed, with 1 skipped or expected to fail."),
        (["skip", "xfail"], "None of the 2 tests passed or failed."),
        (["pass", WRONG], "1 of 2 tests failed, with one cause."),
        ([], "Incomplete run: no test left a result."),
    ],
)
def test_verdict(tmp_path, results, sentence):
    cases = [case(f"test_{n}", result, "test_app") for n, result in enumerate(results)]
    assert verdict(run_of(write_report(tmp_path / "out/report.xml", cases))) == sentence


@pytest.mark.parametrize(
    ("parts", "status", "flaky"),
    [
        ([("a", 1, WRONG), ("a", 2, "pass")], "passed", True),
        ([("a", 1, "pass"), ("a", 2, WRONG)], "failed", False),
        ([("a", 1, WRONG), ("a", 2, "skip")], "failed", False),
        ([("a", 1, WRONG), ("b", 1, "pass")], "failed", False),
        ([("a", 1, WRONG), ("b", 2, "pass")], "failed", False),
    ],
)
def test_only_a_later_attempt_of_the_same_job_is_a_retry(tmp_path, parts, status, flaky):
    history = str(tmp_path / "history")
    for job, attempt, result in parts:
        report = write_report(tmp_path / "report.xml", [case("test_x", result, "test_app")])
        origin = Origin(job=job, attempt=attempt)
        ingest([str(report)], history, Settings(), run=RunInfo(id="r"), origin=origin)
    assert find_run("r", history, Settings()).tests.select("status", "flaky").rows() == [
        (status, flaky)
    ]


def test_a_rerun_that_loads_clears_the_failure_to_load(tmp_path):
    history = str(tmp_path / "history")
    for attempt, cases in enumerate([[LOAD_FAILURE], [case("test_x", "pass", "test_app")]], 1):
        report = write_report(tmp_path / "report.xml", cases)
        ingest(
            [str(report)], history, Settings(), run=RunInfo(id="r"), origin=Origin(attempt=attempt)
        )
        run = find_run("r", history, Settings())
        assert (run.complete, run.counts.error) == (attempt == 2, 2 - attempt)


def test_one_surviving_backend_keeps_its_name(tmp_path):
    both = write_night(tmp_path / "monday", backends=("acme", "zenith"))
    one = write_night(tmp_path / "tuesday", backends=("acme",))
    assert find_runs([str(both), str(one)], "history", Settings())[1].backends == ("acme",)
    store(tmp_path / "history", both, 1)
    store(tmp_path / "history", one, 2)
    board = load_board(str(tmp_path / "history"), Settings())
    assert board.latest.backends == ("acme",)
    assert [(p.code, p.source) for p in board.latest.problems] == [("lost-backend", "zenith")]


def test_a_backend_flag_does_not_merge_what_folders_tell_apart(tmp_path):
    run = read_run([str(write_night(tmp_path / "night"))], Settings(), backend="chip")
    assert run.backends == ("chip",)
    assert sorted(run.tests["config"].unique()) == ["eager", "inductor", "nvfuser"]


@pytest.mark.parametrize(("log", "complete"), [("shard-0.log", True), ("shard-1.log", False)])
def test_a_quiet_log_needs_its_own_report(tmp_path, log, complete):
    reports(tmp_path, "cpu/shard-0.xml")
    dots = "." * (1 if complete else 3)
    (tmp_path / "cpu" / log).write_text(f"{dots}   [100%]\n{len(dots)} passed in 0.01s\n")
    assert run_of(tmp_path).complete == complete


@pytest.mark.parametrize("module", ["tests/test_app.py", "test_app.py"])
def test_a_log_that_knows_less_than_its_report_counts_once(tmp_path, module):
    write_report(
        tmp_path / "night/cpu/report.xml", [case("test_x", "pass", "tests.test_app.TestA")]
    )
    (tmp_path / "night/console.txt").write_text(
        "=== test session starts ===\ncollected 1 item\n\n"
        f"{module}::TestA::test_x XPASS [100%]\n\n=== 1 xpassed in 0.01s ===\n"
    )
    tests = run_of(tmp_path / "night").tests
    assert tests.select("backend", "suite", "status").rows() == [
        ("cpu", "tests.test_app", "xpassed")
    ]


@pytest.mark.parametrize(("verdict_in_log", "tests"), [("PASSED", 2), ("FAILED", 3)])
def test_a_log_of_no_known_backend_adds_only_a_failure(tmp_path, verdict_in_log, tests):
    for backend in ("cpu", "xpu"):
        write_report(tmp_path / f"night/{backend}/r.xml", [case("test_x", "pass", "test_app")])
    (tmp_path / "night/console.txt").write_text(
        "=== test session starts ===\ncollected 1 item\n\n"
        f"test_app.py::test_x {verdict_in_log} [100%]\n\n"
        f"=== 1 {verdict_in_log.lower()} in 0.01s ===\n"
    )
    assert run_of(tmp_path / "night").counts.tests == tests


def test_a_class_in_lower_case_counts_once(tmp_path):
    write_report(tmp_path / "night/r.xml", [case("test_x", "pass", "test_app.conv_tests")])
    (tmp_path / "night/r.log").write_text(
        "=== test session starts ===\ncollected 1 item\n\n"
        "test_app.py::conv_tests::test_x PASSED [100%]\n\n=== 1 passed in 0.01s ===\n"
    )
    assert run_of(tmp_path / "night").counts.tests == 1


def test_a_lost_job_and_its_shard_are_one_problem(tmp_path):
    night = reports(tmp_path / "night", "cpu/shard-1-of-3.xml", "cpu/shard-3-of-3.xml")
    origin = Origin(job="test (2/3)", shard=2, shards=3)
    lost = Problem(kind="lost", message="The job failed.", source=origin.job, origin=origin)
    manifest = Manifest(run=RunInfo(id="7"), problems=(lost,))
    (night / MANIFEST_NAME).write_bytes(msgspec.json.encode(manifest))
    assert [message(problem) for problem in run_of(night).problems] == ["The job failed."]
