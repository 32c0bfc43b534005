"""From `opboard init` to a published site, through the generated workflows' own steps."""

import time
from pathlib import Path
from unittest.mock import patch

import pytest

from opboard.load.stored import replay
from opboard.scaffold.setup import Options, set_up
from support.repositories import files_on, git, publish, push_files
from support.runner import Runner
from support.services import TOKEN, Reply, report, zipped

SITE = ".github/workflows/opboard-site.yml"
COMMENT = ".github/workflows/opboard-comment.yml"
ACTION = ".github/actions/opboard/action.yml"
OLD_FILES = Path(__file__).with_name("generated-by-0.1.0")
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
    conclusion = "failure" if failed else "success"
    return github.add_job(run, f"test ({backend}, {number})", conclusion, uploads)


def night(github, run, without=(), **fields):
    github.add_run(run, **fields)
    github.add_job(run, "lint")
    for place in [("cpu", 1), ("cpu", 2), ("cuda", 1), ("cuda", 2)]:
        if place not in without:
            shard(github, run, *place)


def set_up_runner(folder, github, files=None, requirement="unused", **options):
    project = folder / "project"
    project.mkdir()
    for name, text in (files or {}).items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)
    set_up(project, Options(requirement=requirement, **options))
    return Runner(folder, publish(project), github)


def follow(runner, run, workflow=SITE):
    return runner.run(workflow, "workflow_run", {"workflow_run": runner.github.runs[run]})


def status(pages, folder=""):
    """The published run's id, its failing tests, and whether it is complete."""
    index = pages.json(f"{folder}api/index.json")
    failures = pages.json(f"{folder}api/failures.json")["failures"]
    return index["run"]["id"], {f"{t['backend']} {t['name']}" for t in failures}, index["complete"]


def test_a_fortnight(tmp_path, github):  # noqa: PLR0915 - one story
    """No night has a new commit on main."""
    runner = set_up_runner(tmp_path, github)
    pages = runner.pages

    def morning():
        return runner.run(SITE, "schedule", {})[0]

    def front_page():
        return pages.files["index.html"].decode()

    # 1: the site starts before the tests upload anything.
    for run, conclusion in [(98, "success"), (99, "failure"), (100, "success")]:
        github.add_run(run)
        github.add_job(run, "test (cpu, 1)", conclusion)
    morning()
    assert "No runs yet" in front_page()

    # 2: the first reports come, and the hourly limit is reached.
    night(github, 102)
    limit = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time())}
    github.api.fail("102/artifacts$", Reply(403, {}, limit))
    output, _ = follow(runner, 102)
    assert "for the rate limit" in output
    assert TOKEN not in output
    assert f"url={pages.url}" in output
    assert status(pages) == ("102", set(), True)

    # 3: a quiet night. Another reporter adds a check, and a virtual environment has expired.
    night(github, 103)
    github.add_check_run(103, "Test Results", "failure")
    github.add_job(103, "environment", uploads={"venv": zipped({"pyvenv.cfg": ""})})
    github.artifact(103, "venv")["expired"] = True
    assert "Restored the analysis cache" in follow(runner, 103)[0]
    assert status(pages) == ("103", set(), True)

    # 4: a test breaks, and no list of runs shows that yet.
    night(github, 104, without=[("cuda", 1)])
    shard(github, 104, "cuda", 1, failed=["test_mul"])
    github.unlisted.add(104)
    follow(runner, 104)
    assert status(pages) == ("104", {"cuda test_mul"}, True)
    github.unlisted.clear()

    # 5: a shard times out.
    night(github, 105, without=[("cuda", 2)])
    github.add_job(105, "test (cuda, 2)", "timed_out", log=KILLED)
    follow(runner, 105)
    assert status(pages)[::2] == ("105", False)
    assert "maximum execution time" in front_page()

    # 6: that job alone is re-run.
    github.rerun(105, "test (cuda, 2)")
    shard(github, 105, "cuda", 2)
    follow(runner, 105)
    assert status(pages) == ("105", set(), True)

    # 7: the run is cancelled halfway.
    night(github, 107, without=[("cuda", 1), ("cuda", 2)], conclusion="cancelled")
    for number in SHARDS:
        github.add_job(107, f"test (cuda, {number})", "cancelled")
    follow(runner, 107)
    assert status(pages) == ("107", set(), False)

    # 8: the run is cancelled in the queue, which changes nothing.
    github.add_run(108, conclusion="cancelled")
    follow(runner, 108)
    assert status(pages) == ("107", set(), False)

    # 9: a report has expired.
    night(github, 109)
    github.artifact(109, "reports-cpu-2")["expired"] = True
    follow(runner, 109)
    assert status(pages) == ("109", set(), False)
    assert "reports-cpu-2 has expired" in front_page()

    # 10 and 11: two events are dropped, the filtered list lags, and a log is refused.
    night(github, 110)
    night(github, 111, without=[("cuda", 1)])
    job = shard(github, 111, "cuda", 1, failed=["test_add"])
    github.api.fail(f"/{job['id']}/logs", Reply(403, {"message": "Must have admin rights"}))
    github.unindexed |= {110, 111}
    morning()
    assert status(pages) == ("111", {"cuda test_add"}, True)

    # 12: a fork's pull request is compared with night 11, and changes neither history nor site.
    fork = {"id": 2, "full_name": "visitor/ops"}
    night(github, 112, [("cpu", 1), ("cuda", 1)], event="pull_request", head_repository=fork)
    shard(github, 112, "cpu", 1, failed=["test_mul"])
    shard(github, 112, "cuda", 1, failed=["test_add"])
    github.add_pull(7, github.runs[112])
    assert follow(runner, 112) == ("", "")
    output, summary = follow(runner, 112, COMMENT)
    (comment,) = github.comments[7]
    assert "1 new failure" in comment["body"]
    assert summary.strip() in comment["body"]
    assert [line.split("::")[1] for line in output.splitlines() if line.startswith("::")] == [
        "error title=test_mul fails on cpu"
    ]

    # 13: a feature branch's run starts the workflow, and is not stored.
    night(github, 113, head_branch="feature", event="push")
    follow(runner, 113)
    assert status(pages) == ("111", {"cuda test_add"}, True)

    # 14: all is well, and the build starts from the cache that the last one left.
    night(github, 114)
    with patch.object(replay, "analyse_run", wraps=replay.analyse_run) as analyse:
        follow(runner, 114)
    assert status(pages) == ("114", set(), True)
    assert [call.args[0].id for call in analyse.call_args_list] == ["114"]

    runs = [run["id"] for run in pages.json("api/runs.json")["runs"]]
    assert runs == ["102", "103", "104", "105", "107", "109", "110", "111", "114"]
    assert all(name.endswith(".parquet") for name in files_on(runner.remote, "opboard-history"))
    assert git(runner.remote, "rev-list", "--count", "main") == "1"
    reports = [one for run in range(102, 115) for one in github.artifacts.get(run, ())]
    assert max(len(github.storage.asked(f"artifact-{one['id']}")) for one in reports) == 1


