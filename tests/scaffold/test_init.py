import subprocess
import zipfile
from pathlib import Path

import pytest
import yaml

from opboard.errors import SettingsError
from opboard.scaffold.setup import Options, set_up
from opboard.scaffold.workflows import find_test_workflow
from opboard.settings import load_settings
from support.programs import program
from support.repositories import check_out, git, publish, push_files
from support.runner import load

ROOT = Path(__file__).parents[2]
UPLOADING = "jobs: {t: {steps: [run: pytest --junitxml=r.xml, uses: actions/upload-artifact@v7]}}"


@pytest.fixture(autouse=True)
def _only_local_remotes(monkeypatch):
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")


def init(root, **options):
    return set_up(root, Options(**{"requirement": "./given.whl"} | options))


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def add_workflow(folder, name, text):
    write(folder, {f".github/workflows/{name}": text})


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
    assert load_settings(tmp_path / "opboard.yml").title == f"{tmp_path.name} test status"
    (wheel,) = tmp_path.glob(".github/actions/opboard/*.whl")
    assert "opboard/scaffold/files/action.yml" in zipfile.ZipFile(wheel).namelist()

    for file in tmp_path.rglob("*.yml"):
        file.write_text(file.read_text() + "# mine\n")
    before = contents(tmp_path)
    assert "wrote" not in opboard("init").stdout
    assert contents(tmp_path) == before


@pytest.mark.parametrize("publish", ["pages", "branch", "artifact"])
@pytest.mark.parametrize("bucket", ["", "s3://results/history"])
def test_generated_workflows_pass_actionlint(tmp_path, publish, bucket):
    git(tmp_path, "init")
    init(tmp_path, publish=publish, bucket=bucket, issues=bool(bucket))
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
    links = load_settings(tmp_path / "opboard.yml").links
    assert links.commit == "https://git.example/acme/ops/commit/{commit}"


@pytest.mark.parametrize(
    "options",
    [
        {"workflow": "absent.yml"},
        {"bucket": "history"},
        {"folder": "../up"},
        {"ci": "gitlab", "publish": "branch"},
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
    found = find_test_workflow(tmp_path, "")
    assert (found.file, found.uploads_reports) == ("night.yaml", True)


DOCS_WORKFLOW = ".github/workflows/docs.yml"
MATERIAL = "site_name: Ops\ntheme: {name: material}\n"


@pytest.mark.parametrize(
    ("files", "way"),
    [
        ({"README.md": "", "src/conf.py": "", "docs/notes.md": ""}, "pages"),
        ({"mkdocs.yml": MATERIAL}, "branch"),
        ({"mkdocs.yml": "plugins:\n  - opboard:\n      section: status"}, "branch"),
        ({"docs/source/conf.py": ""}, "branch"),
        ({".readthedocs.yaml": ""}, "branch"),
        ({"website/docusaurus.config.ts": ""}, "branch"),
        ({DOCS_WORKFLOW: "jobs: {a: {steps: [run: mkdocs gh-deploy]}}"}, "branch"),
        ({DOCS_WORKFLOW: "jobs: {a: {steps: [uses: peaceiris/actions-gh-pages@v4]}}"}, "branch"),
        ({DOCS_WORKFLOW: "jobs: {gh-pages: {steps: [uses: actions/deploy-pages@v4]}}"}, "artifact"),
        ({DOCS_WORKFLOW: "permissions: {pages: write}"}, "artifact"),
        ({"docs/_config.yml": ""}, "artifact"),
        ({"CNAME": "ops.example"}, "artifact"),
    ],
)
def test_a_site_that_is_there_is_kept(tmp_path, files, way):
    write(tmp_path, files)
    assert (init(tmp_path).publish, init(tmp_path).publish) == (way, way)
    job = load(tmp_path / ".github/workflows/opboard-site.yml")["jobs"]["opboard"]
    assert job["steps"][1]["with"].get("deploy", "artifact") == way
    assert ("id-token" in job["permissions"]) == (way == "pages")
    assert (tmp_path / "mkdocs.yml").exists() == (way == "pages" or "mkdocs.yml" in files)


def test_a_gh_pages_branch_that_was_never_fetched_is_noticed(tmp_path):
    (tmp_path / "project").mkdir()
    remote = publish(tmp_path / "project")
    push_files(remote, "gh-pages", {"index.html": ""})
    assert init(check_out(remote, tmp_path / "clone")).publish == "branch"


def test_a_site_is_replaced_when_asked_and_material_is_offered_a_section(tmp_path):
    write(tmp_path, {"mkdocs.yml": MATERIAL})
    setup = init(tmp_path, publish="pages", folder="nightly")
    assert setup.publish == "pages"
    assert any("section: nightly" in step for step in setup.steps)


def test_the_projects_own_content_folder_is_not_published(tmp_path):
    write(tmp_path, {"content/draft.md": "Private"})
    init(tmp_path)
    assert init(tmp_path).written == []
    assert load_settings(tmp_path / "opboard.yml").content == str(tmp_path / "opboard-content")
    assert load(tmp_path / "mkdocs.yml")["docs_dir"] == "opboard-content"


def test_a_new_workflow_is_not_paired_with_an_old_action(tmp_path):
    write(tmp_path, {".github/actions/opboard/action.yml": "name: opboard"})
    with pytest.raises(SettingsError, match="Delete its folder"):
        init(tmp_path)


@pytest.mark.parametrize(
    ("text", "keeps"),
    [
        ("test: {script: pytest}", False),
        ("pages: {script: make html}", True),
        ("pages: {script: make html, pages: false}", False),
        ("docs: {extends: .site}\n.site: {pages: {publish: html}}", True),
        ("include: /ci/*.yml", True),
        ("include: [template: Jobs/SAST.gitlab-ci.yml, /.gitlab/opboard/site.yml]", False),
        ("include: {project: acme/ci, file: all.yml}", True),
        ("include: https://git.example/all.yml", True),
        ("\ufeffdocs:\r\n  pages: {}\r\n", True),
        ("a: &twice {}\nb: &twice {}", True),
        ("include: [template: Pages/HTML.gitlab-ci.yml]", True),
    ],
)
def test_a_pages_job_is_kept(tmp_path, text, keeps):
    write(tmp_path, {".gitlab-ci.yml": text, "ci/docs.yml": "docs: {pages: true}"})
    init(tmp_path, ci="gitlab")
    assert ("pages" not in load(tmp_path / ".gitlab/opboard/site.yml")["opboard"]) == keeps


PIPELINE = """\
spec: {inputs: {}}
---
include: [local: .gitlab-ci.yml]
.gate: &gate
  rules: [!reference [.rules, rules], {if: $GO, when: manual}]
.child: {trigger: {include: child.yml}}
hasty: {extends: .child}
patient: {extends: [.child], trigger: {strategy: depend}}
elsewhere: {trigger: other/project}
release: {<<: *gate}
optional: {<<: *gate, allow_failure: true}
button: {when: manual}
approve: {when: manual, allow_failure: false}
loop: {extends: loop}
"""


def test_what_would_hurry_or_hold_up_the_gitlab_job_is_explained(tmp_path):
    write(tmp_path, {".gitlab-ci.yml": PIPELINE})
    said = " ".join(init(tmp_path, ci="gitlab").steps)
    assert "under `trigger:` in hasty. " in said
    assert "beside `when: manual` in release, approve, or" in said
