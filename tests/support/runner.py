"""Runs the steps of a generated workflow. Only GitHub's own actions are stood in for."""

import io
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from contextlib import chdir
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

import yaml
from click.testing import CliRunner

from opboard.cli import main
from support.github_pages import FakePages
from support.repositories import check_out, git
from support.services import TOKEN, zipped

# The test's own environment supplies opboard's dependencies, so nothing is downloaded.
OFFLINE_PIP = {"PIP_NO_INDEX": "1", "PIP_NO_DEPS": "1", "PIP_NO_COMPILE": "0"}
_PART = re.compile(r"'[^']*'|&&|\|\||!=|==|!|[A-Za-z_][\w.-]*\(?")
_OPERATORS = {"&&": " and ", "||": " or ", "!": " not ", "!=": "!=", "==": "=="}
# Starting Python takes longer than most commands, so `shell` runs them in the test's process.
_RELAY = r"""#!/bin/bash
printf '%s\0' "$@" > "$RELAY/arguments"
env -0 > "$RELAY/env"
echo relay >&2
read -r status
cat "$RELAY/stdout"
exit "$status"
"""


class StepError(AssertionError):
    """A script failed. The message is its output."""


def load(path):
    """The file's last document."""
    return list(yaml.load_all(path.read_text(), yaml.BaseLoader))[-1]


def evaluate(expression, contexts):
    def look_up(name):
        value = contexts
        for key in name.split("."):
            value = value.get(key, "") if isinstance(value, dict) else ""
        return value

    def translate(match):
        part = match[0]
        is_name = not part.startswith("'") and not part.endswith("(")
        return _OPERATORS.get(part) or (f"look_up({part!r})" if is_name else part)

    functions = {"look_up": look_up, "format": str.format, "startsWith": str.startswith}
    functions["cancelled"] = lambda: False
    return eval(_PART.sub(translate, expression).strip(), functions)


def expand(text, contexts):
    return re.sub(r"\$\{\{(.*?)\}\}", lambda match: str(evaluate(match[1], contexts)), text)


def is_due(job_or_step, contexts):
    return evaluate(job_or_step.get("if", "'yes'").removeprefix("${{").removesuffix("}}"), contexts)


def lend_dependencies(venv):
    (packages,) = venv.glob("lib/*/site-packages")
    lent = [path for path in sys.path if path.endswith("-packages")]
    (packages / "lent.pth").write_text("\n".join(lent))


def install_relay(venv):
    """An `opboard` program that hands its work to `shell`."""
    (venv / "bin").mkdir(parents=True)
    (venv / "bin/opboard").write_text(_RELAY)
    (venv / "bin/opboard").chmod(0o755)


def shell(script, folder, env):
    """The script's output."""
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    output = ""
    with tempfile.TemporaryDirectory() as relay:
        env = os.environ | OFFLINE_PIP | env | {"RELAY": relay}
        with subprocess.Popen(command, cwd=folder, env=env, text=True, **pipes) as process:
            for line in process.stdout:
                if line == "relay\n":
                    result = _relayed(Path(relay), folder)
                    print(result.exit_code, file=process.stdin, flush=True)
                output += result.stderr if line == "relay\n" else line
    if process.returncode:
        raise StepError(output)
    return output


def _relayed(relay, folder):
    arguments, env = ((relay / name).read_text().split("\0")[:-1] for name in ("arguments", "env"))
    with chdir(folder):
        env = dict(pair.split("=", 1) for pair in env)
        result = CliRunner().invoke(main, arguments, env=env, catch_exceptions=False)
    (relay / "stdout").write_text(result.stdout)
    return result