def test_the_committed_wheel_is_enough_to_publish(tmp_path, github):
    runner = set_up_runner(tmp_path, github, requirement="")
    runner.installs = True
    night(github, 1)
    follow(runner, 1)
    assert status(runner.pages) == ("1", set(), True)


@pytest.mark.parametrize("old_files", [[SITE], [SITE, ACTION]])
def test_the_files_that_0_1_0_generated_still_publish(tmp_path, github, old_files):
    runner = set_up_runner(tmp_path, github)
    old = {name: (OLD_FILES / Path(name).name).read_text() for name in old_files}
    push_files(runner.remote, "main", old)
    night(github, 1)
    github.unlisted.add(1)
    follow(runner, 1)
    assert status(runner.pages) == ("1", set(), True)


def test_beside_sphinx_on_gh_pages(tmp_path, github):
    runner = set_up_runner(tmp_path, github, {"docs/conf.py": ""})
    push_files(runner.remote, "gh-pages", {"index.html": "The manual", ".nojekyll": ""})
    runner.pages.serve_branch("gh-pages")
    for run in (1, 2):
        night(github, run)
        assert f"url={runner.pages.url}status/" in follow(runner, run)[0]
        assert status(runner.pages, "status/") == (str(run), set(), True)
    assert runner.pages.files["index.html"] == b"The manual"
    assert git(runner.remote, "rev-list", "--count", "gh-pages") == "2"


DOCS_WORKFLOW = """\
on: [push, workflow_run]
jobs:
  docs:
    permissions: {actions: read, contents: write, id-token: write, pages: write}
    steps:
      - uses: actions/checkout@v7
      - run: mkdir manual && echo The manual > manual/index.html
      - uses: ./.github/actions/opboard
        with: {command: build, site: manual/status}
      - uses: ./.github/actions/opboard # in place of deploy-pages
        with: {command: deploy, site: manual}
"""


def test_inside_a_site_that_another_workflow_deploys(tmp_path, github):
    docs = ".github/workflows/docs.yml"
    runner = set_up_runner(tmp_path, github, {docs: DOCS_WORKFLOW})
    night(github, 1)
    follow(runner, 1)
    assert runner.pages.files == {}
    assert github.artifact(9001, "opboard-site")

    follow(runner, 9001, docs)
    assert runner.pages.files["index.html"] == b"The manual\n"
    assert status(runner.pages, "status/") == ("1", set(), True)


def test_the_morning_routine_remembers_from_job_to_job(tmp_path, github, chat):
    files = {".github/CODEOWNERS": "/test/ @acme/ops", "test/test_ops.py": ""}
    runner = set_up_runner(tmp_path, github, files, issues=True)
    runner.secrets["OPBOARD_WEBHOOK_URL"] = chat.url
    night(github, 101)
    for run in (102, 103):
        night(github, run, without=[("cuda", 1)])
        shard(github, run, "cuda", 1, failed=["test_mul"])
        output, _ = follow(runner, run)
    output += runner.run(SITE, "schedule", {})[0]

    broke, overdue = chat.posts  # these nights are long past
    assert "For `@acme/ops`." in broke
    assert f"Site: {runner.pages.url}" in broke
    assert "run 103" in overdue
    assert list(github.issues) == [1]
    assert "::warning::" not in output
    assert chat.SECRET not in output
