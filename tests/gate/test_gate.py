import re
from pathlib import Path

import pytest

from support.commands import command
from support.nights import NEAR, OPS, STICKY, WRONG, case, store, write_night, write_report

OTHER = "RuntimeError: the rank is too high"
LOAD_ERROR = (
    '<testcase classname="" name="a.test_b"><error message="collection failure"/></testcase>'
)


def report(name, result, *more):
    cases = [case("test_x", result)] if result else []
    return write_report(Path(name) / "report.xml", [*cases, *more, case("test_ok", "pass")]).parent


@pytest.mark.parametrize(
    ("base", "head", "status", "words"),
    [
        ("pass", "pass", 0, "no new failures"),
        ("pass", "flaky", 0, "no new failures"),
        ("pass", "skip", 0, "1 newly skipped"),
        ("pass", "xfail", 0, "1 newly skipped or expected to fail"),
        ("pass", WRONG, 1, "1 new failure"),
        (None, WRONG, 1, "1 new failure"),
        ("skip", WRONG, 1, "1 new failure"),
        ("xfail", WRONG, 1, "1 new failure"),
        (WRONG, WRONG, 0, "1 failing the same way in the base"),
        (OTHER, WRONG, 1, "fails on the base with another cause"),
        ("flaky", NEAR, 0, "1 flaky"),
        ("flaky", WRONG, 1, "flaky, but failing in a new way"),
        ("flaky", STICKY, 1, "flaky, but failing in a new way"),
    ],
)
def test_against_a_base(base, head, status, words):
    result = command("gate", report("head", head), "--base", report("base", base), status=status)
    assert words in result.stdout


@pytest.mark.parametrize(
    ("entry", "status", "words"),
    [
        ("name: test_x", 0, "1 known"),
        ("name: test_*", 0, "1 known"),
        ("name: test_x, expires: 2999-01-01", 0, "1 known"),
        ("name: test_x, cause: c1eb37735b97", 0, "1 known"),
        ("name: test_x, expires: 2020-01-01", 1, "entry has expired"),
        ("name: test_x, cause: c00000000000", 1, "known, but with another cause"),
        ("name: test_x, backend: rocm", 1, "1 new failure"),
        ("name: test", 1, "1 new failure"),
        ("name: test_x, cause: 'tensor-likes are # close'", 0, "1 known"),
        ("name: test_x, cause: are close", 1, "known, but with another cause"),
        ("name: 'test/test_ops.py::TestCommonCUDA::test_x'", 0, "1 known"),
        ("name: 'test_ops.py::test_x'", 1, "1 new failure"),
        ("name: 'test_nn.py::TestCommonCUDA::test_x'", 1, "1 new failure"),
        ("name: TestCommonCUDA.test_x", 0, "1 known"),
        ("name: TestOther.test_x", 1, "1 new failure"),
        ("class: test_nn.TestCommonCUDA", 1, "1 new failure"),
        ("file: 'test_o*.py'", 0, "1 known"),
        ("suite: test_ops, except: 'test_ops.py::TestCommonCUDA::test_x'", 1, "1 new failure"),
        ("keyword: AND", 1, "1 new failure"),
    ],
)
def test_against_known_failures(known_file, entry, status, words):
    known_file.write_text(f"- {{{entry}, reason: later}}")
    assert words in command("gate", report("head", WRONG), status=status).stdout


@pytest.mark.parametrize(
    ("past", "head", "status"),
    [
        (["pass", WRONG, "pass", WRONG, "pass"], WRONG, 0),
        (["pass", WRONG, "pass", WRONG, "pass"], OTHER, 1),
        (["pass", "flaky", "pass"], NEAR, 0),
        (["pass", WRONG, WRONG], WRONG, 1),
        (["pass", WRONG, "pass"], WRONG, 1),
    ],
)
def test_against_history(past, head, status):
    for number, result in enumerate(past):
        store("history", report(f"night-{number}", result), number)
    command("gate", report("head", head), status=status)


@pytest.mark.parametrize(("first_try", "status"), [(WRONG, 0), (OTHER, 1)])
def test_a_retry_in_the_base_excuses_only_its_own_error(first_try, status):
    retried = case("test_x", first_try).replace("<failure", "<flakyFailure")
    command("gate", report("head", WRONG), "--base", report("base", None, retried), status=status)


def test_a_run_that_is_already_stored_does_not_vouch_for_itself():
    for number, result in enumerate(["pass", WRONG, "pass", WRONG]):
        store("history", report(f"files-{number}", result), number)
    command("gate", "night-3", status=1)
    command("gate", "files-3", status=1)


def test_a_number_of_failures_can_be_allowed():
    head = report("head", WRONG, case("test_y", OTHER))
    assert "more than the 1 allowed" in command("gate", head, "--allow-failures=1", status=1).stdout
    command("gate", head, "--allow-failures=2")


