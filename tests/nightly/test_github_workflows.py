"""From `opboard init` to a published site, through the generated workflows' own steps."""

import json
import time

import pytest

from opboard import api
from opboard.settings import Settings
from support.collecting import problems, results
from support.repositories import files_on, git, publish
from support.runner import Runner
from support.services import TOKEN, Reply, report

SITE = ".github/workflows/opboard-site.yml"
COMMENT = ".github/workflows/opboard-comment.yml"
SHARDS = {1: ["test_add", "test_mul"], 2: ["test_sin", "test_cos"]}
KILLED = """\
============================= test session starts ==============================
collecting ... collected 2 items

test_ops.py::TestOps::test_sin PASSED                                    [ 50%]
test_ops.py::TestOps::test_cos
##[error]The job has exceeded the maximum execution time of 1h0m0s
"""


def shard(github, run, backend, number, failed=()):
    passed = [name for name in SHARDS[number] if name not in failed]
    uploads = {f"reports-{backend}-{number}": report(passed, failed)}
    github.add_job(run, f"test ({backend}, {number})", "failure" if failed else "success", uploads)


def night(github, run, without=(), **fields):
    github.add_run(run, **fields)
    github.add_job(run, "lint")
    for place in [("cpu", 1), ("cpu", 2), ("cuda", 1), ("cuda", 2)]:
        if place not in without:
            shard(github, run, *place)
    return {"workflow_run": github.runs[run]}


@pytest.fixture
def runner(tmp_path, opboard, github):
    project = tmp_path / "project"
    project.mkdir()
    opboard("init", cwd=project)
    return Runner(tmp_path, publish(project), github.env)


def test_three_nights_and_a_pull_request(runner, github, tmp_path):
    def front_page():
        return (runner.pages / "index.html").read_text()

    # Night 1: an artifact has expired, and the hourly limit is reached.
    event = night(github, 101)
    github.artifact(101, "reports-cpu-2")["expired"] = True
    github.api.fail(
        "/artifacts$",
        lambda: Reply(403, {}, {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time())}),
    )
    output, _ = runner.run(SITE, event)
    assert "for the rate limit" in output
    assert TOKEN not in output
    assert "reports-cpu-2 has expired" in front_page()

    # Night 2: a shard is lost. While it is being collected, another job pushes run 100.
    event = night(github, 102, without=[("cuda", 2)])
    github.add_job(102, "test (cuda, 2)", "timed_out", log=KILLED)

    def publish_meanwhile():
        night(github, 100, created_at="2026-02-28T02:00:00Z")
        github.runs[102]["status"] = "in_progress"  # keeps it from the other job
        runner.run(SITE, {"inputs": {"run-id": "100"}})
        github.runs[102]["status"] = "completed"

    github.api.fail("runs/102/jobs", publish_meanwhile)
    runner.run(SITE, event)
    assert "test (cuda, 2) timed out and left no report" in front_page()
    assert "maximum execution time" in front_page()

    # Night 3: one test breaks, and another fails but passes when its job is re-run.
    night(github, 103, without=[("cuda", 1)])
    github.add_job(103, "test (cuda, 1)", "failure", {"reports-cuda-1": report([], SHARDS[1])})
    github.rerun(103, "test (cuda, 1)")
    shard(github, 103, "cuda", 1, failed=["test_mul"])
    github.api.fail("/zip$", Reply(429, {}, {"retry-after": 1}))
    runner.run(SITE, {"schedule": "17 6 * * *"})

    git(tmp_path, "clone", "--branch=opboard-history", runner.remote, "history")
    board = api.load_board(str(tmp_path / "history"), Settings())
    assert [(run.info.id, run.complete) for run in board.runs] == [
        ("100", True),
        ("101", False),
        ("102", False),
        ("103", True),
    ]
    assert board.latest.info.commit == github.runs[103]["head_sha"]
    assert problems(board.latest) == []
    assert {test: s for test, s in results(board.latest).items() if s != "passed"} == {
        ("cuda", "test_add"): "flaky",
        ("cuda", "test_mul"): "failed",
    }
    assert board.comparison.tests("broke")["name"].to_list() == ["test_mul"]
    published = json.loads((runner.pages / "api" / "runs.json").read_text())
    assert [run["id"] for run in published["runs"]] == ["100", "101", "102", "103"]
    assert "test_mul" in front_page()
    assert all(name.endswith(".parquet") for name in files_on(runner.remote, "opboard-history"))
    assert git(runner.remote, "rev-list", "--count", "main") == "1"
    fetched = [request.path for request in github.storage.requests]
    assert len(fetched) == len(set(fetched))

    # A fork's pull request is compared with night 3, and changes neither history nor site.
    fork = {"id": 2, "full_name": "visitor/ops"}
    event = night(
        github, 104, [("cpu", 1), ("cuda", 1)], event="pull_request", head_repository=fork
    )
    shard(github, 104, "cpu", 1, failed=["test_add"])
    shard(github, 104, "cuda", 1, failed=["test_mul"])
    github.add_pull(7, github.runs[104])
    assert runner.run(SITE, event) == ("", "")
    output, summary = runner.run(COMMENT, event)
    (comment,) = github.comments[7]
    assert "1 new failure" in comment["body"]
    assert summary.strip() in comment["body"]
    assert [line.split("::")[1] for line in output.splitlines() if line.startswith("::")] == [
        "error title=test_add fails on cpu"
    ]
