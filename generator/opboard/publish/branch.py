"""History on a git branch of its own. The checkout's branch, index and files are never touched."""

import os
import random
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from opboard.errors import HistoryError
from opboard.history.layout import RUNS
from opboard.read.rows.secrets import mask

TRIES = 8
_REMOTE = "origin"
_AUTHOR = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "opboard"), ("EMAIL", "opboard@localhost"))
}


class DataBranch:
    """Mirrors a branch of the current repository's remote in a folder."""

    def __init__(
        self, name: str, location: str, *, sleep: Callable[[float], None] = time.sleep
    ) -> None:
        if "://" in location:
            raise HistoryError("History lives in a bucket or on a data branch, not in both.")
        self._name, self._sleep = name, sleep
        self._ref = f"refs/heads/{name}"
        self._folder = Path(location).expanduser().resolve()
        self._repository = Path.cwd()
        self._repository = Path(self._git("rev-parse", "--show-toplevel"))
        self._git("check-ref-format", self._ref)
        self._base = ""

    def pull(self) -> None:
        """Bring the branch's runs into the folder. A branch that does not exist has none."""
        tip = self._fetch()
        with self._index(self._runs_of(self._base)) as git:
            if tip:
                git("read-tree", "--no-sparse-checkout", "--reset", "-u", self._runs_of(tip))
        self._base = tip

    def push(self, message: str) -> None:
        """Add the folder's new files to the branch, on top of whatever others pushed meanwhile."""
        with self._index(self._base) as git:
            added = git("ls-files", "-z", "--others", "--", RUNS)
        tip = self._base
        for tried in range(TRIES if added else 0):
            with self._index(tip) as git:
                git("update-index", "--add", "-z", "--stdin", stdin=added)
                tree = git("write-tree")
            parents = ("-p", tip) if tip else ()
            commit = self._git("commit-tree", "--no-gpg-sign", *parents, "-m", message, tree)
            try:
                self._git("push", "--no-verify", _REMOTE, f"{commit}:{self._ref}")
                break
            except HistoryError:
                self._sleep(random.uniform(0, min(2**tried, 15)))  # noqa: S311 - only jitter
                refused, tip = tip, self._fetch()
                # Only a race is worth many tries.
                if tried == TRIES - 1 or (tip == refused and tried >= 2):
                    raise
        self.pull()

    def _fetch(self) -> str:
        """The branch's last commit, or nothing."""
        if not self._git("ls-remote", _REMOTE, self._ref):
            return ""
        shallow = self._git("rev-parse", "--is-shallow-repository") == "true"
        local = f"refs/opboard/{self._name}"
        depth = ("--depth=1",) if shallow else ()
        self._git("fetch", "--no-tags", *depth, _REMOTE, f"+{self._ref}:{local}")
        files = self._git("ls-tree", "--name-only", local).splitlines()
        if files and RUNS not in files:
            raise HistoryError(
                f"The branch {self._name} holds {files[0]} and no runs. Name a branch of its own."
            )
        return self._git("rev-parse", local)

    def _runs_of(self, commit: str) -> str:
        """Its tree without other files, which could overwrite the user's."""
        if not commit:
            return ""
        entry = self._git("ls-tree", commit, RUNS)
        return _git(("mktree",), self._repository, {}, entry)

    @contextmanager
    def _index(self, commit: str) -> Iterator[Callable[..., str]]:
        """A git command whose work tree is the folder and whose index holds `commit`."""
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise HistoryError(f"Cannot create {self._folder}: {error.strerror}.") from error
        with tempfile.TemporaryDirectory() as scratch:
            env = {
                "GIT_DIR": self._git("rev-parse", "--absolute-git-dir"),
                "GIT_WORK_TREE": str(self._folder),
                "GIT_INDEX_FILE": f"{scratch}/index",
            }

            def git(*arguments: str, stdin: str = "") -> str:
                return _git(arguments, self._folder, env, stdin)

            git("read-tree", "--no-sparse-checkout", commit or "--empty")
            yield git

    def _git(self, *arguments: str) -> str:
        return _git(arguments, self._repository, {}, "")


def _git(arguments: tuple[str, ...], folder: Path, env: dict[str, str], stdin: str) -> str:
    try:
        done = subprocess.run(  # noqa: S603 - no shell is involved
            ["git", *arguments],  # noqa: S607 - the user's git
            cwd=folder,
            env=_AUTHOR | os.environ | env | {"GIT_TERMINAL_PROMPT": "0"},
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
    except FileNotFoundError:
        raise HistoryError("A data branch needs git, which is not installed.") from None
    if done.returncode:
        said = mask(" ".join(done.stderr.split())) or " ".join(arguments[1:])
        raise HistoryError(f"The data branch is out of reach, as git {arguments[0]} failed: {said}")
    return done.stdout.strip()