class Runner:
    """Gives each run a fresh machine, with the same paths as the last."""

    def __init__(self, folder, remote, github):
        self.machine, self.remote, self.github = folder / "machine", remote, github
        self.pages = FakePages(github, remote)
        self.installs = False  # whether pip really installs opboard, which takes seconds
        self.secrets = {}
        self._run_ids = count(9001)

    def run(self, workflow, name, event):
        """The output of every job that ran, and the job summary."""
        machine = self.machine
        shutil.rmtree(machine, ignore_errors=True)
        definition = load(check_out(self.remote, machine / "definition") / workflow)
        assert name in definition["on"]
        (machine / "event.json").write_text(json.dumps(event))
        (machine / "summary.md").touch()
        self._run = self.github.add_run(next(self._run_ids), path=workflow, event=name)
        contexts = {
            "github": {"event": event, "event_name": name, "token": TOKEN, "run_attempt": "1"},
            "needs": {},
            "secrets": self.secrets,
            "inputs": event.get("inputs", {}),
            "runner": {"temp": str(machine / "temp")},
        }
        output, ran = "", contexts["needs"]
        for key, job in definition["jobs"].items():
            if is_due(job, contexts) and job.get("needs", "") in {"", *ran}:
                self._permissions = job["permissions"]
                output += self._steps(job["steps"], contexts | {"steps": {}})
                outputs = job.get("outputs", {}).items()
                ran[key] = {"outputs": {key: expand(text, contexts) for key, text in outputs}}
        return output, (machine / "summary.md").read_text()

    def _steps(self, steps, contexts):
        output = ""
        for step in (step for step in steps if is_due(step, contexts)):
            given = {key: expand(value, contexts) for key, value in step.get("with", {}).items()}
            action = step.get("uses", "").partition("@")[0]
            if "run" in step:
                text, outputs = self._script(step, contexts)
            elif action.startswith("./"):
                text, outputs = self._composite(self.machine / "work" / action, given, contexts)
            else:
                text, outputs = "", self._stand_in(action, given)
            output += text
            contexts["steps"][step.get("id")] = {"outputs": outputs}
        return output

    def _composite(self, folder, given, outer):
        action = load(folder / "action.yml")
        assert given.keys() <= action["inputs"].keys()
        defaults = {key: expand(spec["default"], outer) for key, spec in action["inputs"].items()}
        github = outer["github"] | {"action_path": str(folder)}
        contexts = outer | {"inputs": defaults | given, "steps": {}, "github": github}
        output = self._steps(action["runs"]["steps"], contexts)
        return output, {k: expand(spec["value"], contexts) for k, spec in action["outputs"].items()}

    def _script(self, step, contexts):
        machine = self.machine
        venv, is_install = machine / "temp/opboard/venv", "pip" in step["run"]
        if is_install and not self.installs:
            shutil.rmtree(venv, ignore_errors=True)
            install_relay(venv)
            return "", {}
        (machine / "outputs").write_text("")
        env = {key: value for key, value in self.github.env.items() if key != "GITHUB_TOKEN"} | {
            "GITHUB_ACTIONS": "true",
            "GITHUB_RUN_ID": str(self._run["id"]),
            "GITHUB_SHA": git(self.remote, "rev-parse", "main"),
            "GITHUB_WORKFLOW": "opboard",
            "GITHUB_WORKFLOW_REF": f"acme/ops/{self._run['path']}@refs/heads/main",
            "GITHUB_EVENT_NAME": self._run["event"],
            "GITHUB_EVENT_PATH": str(machine / "event.json"),
            "GITHUB_OUTPUT": str(machine / "outputs"),
            "GITHUB_STEP_SUMMARY": str(machine / "summary.md"),
            "RUNNER_TEMP": contexts["runner"]["temp"],
        }
        env |= self.pages.env if self._permissions.get("id-token") == "write" else {}
        env |= {key: expand(value, contexts) for key, value in step.get("env", {}).items()}
        output = shell(step["run"], machine / "work", env)
        if is_install:
            lend_dependencies(venv)
        return output, dict(
            line.split("=", 1) for line in (machine / "outputs").read_text().split()
        )

    def _stand_in(self, action, given):
        folder = self.machine / "work" / given.get("path", "")
        match action.removeprefix("actions/"):
            case "checkout":
                check_out(self.remote, self.machine / "work")
            case "setup-python":
                return {"python-path": sys.executable}
            case "upload-artifact":
                files = filter(Path.is_file, folder.rglob("[!.]*"))
                if found := {str(file.relative_to(folder)): file.read_bytes() for file in files}:
                    self._upload(given["name"], found)
            case "upload-pages-artifact":
                with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
                    archive.add(folder, ".")
                return {
                    "artifact_id": self._upload(given["name"], {"artifact.tar": packed.getvalue()})
                }
            case "deploy-pages":
                bundle = self.github.artifact(self._run["id"], given["artifact_name"])
                self.pages.deploy(bundle["id"], git(self.remote, "rev-parse", "main"))
            case _:
                raise NotImplementedError(action)
        return {}

    def _upload(self, name, files):
        made = self.github.add_artifact(self._run["id"], name, zipped(files), datetime.now(UTC))
        return made["id"]
