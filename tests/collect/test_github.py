import gzip
import json

import pytest

from opboard import api
from opboard.errors import InputError, OutputError, ServiceError
from opboard.history import History
from opboard.settings import Settings
from support.collecting import problems, results
from support.services import TOKEN, Reply, junit, report, zipped

CRASH = """\
============================= test session starts ==============================
collecting ... collected 3 items

test_ops.py::TestOps::test_c PASSED                                      [ 33%]
test_ops.py::TestOps::test_d Fatal Python error: Segmentation fault
##[error]Process completed with exit code 139.
"""


def shard(github, run, backend, number, **tests):
    uploads = {f"reports-{backend}-{number}": report(**tests)}
    conclusion = "failure" if tests.get("failed") else "success"
    return github.add_job(run, f"test ({backend}, {number})", conclusion, uploads)


@pytest.fixture
def night(github):
    github.add_run(1)
    github.add_job(1, "lint")
    github.add_job(1, "build", uploads={"wheels-cuda": zipped({"a.whl": b"\0"})})
    shard(github, 1, "cpu", 1, passed=["test_a"])
    shard(github, 1, "cuda", 1, failed=["test_a"])


@pytest.mark.usefixtures("night")
def test_the_command_writes_a_folder_that_is_read_without_flags(github, opboard, tmp_path):
    done = opboard("collect", "github", "--workflow", "tests.yml", env=github.env)
    shown = json.loads(opboard("show", done.stdout.strip(), "--format", "json").stdout)

    assert shown["complete"]
    assert {(t["backend"], t["status"]) for t in shown["tests"]} == {
        ("cpu", "passed"),
        ("cuda", "failed"),
    }
    assert {job["name"]: job["status"] for job in shown["jobs"]} == {
        "lint": "passed",
        "build": "passed",
        "test (cpu, 1)": "passed",
        "test (cuda, 1)": "failed",
    }
    assert len(github.storage.requests) == 3  # no wheel, and only the failed job's log
    written = b"".join(f.read_bytes() for f in tmp_path.rglob("*") if f.is_file())
    assert TOKEN not in done.stdout + done.stderr + written.decode("latin-1")


@pytest.mark.usefixtures("night")
@pytest.mark.parametrize(
    ("arguments", "env", "said"),
    [
        (["--run", "1"], {"GITHUB_TOKEN": "a-wrong-token"}, "401 Unauthorized"),
        (["--run", "1"], {"GITHUB_TOKEN": "a-wrong\n-token"}, "characters that no token has"),
        (["--run", "2"], {}, "acme/ops has no run 2"),
        (["--run", "../1"], {}, "is no run id"),
        (["--run", "1", "--repo", "ops"], {}, "OWNER/NAME"),
        (["--run", "1", "--api-url", "nowhere"], {}, "must start with https://"),
        ([], {}, "--workflow"),
        (["--workflow", "tests.yml", "--branch", "other"], {}, "No run has finished"),
    ],
)
def test_a_mistake_gets_one_message(github, opboard, arguments, env, said):
    done = opboard("collect", "github", *arguments, env=github.env | env, status=2)
    assert said in done.stderr
    assert "a-wrong" not in done.stderr


@pytest.mark.usefixtures("night")
def test_the_latest_run_is_finished_and_no_forks(github, site):
    fork = {"id": 2, "full_name": "visitor/ops"}
    github.add_run(2, event="pull_request", head_repository=fork)
    shard(github, 2, "cpu", 1, passed=["test_a"])
    github.add_run(3, status="in_progress", conclusion=None)
    github.add_run(4, head_branch="feature")
    info = site.read().info
    assert (info.id, info.branch, info.commit) == ("1", "main", github.runs[1]["head_sha"])
    assert site.read(run_id="2").info.pull_request


@pytest.mark.usefixtures("night")
@pytest.mark.parametrize(
    ("conclusion", "said"),
    [("failure", "failed"), ("timed_out", "timed out"), ("cancelled", "was cancelled")],
)
def test_a_lost_job_is_read_from_its_log(github, site, conclusion, said):
    github.add_job(1, "test (cuda, 2)", conclusion, log=CRASH)
    run = site.read()
    assert results(run)["cuda", "test_c"] == "passed"
    assert results(run)["cuda", "test_d"] == "error"
    (message,) = [text for text in problems(run) if "no report" in text]
    assert message.startswith(f"The job test (cuda, 2) {said} and left no report")
    assert "Segmentation fault" in message


