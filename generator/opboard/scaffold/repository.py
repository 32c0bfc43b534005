"""What git knows about the repository."""

import os
import re
import subprocess
from pathlib import Path

_REMOTE = re.compile(r"(?:https?://|ssh://)?(?:[^/]*@)?([\w.-]+\.\w+)(:\d+(?=/))?[:/]([\w./-]+)")
_LONGEST_WAIT = 10


def top_of(folder: Path) -> Path:
    """The top of the repository, where CI looks for its files."""
    return Path(_git(folder, "rev-parse", "--show-toplevel") or folder)


def web_address(root: Path) -> str:
    """The remote's home page, without credentials; empty if there is no remote."""
    remote = _git(root, "remote", "get-url", "origin")
    match = _REMOTE.fullmatch(remote)
    if not match:
        return ""
    port = (match[2] or "") if remote.startswith("http") else ""
    return f"https://{match[1]}{port}/{match[3].strip('/').removesuffix('.git')}"


def has_branch(root: Path, name: str) -> bool:
    """Whether the clone has the branch, or its remote does."""
    known = _git(root, "for-each-ref", f"refs/heads/{name}", f"refs/remotes/*/{name}")
    return bool(known or _git(root, "ls-remote", "origin", f"refs/heads/{name}"))


def _git(folder: Path, *arguments: str) -> str:
    """The command's output; empty where there is no git, no repository or no answer."""
    try:
        done = subprocess.run(  # noqa: S603 - no shell is involved
            ["git", "-C", str(folder), *arguments],  # noqa: S607 - the user's git
            env=os.environ | {"GIT_TERMINAL_PROMPT": "0"},
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # so that ssh cannot ask for a password either
            timeout=_LONGEST_WAIT,
            text=True,
            check=False,
        )
    except (FileNotFoundError, subprocess.TimeoutExpired):
        return ""
    return done.stdout.strip()
