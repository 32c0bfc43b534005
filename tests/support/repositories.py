"""Git repositories with a bare remote."""

import subprocess
import tempfile
from pathlib import Path


def git(folder, *arguments):
    settings = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    command = ["git", *settings, *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def publish(project):
    """Commit all of `project`, and return the bare remote that it was pushed to."""
    remote = project.with_name("remote.git")
    git(project.parent, "init", "--bare", "--initial-branch=main", remote)
    git(project, "init", "--initial-branch=main")
    git(project, "add", "--all")
    git(project, "commit", "--allow-empty", "-m", "Start")
    git(project, "push", remote, "main")
    return remote


def check_out(remote, folder):
    """As CI does: one commit of one branch."""
    git(remote, "clone", "--depth=1", remote.as_uri(), folder)
    return folder


def files_on(remote, branch):
    return git(remote, "ls-tree", "-r", "--name-only", branch).splitlines()


def archive_of(remote, tree):
    """The files of a commit or tree, as a tar."""
    return subprocess.check_output(["git", "archive", tree], cwd=remote)


def push_files(remote, branch, files):
    """Add a commit to a branch, as someone else would."""
    with tempfile.TemporaryDirectory() as folder:
        git(folder, "init", f"--initial-branch={branch}")
        if git(remote, "branch", "--list", branch):
            git(folder, "pull", remote, branch)
        for name, text in files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_text(text)
        git(folder, "add", "--all")
        git(folder, "commit", "-m", f"Change {', '.join(files)}")
        git(folder, "push", remote, branch)