def test_a_suite_that_fails_to_load_passes_only_by_name(known_file):
    known_file.write_text("- {name: '*', reason: everything}")
    head = report("head", "pass", LOAD_ERROR)
    command("gate", head, "--allow-failures=99", "--base", head, status=1)
    known_file.unlink()
    command("gate", head, "--allow-missing=a/test_c", status=1)
    command("gate", head, "--allow-missing=a/test_b.py")


def test_a_suite_that_may_fail_to_load_may_not_fail_its_tests():
    head = report("head", "pass", LOAD_ERROR, case("test_y", WRONG, "a.test_b"))
    assert "1 new failure" in command("gate", head, "--allow-missing=a.test_b", status=1).stdout


def test_a_suite_that_only_the_base_has_is_lost_unless_named_or_deselected(known_file):
    base, head = report("base", "pass", case("test_z", "pass", "test_more")), report("head", "pass")
    assert (
        "test_more" in command("gate", head, "--base", base, "--allow-failures=9", status=1).stdout
    )
    command("gate", head, "--base", base, "--allow-missing=test_more")
    known_file.write_text("- {suite: test_more, name: test_z, deselected: true, reason: hangs}")
    assert "1 deselected" in command("gate", head, "--base", base).stdout


def test_a_lost_backend_fails(tmp_path, known_file):
    known_file.write_text("- {keyword: test_out, deselected: true, reason: slow}")
    base, head = write_night(tmp_path / "base"), write_night(tmp_path / "head", backends=["eager"])
    assert "inductor left no results" in command("gate", head, "--base", base, status=1).stdout


def test_a_loss_does_not_excuse_itself_the_next_night():
    store("history", write_night(Path("all")), 1)
    for number in (2, 3):
        store("history", write_night(Path(f"some-{number}"), backends=["eager", "nvfuser"]), number)
    for base in ("night-1", "night-2"):
        output = command("gate", "night-3", "--base", base, status=1).stdout
        assert output.count("inductor left no results") == 1
    command("gate", "some-3", "--base", "some-2", status=1)  # the very files of a stored run
    assert "Head: Incomplete run" in command("diff", "night-2", "night-3").stdout
    mine = write_night(Path("mine"), lambda *_: 2, backends=["eager", "nvfuser"])
    command("gate", mine, "--base", "some-2", status=1)


def test_a_backend_is_missed_on_the_night_that_the_tests_move():
    def night(folder, module, backends):
        for backend in backends:
            cases = [case(f"test_{n}", "pass", module) for n in range(20)]
            write_report(Path(folder, backend, "junit.xml"), cases)
        return Path(folder)

    store("history", night("before", "test_app", ["eager", "inductor"]), 1)
    output = command("gate", night("after", "tests.test_app", ["eager"]), status=1).stdout
    assert "inductor left no results" in output


@pytest.mark.parametrize(("culprit", "status"), [("add", 0), ("exp", 1)])
def test_fallout_in_the_base_excuses_only_fallout(culprit, status):
    def night(name, first):
        poisoned = OPS[OPS.index(first) : 6]
        return write_night(
            Path(name), lambda _, op, __: STICKY if op in poisoned else "pass", ["eager"]
        )

    output = command("gate", night("head", culprit), "--base", night("base", "add"), status=status)
    assert ("was only fallout on the base" in output.stdout) == bool(status)


def test_no_name_starts_a_command_of_the_ci_service():
    head = write_report(Path("r.xml"), [case("##[error]x", WRONG, "::error::y")])
    assert not re.search(r"(?m)^\s*::|##\[", command("gate", head, status=1).stdout)


def test_a_run_in_which_nothing_ran_fails():
    head = write_report(Path("report.xml"), [case("test_x", "skip")])
    assert "no test ran" in command("gate", head, "--allow-failures=9", status=1).stdout


@pytest.mark.parametrize(
    ("job", "status"),
    [
        ('"name": "tests", "status": "failed"', 0),
        ('"name": "tests", "status": "error"', 1),
        ('"name": "build", "status": "failed"', 1),
    ],
)
def test_a_failed_job_counts_unless_its_tests_explain_it(known_file, job, status):
    known_file.write_text("- {name: test_x, reason: later}")
    report("head/tests", WRONG)
    Path("head/opboard-run.json").write_text(
        f'{{"run": {{}}, "origins": {{"tests": {{"job": "tests"}}}}, "jobs": [{{{job}}}]}}'
    )
    command("gate", "head", status=status)


def test_easybuild_fails_however_many_failures_are_allowed(shared):
    log = shared / "data/logs/easybuild-pytorch.txt"
    result = command("gate", log, "--allow-failures=1000000", status=1)
    assert "inductor/test_flex_attention" in result.stdout


def test_the_jobs_of_dr_ci_are_ranked_by_cause(shared):
    output = command("gate", shared / "data/logs/drci-comment.txt", status=1).stdout
    ranked = [(int(size), title) for size, title in re.findall(r"(?m)^  (\d+) jobs?: (.*)", output)]
    assert sum(size for size, _ in ranked) == 136
    assert [(size, title.rpartition("::")[2]) for size, title in ranked[:2]] == [
        (12, "test_large_block_sizes_cpu"),
        (11, "test_foreach_kernel_cpu"),
    ]