@pytest.mark.usefixtures("night")
@pytest.mark.parametrize(
    ("name", "conclusion", "uploads", "complete"),
    [
        ("docs", "success", {}, True),
        ("test (lint)", "success", {}, True),
        ("deploy", "skipped", {}, True),
        ("test (rocm, 1)", "success", {}, False),
        ("test (rocm, 1)", None, {}, False),
        ("test (rocm, 1)", "failure", {"reports-rocm-1": zipped({})}, False),
        ("test (rocm, 1)", "failure", {"reports-rocm-1": zipped({"pip.log": "Done"})}, False),
        ("test (rocm, 1)", "failure", {"cov-rocm-1": zipped({"c.xml": "<coverage/>"})}, False),
        ("test (rocm, 1)", "timed_out", {"reports-rocm-1": report(["test_a"])}, False),
        ("test (rocm, 1)", "success", {"rocm-1.xml": junit(["test_a"])}, True),
        ("test (rocm, 1)", "success", {"opboard-run.json": junit(["test_a"])}, True),
        ("test (rocm, 1)", "success", {"rocm-1": junit(["test_a"])}, True),
        ("test (rocm, 1)", "success", {"rocm-1.gz": gzip.compress(junit(["test_a"]))}, True),
        ("compile", "failure", {}, False),
        ("build", "failure", {}, False),
        ("Lint (3.11)", "failure", {}, True),
        ("build-docs", "cancelled", {}, True),
        ("notify", None, {}, True),
        ("docs tests", "failure", {}, False),
        ("ops (memory-format)", "failure", {}, False),
    ],
)
def test_what_makes_a_run_incomplete(github, site, name, conclusion, uploads, complete):
    github.add_job(1, name, conclusion, uploads)
    assert site.read().complete is complete


@pytest.mark.usefixtures("night")
@pytest.mark.parametrize(("skipped", "complete"), [("deploy", True), ("gpu", False)])
def test_a_failed_chore_is_a_loss_only_if_it_may_have_held_tests_up(
    github, site, skipped, complete
):
    github.add_job(1, "mypy", "failure")
    github.add_job(1, skipped, "skipped")
    run = site.read()
    assert run.complete is complete
    assert "mypy" in run.failed_jobs


@pytest.mark.usefixtures("night")
@pytest.mark.parametrize("conclusion", ["success", "failure", "neutral"])
def test_a_reporters_check_is_no_job(github, site, conclusion):
    github.add_check_run(1, "test (results)", conclusion)
    run = site.read()
    assert (run.complete, run.failed_jobs) == (True, {"test (cuda, 1)"})


@pytest.mark.usefixtures("night")
@pytest.mark.parametrize(("conclusion", "labels"), [("failure", ["gpu"]), ("cancelled", [])])
def test_a_job_that_never_got_a_runner_is_lost(github, site, conclusion, labels):
    github.add_job(1, "test (rocm, 1)", conclusion, runner_name=None, labels=labels)
    assert not site.read().complete


@pytest.mark.parametrize("uploads", [{}, {"notes": zipped({"notes.txt": "No tests here"})}])
def test_runs_from_before_the_first_report_are_left_out_but_lost_nights_are_not(
    github, site, uploads
):
    for run in range(1, 7):
        github.add_run(run)
        if run in {3, 6}:
            shard(github, run, "cpu", 1, passed=["test_a"])
        else:
            github.add_job(run, "test (cpu, 1)", "success" if run % 2 else "failure", uploads)
    assert site.sync() == ["6", "4", "3"]
    assert (site.sync(), site.sync()) == (["5"], [])  # only run 3 shows that this job reports
    assert [site.stored(run).complete for run in (3, 4, 5, 6)] == [True, False, False, True]


@pytest.mark.parametrize(
    ("job", "uploads", "expired", "complete"),
    [
        ("prepare", [], "venv", True),
        ("test-environment", [], "venv-cuda", True),
        ("build (cuda)", [], "kernels", True),
        ("test (rocm, 1)", ["reports-rocm-1"], "core-dumps", True),
        ("test (rocm, 1)", ["reports-rocm-1"], "junit-slow", False),
        ("test (rocm, 1)", ["rocm-1"], "rocm-2", False),
        ("test (rocm, 1)", [], "venv", False),
        ("rocm", [], "output", False),
    ],
)
@pytest.mark.usefixtures("night")
def test_an_expired_artifact_matters_only_if_it_may_be_a_report(
    github, site, job, uploads, expired, complete
):
    github.add_job(1, job, uploads=dict.fromkeys([*uploads, expired], report(["test_a"])))
    github.artifact(1, expired)["expired"] = True
    assert site.read().complete is complete


