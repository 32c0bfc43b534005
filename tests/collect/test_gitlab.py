import pytest

from support.collecting import Site, problems, results
from support.services import Reply, report


@pytest.fixture
def site(tmp_path, gitlab):
    gitlab.add_pipeline(1)
    gitlab.add_job(1, "lint")
    gitlab.add_job(1, "test: [cpu]", archive=report(["test_a"]))
    return Site(tmp_path, gitlab)


def test_a_retried_job_is_a_later_attempt(gitlab, site):
    gitlab.add_job(1, "test: [cuda]", "failed", report(failed=["test_a"]))
    site.sync()
    gitlab.add_job(1, "test: [cuda]", "success", report(["test_a"]))
    assert (site.sync(), site.sync()) == (["1"], [])
    assert results(site.stored(1)) == {("cpu", "test_a"): "passed", ("cuda", "test_a"): "flaky"}


def test_a_manual_job_is_added_once_it_is_played(gitlab, site):
    manual = gitlab.add_job(1, "test: [cuda]", "manual")
    site.sync()
    gitlab.jobs[1].remove(manual)
    gitlab.add_job(1, "test: [cuda]", "failed", report(failed=["test_a"]))
    site.sync()
    assert results(site.stored(1))["cuda", "test_a"] == "failed"
    assert site.stored(1).failed_jobs == {"test: [cuda]"}


def test_pages_are_followed_and_shards_are_counted(gitlab, site):
    for number in range(1, 110):
        gitlab.add_job(1, f"cuda {number}/110", archive=report([f"test_{number}"]))
    run = site.read()
    assert run.counts.tests == 110
    assert problems(run) == ["Shard 110 of cuda left no results."]


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"status": "failed", "failure_reason": "job_execution_timeout"}, "timed out"),
        ({"status": "canceled"}, "was cancelled"),
        ({"artifacts_expire_at": "2020-03-02T00:00:00.000Z"}, "has expired"),
        ({"artifacts": [{"file_type": "junit", "size": 10}]}, "not served by the API"),
    ],
)
def test_losses(gitlab, site, fields, said):
    gitlab.add_job(1, "ops", **fields)
    (message,) = problems(site.read())
    assert said in message


def test_an_expiry_still_to_come_and_absent_trigger_jobs_are_no_loss(gitlab, site):
    gitlab.add_job(1, "prepare", artifacts_expire_at="2999-01-01T00:00:00.000Z")
    gitlab.api.fail("/bridges$", Reply(404))
    assert site.read().complete


def test_archives_are_asked_for_where_jobs_do_not_list_them(gitlab, site):
    gitlab.add_job(1, "prepare")
    gitlab.add_job(1, "cuda", archive=report(failed=["test_a"]))
    for job in gitlab.jobs[1][:2]:
        del job["artifacts"]
        job.pop("artifacts_file", None)
    run = site.read()
    assert (run.complete, run.counts.failed) == (True, 1)


def test_child_pipelines_belong_to_the_run(gitlab, site):
    child = gitlab.add_pipeline(2, source="parent_pipeline")
    gitlab.bridges[1] = [
        {"id": 9, "name": "child", "status": "failed", "downstream_pipeline": child}
    ]
    gitlab.add_job(2, "test: [cuda]", "failed", report(failed=["test_a"]))
    run = site.read()
    assert run.complete
    assert results(run)["cuda", "test_a"] == "failed"


@pytest.mark.parametrize(
    ("reason", "complete"),
    [
        ("script_failure", True),
        ("job_execution_timeout", False),
        ("job_execution_server_timeout", False),
        ("server_timeout_running", False),
        ("server_timeout_canceling", False),
        ("stuck_or_timeout_failure", False),
        ("no_updates_running", False),
        ("runner_interrupted", False),
    ],
)
def test_a_job_that_was_stopped_may_lack_tests(gitlab, site, reason, complete):
    gitlab.add_job(1, "test: [cuda]", "failed", report(failed=["test_a"]), failure_reason=reason)
    assert site.read().complete is complete


def test_a_child_pipeline_that_still_runs_is_added_later(gitlab, site):
    child = gitlab.add_pipeline(2, source="parent_pipeline", status="running")
    gitlab.bridges[1] = [
        {"id": 9, "name": "gpu", "status": "success", "downstream_pipeline": child}
    ]
    running = gitlab.add_job(2, "test: [cuda]", "running")
    gitlab.add_job(1, "website", "created", stage=".post")
    site.sync()
    assert problems(site.stored(1)) == ["The job gpu / test: [cuda] is unfinished."]
    gitlab.jobs[2].remove(running)
    gitlab.add_job(2, "test: [cuda]", archive=report(["test_a"]))
    site.sync()
    assert (site.stored(1).complete, site.stored(1).info.series) == (True, "pipeline (scheduled)")


@pytest.mark.parametrize("status", ["success", "failed"])
def test_a_pipeline_without_tests_is_no_night(gitlab, site, status):
    gitlab.add_pipeline(2, status=status)
    gitlab.add_job(2, "lint", status)
    assert site.sync() == ["1"]


def test_a_merge_requests_pipeline_stays_out_of_the_trends(gitlab, site):
    gitlab.runs[1]["ref"] = "refs/merge-requests/12/head"
    assert site.read(run_id="1").info.pull_request == "12"
