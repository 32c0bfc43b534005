"""Write the files of a new site, and say what is left to do."""

import json
import re
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import distribution
from pathlib import Path

import jinja2

from opboard.errors import OutputError, SettingsError
from opboard.scaffold import install, repository
from opboard.scaffold.repository import WORKFLOWS, Workflow

_FILES = Path(__file__).parent / "files"
_HOMES = {"github": ".github/actions/opboard", "gitlab": ".gitlab/opboard"}
_PUBLIC = "can read the site: test names, failure messages and traces included"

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


@dataclass
class Setup:
    root: Path
    written: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)


def render(template: str, /, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(values)


def set_up(folder: Path, ci: str, *, workflow: str, bucket: str, requirement: str) -> Setup:
    _check(bucket, requirement)
    setup = Setup(repository.top_of(folder.resolve()))
    web = repository.web_address(setup.root)
    title = f"{web.rpartition('/')[2] or setup.root.name} test status"
    web += "/-" if web and ci == "gitlab" else ""
    tests = repository.test_workflow(setup.root, workflow) if ci == "github" else None
    files: dict[str, str | bytes] = {
        "opboard.yml": render("opboard.yml", title=title, web=web),
        "mkdocs.yml": render("mkdocs.yml", title=title),
        "content/about.md": render("about.md"),
    }
    if not requirement:
        installed = distribution("opboard")
        wheel = f"{_HOMES[ci]}/{install.wheel_name(installed)}"
        files |= {wheel: install.wheel(installed), f"{_HOMES[ci]}/.gitignore": "!*.whl\n"}
        requirement = "" if tests else f"./{wheel}"  # the action finds the wheel beside it

    if (setup.root / "content").exists() and not (setup.root / "opboard.yml").exists():
        setup.steps.append(
            "content/ was here already, and all of it will be published. "
            "To use another folder, set `content:` in opboard.yml."
        )
    if tests:
        files |= _github_files(tests, install=requirement, bucket=bucket)
        setup.steps += _github_steps(tests, bucket, has_remote=bool(web))
    else:
        has_tests = (setup.root / ".gitlab-ci.yml").exists()
        site = render("gitlab-site.yml", install=requirement, bucket=bucket)
        files |= {f"{_HOMES[ci]}/site.yml": site, ".gitlab-ci.yml": render("gitlab-tests.yml")}
        setup.steps += _gitlab_steps(bucket, has_tests=has_tests)
    for name, content in files.items():
        (setup.written if _create(setup.root / name, content) else setup.kept).append(name)
    return setup


def _check(bucket: str, requirement: str) -> None:
    if bucket and not re.fullmatch(r"s3://[\w.-]+(/[^\s$]*)?", bucket):
        raise SettingsError(
            "--history takes s3://BUCKET/PREFIX. Leave it out to use a data branch."
        )
    if re.search(r"https?://[^/\s]*@", requirement):
        raise SettingsError(
            "--install holds credentials, which would be committed. Leave them out."
        )


def _github_files(tests: Workflow, **values: object) -> dict[str, str]:
    fill = partial(render, workflow=tests, **values)
    files = {
        f"{_HOMES['github']}/action.yml": (_FILES / "action.yml").read_text("utf-8"),
        f"{WORKFLOWS}/opboard-site.yml": fill("github-site.yml"),
        f"{WORKFLOWS}/opboard-comment.yml": fill("github-comment.yml"),
    }
    return (
        files if tests.exists else files | {f"{WORKFLOWS}/{tests.file}": fill("github-tests.yml")}
    )


def _github_steps(tests: Workflow, bucket: str, *, has_remote: bool) -> list[str]:
    path = f"{WORKFLOWS}/{tests.file}"
    if not tests.exists:
        first = f"Edit {path} so that it installs and tests your project."
    elif not tests.uploads_reports:
        first = (
            f"Make each test job in {path} write JUnit XML (pytest --junitxml=reports/junit.xml) "
            "and upload it with actions/upload-artifact, under `if: always()`."
        )
    else:
        first = f"The site follows {path}. Check that it uploads its reports under `if: always()`."
    steps = [
        first,
        "" if has_remote else "Create the repository on GitHub, and add it as the remote `origin`.",
        (
            "In Settings > Pages, set the source to GitHub Actions. This replaces any site that is "
            f"there. Pages may be public even if the repository is private, "
            f"and then anyone {_PUBLIC}."
        ),
        bucket
        and "In Settings > Secrets and variables > Actions, add the secrets AWS_ACCESS_KEY_ID and "
        "AWS_SECRET_ACCESS_KEY, and the variable AWS_REGION.",
        "Commit these files to the default branch and push.",
        f"Wait for the next run of “{tests.name}”, or start it in the Actions tab.",
    ]
    return list(filter(None, steps))


def _gitlab_steps(bucket: str, *, has_tests: bool) -> list[str]:
    return [
        "In .gitlab-ci.yml, add `- local: /.gitlab/opboard/site.yml` under `include:`, and give "
        "each test job `artifacts:` with `when: always` and its JUnit XML under `paths:`."
        if has_tests
        else "Edit .gitlab-ci.yml so that it installs and tests your project.",
        (
            "Create an access token with the scope read_api, and add it as the masked, protected "
            "variable GITLAB_TOKEN in Settings > CI/CD > Variables."
        ),
        "Add AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_REGION there too."
        if bucket
        else "In Settings > CI/CD > Job token permissions, allow Git push requests.",
        (
            "The site replaces any on Pages. Check who may see it in Settings > General. "
            f"Pages may be public, and then anyone {_PUBLIC}."
        ),
        "Commit these files to the default branch and push.",
        "Add a nightly schedule in Build > Pipeline schedules.",
    ]


def _create(path: Path, content: str | bytes) -> bool:
    """False if something is there already."""
    if path.is_symlink() or path.exists():
        return False
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
    except OSError as error:
        raise OutputError(f"Cannot write {path}: {error.strerror}.") from error
    return True
