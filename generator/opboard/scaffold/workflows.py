"""Find the GitHub workflow that runs a project's tests."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from opboard.errors import SettingsError

WORKFLOWS = ".github/workflows"

_RUNS_TESTS = re.compile(r"(?i)junit|pytest|unittest|ctest|gtest|\btox\b|\bnox\b|\btests?\b")
_WRITES_REPORTS = re.compile(r"(?i)junit|ctrf|gtest_output|test[-_](?:reports?|results?)")


@dataclass(frozen=True)
class Workflow:
    file: str
    name: str
    exists: bool = True
    uploads_reports: bool = True

    @property
    def pattern(self) -> str:
        """The name, escaped for `workflow_run`, which reads it as a glob."""
        return re.sub(r"[*+?!\[\]\\]", r"\\\g<0>", self.name)


def workflow_texts(root: Path) -> dict[str, str]:
    """The text of each workflow that is not opboard's, by file name."""
    files = sorted((root / WORKFLOWS).glob("*.y*ml"))
    return {
        file.name: file.read_text("utf-8-sig", "replace")
        for file in files
        if not file.name.startswith("opboard-")
    }


def find_test_workflow(root: Path, chosen: str) -> Workflow:
    """The chosen workflow, else the likeliest, else one that is still to be written."""
    texts = workflow_texts(root)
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
    """The text, followed by the reusable workflows that it calls, as comments."""
    called = re.findall(rf"uses: *['\"]?\./{re.escape(WORKFLOWS)}/([\w.-]+)", text)
    return "\n# ".join(
        [text, *(line for name in called for line in texts.get(name, "").splitlines())]
    )


def _is_only_called(file: str, text: str) -> bool:
    """Whether nothing but another workflow can start this one."""
    triggers = (_parse(file, text).get("on") if "workflow_call" in text else None) or ()
    return triggers == "workflow_call" or list(triggers) == ["workflow_call"]


def _likelihood(name: str, text: str) -> tuple[bool, ...]:
    """A rank that is highest for the workflow that most likely runs the nightly tests."""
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
