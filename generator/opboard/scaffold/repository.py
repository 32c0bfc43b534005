"""What a repository already has."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from opboard.errors import SettingsError

WORKFLOWS = ".github/workflows"

_RUNS_TESTS = re.compile(r"(?i)junit|pytest|unittest|ctest|gtest|\btox\b|\bnox\b|\btests?\b")
_WRITES_REPORTS = re.compile(r"(?i)junit|ctrf|gtest_output|test[-_](?:reports?|results?)")
_REMOTE = re.compile(r"(?:https?://|ssh://)?(?:[^/]*@)?([\w.-]+\.\w+)(:\d+(?=/))?[:/]([\w./-]+)")


@dataclass(frozen=True)
class Workflow:
    file: str
    name: str
    exists: bool = True
    uploads_reports: bool = True

    @property
    def pattern(self) -> str:
        """`workflow_run` reads names as globs."""
        return re.sub(r"[*+?!\[\]\\]", r"\\\g<0>", self.name)


def test_workflow(root: Path, chosen: str) -> Workflow:
    """The chosen one, else the likeliest, else one that is still to be written."""
    files = sorted((root / WORKFLOWS).glob("*.y*ml"))
    texts = {
        file.name: file.read_text("utf-8-sig", "replace")
        for file in files
        if not file.name.startswith("opboard-")
    }
    texts = {name: _with_called(text, texts) for name, text in texts.items()}
    if chosen:
        name = Path(chosen).name
        if name not in texts:
            there = ", ".join(texts) or "none"
            raise SettingsError(f"There is no {WORKFLOWS}/{name}. The workflows are: {there}.")
        return _workflow(name, texts[name])
    candidates = [
        name
        for name, text in texts.items()
        if _RUNS_TESTS.search(text) and not _is_only_called(name, text)
    ]
    if not candidates:
        name = "nightly-tests.yml" if "tests.yml" in texts else "tests.yml"
        return Workflow(name, "Nightly tests", exists=False)
    name = max(candidates, key=lambda name: _likelihood(name, texts[name]))
    return _workflow(name, texts[name])


def _with_called(text: str, texts: dict[str, str]) -> str:
    """With the reusable workflows that it calls, as comments. Their jobs are part of its runs."""
    called = re.findall(rf"uses: *['\"]?\./{re.escape(WORKFLOWS)}/([\w.-]+)", text)
    return "\n# ".join(
        [text, *(line for name in called for line in texts.get(name, "").splitlines())]
    )


def _is_only_called(file: str, text: str) -> bool:
    triggers = (_parse(file, text).get("on") if "workflow_call" in text else None) or ()
    return triggers == "workflow_call" or list(triggers) == ["workflow_call"]


def _likelihood(name: str, text: str) -> tuple[bool, ...]:
    named = bool(re.search(r"test|nightly|\bci\b", name))
    return _uploads_reports(text), named, "schedule:" in text, "pytest" in text


def _uploads_reports(text: str) -> bool:
    return "upload-artifact" in text and bool(_WRITES_REPORTS.search(text))


def _workflow(file: str, text: str) -> Workflow:
    name = _parse(file, text).get("name") or f"{WORKFLOWS}/{file}"
    return Workflow(file, str(name), uploads_reports=_uploads_reports(text))


def _parse(file: str, text: str) -> dict[str, Any]:
    try:
        content = yaml.load(text, yaml.BaseLoader)  # noqa: S506 - it builds only strings
    except yaml.YAMLError as error:
        reason = " ".join(str(error).split())
        raise SettingsError(f"{WORKFLOWS}/{file} is not valid YAML: {reason}") from error
    return content if isinstance(content, dict) else {}


def top_of(folder: Path) -> Path:
    """CI looks for its files at the top of the repository."""
    return Path(_git(folder, "rev-parse", "--show-toplevel") or folder)


def web_address(root: Path) -> str:
    """The remote's home page, without credentials; empty if there is no remote."""
    remote = _git(root, "remote", "get-url", "origin")
    match = _REMOTE.fullmatch(remote)
    if not match:
        return ""
    port = (match[2] or "") if remote.startswith("http") else ""
    return f"https://{match[1]}{port}/{match[3].strip('/').removesuffix('.git')}"


def _git(folder: Path, *arguments: str) -> str:
    """Empty where there is no git, no repository or no answer."""
    command = ["git", "-C", str(folder), *arguments]
    try:
        done = subprocess.run(command, capture_output=True, text=True, check=False)  # noqa: S603
    except FileNotFoundError:
        return ""
    return done.stdout.strip()
