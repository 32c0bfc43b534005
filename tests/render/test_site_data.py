"""The API, badges, feed, CSV and the explorer's data."""

import csv
import io
import json
from dataclasses import replace
from xml.etree import ElementTree as ET

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from opboard.records import Job
from opboard.render.site.data import api, badges, data_files, downloads, texts
from opboard.render.site.data.columns import factor
from opboard.render.site.site import Site
from opboard.render.text.findings import summary
from opboard.settings import Settings
from support.nights import WRONG, board_of


def passes(*_):
    return "pass"


def one_op_breaks(backend, op, _dtype):
    return f"=1+1 {WRONG}" if (backend, op) == ("eager", "add") else "pass"


def a_bad_night(backend, op, dtype):
    return None if backend == "nvfuser" else one_op_breaks(backend, op, dtype)


def files_of(board, config=None):
    return dict(data_files(Site(board, config or Settings())))


@pytest.fixture(scope="module")
def board(tmp_path_factory):
    return board_of(tmp_path_factory.mktemp("board"), passes, a_bad_night)


@pytest.fixture(scope="module")
def files(board):
    return files_of(board)


def test_the_api_follows_its_published_schema(files, tmp_path):
    schema = json.loads(files["api/schema.json"])
    Draft202012Validator.check_schema(schema)
    # Readers must allow for new keys, but we must not publish one that the schema lacks.
    for definition in schema["$defs"].values():
        if "properties" in definition:
            definition["additionalProperties"] = False
    for site in (files, files_of(board_of(tmp_path, one_op_breaks))):
        documents = [p for p in site if p.endswith(".json") and p != "api/schema.json"]
        assert len([path for path in documents if "api/runs/" not in path]) == 8
        assert "api/runs/night-1.json" in documents
        for path in documents:
            Draft202012Validator(schema).validate(json.loads(site[path]))


def test_the_api_tells_what_happened(files):
    index = json.loads(files["api/index.json"])
    assert not index["complete"]
    lost = next(backend for backend in index["backends"] if backend["name"] == "nvfuser")
    assert lost["counts"]["tests"] == 0
    assert {lost["badge"], lost["csv"], *index["links"].values()} <= files.keys()
    assert {pair["state"] for pair in json.loads(files[lost["support"]])["support"]} == {"missing"}

    failures = json.loads(files["api/failures.json"])["failures"]
    assert len(failures) == index["run"]["counts"]["failed"] == 8
    assert {(f["op"], f["last_good"], f["first_bad"]) for f in failures} == {
        ("add", "night-1", "night-2")
    }
    changes = json.loads(files["api/changes.json"])["changes"]
    assert {(c["change"], c["status"]) for c in changes} == {("broke", "failed"), ("missing", None)}


def test_a_list_that_is_cut_says_so_and_keeps_what_broke(board, monkeypatch):
    monkeypatch.setattr(api, "MOST_ROWS", 8)
    document = json.loads(files_of(board)["api/changes.json"])
    assert document["total"] == 8 + 96
    assert [change["change"] for change in document["changes"]] == ["broke"] * 8


def badge(files, name):
    svg = ET.fromstring(files[f"badges/{name}.svg"])
    return svg.findall("{*}g/{*}text")[1].text, svg.findall("{*}g/{*}rect")[1].get("fill")


@pytest.mark.parametrize(
    ("rule", "name", "expected"),
    [
        (passes, "eager", ("96 passed", badges.GREEN)),
        (one_op_breaks, "inductor", ("96 passed", badges.GREEN)),
        (one_op_breaks, "index", ("8 failing", badges.RED)),
        (a_bad_night, "eager", ("8 failing, incomplete", badges.RED)),
        (a_bad_night, "inductor", ("incomplete", badges.AMBER)),
        (a_bad_night, "nvfuser", ("no results", badges.AMBER)),
        (lambda *_: "skip", "eager", ("incomplete", badges.AMBER)),
        (lambda *_: "xfail", "index", ("nothing passed", badges.AMBER)),
    ],
)
def test_badges(tmp_path, rule, name, expected):
    assert badge(files_of(board_of(tmp_path, passes, rule)), name) == expected


