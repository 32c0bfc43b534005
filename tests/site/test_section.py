"""The plugin's `section`: our pages inside a project's own site."""

import json
import re
import shutil

import pytest
from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.exceptions import Abort

from support.commands import command
from support.pages import Html
from support.reports import write

MKDOCS = """
site_name: Acme
theme: {name: material, palette: {primary: green}}
markdown_extensions: [{toc: {permalink: true}}]
plugins: [search, {opboard: {section: %s}}]
"""
DOCS = {
    "docs/index.md": b"# Welcome\n\nSee [add](status/ops/add.md).\n",
    "docs/guide.md": b"# Guide\n",
    "docs/status/ops/add.md": b"Owned by core. [Guide](../../guide.md)\n",
}


@pytest.fixture
def project(tmp_path, story, monkeypatch):
    shutil.copytree(story / "history", tmp_path / "history")
    monkeypatch.chdir(tmp_path)
    return write(tmp_path, DOCS)


def built(project, more="", section="status"):
    (project / "mkdocs.yml").write_text(MKDOCS % section + more)
    build(load_config(str(project / "mkdocs.yml"), strict=True))
    return project / "site"


def test_the_project_keeps_its_site_and_finds_our_ops(project):
    site = built(project)
    front, add = (site / "index.html").read_text(), (site / "status/ops/add.html").read_text()
    assert 'href="status/ops/add.html"' in front
    assert "Welcome" in front
    assert "section.css" not in front
    assert (site / "guide/index.html").exists()
    assert 'data-md-color-primary="green"' in add
    assert "assets/javascripts/bundle" in add
    assert '<a href="../../guide/">Guide</a>' in add
    assert json.loads((site / "status/api/index.json").read_text())["run"]["id"] == "night-3"
    index = json.loads((site / "search/search_index.json").read_text())["docs"]
    found = {entry["location"]: entry for entry in index}
    assert found["guide/"]["title"] == "Guide"
    assert found["status/ops/add.html"]["title"] == "add"
    assert "float32" not in found["status/ops/add.html"]["text"]


@pytest.mark.parametrize(
    ("nav", "labels"),
    [
        ("", ["Welcome", "Guide", "Test status", "Overview", "Explorer"]),
        ("nav: [index.md, status/index.md, guide.md]", ["Test status", "Explorer", "Guide"]),
        ("nav: [index.md, {Nightly: [status/index.md]}, guide.md]", ["Nightly", "Runs", "Guide"]),
    ],
)
def test_the_section_stands_where_the_project_lists_it(project, nav, labels):
    text = Html(built(project, nav) / "guide/index.html").text
    places = [text.index(label, text.index("Welcome")) for label in labels]
    assert places == sorted(places)


def test_other_plugins_never_see_a_message_as_markdown(project):
    (project / "hook.py").write_text(
        "def on_page_markdown(markdown, **_):\n    return markdown.replace('not close', 'run')"
    )
    assert "not close" in (built(project, "hooks: [hook.py]") / "status/ops/add.html").read_text()


@pytest.mark.parametrize(("section", "said"), [("guide", "guide.md has"), ("../up", "a folder")])
def test_a_section_never_overwrites_the_project(project, caplog, section, said):
    with pytest.raises(Abort):
        built(project, section=section)
    assert said in caplog.text


def test_render_writes_the_section_alone(project):
    (project / "mkdocs.yml").write_text((MKDOCS % "status").replace("search", "not-installed"))
    command("render")
    assert "Owned by core" in (project / "site-src/docs/ops/add.md").read_text()
    assert not (project / "site-src/docs/guide.md").exists()


def test_pages_that_share_a_navigation_keep_what_is_their_own(project):
    site = built(project, "nav: [index.md, guide.md, status/index.md]")
    pages = [*site.glob("status/ops/*.html"), *site.glob("status/causes/*.html")]
    assert len(pages) > 6
    for page in pages:
        assert re.search(r'href="../../guide/" class="md-nav__link"', page.read_text())
        assert "Skip to content" in page.read_text()


def test_a_theme_may_name_the_page_in_its_navigation(project):
    block = b'{% extends "base.html" %}{% block site_nav %}At {{ page.url }}.{% endblock %}'
    write(project, {"theme/main.html": block})
    site = built(project, "theme: {name: material, custom_dir: theme}")
    pages = list(site.glob("status/ops/*.html"))
    assert len(pages) > 3
    assert all(f"At status/ops/{page.name}." in page.read_text() for page in pages)


def test_a_server_follows_notes_templates_and_owners_between_builds(project):
    def add_page(edits):
        return (built(write(project, edits)) / "status/ops/add.html").read_text()

    assert "Owned by core" in add_page({})
    assert "Owned by none" in add_page({"docs/status/ops/add.md": b"Owned by none"})
    assert "On all pages" in add_page({"docs/status/every-page.md": b"On all pages"})
    assert "Mine now" in add_page({"templates/op.md": b"# Mine now"})
    add_page({"CODEOWNERS": b"* @ada"})
    assert (project / "site/status/owners/index.html").exists()
