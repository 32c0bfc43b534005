"""What a user of 0.1.0 (commit 10097e9) has on disk keeps working. Never regenerate `0.1.0/`."""

import json
import shutil
from pathlib import Path

import polars as pl
import pytest

from support.commands import command

KEPT = Path(__file__).parent / "0.1.0"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = shutil.copytree(KEPT, tmp_path_factory.mktemp("released") / "project")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        command("build")
    return folder


@pytest.fixture
def project(built, monkeypatch):
    monkeypatch.chdir(built)
    return built


def keys(value, path=""):
    if isinstance(value, list):
        return {key for item in value for key in keys(item, path)}
    items = value.items() if isinstance(value, dict) else ()
    return {path, *(found for key, item in items for found in keys(item, f"{path}/{key}"))}


def test_every_address_still_answers(project):
    addresses = (KEPT / "addresses.txt").read_text().split()
    assert [address for address in addresses if not (project / "site" / address).exists()] == []


def test_a_suite_whose_tests_now_have_ops_leads_to_them(project):
    assert 'href="../ops/fft.html"' in (project / "site/suites/test_fft.html").read_text()


def test_the_api_keeps_its_keys_and_counts(project):
    old = json.loads((KEPT / "index.json").read_text())
    new = json.loads((project / "site/api/index.json").read_text())
    assert keys(old) - keys(new) == set()
    assert (new["title"], new["run"]["counts"]) == ("Kept from 0.1.0", old["run"]["counts"])


def test_a_template_override_still_extends_its_page(project):
    assert "Ask the kernels team about mul." in (project / "site/ops/mul.html").read_text()


def test_copies_of_templates_still_build(project, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(project, tmp_path / "project"))
    shutil.copytree(KEPT.with_name("templates-of-0.1.0"), "templates", dirs_exist_ok=True)
    command("render")
    pages = {page.name: page.read_text() for page in Path("site-src").glob("*/*.md")}
    assert "| Flaky |" in pages["index.md"]  # a heading that only the copy of counts.md has
    assert "Entries that still hold" in pages["known.md"]


@pytest.mark.usefixtures("project")
def test_stored_problems_keep_their_sentences():
    report = json.loads(command("diff", "night-1", "night-2", "--format", "json").stdout)
    messages = {problem["kind"]: problem["message"] for problem in report["problems"]}
    assert "Segmentation fault" in messages["died"]
    assert "night-2/eager/extra.xml is not a test report" in messages["unreadable"]
    assert "test_linalg failed to load" in messages["load"]
    assert "night-2/inductor/junit.xml ends early" in messages["cut"]


@pytest.mark.usefixtures("project")
def test_a_known_failure_still_covers_its_cause():
    command("gate", "v1")


def test_a_credential_that_was_stored_is_not_published(project):
    parts = (project / "history/runs").glob("run-night-4/*.parquet")
    assert "Zq7x" in pl.read_parquet(list(parts))["trace"].str.join().item()
    files = [file for file in (project / "site").rglob("*") if file.is_file()]
    assert [file.name for file in files if b"Zq7x" in file.read_bytes()] == []
    assert "api_key    = " in (project / "site/ops/add.html").read_text()
    assert "Zq7x" not in command("diff", "night-3", "night-4", "--format", "json").stdout
