import subprocess
import zipfile
from pathlib import Path

import pytest
import yaml

from opboard.errors import SettingsError
from opboard.scaffold import repository, setup
from opboard.settings import load_config
from support.programs import program
from support.repositories import git

ROOT = Path(__file__).parents[2]
UPLOADING = "jobs: {t: {steps: [run: pytest --junitxml=r.xml, uses: actions/upload-artifact@v7]}}"


def init(folder, ci="github", workflow="", bucket="", requirement="./given.whl"):
    return setup.set_up(folder, ci, workflow=workflow, bucket=bucket, requirement=requirement)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def add_workflow(folder, name, text):
    (folder / ".github/workflows").mkdir(parents=True, exist_ok=True)
    (folder / ".github/workflows" / name).write_text(text)


def lint(folder):
    files = sorted(folder.glob(".github/workflows/*.yml"))
    command = [program("actionlint"), *files]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    for file in [*files, *folder.glob(".github/actions/*/action.yml"), *folder.glob("action.yml")]:
        content = yaml.safe_load(file.read_text())
        jobs = content["jobs"].values() if "jobs" in content else [content["runs"]]
        steps = [step for job in jobs for step in job.get("steps", ())]
        assert not any("${{" in step.get("run", "") for step in steps)
        assert "runs" in content or "permissions" in content


def test_an_empty_folder_gets_everything_and_a_second_time_nothing(opboard, tmp_path):
    said = opboard("init").stdout
    assert "Pages may be public" in " ".join(said.split())
    assert load_config(tmp_path / "opboard.yml").title == f"{tmp_path.name} test status"
    (wheel,) = tmp_path.glob(".github/actions/opboard/*.whl")
    assert "opboard/scaffold/files/action.yml" in zipfile.ZipFile(wheel).namelist()

    for file in tmp_path.rglob("*.yml"):
        file.write_text(file.read_text() + "# mine\n")
    before = contents(tmp_path)
    assert "wrote" not in opboard("init").stdout
    assert contents(tmp_path) == before


@pytest.mark.parametrize("options", [{"requirement": ""}, {"bucket": "s3://results/history"}])
def test_generated_workflows_pass_actionlint(tmp_path, options):
    git(tmp_path, "init")
    init(tmp_path, **options)
    lint(tmp_path)


def test_our_own_workflows_pass_actionlint():
    lint(ROOT)


@pytest.mark.parametrize(
    ("text", "trigger"),
    [
        (f"\ufeffname: C++ [gpu]\r\n{UPLOADING}", r"C\+\+ \[gpu\]"),
        (f'name: "Say \\"no\\": 1"\n{UPLOADING}', 'Say "no": 1'),
        (UPLOADING, ".github/workflows/gpu.yaml"),
    ],
)
def test_the_site_follows_the_workflow_that_uploads_reports(tmp_path, text, trigger):
    add_workflow(tmp_path, "ci.yml", "name: Lint\njobs: {t: {steps: [run: ruff check tests]}}")
    add_workflow(tmp_path, "gpu.yaml", text)
    assert ".github/workflows/tests.yml" not in init(tmp_path).written
    site = yaml.load((tmp_path / ".github/workflows/opboard-site.yml").read_text(), yaml.BaseLoader)
    assert site["on"]["workflow_run"]["workflows"] == [trigger]


@pytest.mark.parametrize(
    "remote",
    [
        "https://user:password@git.example/acme/ops.git",
        "git@git.example:acme/ops.git",
        "ssh://git@git.example:2222/acme/ops",
    ],
)
def test_links_come_from_the_remote_and_files_go_to_the_top(tmp_path, remote):
    git(tmp_path, "init")
    git(tmp_path, "remote", "add", "origin", remote)
    (tmp_path / "src").mkdir()
    init(tmp_path / "src")
    links = load_config(tmp_path / "opboard.yml").links
    assert links.commit == "https://git.example/acme/ops/commit/{commit}"


@pytest.mark.parametrize(
    "options",
    [
        {"workflow": "absent.yml"},
        {"bucket": "history"},
        {"requirement": "git+https://user:password@git.example/opboard"},
    ],
)
def test_a_mistake_writes_nothing(tmp_path, options):
    with pytest.raises(SettingsError):
        init(tmp_path, **options)
    assert contents(tmp_path) == {}


def test_the_caller_of_a_reusable_workflow_is_followed(tmp_path):
    add_workflow(tmp_path, "_test.yml", f"on: workflow_call\n{UPLOADING}")
    caller = "on: push\njobs: {a: {uses: ./.github/workflows/_test.yml}}"
    add_workflow(tmp_path, "night.yaml", caller)
    found = repository.test_workflow(tmp_path, "")
    assert (found.file, found.uploads_reports) == ("night.yaml", True)