def test_the_series_is_the_workflow_and_pytorchs_disabled_tests_have_their_own(github, site):
    flags = {1: "", 2: ", rerun_disabled_tests", 3: ""}
    for run, flag in flags.items():
        github.add_run(run, event="push" if run == 3 else "schedule")
        uploads = {"reports": report(["test_a", "test_b"][:run])}
        github.add_job(run, f"linux / test (default, 1, 1, linux.2xlarge{flag})", uploads=uploads)
    site.sync()
    assert [site.stored(run).info.series for run in flags] == [
        "Tests (scheduled)",
        "rerun_disabled_tests of Tests (scheduled)",
        "Tests",
    ]
    History(site.history).remove("3")
    assert api.load_board(site.history, Settings()).latest.info.id == "1"


@pytest.mark.parametrize("conclusion", ["success", "failure", "timed_out"])
@pytest.mark.parametrize("uploads", [{}, {"test-reports": zipped({"timm.csv": "name,speedup"})}])
def test_pytorchs_benchmarks_leave_no_report_and_are_no_loss(github, site, conclusion, uploads):
    github.add_run(1)
    reports = {"reports-inductor": report(["test_a"])}
    github.add_job(1, "cuda / test (inductor, 1, 1, linux.g5)", uploads=reports)
    github.add_job(1, "cuda / test (inductor_timm, 1, 2, linux.g5)", conclusion, uploads)
    github.add_job(1, "rocm / test", "skipped")
    run = site.read()
    assert (run.complete, bool(run.failed_jobs)) == (True, conclusion != "success")


@pytest.mark.usefixtures("night")
def test_a_run_that_never_started_is_a_lost_night(github, site):
    github.add_run(2, conclusion="startup_failure")
    assert (site.sync(), site.sync()) == (["2", "1"], [])
    assert "before any job began" in problems(site.stored(2))[0]


@pytest.mark.usefixtures("night")
def test_out_is_the_folder_of_the_one_run(github, opboard):
    github.add_job(1, "test (cuda, 2)", "failure")
    github.add_run(2)
    shard(github, 2, "cpu", 1, passed=["test_b"])
    for run, said in [(1, "test (cuda, 2) failed"), (2, "1 file in run 2")]:
        done = opboard("collect", "github", "--run", run, "--out", "night", env=github.env)
        assert done.stdout == "night\n"
        assert said in opboard("ingest", "night").stdout
    done = opboard("collect", "github", "--new", "--out", "night", env=github.env, status=2)
    assert "holds one run already" in done.stderr


@pytest.mark.usefixtures("night")
def test_ignored_jobs_and_the_publishing_job_are_no_loss(github, site, monkeypatch):
    github.add_job(1, "bench (a)", "failure")
    github.add_job(1, "site / opboard", None)
    github.add_job(1, "own", uploads={"reports-opboard": report(["test_b"])})
    github.add_job(1, "publish", None, runner_name="this one")
    monkeypatch.setenv("GITHUB_RUN_ID", "1")
    monkeypatch.setenv("RUNNER_NAME", "this one")
    run = site.read(ignored_jobs=["bench*"])
    assert (run.complete, run.counts.tests) == (True, 3)


@pytest.mark.parametrize("lost", [1, 2, 3])
@pytest.mark.parametrize("name", ["reports-{index}", "{letter}", "junit-{number}-of-3"])
def test_the_lost_job_is_found_whatever_artifacts_are_called(github, site, name, lost):
    github.add_run(1)
    for number in (1, 2, 3):
        called = name.format(index=number - 1, number=number, letter="xyz"[number - 1])
        uploads = {} if number == lost else {called: report(failed=[f"test_{number}"])}
        github.add_job(1, f"test ({number})", "failure", uploads)
    said = [text for text in problems(site.read()) if "no report" in text]
    assert said == [f"The job test ({lost}) failed and left no report."]


