from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir

import pytest

from opboard.errors import HistoryError
from opboard.publish.data_branch import DataBranch
from opboard.publish.git import Branch, GitError
from support.repositories import check_out, files_on, git, publish


@pytest.fixture
def remote(tmp_path):
    (tmp_path / "project").mkdir()
    (tmp_path / "project" / ".gitignore").write_text("history/\n*.parquet\n")
    return publish(tmp_path / "project")


def job(remote, name, branch="data", **options):
    """A checkout that has pulled the branch and stored one run."""
    work = check_out(remote, remote.with_name(name))
    with chdir(work):
        mirror = DataBranch(Branch(branch, **options), str(work / "history"))
    mirror.pull()
    for file in (f"runs/{name}/part.parquet", "cache/timeline.cache"):
        (work / "history" / file).parent.mkdir(parents=True, exist_ok=True)
        (work / "history" / file).write_bytes(b"\r\n" + name.encode())
    return mirror, work


def test_jobs_that_push_at_once_lose_nothing(remote):
    jobs = [job(remote, name) for name in "abcd"]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda one: one[0].push("Add a run"), jobs))
    assert files_on(remote, "data") == [f"runs/{name}/part.parquet" for name in "abcd"]
    assert not any(git(work, "status", "--porcelain") for _, work in jobs)


def test_the_loser_of_a_race_gets_the_winners_run(remote):
    (first, _), (second, work) = job(remote, "a"), job(remote, "b", sleep=lambda _: None)
    first.push("Add a run")
    second.push("Add a run")
    assert (work / "history/runs/a/part.parquet").read_bytes() == b"\r\na"


def test_a_run_pruned_meanwhile_stays_pruned(remote, tmp_path):
    job(remote, "a")[0].push("Add a run")
    job(remote, "b")[0].push("Add a run")
    late, work = job(remote, "c", sleep=lambda _: None)
    git(tmp_path, "clone", "--branch=data", remote, "by-hand")
    git(tmp_path / "by-hand", "rm", "-r", "runs/a")
    git(tmp_path / "by-hand", "commit", "-m", "Prune")
    git(tmp_path / "by-hand", "push")
    late.push("Add a run")
    (work / "history/runs/c/more.parquet").touch()
    late.push("Add a run")
    assert not any(name.startswith("runs/a") for name in files_on(remote, "data"))


def test_a_branch_of_code_is_refused(remote):
    with pytest.raises(HistoryError, match="branch of its own"):
        job(remote, "a", branch="main")


def test_a_refused_push_is_an_error(remote):
    hook = remote / "hooks" / "pre-receive"
    hook.write_text("#!/bin/sh\necho protected branch\nexit 1\n")
    hook.chmod(0o755)
    mirror, _ = job(remote, "a", sleep=lambda _: None)
    with pytest.raises(GitError, match="protected branch"):
        mirror.push("Add a run")


def test_a_remote_out_of_reach_is_not_an_empty_history(remote):
    mirror, _ = job(remote, "a")
    remote.rename(remote.with_name("moved.git"))
    with pytest.raises(GitError, match="ls-remote"):
        mirror.pull()


def test_only_runs_are_taken_from_the_branch(remote, tmp_path):
    mirror, work = job(remote, "a")
    mirror.push("Add a run")
    git(tmp_path, "clone", "--branch=data", remote, "by-hand")
    (tmp_path / "by-hand/README.md").write_text("theirs")
    git(tmp_path / "by-hand", "add", "README.md")
    git(tmp_path / "by-hand", "commit", "-m", "Explain")
    git(tmp_path / "by-hand", "push")
    (work / "history/README.md").write_text("mine")
    mirror.pull()
    assert (work / "history/README.md").read_text() == "mine"
