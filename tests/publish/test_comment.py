import json
import re

import pytest
from click.testing import CliRunner

from opboard.cli import main
from opboard.publish.pull_request import MARKER
from support.collecting import Site
from support.services import Reply, junit, report, zipped

FORK = {"id": 2, "full_name": "visitor/ops"}


@pytest.fixture
def comment(github, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(event, *arguments, status=0):
        (tmp_path / "event.json").write_text(json.dumps(event))
        env = github.env | {"GITHUB_EVENT_PATH": "event.json", "GITHUB_STEP_SUMMARY": "summary.md"}
        result = CliRunner().invoke(main, ["comment", *arguments], env=env, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return run


def propose(github, run_id, data, job="test (cuda)", conclusion="failure"):
    run = github.add_run(run_id, event="pull_request", head_repository=FORK, head_branch="fix")
    github.add_job(run_id, job, conclusion, {"reports-cuda": data} if data else {})
    thread = github.comments.get(7, [])
    github.add_pull(7, run)
    github.comments[7] = thread
    return {"workflow_run": run}


def test_one_comment_is_kept_up_to_date(github, comment):
    event = propose(github, 1, report(failed=["test_add"]))
    for _ in range(100):
        github.add_comment(7, f"{MARKER} planted", login="visitor")
    comment(event)
    assert "test_add" in github.comments[7][-1]["body"]

    comment(propose(github, 2, report(["test_add"]), conclusion="success"))
    *planted, ours = github.comments[7]
    assert [one["body"] for one in planted] == [f"{MARKER} planted"] * 100
    assert "test_add" not in ours["body"]
    assert github.runs[2]["head_sha"][:12] in ours["body"]

    comment(propose(github, 3, None, conclusion="cancelled"))
    assert "incomplete" in ours["body"]


def test_the_comment_is_found_where_a_token_has_no_user(github, comment):
    comment(propose(github, 1, report(failed=["test_add"])))
    github.api.fail("/user$", Reply(404))
    comment(propose(github, 2, report(["test_add"]), conclusion="success"))
    assert len(github.comments[7]) == 1


@pytest.mark.parametrize(
    ("jobs", "passes"),
    [
        ({}, True),
        ({"test (rocm)": "skipped"}, True),
        ({"test (rocm)": "success"}, False),
        ({"test (rocm)": "skipped", "build": "failure"}, False),
    ],
)
def test_a_backend_that_only_the_nightly_runs_is_not_lost(github, comment, tmp_path, jobs, passes):
    (tmp_path / "opboard.yml").write_text("expected: {backends: [cuda, rocm]}")
    github.add_run(1)
    for backend in ("cuda", "rocm"):
        github.add_job(1, f"test ({backend})", uploads={f"reports-{backend}": report(["test_a"])})
    github.add_run(3, conclusion="startup_failure")  # later, but no base
    Site(tmp_path, github).sync()
    event = propose(github, 2, report(["test_a"]), conclusion="success")
    for name, conclusion in jobs.items():
        github.add_job(2, name, conclusion)
    comment(event)
    body = github.comments[7][0]["body"]
    assert ("No new failures" in body) is passes
    assert bool(re.search("Not run here.*`rocm`", body)) is passes
    assert ("Incomplete" in body) is not passes


def test_an_artifact_cannot_choose_the_pull_request(github, comment):
    claim = json.dumps({"run": {"id": "1", "pull_request": "8"}})
    files = {"opboard-run.json": claim, "pr.txt": "8", "junit.xml": junit(failed=["test_add"])}
    event = propose(github, 1, zipped(files))
    # The same commit and branch name, from another of the owner's repositories.
    github.add_pull(8, github.runs[1] | {"head_repository": {"id": 3, "full_name": "visitor/x"}})
    github.runs[1]["pull_requests"] = [{"number": 8}]
    comment(event)
    assert (len(github.comments[7]), github.comments[8]) == (1, [])


def test_an_older_commits_run_leaves_the_comment_alone(github, comment, tmp_path):
    older = propose(github, 1, report(["test_add"]), conclusion="success")
    propose(github, 2, report(failed=["test_add"]))
    assert "no comment" in comment(older)
    assert github.comments[7] == []
    assert (tmp_path / "summary.md").read_text()


def test_their_text_mentions_nobody_and_commands_nothing(github, comment):
    text = "@someone `x` @a/team\n::add-mask::x ##[error]y %0A::stop-commands::z"
    event = propose(github, 1, report(failed=[f"test_a[{text}]"], message=text))
    github.add_job(1, text, "failure", log=f"##[error]{text}")
    lines = comment(event).splitlines()

    assert all(re.match("::(error|warning) title=", line) for line in lines if line[:2] == "::")
    assert not any("##[" in line or "%0A" in line for line in lines)
    body = github.comments[7][0]["body"]
    assert "@someone" in body
    assert "@" not in re.sub(r"(?s)(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)", "", body)


def test_a_huge_report_fits_and_has_ten_annotations(github, comment):
    output = comment(propose(github, 1, report(failed=[f"test_{n}" * 20 for n in range(3000)])))
    assert output.count("::error ") == 10
    assert len(github.comments[7]) == 1


@pytest.mark.parametrize(("repository", "status"), [(FORK, 0), ({"full_name": "acme/ops"}, 2)])
def test_a_read_only_token_is_expected_only_of_a_fork(
    github, comment, tmp_path, repository, status
):
    github.add_pull(7, github.add_run(1, head_repository=repository))
    github.api.fail("comments$", Reply(403, {"message": "Resource not accessible"}))
    (tmp_path / "junit.xml").write_bytes(junit(failed=["test_add"]))
    comment({"pull_request": github.pulls[7]}, "junit.xml", status=status)
    assert "test_add" in (tmp_path / "summary.md").read_text()


@pytest.mark.parametrize("jobs", [{}, {"test (cuda)": "skipped"}, {"lint": "success"}])
@pytest.mark.parametrize("conclusion", ["cancelled", "success"])
def test_a_run_in_which_no_test_job_began_is_no_error_and_no_pass(
    github, comment, jobs, conclusion
):
    run = github.add_run(1, event="pull_request", conclusion=conclusion)
    for name, ending in jobs.items():
        github.add_job(1, name, ending)
    github.add_pull(7, run)
    comment({"workflow_run": run})
    assert not any("No new failures" in one["body"] for one in github.comments[7])


@pytest.mark.parametrize("names_its_commit", [True, False])
def test_a_pull_request_target_run_has_the_bases_commit(github, comment, names_its_commit):
    events = [propose(github, run, report(failed=[f"test_{run}"])) for run in (1, 2)]
    for run in github.runs.values():
        head = {"id": run["head_sha"]} if names_its_commit else None
        run.update(event="pull_request_target", head_sha="b" * 40, head_commit=head)
    assert "no comment" in comment(events[0])
    comment(events[1])
    (ours,) = github.comments[7]
    assert "test_2" in ours["body"]
    assert "bbbbbbb" not in ours["body"]


@pytest.mark.parametrize(
    "ref", ["refs/merge-requests/{}/merge", "refs/merge-requests/{}/head", "fix"]
)
def test_one_note_on_a_merge_request_is_kept_up_to_date(gitlab, tmp_path, monkeypatch, ref):
    def comment_on(pipeline):
        env = gitlab.env | {"CI_PIPELINE_ID": str(pipeline)}
        result = CliRunner().invoke(main, ["comment"], env=env, catch_exceptions=False)
        assert (result.exit_code, result.stdout) == (0, ""), result.output

    monkeypatch.chdir(tmp_path)
    gitlab.add_merge_request(7, gitlab.add_pipeline(1), ref)
    gitlab.add_note(7, f"{MARKER} planted", author=2)
    gitlab.add_job(1, "test", "failed", report(failed=["test_add"], message="No\n/close"))
    comment_on(1)
    assert "test_add" in gitlab.notes[7][1]["body"]
    assert gitlab.merge_requests[7]["state"] == "opened"

    gitlab.add_merge_request(7, gitlab.add_pipeline(2, status="running"), ref)
    gitlab.add_job(2, "test", archive=report(["test_add"]))
    comment_on(2)
    comment_on(1)  # too late
    planted, ours = gitlab.notes[7]
    assert planted["body"] == f"{MARKER} planted"
    assert "No new failures" in ours["body"]


def test_the_base_is_of_the_series_that_the_pull_request_runs(github, comment, tmp_path):
    for run, event in [(1, "schedule"), (2, "push"), (3, "schedule")]:
        github.add_run(run, event=event)
        slow = [f"test_slow_{number}" for number in range(30 if event == "schedule" else 0)]
        github.add_job(run, "test (cuda)", uploads={"reports-cuda": report(["test_a", *slow])})
    Site(tmp_path, github).sync()
    comment(propose(github, 4, report(["test_a"]), conclusion="success"))
    assert "No new failures" in github.comments[7][0]["body"]
