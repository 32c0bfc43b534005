import pytest

from opboard.collect.services.github import connect
from opboard.collect.services.s3 import Bucket, GitHubWithBucket
from opboard.errors import ServiceError
from support.collecting import Site, problems, results
from support.s3 import s3  # noqa: F401
from support.services import Reply, junit, zipped


@pytest.fixture
def bucket(s3, request):  # noqa: F811
    prefix = f"pytorch/{request.node.name}"

    def upload(run, attempt, shard, job_id, kind="reports", shards=2, **tests):
        name = f"test-{kind}-test-default-{shard}-{shards}-linux.g5_{job_id}.zip"
        files = {"test/test-reports/python-pytest/test_ops/test_ops-0a1b.xml": junit(**tests)}
        s3.store().put(f"{prefix}/{run}/{attempt}/artifact/{name}", zipped(files))

    upload.url = f"s3://{s3.bucket}/{prefix}"
    return upload


def test_runs_attempts_and_shards_come_from_the_layout(bucket, tmp_path):
    site = Site(tmp_path, service=lambda: Bucket(bucket.url))
    bucket(99, 1, 1, 11, passed=["test_a"])
    bucket(100, 1, 1, 21, passed=["test_a"])
    bucket(100, 1, 1, 21, kind="jsons", failed=["test_never_fetched"])
    bucket(100, 1, 2, 22, failed=["test_b"])
    assert site.read().info.id == "100"
    assert site.sync() == ["100", "99"]
    assert problems(site.stored(99)) == ["Shard 2 of linux.g5 left no results."]

    bucket(100, 2, 2, 23, passed=["test_b"])
    assert (site.sync(), site.sync()) == (["100"], [])
    run = site.stored(100)
    assert run.complete
    assert results(run) == {("linux.g5", "test_a"): "passed", ("linux.g5", "test_b"): "flaky"}


def test_one_builds_rerun_does_not_hide_the_failure_of_another(bucket, tmp_path):
    site = Site(tmp_path, service=lambda: Bucket(bucket.url))
    bucket(1, 1, 1, 12, shards=1, passed=["test_a"])
    site.sync()
    bucket(1, 1, 1, 11, shards=1, failed=["test_a"])
    bucket(1, 2, 1, 13, shards=1, passed=["test_a"])
    site.sync()
    assert results(site.stored(1)) == {("linux.g5", "test_a"): "failed"}


def test_github_names_the_builds_and_the_lost_jobs(bucket, github, tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", github.env["GITHUB_TOKEN"])
    github.add_run(1)
    job = github.add_job(1, "linux-cuda12 / test (default, 1, 2, linux.g5)")
    github.add_job(1, "linux-cuda12 / test (default, 2, 2, linux.g5)", "timed_out")
    bucket(1, 1, 1, job["id"], passed=["test_a"])
    service = GitHubWithBucket(connect(github.url, print), "acme/ops", "tests.yml", "", bucket.url)
    run = Site(tmp_path, service=lambda: service).read()
    assert results(run) == {("linux-cuda12", "test_a"): "passed"}
    assert problems(run) == [
        "The job linux-cuda12 / test (default, 2, 2, linux.g5) timed out and left no report."
    ]


def test_sync_keeps_its_history_in_a_bucket(bucket, opboard):
    bucket(1, 1, 1, 11, shards=1, passed=["test_a"])
    command = ("sync", "s3", bucket.url, "--history", f"{bucket.url}-history")
    assert "Stored the results of 1 file in run 1" in opboard(*command).stdout
    assert "No finished run has anything new" in opboard(*command).stdout


def test_the_command_and_its_refusals(bucket, opboard, tmp_path, monkeypatch):
    bucket(1, 1, 1, 11, passed=["test_a"])
    assert opboard("collect", "s3", bucket.url).stdout == "collected/1\n"
    assert len(list((tmp_path / "collected" / "1").glob("*.zip"))) == 1
    assert "no files under" in opboard("collect", "s3", bucket.url, "--run", 2, status=2).stderr
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    with pytest.raises(ServiceError, match="Cannot list"):
        Bucket(bucket.url).run("1")


def test_a_bucket_in_another_region_names_the_variable(github, monkeypatch):
    """S3 answers with a redirect that has no location."""
    monkeypatch.setenv("AWS_ENDPOINT_URL_S3", github.storage.url)
    monkeypatch.setenv("AWS_SKIP_SIGNATURE", "true")
    github.storage.fail("", Reply(301, headers={"x-amz-bucket-region": "eu-west-1"}))
    with pytest.raises(ServiceError, match="Set AWS_REGION"):
        Bucket("s3://results/nightly").run("1")
