"""Publish the site as one folder of a branch that holds another site, such as `gh-pages`."""

import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from opboard.errors import OutputError, SettingsError
from opboard.progress import Note
from opboard.publish.git import Branch, GitError
from opboard.records import OUTPUT_LIST

_SUBJECT = "Publish the test status in "


def checked_folder(folder: str) -> str:
    """The folder's path inside the branch, without slashes at its ends."""
    folder = folder.strip("/")
    if not re.fullmatch(r"\w[\w.-]*(?:/\w[\w.-]*)*", folder):
        raise SettingsError(f"{folder!r} cannot be the site's folder. Give a name such as status.")
    return folder


@dataclass(frozen=True)
class SiteFolder:
    branch: Branch
    folder: str
    note: Note

    def publish(self, site: Path) -> str:
        """Make the folder a copy of `site`, and return the branch's last commit."""
        if not (site / OUTPUT_LIST).is_file():
            raise OutputError(f"{site} is not a site that `opboard build` wrote.")
        if self.branch.git("branch", "--show-current") == self.branch.name:
            raise SettingsError(f"{self.branch.name} is checked out. Name the site's own branch.")
        with self.branch.index(site, "") as git:
            git("add", "--all", "--force")
            pages = git("write-tree")

        def successor(tip: str, parent: str) -> str:
            self._check_is_ours(tip)
            with self.branch.index(site, tip) as git:
                git("rm", "-r", "-q", "--cached", "--force", "--ignore-unmatch", "--", self.folder)
                git("read-tree", f"--prefix={self.folder}/", pages)
                tree = git("write-tree")
            if tip and tree == self.branch.git("rev-parse", f"{tip}^{{tree}}"):
                return tip
            return self.branch.commit(tree, parent, f"{_SUBJECT}{self.folder}/")

        tip = self.branch.fetch()
        try:
            return self.branch.update(tip, lambda tip: successor(tip, self._last_to_keep(tip)))
        except GitError:
            commit = self.branch.update(tip, lambda tip: successor(tip, tip))
            self.note(f"{self.branch.name} refuses force pushes, so it grows with each site.")
            return commit

    def _last_to_keep(self, tip: str) -> str:
        """The tip, or its parent if the tip only added the previous site."""
        described = self.branch.git("log", "-1", "--format=%s%n%P", tip) if tip else ""
        subject, _, parent = described.partition("\n")
        return parent if subject.startswith(_SUBJECT) else tip

    def _check_is_ours(self, tip: str) -> None:
        """Refuse a folder that holds others' files, or that lies below a file of theirs."""

        def entry(path: str) -> str:
            return tip and self.branch.git("ls-tree", tip, "--", path)

        above = map(str, PurePosixPath(self.folder).parents[:-1])
        is_blocked = any(" blob " in entry(path) for path in above)
        if is_blocked or (entry(self.folder) and not entry(f"{self.folder}/{OUTPUT_LIST}")):
            raise OutputError(
                f"The branch {self.branch.name} has files at {self.folder} that opboard did not "
                "put there. Name another folder."
            )
