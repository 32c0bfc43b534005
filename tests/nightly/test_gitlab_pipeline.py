"""From `opboard init gitlab` to a published site, through the generated jobs' own scripts."""

import json
import os
import shutil
import sys

import pytest

from opboard.scaffold.setup import Options, set_up
from support.repositories import check_out, files_on, publish
from support.runner import install_relay, lend_dependencies, load, shell
from support.services import TOKEN, Reply, report


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    set_up(folder, Options(ci="gitlab"))
    return folder


def job_in(folder, name):
    (included,) = load(folder / ".gitlab-ci.yml")["include"]
    jobs = load(folder / included["local"].lstrip("/"))
    return jobs[jobs[name]["extends"]] | jobs[name]


@pytest.fixture
def run_job(project, tmp_path, gitlab):
    remote = publish(shutil.copytree(project, tmp_path / "project"))
    install_relay(tmp_path / "venv")
    work, cache = tmp_path / "work", tmp_path / "cache"
    cache.mkdir()

    def run(pipeline, name="opboard", given_run="", **variables):
        shutil.rmtree(work, ignore_errors=True)
        job = job_in(check_out(remote, work), name)
        (cached,) = job["cache"]["paths"]
        shutil.copytree(cache, work / cached)
        itself = gitlab.add_job(pipeline, name, "running")
        env = {k: v.replace("$[[ inputs.run ]]", given_run) for k, v in job["variables"].items()}
        env |= gitlab.env | variables | {"CI_PIPELINE_ID": str(pipeline)}
        env |= {"CI_JOB_ID": str(itself["id"]), "PATH": f"{tmp_path}/venv/bin:{os.environ['PATH']}"}
        shell("\n".join(job["script"]), work, env)
        itself["status"], gitlab.runs[pipeline]["status"] = "success", "failed"
        if job["cache"].get("policy") != "pull":
            shutil.rmtree(cache)
            (work / cached).rename(cache)
        return work / job.get("pages", {}).get("publish", "")

    run.remote, run.cache = remote, cache
    return run


def runs_on(site):
    runs = json.loads((site / "api" / "runs.json").read_text())["runs"]
    return [(run["id"], run["complete"], run["counts"]["failed"]) for run in runs]


def test_the_job_installs_the_committed_wheel(project, tmp_path):
    job, venv = job_in(project, "opboard"), tmp_path / "venv"
    shell(f"{sys.executable} -m venv --without-pip {venv}", tmp_path, {})
    lend_dependencies(venv)
    (install,) = job["before_script"]
    shell(
        f"{venv}/bin/python -m {install}", project, job["variables"] | {"PIP_IGNORE_INSTALLED": "1"}
    )
    assert "opboard" in shell(f"{venv}/bin/opboard --version", tmp_path, {})


def test_two_nights_and_a_merge_request(run_job, gitlab):
    gitlab.add_pipeline(1, status="running")
    gitlab.add_job(1, "test: [cpu]", archive=report(["test_add", "test_mul"]))
    gitlab.add_job(1, "test: [cuda]", "failed", log="ERROR: Job failed: exit code 137")
    gitlab.api.fail("/artifacts$", Reply(429, b"Retry later", {"retry-after": 1}))
    assert "exit code 137" in (run_job(1) / "index.html").read_text()
    assert list(run_job.cache.glob("*.cache"))

    # The lost job is retried later, and the next pipeline picks that up.
    gitlab.add_job(1, "test: [cuda]", archive=report(["test_add", "test_mul"]))
    gitlab.add_pipeline(2, status="running")
    gitlab.add_job(2, "test: [cpu]", archive=report(["test_add", "test_mul"]))
    gitlab.add_job(2, "test: [cuda]", "failed", report(["test_mul"], ["test_add"]))
    assert runs_on(run_job(2)) == [("1", True, 0), ("2", True, 1)]
    assert len(files_on(run_job.remote, "opboard-history")) == 3

    gitlab.add_merge_request(7, gitlab.add_pipeline(3, status="running"))
    for backend in ("cpu", "cuda"):
        gitlab.add_job(3, f"test: [{backend}]", "failed", report(["test_mul"], ["test_add"]))
    run_job(3, "opboard-comment", GITLAB_TOKEN="", OPBOARD_COMMENT_TOKEN=TOKEN)
    (note,) = gitlab.notes[7]
    assert "1 new failure" in note["body"]


def test_a_pipeline_is_added_by_input_and_posted(run_job, gitlab, chat):
    gitlab.add_pipeline(1, ref="release")
    gitlab.add_job(1, "test", archive=report(["test_add", "test_mul"]))
    gitlab.add_pipeline(2, status="running")
    variables = chat.env | {"CI_PAGES_URL": "https://pages.example"}
    assert runs_on(run_job(2, given_run="1", **variables)) == [("1", True, 0)]
    assert chat.posts[0].count("Site: https://pages.example/index.html") == 1
