"""Problems are facts: each code has its words and its entry, and no sentence is stored."""

import json
import re
from pathlib import Path

import msgspec
import polars as pl
import pytest

import opboard
from opboard import api
from opboard.analyse.completeness.events import once_each
from opboard.errors import InputError
from opboard.problems import KINDS, QUOTED
from opboard.records import Problem
from opboard.render.text.problems import SENTENCES, message
from opboard.render.text.troubleshooting import entries
from support.commands import command
from support.nights import case, write_report

OLD = b'{"kind": "cut", "message": "a.xml ends early.", "source": "a.xml"}'


@pytest.fixture
def reports(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_report(Path("reports/a.xml"), [case("test_a", "pass")])
    Path("reports/b.xml").touch()
    return "reports"


def test_every_code_has_a_sentence_and_an_entry():
    assert {key for key in SENTENCES if ":" not in key} == set(KINDS)
    assert {key.partition(":")[0] for key in SENTENCES} == set(KINDS)
    assert set(entries()) == {*KINDS, QUOTED}


def test_every_code_is_in_use():
    files = set(Path(opboard.__file__).parent.rglob("*.py"))
    source = "".join(file.read_text("utf-8") for file in files if file.name != "problems.py")
    assert [code for code in KINDS if f'"{code}"' not in source] == []


@pytest.mark.parametrize("key", SENTENCES)
def test_a_sentence_can_be_filled_in(key):
    code, _, reason = key.partition(":")
    text = message(Problem(code=code, reason=reason, source="{source}", detail="{0}"))
    assert "{" not in text.replace("{source}", "").replace("{0}", "")


def test_entries_hold_no_link_that_the_site_would_break():
    assert not re.search(r"\]\(", "".join(entries().values()))


def test_a_code_that_is_none_is_refused():
    with pytest.raises(ValueError, match="no problem code"):
        Problem(code="cut-flie", source="a.xml")


@pytest.mark.parametrize("stored", [OLD, OLD.replace(b"{", b'{"code": "of-a-later-release", ')])
def test_another_releases_problem_reads_as_it_did(stored):
    problem = msgspec.json.decode(stored, type=Problem)
    assert (problem.code, problem.kind, message(problem)) == (QUOTED, "cut", "a.xml ends early.")


def test_files_that_were_stored_by_both_releases_have_each_problem_once():
    old, new = msgspec.json.decode(OLD, type=Problem), Problem(code="cut-file", source="a.xml")
    assert once_each([old, new]) == [new]
    assert once_each([old]) == [old]


@pytest.mark.parametrize("form", ["", "junit", "ctrf"])
def test_no_sentence_is_stored(reports, form):
    if form:
        Path("export").write_text(command("show", reports, "--format", form).stdout)
    command("ingest", "export" if form else reports)
    (part,) = Path("history").rglob("*.parquet")
    (stored,) = json.loads(pl.read_parquet_metadata(part)["opboard.facts"])["problems"]
    assert (stored["code"], "message" in stored) == ("empty-file", False)


@pytest.mark.parametrize("name", ["show", "diff", "gate"])
def test_json_has_the_code_beside_the_sentence(reports, name):
    inputs = [reports] * (1 + (name == "diff"))
    result = command(name, *inputs, "--format", "json", status=int(name == "gate"))
    (problem,) = json.loads(result.stdout)["problems"]
    keys = [problem[key] for key in ("code", "kind", "source", "message")]
    assert keys == ["empty-file", "cut", "reports/b.xml", "reports/b.xml is empty."]


def test_the_python_api_hands_out_sentences(reports):
    settings = api.load_config()
    run = api.read_run([reports], settings)
    api.ingest([reports], "history", settings)
    board = api.load_board("history", settings)
    for one in (run, api.compare(run, run, settings).head, board.latest, *board.runs):
        assert [problem.message for problem in one.problems] == ["reports/b.xml is empty."]
    with pytest.raises(InputError, match=r"b\.xml is empty"):
        api.read_run(["reports/b.xml"], settings)


def test_a_problem_leads_to_its_entry(reports):
    assert "opboard explain empty-file" in command("show", reports).stdout
    assert entries()["empty-file"] in command("explain", "empty-file").stdout
    comment = ("diff", reports, reports, "--format", "markdown")
    assert "`opboard explain empty-file`" in command(*comment).stdout
    Path("opboard.yml").write_text("site_url: https://example.org/status/")
    assert "https://example.org/status/help/problems.html#empty-file" in command(*comment).stdout
    command("build", reports)
    assert 'href="help/problems.html#empty-file"' in Path("site/index.html").read_text("utf-8")
    assert 'id="empty-file"' in Path("site/help/problems.html").read_text("utf-8")
