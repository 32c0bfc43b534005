"""Notice a site that the repository already has, and how to publish without replacing it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from opboard.scaffold import repository
from opboard.scaffold.pipeline import Pipeline
from opboard.scaffold.workflows import WORKFLOWS, workflow_texts

Publish = Literal["pages", "branch", "artifact"]

_DEPLOYS_PAGES = re.compile(r"deploy-pages|upload-pages-artifact|pages/deployments")
_PUSHES_BRANCH = re.compile(r"gh-pages|gh-deploy|ghp-import|pages-deploy-action|mike deploy")
# Files that Pages serves straight from the default branch.
_SERVED = ("CNAME", "_config.yml", ".nojekyll", "index.html")
_MKDOCS = ("mkdocs.yml", "mkdocs.yaml")
_GENERATORS = (
    *_MKDOCS,
    *("properdocs.yml", "zensical.toml", "conf.py", ".readthedocs.yml", ".readthedocs.yaml"),
    *("docusaurus.config.*", ".vitepress", "book.toml", "hugo.*", "_quarto.yml", "myst.yml"),
    *("Doxyfile*", "_pkgdown.yml", "make.jl", "antora.yml"),
)
_FOLDERS = ("", "[Dd]oc*/", "[Dd]oc*/*/", "website/", "book/")


@dataclass(frozen=True)
class DocsSite:
    evidence: str  # what shows that it exists
    publish: Publish  # the way to publish that leaves it as it is
    uses_material: bool


def find_docs_site(root: Path, pipeline: Pipeline | None) -> DocsSite | None:
    """The repository's own site. `pipeline` is given on GitLab, and None on GitHub."""
    signs = _gitlab_signs(root, pipeline) if pipeline else _github_signs(root)
    sign = next(signs, None)
    material = any(b"material" in file.read_bytes() for file in _found(root, _MKDOCS))
    return DocsSite(*sign, uses_material=material) if sign else None


def _github_signs(root: Path) -> Iterator[tuple[str, Publish]]:
    """Evidence of a site, the surest first, each with the way to publish beside it."""
    texts = {f"{WORKFLOWS}/{name}": text for name, text in workflow_texts(root).items()}
    yield from ((name, "artifact") for name in texts if _DEPLOYS_PAGES.search(texts[name]))
    yield from ((name, "branch") for name in texts if _PUSHES_BRANCH.search(texts[name]))
    if repository.has_branch(root, "gh-pages"):
        yield "the branch gh-pages", "branch"
    # Such a workflow may call another repository's to deploy.
    yield from ((name, "artifact") for name in texts if re.search(r"pages: *write", texts[name]))
    if repository.web_address(root).lower().endswith(".github.io"):
        yield "the repository's name", "artifact"
    served = [f"{folder}{name}" for folder in ("", "docs/") for name in _SERVED]
    yield from ((name, "artifact") for name in served if (root / name).exists())
    # Wherever these docs are published, a folder on a new branch replaces nothing.
    yield from ((name, "branch") for name in _generator_files(root))


def _gitlab_signs(root: Path, pipeline: Pipeline) -> Iterator[tuple[str, Publish]]:
    if pipeline.pages_source:
        yield pipeline.pages_source, "artifact"
    yield from ((name, "artifact") for name in _generator_files(root))


def _generator_files(root: Path) -> Iterator[str]:
    return (file.relative_to(root).as_posix() for file in _found(root, _GENERATORS))


def _found(root: Path, names: tuple[str, ...]) -> Iterator[Path]:
    """The files of those names where docs are usually kept, less an mkdocs.yml of opboard's."""
    for folder in _FOLDERS:
        for name in names:
            yield from (file for file in sorted(root.glob(folder + name)) if not _is_ours(file))


def _is_ours(file: Path) -> bool:
    text = file.read_bytes() if file.name in _MKDOCS else b""
    return bool(re.search(rb"-\s*opboard\b", text)) and b"section:" not in text