@pytest.mark.parametrize("name", ["reports-{}", "reports-shard{}", "junit-00{}"])
def test_names_alone_pair_shards_with_their_jobs(github, site, name):
    github.add_run(1)
    for number in (1, 2):
        uploads = {name.format(number): report(failed=[f"test_{number}"])}
        job = github.add_job(1, f"test ({number})", "failure", uploads)
        del github.files[f"log-{job['id']}"]
    assert site.read().complete


def test_the_job_names_the_backend_where_the_artifact_does_not(github, site):
    github.add_run(1)
    github.add_job(1, "test (cpu, 1)", uploads={"reports-0": report(["test_a"])})
    github.add_job(1, "test (cuda, 1)", "failure", {"reports-1": report(failed=["test_a"])})
    github.add_job(1, "test (cuda, 2)", "failure", log=CRASH)
    assert results(site.read()) == {
        ("cpu", "test_a"): "passed",
        ("cuda", "test_a"): "failed",
        ("cuda", "test_c"): "passed",
        ("cuda", "test_d"): "error",
    }


def test_a_likely_name_does_not_excuse_a_job_whose_neighbour_uploaded(github, site):
    github.add_run(1)
    github.add_job(1, "test", "failure")
    github.add_job(1, "integration", uploads={"test-results": report(["test_a"])})
    assert problems(site.read()) == ["The job test failed and left no report."]


def test_a_job_that_had_reports_yesterday_is_missed_even_if_it_passes(github, site):
    for run in (1, 2):
        github.add_run(run)
        github.add_job(run, "unit", uploads={"junit": report(["test_a"])} if run == 1 else {})
        site.sync()
    assert "The job unit passed and left no report." in problems(site.stored(2))


@pytest.mark.usefixtures("night")
@pytest.mark.parametrize("stored_before", [False, True])
def test_a_pass_on_a_rerun_is_flaky_and_mends_a_lost_job(github, site, stored_before):
    github.add_job(1, "test (cuda, 2)", "failure", log=CRASH)
    if stored_before:
        site.sync()
    github.rerun(1, "test (cuda, 1)", "test (cuda, 2)")
    shard(github, 1, "cuda", 1, passed=["test_a"])
    shard(github, 1, "cuda", 2, passed=["test_c", "test_d"])
    assert site.sync() == ["1"]

    run = site.stored(1)
    assert problems(run) == []
    assert results(run) == {
        ("cpu", "test_a"): "passed",
        ("cuda", "test_a"): "flaky",
        ("cuda", "test_c"): "passed",
        ("cuda", "test_d"): "flaky",
    }
    assert not run.failed_jobs
    assert site.sync() == []


@pytest.mark.usefixtures("night")
@pytest.mark.parametrize("left_out", [{"run_attempt"}, {"started_at", "completed_at"}, set()])
@pytest.mark.parametrize("lists_kept_jobs", [True, False])
def test_a_rerun_is_seen_however_it_is_listed(github, site, left_out, lists_kept_jobs):
    github.rerun(1, *["test (cuda, 1)"] if lists_kept_jobs else [j["name"] for j in github.jobs[1]])
    github.add_job(1, "test (cuda, 1)", "failure")
    github.left_out = left_out
    assert problems(site.read()) == ["The job test (cuda, 1) failed and left no report."]


@pytest.mark.usefixtures("night")
def test_a_rerun_that_is_skipped_mends_nothing(github, site):
    github.add_job(1, "test (rocm, 1)", "failure")
    github.rerun(1, "test (rocm, 1)")
    github.add_job(1, "test (rocm, 1)", "skipped")
    assert problems(site.read()) == ["The job test (rocm, 1) failed and left no report."]


@pytest.mark.usefixtures("night")
def test_a_rerun_that_is_lost_is_not_excused_by_the_first_report(github, site):
    github.rerun(1, "test (cuda, 1)")
    github.add_job(1, "test (cuda, 1)", "cancelled")
    assert problems(site.read()) == ["The job test (cuda, 1) was cancelled and left no report."]


@pytest.mark.usefixtures("night")
@pytest.mark.parametrize("listed_as_expired", [True, False])
def test_an_expired_artifact_is_a_loss(github, site, listed_as_expired):
    github.artifact(1, "wheels-cuda")["expired"] = True
    artifact = github.artifact(1, "reports-cpu-1")
    artifact["expired"] = listed_as_expired
    github.api.fail(f"/{artifact['id']}/zip", Reply(410))
    (message,) = problems(site.read())
    assert message.startswith("The artifact reports-cpu-1 has expired")


