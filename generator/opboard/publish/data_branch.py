"""Keep the history on a git branch of its own."""

from pathlib import Path

from opboard.errors import HistoryError
from opboard.history.layout import NOTES, RUNS
from opboard.history.notes import DigestNote, IssuesNote, read_note, write_note
from opboard.publish.git import Branch


class DataBranch:
    """Mirrors the runs on a branch in a folder."""

    def __init__(self, branch: Branch, location: str) -> None:
        if "://" in location:
            raise HistoryError("History lives in a bucket or on a data branch, not in both.")
        self._branch, self._pulled = branch, ""
        self._folder = Path(location).expanduser()
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise HistoryError(f"Cannot create {self._folder}: {error.strerror}.") from error

    def pull(self) -> None:
        """Bring the branch's runs into the folder. A branch that does not exist has none."""
        if tip := _checked_tip(self._branch):
            with self._branch.index(self._folder, self._runs_of(self._pulled)) as git:
                git("read-tree", "--reset", "-u", self._runs_of(tip))
        self._pulled = tip

    def push(self, message: str) -> None:
        """Add the folder's new files and its notes to the branch, on top of what others pushed."""
        with self._branch.index(self._folder, self._pulled) as git:
            added = git("ls-files", "-z", "--others", "--", RUNS)
            added += git("ls-files", "-z", "--modified", "--", NOTES)

        def with_added(tip: str) -> str:
            with self._branch.index(self._folder, tip) as git:
                git("update-index", "--add", "-z", "--stdin", stdin=added)
                return self._branch.commit(git("write-tree"), tip, message)

        if added:
            commit = self._branch.update(self._pulled, with_added)
            if self._branch.git("log", "-1", "--format=%P", commit) == self._pulled:
                self._pulled = commit
            else:  # others got there first
                self.pull()

    def _runs_of(self, commit: str) -> str:
        """The commit's tree without its other files, which could overwrite the user's."""
        git = self._branch.git
        return commit and git("mktree", stdin=git("ls-tree", commit, RUNS))


def pulled_branch(name: str, location: str) -> DataBranch | None:
    """The named branch, with its runs copied to `location`. None if the name is empty."""
    if not name:
        return None
    branch = DataBranch(Branch(name), location)
    branch.pull()
    return branch


def keep_note(note: DigestNote | IssuesNote, location: str, branch: DataBranch | None) -> None:
    """Write the note if it has changed, and push it if the history has a branch."""
    if note != read_note(location, type(note)):
        write_note(location, note)
        if branch:
            branch.push("Note what was posted")


def push_empty_commit(branch: Branch, message: str) -> str:
    """Add a commit that changes nothing to the history's branch, and return its new id."""

    def unchanged(tip: str) -> str:
        tree = f"{tip}^{{tree}}" if tip else branch.git("mktree")
        return branch.commit(tree, tip, message)

    return branch.update(_checked_tip(branch), unchanged)


def _checked_tip(branch: Branch) -> str:
    """The branch's last commit. A branch with other files and no runs is refused."""
    tip = branch.fetch()
    files = branch.git("ls-tree", "--name-only", tip).splitlines() if tip else []
    if files and RUNS not in files:
        raise HistoryError(
            f"The branch {branch.name} holds {files[0]} and no runs. Name a branch of its own."
        )
    return tip