def test_a_failed_job_leaves_no_badge_green(tmp_path):
    board = board_of(tmp_path, passes)
    run = replace(board.latest, jobs=(Job(name="build", status="failed"),))
    assert badge(files_of(replace(board, latest=run)), "eager") == ("1 job failed", badges.AMBER)


def test_the_feed_has_findings_under_lasting_ids(board, tmp_path):
    config = Settings(site_url="https://example.org/status")

    def entries(board):
        feed = ET.fromstring(files_of(board, config)["feed.xml"])
        return {entry.findtext("{*}id"): entry for entry in feed.findall("{*}entry")}

    today = entries(board)
    assert [entry.findtext("{*}title") for entry in today.values()] == [
        "Run night-2 is incomplete",
        *(summary(finding) for finding in board.findings),
    ]
    for entry in today.values():
        assert entry.find("{*}link").get("href") == "https://example.org/status/runs/night-2.html"
        assert entry.findtext("{*}updated") == "2026-01-03T00:00:00+00:00"
    assert today.keys() < entries(board_of(tmp_path, passes, a_bad_night, passes)).keys()


def test_csv_lists_what_did_not_pass_and_holds_no_formula(files):
    def rows(path):
        return list(csv.DictReader(io.StringIO(files[path])))

    assert [row["message"][:5] for row in rows("csv/eager.csv")] == ["'=1+1"] * 8
    assert [row["status"] for row in rows("csv/nvfuser.csv")] == ["missing"] * 96
    assert rows("csv/inductor.csv") == []
    assert len(rows("api/support.csv")) == 3 * 96
    assert [row["complete"] for row in rows("api/runs.csv")] == ["true"] * 3 + ["false"] * 3


def test_a_csv_that_is_cut_says_so(board, monkeypatch):
    monkeypatch.setattr(downloads, "MOST_TESTS", 20)
    files = files_of(board)
    assert len(files["csv/eager.csv"].splitlines()) == 1 + 8
    assert files["csv/nvfuser.csv"].splitlines()[1 + 12].startswith("84 more tests are left out")


def test_the_same_history_gives_the_same_bytes(files, tmp_path):
    again = files_of(board_of(tmp_path, passes, a_bad_night))
    assert again == files


def test_past_the_budget_every_cause_keeps_a_whole_example(monkeypatch):
    monkeypatch.setattr(texts, "WHOLE_BYTES", 2_500)
    monkeypatch.setattr(texts, "CHUNK_BYTES", 1_000)
    failures = pl.DataFrame({"message": "m" * 500, "trace": "t" * 500, "cause": list("aaaab")})
    chunks = texts.chunk_texts(failures, {})
    kept = pl.concat(chunks)
    assert len(chunks) > 1
    assert kept["cut"].to_list() == [False, True, True, True, False]
    assert kept["message"].str.len_chars().to_list() == [500, 200, 200, 200, 500]
    monkeypatch.setattr(texts, "MOST_TEXTS", 3)
    kept = pl.concat(texts.chunk_texts(failures, {}))
    assert kept["cut"].to_list() == [False, True, True, True, False]
    assert kept["message"].str.len_chars().to_list() == [500, 200, None, None, 500]


@given(st.lists(st.tuples(*[st.none() | st.text("ab", max_size=2)] * 2)))
def test_factoring_loses_nothing(pairs):
    rows = pl.DataFrame(pairs, schema={"a": pl.String, "b": pl.String}, orient="row")
    table, indexes = factor(rows, ["a", "b"])
    assert table.rows() == list(dict.fromkeys(pairs))
    assert table[indexes].rows() == pairs