@pytest.mark.usefixtures("night")
@pytest.mark.parametrize("digest", [True, False])
@pytest.mark.parametrize("fault", ["reset", "short", "503", "403"])
def test_a_broken_download_is_retried_and_is_a_loss_until_it_works(github, site, fault, digest):
    artifact = github.artifact(1, "reports-cpu-1")
    artifact["digest"] = artifact["digest"] if digest else None
    name = f"artifact-{artifact['id']}"
    data = github.files[name]
    replies = {"reset": Reply(body=data, cut=True), "short": Reply(body=data[:-30])}
    reply = replies.get(fault) or Reply(int(fault))

    github.storage.fail(name, reply, times=99)
    site.sync()
    (message,) = problems(site.stored(1))
    assert "reports-cpu-1" in message
    assert "signature" not in message

    github.storage.recover()
    github.storage.fail(name, reply, times=2)
    assert site.sync() == ["1"]
    assert site.stored(1).complete
    assert site.stored(1).tests["attempts"].to_list() == [1, 1]


@pytest.mark.usefixtures("night")
def test_a_job_that_was_running_is_added_once_it_ends(github, site):
    running = github.add_job(1, "test (rocm, 1)", None)
    site.sync(run_id="1")
    assert problems(site.stored(1)) == ["The job test (rocm, 1) is unfinished."]
    github.jobs[1].remove(running)
    shard(github, 1, "rocm", 1, passed=["test_a"])
    site.sync()
    assert site.stored(1).complete
    assert ("rocm", "test_a") in results(site.stored(1))


def test_an_interrupted_collection_is_incomplete_and_resumes(github, site):
    github.add_run(1)
    for number in range(1, 121):
        shard(github, 1, "cpu", number, passed=[f"test_{number}"])
    github.api.fail(f"/{github.artifacts[1][60]['id']}/zip", Reply(401))
    with pytest.raises(ServiceError):
        site.collect()
    assert not api.read_run([str(site.night)], Settings()).complete

    run = site.read()
    assert (run.complete, run.counts.tests) == (True, 120)
    assert len(github.storage.requests) == 120


def test_catching_up_takes_what_is_new_and_still_there(github, site):
    for run in range(1, 6):
        github.add_run(run)
        shard(github, run, "cpu", 1, passed=["test_a"])
    github.artifact(1, "reports-cpu-1")["expired"] = True
    assert site.sync(limit=2) == ["5", "4"]
    assert site.sync() == ["3", "2"]
    assert len(github.api.asked("runs/5/jobs")) == 1
    assert site.notes == ["Passing over run 1: all of its artifacts have expired."]


def test_a_backfill_stops_short_of_the_rate_limit(github, site):
    for run in (1, 2):
        github.add_run(run)
        for number in range(1, 11):
            shard(github, run, "cpu", number, passed=[f"test_{number}"])
    github.remaining = 80
    assert site.sync() == ["2"]
    github.remaining = 20
    assert site.sync() == ["1"]


@pytest.mark.usefixtures("night")
def test_large_artifacts_are_fetched_only_if_they_are_said_to_be_reports(github, site):
    github.add_job(1, "other", uploads={"bundle": report(["test_b"])})
    github.artifact(1, "bundle")["size_in_bytes"] = 900_000_000
    assert site.read().counts.tests == 2
    assert site.read(artifacts=["reports-*", "bundle"]).counts.tests == 3


@pytest.mark.usefixtures("night")
@pytest.mark.parametrize(("name", "size"), [("ops-dist-gloo", 500), ("gloo", 900_000_000)])
def test_the_only_upload_of_a_test_job_is_always_fetched(github, site, name, size):
    github.add_job(1, "test (dist-gloo)", uploads={name: report(failed=["test_b"])})
    github.artifact(1, name)["size_in_bytes"] = size
    run = site.read()
    assert (run.complete, run.counts.failed) == (True, 2)


@pytest.mark.usefixtures("night")
def test_collected_runs_are_read_one_at_a_time(github, site):
    github.add_run(2)
    github.add_job(2, "test (cpu, 1)", "failure")
    folders = site.collect(new=True)
    with pytest.raises(InputError, match="give one"):
        api.read_run([str(site.out)], Settings())
    with pytest.raises(InputError, match="different runs"):
        api.read_run(list(map(str, folders)), Settings())


