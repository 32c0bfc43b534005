"""Write the files of a new site, and say what is left to do."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import distribution, version
from pathlib import Path

import jinja2

import opboard
from opboard.errors import OutputError, SettingsError
from opboard.publish.deploy.site_folder import checked_folder
from opboard.scaffold import pipeline, repository
from opboard.scaffold.docs_site import DocsSite, find_docs_site
from opboard.scaffold.workflows import WORKFLOWS, find_test_workflow
from opboard.settings import load_settings

_FILES = Path(__file__).parent / "files"
_HOMES = {"github": ".github/actions/opboard", "gitlab": pipeline.OWN_FOLDER}

# The usual braces belong to GitHub's expressions.
_TEMPLATES = jinja2.Environment(  # noqa: S701 - the output is YAML, and values pass through `json`
    loader=jinja2.FileSystemLoader(_FILES),
    undefined=jinja2.StrictUndefined,
    block_start_string="<%",
    block_end_string="%>",
    variable_start_string="<<",
    variable_end_string=">>",
    trim_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters["json"] = partial(json.dumps, ensure_ascii=False)


@dataclass(frozen=True, kw_only=True)
class Options:
    """What `opboard init` was given. An empty value leaves the choice to it."""

    ci: str = "github"
    workflow: str = ""
    bucket: str = ""
    requirement: str = ""
    publish: str = ""
    folder: str = "status"
    issues: bool = False

    def __post_init__(self) -> None:
        checked_folder(self.folder)
        if self.bucket and not re.fullmatch(r"s3://[\w.-]+(/[^\s$]*)?", self.bucket):
            raise SettingsError(
                "--history takes s3://BUCKET/PREFIX. Leave it out to use a data branch."
            )
        if re.search(r"https?://[^/\s]*@", self.requirement):
            raise SettingsError(
                "--install holds credentials, which would be committed. Leave them out."
            )
        if (self.ci, self.publish) == ("gitlab", "branch"):
            raise SettingsError("GitLab Pages serves no branch. Use --publish artifact or pages.")
        if self.issues and self.ci != "github":
            raise SettingsError("--issues keeps issues only on GitHub.")


@dataclass
class Setup:
    root: Path
    docs: DocsSite | None
    publish: str
    steps: list[str]  # what is left for the user to do
    written: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)


def set_up(folder: Path, options: Options) -> Setup:
    """Write the files that the repository lacks, and return what was done and what is left."""
    root, home = repository.top_of(folder.resolve()), _HOMES[options.ci]
    gitlab = pipeline.read_pipeline(root) if options.ci == "gitlab" else None
    tests = None if gitlab else find_test_workflow(root, options.workflow)
    docs = find_docs_site(root, gitlab)
    publish = options.publish or (docs.publish if docs else "pages")
    web = repository.web_address(root)
    content = _content_folder(root)
    wheel = f"{home}/opboard-{version('opboard')}-py3-none-any.whl"
    values: dict[str, object] = {
        "title": f"{web.rpartition('/')[2] or root.name} test status",
        "web": f"{web}/-" if web and gitlab else web,
        "content": content,
        "workflow": tests,
        "pipeline": gitlab,
        "docs": docs,
        "publish": publish,
        "folder": checked_folder(options.folder),
        "bucket": options.bucket,
        "issues": options.issues,
        "wheel": wheel,
        # GitHub's action finds the wheel beside it.
        "install": options.requirement or (f"./{wheel}" if gitlab else ""),
    }
    templates = {"opboard.yml": "opboard.yml", f"{content}/about.md": "about.md"}
    templates |= {} if docs else {"mkdocs.yml": "mkdocs.yml"}
    if tests:
        templates[f"{home}/action.yml"] = "action.yml"
        templates |= {
            f"{WORKFLOWS}/opboard-{n}.yml": f"github-{n}.yml" for n in ("site", "comment")
        }
        templates |= {} if tests.exists else {f"{WORKFLOWS}/{tests.file}": "github-tests.yml"}
    else:
        templates |= {f"{home}/site.yml": "gitlab-site.yml", pipeline.FILE: "gitlab-tests.yml"}
    files = {name: _render(template, values).encode() for name, template in templates.items()}
    _check_action(root, files)
    if not options.requirement:
        files |= {wheel: _pack_wheel(), f"{home}/.gitignore": b"!*.whl\n"}

    steps = _render(f"{options.ci}-steps.txt", values).split("\n\n")
    setup = Setup(root, docs, publish, [" ".join(step.split()) for step in steps if step.strip()])
    for name, data in files.items():
        (setup.written if _create(root / name, data) else setup.kept).append(name)
    return setup


def _content_folder(root: Path) -> str:
    """Where hand-written pages go. All of it is published, so never a folder of the project's."""
    if (root / "opboard.yml").exists():
        return os.path.relpath(load_settings(root / "opboard.yml").content, root)
    return "opboard-content" if (root / "content").exists() else "content"


def _check_action(root: Path, files: dict[str, bytes]) -> None:
    """Refuse to write a workflow for another version's action, which would ignore its inputs."""
    action, workflow = f"{_HOMES['github']}/action.yml", f"{WORKFLOWS}/opboard-site.yml"
    is_due = workflow in files and not (root / workflow).exists() and (root / action).exists()
    if is_due and (root / action).read_text("utf-8") != files[action].decode():
        raise SettingsError(f"{action} is not this version's. Delete its folder first.")


def _render(template: str, values: dict[str, object]) -> str:
    return _TEMPLATES.get_template(template).render(values)


def _pack_wheel() -> bytes:
    """The running copy of opboard as a wheel. On PyPI, its name could be a stranger's."""
    installed = distribution("opboard")
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(scratch, "tree")
        litter = shutil.ignore_patterns(".*", "__pycache__")
        shutil.copytree(Path(opboard.__file__).parent, tree / "opboard", ignore=litter)
        for name in ("METADATA", "WHEEL", "entry_points.txt", "licenses/LICENSE"):
            text = installed.read_text(name) or ""
            _create(tree / f"opboard-{installed.version}.dist-info" / name, text.encode())
        command = [sys.executable, "-P", "-m", "wheel", "pack", str(tree), "--dest-dir", scratch]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)  # noqa: S603 - no shell
        return next(Path(scratch).glob("*.whl")).read_bytes()


def _create(path: Path, data: bytes) -> bool:
    """Write a new file, and return False if something is there already."""
    if path.is_symlink() or path.exists():
        return False
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(data)
    except OSError as error:
        raise OutputError(f"Cannot write {path}: {error.strerror}.") from error
    return True
