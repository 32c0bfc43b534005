"""The ways to build: `opboard build`, the plugin, and `render` with any builder."""

import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress
from urllib.parse import urljoin

import httpx
import pytest

from opboard.errors import SettingsError
from support.nights import store, write_night
from support.pages import Html, broken_links, build, snapshot
from support.reports import write

MKDOCS = b"site_name: Mine\ndocs_dir: content\ntheme: material\nplugins: [opboard]\n"
CONTENT = {
    "content/about.md": b"# About us\n\n!!! note\n    See [add](ops/add.md).\n",
    "content/ops/add.md": b"\xef\xbb\xbf# add\r\n\r\nOwned by *core*. [More](../about.md)\r\n",
    "content/backends/eager.md": b"---\ntitle: x\n---\nThe reference.\n",
    "content/every-page.md": b"Ask on the list.\n",
    "content/logo.svg": b"<svg/>",
}


@pytest.fixture
def project(tmp_path, story):
    shutil.copytree(story / "history", tmp_path / "history")
    return write(tmp_path, CONTENT)


def test_content_becomes_pages_and_notes(project):
    site = build(project)
    add = Html(site / "ops/add.html")
    assert "Owned by core. More" in add.text
    assert "Ask on the list." in add.text
    assert "About us" in add.text
    assert "The reference." in Html(site / "backends/eager.html").text
    assert 'class="admonition note"' in (site / "about.html").read_text()
    assert (site / "logo.svg").exists()
    assert not (site / "every-page.html").exists()
    assert broken_links(site) == []


def test_a_note_as_windows_saves_it(project):
    (project / "content/backends/eager.md").unlink()
    (project / "content/backends/Eager.md").write_bytes("Title\r\n\r\nMine.\r\n".encode("utf-16"))
    assert "Mine." in Html(build(project) / "backends/eager.html").text


@pytest.mark.parametrize("builder", ["mkdocs", "zensical"])
def test_any_builder_gives_the_same_tables_and_links(project, opboard, run_builder, builder):
    ours = build(project)
    opboard("render")
    assert "opboard" not in (project / "site-src/mkdocs.yml").read_text()
    theirs = run_builder(builder, project / "site-src")
    assert broken_links(theirs) == []
    for path in ours.rglob("*.html"):
        first, second = Html(path), Html(theirs / path.relative_to(ours))
        assert (second.tables, second.text) == (first.tables, first.text)
        assert _targets(second, path) == _targets(first, path)


def _targets(page, path):
    return [urljoin(path.as_uri(), link) for link in page.links]


def test_mkdocs_and_opboard_take_turns_at_one_folder(project, opboard, run_builder):
    write(project, {"mkdocs.yml": MKDOCS + b"  \ncopyright: Our team\n"})
    assert "Our team" in Html(run_builder("mkdocs", project) / "index.html").text
    opboard("build")
    assert "Our team" in Html(project / "site/index.html").text


def test_other_plugins_and_a_navigation_are_kept(project, run_builder):
    settings = MKDOCS.replace(b"[opboard]", b"[opboard, search]")
    write(project, {"mkdocs.yml": settings + b"nav: [index.md, {Team: about.md}]\n"})
    site = run_builder("mkdocs", project)
    assert "Flaky Team" in Html(site / "index.html").text
    assert '"title":"add"' in (site / "search/search_index.json").read_text()


def test_own_settings_are_followed_or_named(project, opboard, run_builder):
    theme = b"theme: {name: material, logo: logo.svg, features: [navigation.instant]}"
    own = b"repo_url: https://example.org/r\nmarkdown_extensions: [{toc: {permalink: ON-PAGE}}]\n"
    write(project, {"mkdocs.yml": MKDOCS.replace(b"theme: material", theme) + own})
    for command in ("build", "render"):
        assert "do not follow theme.features." in opboard(command).stderr
    for site in (project / "site", run_builder("mkdocs", project / "site-src")):
        page = Html(site / "about.html")
        assert {"logo.svg", "https://example.org/r"} <= set(page.links)
        assert "ON-PAGE" in page.text


def test_excluded_content_is_published_nowhere(project, opboard):
    settings = MKDOCS + b"exclude_docs: plans.md\ndraft_docs: mul.md\n"
    drafts = dict.fromkeys(("content/plans.md", "content/ops/mul.md"), b"Unannounced")
    write(project, {"mkdocs.yml": settings, **drafts})
    opboard("render")
    for folder in (build(project), project / "site-src"):
        assert not any(b"Unannounced" in data for data in snapshot(folder).values())


def test_the_mkdocs_file_of_another_site_is_left_alone(project):
    write(project, {"mkdocs.yml": b"site_name: Manual\nplugins: [not-installed]\n"})
    assert "Test status" in Html(build(project) / "index.html").text


def test_a_template_overrides_or_extends_ours(project):
    write(
        project,
        {
            "templates/op.md": b'{% extends "opboard/op.md" %}{% block lead %}Op {{ page.title }}!'
            b"{% endblock %}",
            "templates/flaky.md": b"# Shaky\n\n{{ tests.total }} in all",
            "templates/assets/theme/icon.svg": b"<svg/>",
        },
    )
    site = build(project)
    assert "Op mul!" in Html(site / "ops/mul.html").text
    assert "Backend by dtype" in Html(site / "ops/mul.html").tables
    assert "Shaky 1 in all" in Html(site / "flaky.html").text
    assert (site / "assets/theme/icon.svg").read_text() == "<svg/>"


@pytest.mark.parametrize("fault", [b"{% if %}", b"{{ nothing }}", b"{{ 1 + page.title }}"])
def test_a_faulty_template_is_named_with_its_line(project, fault):
    write(project, {"templates/flaky.md": b"# Flaky\n" + fault})
    with pytest.raises(SettingsError, match=r"flaky\.md, line 2"):
        build(project)


@pytest.mark.parametrize("command", ["build", "render"])
def test_an_empty_history_is_refused(opboard, tmp_path, command):
    assert "Traceback" not in opboard(command, status=2).stderr
    assert list(tmp_path.iterdir()) == []


def test_serve_follows_the_history_and_the_content(tmp_path):
    write(tmp_path, {"mkdocs.yml": MKDOCS, "content/index.md": b"First note"})
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    log = tmp_path / "serve.log"

    def wait_for(text):
        for _ in range(600):
            with suppress(httpx.TransportError):
                if text in httpx.get(f"http://{address}/", trust_env=False).text:
                    return
            time.sleep(0.1)
        pytest.fail(f"{text!r} never appeared:\n{log.read_text()}")

    command = [sys.executable, "-m", "mkdocs", "serve", "-a", address]
    with log.open("w") as output, subprocess.Popen(command, stderr=output) as server:
        try:
            wait_for("No runs yet")
            store(tmp_path / "history", write_night(tmp_path / "reports"), 1)
            wait_for("night-1")
            (tmp_path / "content/index.md").write_text("Second note")
            wait_for("Second note")
        finally:
            server.terminate()
    assert log.read_text().count("Building documentation") <= 4