@pytest.mark.usefixtures("night")
def test_a_folder_of_the_users_is_left_alone(site):
    site.night.mkdir()
    (site.night / "notes.txt").write_text("mine")
    with pytest.raises(OutputError, match=r"notes\.txt"):
        site.collect()
    assert [path.name for path in site.night.iterdir()] == ["notes.txt"]


def test_pytorchs_names_give_backend_configuration_and_shard(github, site):
    github.add_run(1)
    for build in ("linux-jammy-py3.10", "linux-jammy-rocm"):
        job = github.add_job(1, f"{build} / test (slow, 1, 1, linux.2xlarge, unstable)")
        name = f"test-reports-runattempt1-test-slow-1-1-linux.2xlarge_{job['id']}.zip"
        github.jobs[1].remove(job)
        uploads = {name: report(["test_a"]), name.replace("reports", "jsons"): b"{}"}
        github.add_job(1, job["name"], uploads=uploads, id=job["id"])
    run = site.read()
    assert run.complete
    assert run.tests.select("backend", "config", "shard").rows() == [
        ("linux-jammy-py3.10", "slow", 1),
        ("linux-jammy-rocm", "slow", 1),
    ]
    assert len(github.storage.requests) == 2


def test_the_log_of_a_backend_with_an_unknown_name_joins_that_backend(github, site):
    github.add_run(1)
    for backend in ("acme-one", "zeta"):
        uploads = {f"junit-{backend}-1": report(["test_a", "test_b"])}
        github.add_job(1, f"ops (ubuntu-24.04, {backend}, 1)", uploads=uploads)
    github.add_job(1, "ops (ubuntu-24.04, zeta, 2)", "failure", log=CRASH)
    run = site.read()
    assert sorted(run.backends) == ["acme-one", "zeta"]
    assert results(run)["zeta", "test_c"] == "passed"


@pytest.mark.parametrize(
    ("conclusion", "jobs", "complete"),
    [
        ("failure", {"make-matrix": "success"}, False),
        ("cancelled", {"build": "success", "test": "skipped"}, False),
        ("failure", {"test (cpu)": "success"}, True),
    ],
)
def test_a_run_that_ends_badly_with_no_job_to_blame(github, site, conclusion, jobs, complete):
    github.add_run(1, conclusion=conclusion)
    for name, ending in jobs.items():
        uploads = {"junit-cpu": report(passed=["test_a"])} if "cpu" in name else None
        github.add_job(1, name, ending, uploads)
    site.sync()
    assert (site.stored(1).complete, site.stored(1).failed_jobs) == (complete, {"workflow"})

    github.runs[1] |= {"conclusion": "success", "run_attempt": 2}
    github.add_job(1, "test (cuda)", uploads={"junit-cuda": report(passed=["test_a"])})
    site.sync()
    assert (site.stored(1).complete, site.stored(1).failed_jobs) == (True, set())


@pytest.mark.parametrize(("path", "complete"), [("out/*.xml", False), ("screenshots/", True)])
def test_a_lone_test_job_that_found_no_report_to_upload(github, site, path, complete):
    github.add_run(1)
    github.add_job(1, "test-cpu", uploads={"junit-cpu": report(passed=["test_a"])})
    github.add_job(1, "test-gpu", log=f"No files were found with the provided path: {path}.")
    assert site.read(run_id="1").complete == complete


def test_a_job_that_fails_beside_a_green_report_has_its_logs_cause(github, site):
    github.add_run(1)
    uploads = {"junit-cpu": report(passed=["test_a"])}
    github.add_job(1, "test", "failure", uploads, log="Fatal Python error: Segmentation fault")
    github.add_job(1, "all-checks-passed", "failure")
    run = site.read(run_id="1")
    assert run.complete
    assert "Segmentation fault" in next(job.message for job in run.jobs if job.name == "test")


def test_a_failed_job_keeps_its_failed_steps(github, site):
    github.add_run(1)
    shard(github, 1, "cpu", 1, passed=["test_a"])
    conclusions = {"Build": "success", "Test": "failure", "Docs": "failure", "Tidy": "skipped"}
    steps = [{"name": name, "conclusion": conclusion} for name, conclusion in conclusions.items()]
    github.add_job(1, "extras", "failure", steps=steps)
    assert [job.failed_steps for job in site.read().jobs if job.name == "extras"] == [
        ("Test", "Docs")
    ]
