"""Read a project's GitLab CI files, for what would get in the way of the site's job."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

FILE = ".gitlab-ci.yml"
OWN_FOLDER = ".gitlab/opboard"

_MOST_EXTENDS = 11  # as deep as GitLab follows them

Job = dict[str, Any]


class _Loader(yaml.SafeLoader):
    """Reads GitLab's `!reference` as nothing."""


_Loader.add_constructor("!reference", lambda _loader, _node: None)


@dataclass(frozen=True)
class Pipeline:
    exists: bool
    jobs: dict[str, Job]
    unread: list[str]  # includes from elsewhere, and files that cannot be parsed

    @property
    def pages_source(self) -> str:
        """The job that publishes to Pages, or an unread file that may hold one; else empty."""
        for name, job in self.jobs.items():
            if job.get("pages", name == "pages") is not False:
                return f"the job {name}"
        return next((f"{name}, which opboard cannot read" for name in self.unread), "")

    @property
    def hasty_triggers(self) -> list[str]:
        """The jobs that start a child pipeline and pass without waiting for it."""
        return [
            name
            for name, job in self.jobs.items()
            if isinstance(trigger := job.get("trigger"), dict)
            and "include" in trigger
            and trigger.get("strategy") not in {"depend", "mirror"}
        ]

    @property
    def blocking_jobs(self) -> list[str]:
        """The manual jobs for which later stages wait."""
        return [name for name, job in self.jobs.items() if _blocks(job)]


def read_pipeline(root: Path) -> Pipeline:
    """The jobs of .gitlab-ci.yml and its local includes, other than opboard's."""
    entries: dict[str, Job] = {}
    unread: list[str] = []
    files = [root / FILE] if (root / FILE).is_file() else []
    for file in files:  # it grows with each file's includes
        try:
            content = _load(file)
            for include in _listed(content.pop("include", None)):
                files += [found for found in _local_files(root, include) if found not in files]
                unread += _outside_files(include)
        except (OSError, ValueError, yaml.YAMLError):  # GitLab's parser accepts more than ours
            unread.append(file.relative_to(root).as_posix())
            continue
        for name, entry in content.items():
            if isinstance(entry, dict):
                entries[str(name)] = _merged(entry, entries.get(name, {}))
    jobs = {name: _extended(name, entries) for name in entries if not name.startswith(".")}
    jobs.pop("variables", None)
    return Pipeline((root / FILE).exists(), jobs, unread)


def _load(file: Path) -> dict[str, Any]:
    """The file's last document, which follows any `spec:` header."""
    *_, content = None, *yaml.load_all(file.read_bytes(), _Loader)
    return content if isinstance(content, dict) else {}


def _local_files(root: Path, include: object) -> list[Path]:
    """The project's files that an include names, other than opboard's."""
    pattern = str(include.get("local", "") if isinstance(include, dict) else include).lstrip("/")
    found = sorted(root.glob(pattern.replace("**.", "**/*."))) if pattern else []
    return [file for file in found if file.parent != root / OWN_FOLDER]


def _outside_files(include: object) -> list[str]:
    """What an include takes from elsewhere. Of GitLab's own templates, only `Pages/` counts."""
    if not isinstance(include, dict):
        return [str(include)] if "://" in str(include) else []
    keys = ["project", "remote", "component"]
    keys += ["template"] if "pages" in str(include.get("template")).lower() else []
    return [str(include[key]) for key in keys if key in include]


def _extended(name: str, entries: dict[str, Job], depth: int = 0) -> Job:
    """A job with all that it inherits through `extends`."""
    own, inherited = entries.get(name, {}), dict[str, Any]()
    for parent in _listed(own.get("extends")) if depth < _MOST_EXTENDS else ():
        inherited = _merged(inherited, _extended(str(parent), entries, depth + 1))
    return _merged(inherited, own)


def _merged(below: Job, above: Job) -> Job:
    both = (k for k in above if isinstance(above[k], dict) and isinstance(below.get(k), dict))
    return below | above | {key: _merged(below[key], above[key]) for key in both}


def _blocks(job: Job) -> bool:
    """Whether later stages wait for the job: it is manual and may not fail.

    Under `rules`, a manual job may not fail unless it says so.
    """
    if job.get("stage") == ".post":
        return False
    rules = [rule for rule in _listed(job.get("rules")) if isinstance(rule, dict)]
    return (job.get("when") == "manual" and job.get("allow_failure") is False) or any(
        rule.get("when") == "manual" and not rule.get("allow_failure", job.get("allow_failure"))
        for rule in rules
    )


def _listed(value: object) -> Iterator[Any]:
    """The items of a key that takes one value or a list, which anchors may nest."""
    if isinstance(value, list):
        for item in value:
            yield from _listed(item)
    elif value:
        yield value
