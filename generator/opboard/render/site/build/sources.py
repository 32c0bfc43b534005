"""All that a site is built from: its Markdown, data, assets and MkDocs settings."""

import json
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from opboard.background import in_background
from opboard.progress import Progress, silent
from opboard.render.site import urls
from opboard.render.site.build.content import Content, read_content
from opboard.render.site.build.templates import material_stylesheet, static_files, templates_for
from opboard.render.site.data import data_files
from opboard.render.site.page import Page
from opboard.render.site.pages import all_pages
from opboard.render.site.site import Site

FileContent = str | bytes | Path  # a path is copied

MARKDOWN_EXTENSIONS = ("admonition", "md_in_html")

_SEARCHED_CHARACTERS = 5_000  # of each hand-written page


@dataclass(frozen=True)
class Records:
    """What the history alone decides, so it outlasts an edit to content or templates."""

    site: Site | None
    pages: list[Page]
    data: Future[dict[str, str | bytes]]  # made while the pages are rendered


@dataclass(frozen=True)
class Sources:
    pages: dict[str, str]  # Markdown by path
    records: list[Page]
    content: Content
    assets: dict[str, FileContent]
    data: Future[dict[str, str | bytes]]

    def files(self) -> dict[str, FileContent]:
        """All that is published as it is."""
        return {**self.data.result(), **self.assets}

    def nav(self, own: list[Any] | None) -> list[Any]:
        """Our tabs, then the project's own navigation or else its top-level pages."""
        if own is None:
            own = [page.path for page in self.content.pages if "/" not in page.path]
        tabs = {page.path: page.tab for page in self.records if page.tab}
        targets = [next(iter(item.values())) if isinstance(item, dict) else item for item in own]
        return [{label: path} for path, label in tabs.items()] + [
            item
            for item, target in zip(own, targets, strict=True)
            if not (isinstance(target, str) and target in tabs)
        ]


def make_records(site: Site | None) -> Records:
    if site is None:
        home = Page(urls.HOME, "empty.md", "No runs yet", tab="Overview")
        return Records(None, [home], in_background(dict))
    return Records(site, all_pages(site), in_background(lambda: dict(data_files(site))))


def make_sources(
    records: Records,
    content_files: Mapping[str, Path],
    overrides: Path,
    progress: Progress = silent,
) -> Sources:
    content = read_content(content_files, records.pages)
    templates = templates_for(overrides, records.site)
    index = _search_index(records.pages, content)
    return Sources(
        pages={
            page.path: templates.markdown(page, content)
            for page in progress(records.pages, "Writing pages")
        },
        data=records.data,
        assets={
            **static_files("assets", overrides),
            "assets/theme/material.css": material_stylesheet(),
            "search/search_index.json": index,
            # A page opened from disk may load a script, but not fetch JSON.
            "search/search_index.js": f"opboard.searchIndex={index};\n",
        },
        records=records.pages,
        content=content,
    )


def _search_index(pages: list[Page], content: Content) -> str:
    """In MkDocs's format. Generated pages are found by their names, not by their tables."""
    docs = [
        {"location": page.url, "title": page.title, "text": "\n".join(page.aliases)}
        | ({"kind": page.kind} if page.kind else {})
        for page in pages
    ]
    docs += [
        {"location": text.url, "title": text.title, "text": text.body[:_SEARCHED_CHARACTERS]}
        for text in content.pages
    ]
    config = {"lang": ["en"], "separator": r"[\s._-]+", "pipeline": []}
    return json.dumps({"config": config, "docs": docs}, separators=(",", ":"))


def write_files(folder: Path, files: Mapping[str, FileContent]) -> None:
    for parent in {(folder / name).parent for name in files}:
        parent.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        data = content.read_bytes() if isinstance(content, Path) else content
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
