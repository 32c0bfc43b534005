"""Read and change a branch of `origin`, leaving the checkout's branch, index and files alone."""

import os
import random
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from opboard.errors import ServiceError
from opboard.read.rows.secrets import mask

Git = Callable[..., str]

TRIES = 8
_REMOTE = "origin"
_SETTINGS = ("-c", "core.autocrlf=false", "-c", "core.sparseCheckout=false")
_AUTHOR = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "opboard"), ("EMAIL", "opboard@localhost"))
}


class GitError(ServiceError):
    """A git command failed."""


class Branch:
    """A branch of `origin`. Commits are given by id, and a branch that is not there has ""."""

    def __init__(self, name: str, *, sleep: Callable[[float], None] = time.sleep) -> None:
        self.name, self._ref, self._sleep = name, f"refs/heads/{name}", sleep
        top = self._run(Path.cwd(), {}, "rev-parse", "--show-toplevel")
        self.git: Git = partial(self._run, Path(top), {})
        self.git("check-ref-format", self._ref)

    def fetch(self) -> str:
        """The id of the branch's last commit, once that and its parent are fetched."""
        if not self.git("ls-remote", _REMOTE, self._ref):
            return ""
        is_shallow = self.git("rev-parse", "--is-shallow-repository") == "true"
        depth = ("--depth=2",) if is_shallow else ()
        local = f"refs/opboard/{self.name}"
        self.git("fetch", "--no-tags", *depth, _REMOTE, f"+{self._ref}:{local}")
        return self.git("rev-parse", local)

    @contextmanager
    def index(self, folder: Path, tree: str) -> Iterator[Git]:
        """A git command whose work tree is `folder` and whose index holds `tree`."""
        with tempfile.TemporaryDirectory() as scratch:
            env = {
                "GIT_DIR": self.git("rev-parse", "--absolute-git-dir"),
                "GIT_WORK_TREE": str(folder.resolve()),
                "GIT_INDEX_FILE": f"{scratch}/index",
            }
            git = partial(self._run, folder, env)
            git("read-tree", tree or "--empty")
            yield git

    def commit(self, tree: str, parent: str, message: str) -> str:
        """The id of a new commit of `tree`, which is on no branch yet."""
        parents = ("-p", parent) if parent else ()
        return self.git("commit-tree", "--no-gpg-sign", *parents, "-m", message, tree)

    def update(self, tip: str, successor_of: Callable[[str], str]) -> str:
        """Push `successor_of(tip)` and return it. If others push first, start again from theirs."""
        tried = 0
        while True:
            commit = successor_of(tip)
            unless_moved = f"--force-with-lease={self._ref}:{tip}"
            try:
                self.git("push", "--no-verify", unless_moved, _REMOTE, f"{commit}:{self._ref}")
            except GitError:
                self._sleep(random.uniform(0, min(2**tried, 15)))  # noqa: S311 - only jitter
                tried += 1
                refused, tip = tip, self.fetch()
                # Only a race is worth many tries.
                if tried == TRIES or (tip == refused and tried >= 3):
                    raise
            else:
                return commit

    def _run(self, folder: Path, env: dict[str, str], *arguments: str, stdin: str = "") -> str:
        try:
            done = subprocess.run(  # noqa: S603 - no shell is involved
                ["git", *_SETTINGS, *arguments],  # noqa: S607 - the user's git
                cwd=folder,
                env=_AUTHOR | os.environ | env | {"GIT_TERMINAL_PROMPT": "0"},
                input=stdin,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                check=False,
            )
        except FileNotFoundError:
            raise GitError(f"The branch {self.name} needs git, which is not installed.") from None
        if done.returncode:
            said = mask(" ".join(done.stderr.split())) or " ".join(arguments[1:])
            raise GitError(f"Cannot use the branch {self.name}: git {arguments[0]} failed: {said}")
        return done.stdout.strip()
