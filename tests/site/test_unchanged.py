"""A build with nothing changed does no work, and a change to anything that it reads is noticed."""

import os
import shutil
import subprocess
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec
import pytest

import opboard
from opboard import watched
from opboard.cli import unchanged
from opboard.history import runs as stored_runs
from opboard.history.notes import IssuesNote, write_note
from opboard.plugin import build as mkdocs_build
from opboard.render.site.build import templates
from opboard.render.site.build.compiled import compiled_templates
from support.commands import command
from support.pages import snapshot
from support.reports import suite

CASES = '<testcase classname="test_a" name="test_add" file="test_a.py"><failure/></testcase>'
MKDOCS = "site_name: x\ndocs_dir: content\ntheme: material\nplugins: [opboard]\n"
PROJECT = {
    "reports/a.xml": suite(CASES).decode(),
    "content/about.md": "# About\n\n[gone](gone.md)\n",
    "opboard.yml": "title: One\n",
    "known-failures.yml": "[]\n",
    "test_a.py": '# Owner(s): ["one"]\n',
}


class BuiltError(Exception):
    """The build got as far as making pages."""


def write(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.setattr("opboard.render.site.pages.MODULES", ("front",))  # for speed
    write(tmp_path, PROJECT)
    return tmp_path


def rebuilds(*arguments):
    def refuse(*_):
        raise BuiltError

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("opboard.render.site.site.load_site", refuse)
        try:
            command("build", *arguments)
        except BuiltError:
            return True
    return False


def replace_in(path, old, new):
    """An edit that keeps the file's size and modification time."""
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def later(module, patch, **delta):
    class Later(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + timedelta(**delta)

    patch.setattr(module, "datetime", Later)


def adding(name, text=""):
    return lambda here, _: write(here, {name: text})


def part_in(here):
    return next(here.glob("history/runs/*/*.parquet"))


CHANGES = {
    "a new run": lambda *_: command("ingest", "reports", "--run", "2"),
    "a label": lambda *_: command("history", "label", "1", "v1"),
    "a damaged part": lambda here, _: replace_in(part_in(here), b"PAR1", b"PAR2"),
    "a removed part": lambda here, _: part_in(here).unlink(),
    "issue links": lambda *_: write_note("history", IssuesNote("a/b")),
    "settings": lambda here, _: replace_in(here / "opboard.yml", b"One", b"Two"),
    "removed settings": lambda here, _: (here / "opboard.yml").unlink(),
    "known failures": adding("known-failures.yml", "- {test: test_add, reason: slow}\n"),
    "a page": lambda here, _: replace_in(here / "content/about.md", b"About", b"Above"),
    "a new note": adding("content/ops/add.md"),
    "a new template": adding("templates/op.md"),
    "a new mkdocs.yml": adding("mkdocs.yml", MKDOCS),
    "a new CODEOWNERS": adding(".github/CODEOWNERS", "* @one\n"),
    "a source's owners": lambda here, _: replace_in(here / "test_a.py", b"one", b"two"),
    "a removed file of the site": lambda here, _: (here / "site/feed.xml").unlink(),
    "an edited page": lambda here, _: replace_in(here / "site/index.html", b"One", b"Two"),
    "a removed site": lambda here, _: shutil.rmtree(here / "site"),
    "a removed cache": lambda here, _: shutil.rmtree(here / "history/cache"),
    "a damaged record": lambda here, _: [
        replace_in(file, b"Built", b"Spilt") for file in here.glob("history/cache/last-*")
    ],
    "the date": lambda _, patch: later(unchanged, patch, days=1),
    "a variable": lambda _, patch: patch.setenv("SOURCE_DATE_EPOCH", "1"),
    "a library": lambda here, _: (here / "lib/polars-9.dist-info").mkdir(),
    "opboard's code": adding("code/render/site.py", "new"),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_change_is_noticed(here, change, monkeypatch):
    write(here, {"lib/polars-2.dist-info/x": "", "code/render/site.py": "old"})
    monkeypatch.syspath_prepend(here / "lib")
    monkeypatch.setattr(unchanged, "_PACKAGE", here / "code")
    command("build", "reports", "--run", "1")
    assert not rebuilds()
    change(here, monkeypatch)
    assert rebuilds()


def test_a_repeat_says_the_same_as_a_whole_build_and_loads_no_library(here):
    def build():
        arguments = [sys.executable, "-X", "importtime", "-m", "opboard", "build", "reports"]
        done = subprocess.run(arguments, capture_output=True, text=True, check=True)
        warnings = [line for line in done.stderr.splitlines() if line.startswith("Warning")]
        return done.stdout, warnings, "polars" in done.stderr or "jinja2" in done.stderr

    build()
    said, warnings, loaded = build()
    assert "already holds this input" in said
    assert "gone.md" in warnings[0]
    assert not loaded
    shutil.rmtree(here / "history/cache")
    assert build() == (said, warnings, True)


def test_input_is_read_again_once_it_or_the_history_or_an_option_differs(here):
    command("build", "reports", "--run", "1")
    assert not rebuilds("reports", "--run", "1")
    assert rebuilds("--out", "other")
    assert rebuilds("reports", "--run", "2")
    command("history", "remove", "2")
    assert "Stored" in command("build", "reports", "--run", "2").output
    write(here, {"reports/b.xml": suite(CASES.replace("add", "mul")).decode()})
    assert "Stored" in command("build", "reports", "--run", "2").output


def test_standard_input_is_always_read():
    for name in ("add", "mul"):
        assert "Stored" in command("build", "-", stdin=suite(CASES.replace("add", name))).output


@pytest.mark.parametrize(
    ("addition", "is_sure"),
    [
        ("markdown_extensions: [footnotes, pymdownx.details]", True),
        ("hooks: [hook.py]", False),
        ("markdown_extensions: [pymdownx.snippets]", False),
        ("INHERIT: base.yml", False),
    ],
)
def test_a_mkdocs_file_that_may_read_anything_always_builds(here, addition, is_sure):
    write(here, {"mkdocs.yml": MKDOCS + addition, "hook.py": "", "base.yml": "copyright: x"})
    command("build", "reports")
    assert rebuilds() != is_sure
    write(here, {"content/new.md": ""})
    assert rebuilds()


def test_a_run_that_the_clock_is_about_to_reach_always_builds(monkeypatch):
    command("ingest", "reports", "--run", "1", "--time", "2020-01-01")
    later(stored_runs, monkeypatch, hours=-5)
    command("ingest", "reports", "--run", "2", "--time", datetime.now(UTC).isoformat())
    command("ingest", "reports", "--run", "0", "--time", "2020-01-02")
    command("build")
    assert rebuilds()


def test_an_edit_during_a_build_is_noticed(here, monkeypatch):
    def build_and_edit(config, build=mkdocs_build.build):
        build(config)
        write(here, {"content/about.md": "# Edited"})

    monkeypatch.setattr(mkdocs_build, "build", build_and_edit)
    command("build", "reports")
    assert rebuilds()


def test_a_link_to_a_folder_cannot_be_watched(here):
    (here / "content/more").symlink_to(here)
    with watched.watching() as seen:
        watched.watch_below(here / "content")
    assert not seen.is_complete


AUDITED = """
import os, sys
from opboard.cli import main
sys.addaudithook(lambda event, args: event == "open" and print("open", args[0], file=sys.stderr))
main(["build"])
"""


def test_every_file_of_the_project_that_a_build_opens_is_watched(here):
    write(here, {"mkdocs.yml": MKDOCS, "CODEOWNERS": "* @one", "templates/empty.md": ""})
    command("ingest", "reports")
    done = subprocess.run(
        [sys.executable, "-c", AUDITED], capture_output=True, text=True, check=True
    )
    record = next(here.glob("history/cache/last-*")).read_bytes().partition(b"\n")[2]
    seen = msgspec.convert(msgspec.msgpack.decode(record)["watched"], watched.Watched)
    files = {here / os.fsdecode(name) for name in seen.files}
    folders = [here / os.fsdecode(name) for name in seen.folders] + [here / "history/cache"]
    opened = {here / line[5:] for line in done.stderr.splitlines() if line.startswith("open ")}
    read = {path for path in opened if path.is_file() and path.is_relative_to(here)}
    assert here / "test_a.py" in read
    assert not {p for p in read - files if not any(map(p.is_relative_to, folders))}
    assert Path(opboard.__file__) in folders


def test_compiled_templates_change_no_byte_even_if_damaged(here, monkeypatch):
    def site(name):
        command("build", "reports", "--out", name)
        return snapshot(here / name)

    (here / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(here / "temporary"))
    monkeypatch.setattr(templates, "compiled_templates", compiled_templates.__wrapped__)
    cold = site("cold")
    assert site("warm") == cold
    file = next(here.glob("temporary/*/opboard-*.cache"))
    file.write_bytes(file.read_bytes()[:20])
    assert site("damaged") == cold
