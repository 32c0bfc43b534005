import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from itertools import permutations
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from polars.testing import assert_frame_equal

from opboard.errors import HistoryError, OpboardError
from opboard.history import DamagedPart, History, layout, parts
from opboard.history.storage import open_storage
from opboard.load.board import load_board
from opboard.load.pruning import plan_pruning
from opboard.read.reading import Reading
from opboard.records import Source
from opboard.render.text.problems import message
from opboard.settings import Settings
from support.commands import command
from support.s3 import s3  # noqa: F401 - a fixture
from support.stored import day, files_in, reading, write_report


@pytest.fixture(params=["disk", "s3"])
def history(request, tmp_path):
    if request.param == "disk":
        return History(str(tmp_path / "history"))
    return History(f"s3://{request.getfixturevalue('s3').bucket}/{tmp_path.name}/history")


def ids(runs):
    return [run.info.id for run in runs]


def alter(history, name, change):
    storage = open_storage(history.location)
    storage.write(name, change(storage.read(name)))


def flip(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


def test_a_reading_comes_back_as_it_went_in(history):
    stored = reading(time=day(1), commit="abc", job="linux", attempt=2)
    assert history.add(stored)
    (part,) = history.find("1").parts
    assert part.facts == stored.facts
    assert_frame_equal(history.results(part), stored.results)
    assert history.results(part, ["status", "name"]).row(1) == ("failed", "test_1")


def test_a_part_may_have_no_results_and_a_long_footer(history):
    empty = reading(statuses=())
    sources = tuple(Source(path=f"shard-{n}.xml", format="junit") for n in range(5000))
    history.add(Reading(replace(empty.facts, sources=sources), empty.results))
    (part,) = history.find("1").parts
    assert part.facts.sources == sources
    assert_frame_equal(history.results(part), empty.results)


def test_the_same_reading_is_stored_once_even_with_no_time(history):
    assert history.add(reading())
    before = history.runs()
    assert not history.add(Reading(reading().facts, reading().results.reverse()))
    assert history.runs() == before


def test_parts_join_into_one_run(history):
    history.add(reading(time=day(2), job="a", commit="abc"))
    history.add(reading(time=day(1), job="b", branch="main"))
    history.add(reading(time=day(3), job="b", attempt=2))
    (run,) = history.runs()
    assert (run.info.time, run.info.commit, run.info.branch) == (day(1), "abc", "main")
    assert len(run.parts) == 3


def test_order_is_by_time_then_number_whatever_the_order_of_arrival(tmp_path):
    readings = [reading("z", time=day(1)), reading("n9", time=day(2)), reading("n10", time=day(2))]
    for number, order in enumerate(permutations(readings)):
        history = History(str(tmp_path / str(number)))
        for one in order:
            history.add(one)
        assert ids(history.runs()) == ["z", "n9", "n10"]
        assert files_in(tmp_path / str(number)) == files_in(tmp_path / "0")


def test_concurrent_writers_lose_nothing_and_count_once(history):
    readings = [reading(str(n % 2), job=f"job{n}") for n in range(12)] * 2
    with ThreadPoolExecutor(24) as pool:
        list(pool.map(lambda one: History(history.location).add(one), readings))
    assert [(len(run.parts), run.damaged) for run in history.runs()] == [(6, ()), (6, ())]


def test_run_ids_are_only_text(history):
    names = ["Night", "night", "../../up", "a/b", "a\\b", ".", "nul", "é #%?*[1]", "x" * 999, "_41"]
    for name in names:
        history.add(reading(name))
    assert sorted(ids(history.runs())) == sorted(names)
    history.remove("night", ".")
    assert set(names) - set(ids(history.runs())) == {"night", "."}


@given(st.text(min_size=1, max_size=8))
def test_a_folder_name_is_safe_and_gives_back_the_id(run_id):
    folder = layout.run_folder(run_id)
    assert set(folder.removeprefix("runs/")) <= set("abcdefghijklmnopqrstuvwxyz0123456789-_.")
    assert not folder.endswith(".")
    assert layout.run_id_of(folder) == run_id


@pytest.mark.parametrize(
    "damage",
    [
        lambda _: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:-8] + b"\xff\xff\xff\x7fPAR1",
        lambda data: data.replace(b'"junit"', b'"junip"'),
    ],
    ids=["empty", "cut", "footer length", "facts"],
)
def test_a_damaged_run_keeps_its_place_until_it_is_ingested_again(history, damage):
    for number, name in enumerate(["C", "B b", "A"], 1):
        history.add(reading(name, time=day(number)))
    (part,) = history.find("B b").parts
    alter(history, part.name, damage)
    runs = history.runs()
    assert ids(runs) == ["C", "B b", "A"]
    assert (runs[1].parts, runs[1].damaged, runs[1].info.time) == ((), (part.name,), day(2))
    assert history.add(reading("B b", time=day(2)))
    assert (history.runs()[1].parts, history.runs()[1].damaged) == ((part,), ())


def test_a_mended_run_with_no_time_of_its_own_stays_in_place(tmp_path):
    history = History(str(tmp_path))
    history.add(reading(time=day(1)))
    alter(history, history.find("1").parts[0].name, lambda data: flip(data, 10))
    assert history.add(reading())
    assert [(run.info.time, run.damaged) for run in history.verified(history.runs())] == [
        (day(1), ())
    ]


def test_no_flipped_bit_goes_unnoticed(tmp_path):
    history = History(str(tmp_path))
    history.add(reading())
    (part,) = history.find("1").parts
    data = (tmp_path / part.name).read_bytes()
    for at in range(0, len(data), 11):
        (tmp_path / part.name).write_bytes(flip(data, at))
        (run,) = history.runs()
        assert run.damaged == (part.name,) or run.parts == (part,)
        assert [(r.parts, r.damaged) for r in history.verified([run])] == [((), (part.name,))]
        with pytest.raises(DamagedPart, match=part.name):
            history.results(part)


def test_a_newer_format_is_refused_with_both_versions(history, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(parts, "FORMAT", 7)
        history.add(reading())
    for action in (history.runs, lambda: history.add(reading("2"))):
        with pytest.raises(HistoryError, match=f"format 7.*format {parts.FORMAT}"):
            action()


def test_a_cache_is_whole_or_absent(history):
    assert history.read_cache("state") is None
    history.write_cache("state", b"data")
    history.write_cache("old", b"")
    assert (history.read_cache("state"), history.read_cache("old")) == (b"data", b"")
    history.prune_cache({"state"})
    assert (history.read_cache("state"), history.read_cache("old")) == (b"data", None)
    alter(history, "cache/state.opboard.cache", lambda data: flip(data, 9))
    assert history.read_cache("state") is None


def test_an_unwritable_history_fails_only_to_store(tmp_path):
    (tmp_path / "cache").write_text("in the way")
    history = History(str(tmp_path))
    history.write_cache("state", b"data")
    history.prune_cache(())
    assert history.read_cache("state") is None
    with pytest.raises(HistoryError, match="Cannot write the history"):
        history.add(reading())


def test_reading_creates_nothing(tmp_path):
    history = History(str(tmp_path / "absent"))
    assert (history.runs(), history.find("1"), history.read_cache("state")) == ([], None, None)
    assert not list(tmp_path.iterdir())


def test_git_sees_only_runs_and_labels(tmp_path):
    history = History(str(tmp_path))
    history.add(reading())
    history.label("1", "v1")
    history.write_cache("state", b"data")
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    seen = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard"], cwd=tmp_path)
    assert seen.decode().split() == [history.find("1").parts[0].name, "runs/run-1/_label.txt"]


def test_labels_and_removal(history):
    history.add(reading("1"))
    history.add(reading("10"))
    history.label("1", "v2.0")
    assert [run.label for run in history.runs()] == ["v2.0", ""]
    with pytest.raises(HistoryError, match="no run '3'"):
        history.remove("1", "3")
    history.remove("1")
    assert ids(history.runs()) == ["10"]
    history.add(reading("1"))
    assert history.find("1").label == ""


@pytest.mark.parametrize(
    ("limits", "gone"),
    [
        ({"keep": 1}, ["m2", "m4", "p6"]),
        ({"keep": 2}, ["m2"]),
        ({"before": day(4)}, ["m2"]),
        ({"before": day(30)}, ["m2", "m4", "p6"]),
        ({"keep": 3, "before": day(30)}, []),
    ],
)
def test_pruning_keeps_releases_and_each_branch(tmp_path, limits, gone):
    history = History(str(tmp_path))
    for name in ("m1", "m2", "s3", "m4", "m5", "p6", "p7"):
        number = name[1] if name[0] == "p" else ""
        history.add(reading(name, time=day(int(name[1])), branch=name[0], pull_request=number))
    history.label("m1", "v1")
    assert ids(plan_pruning(history, Settings(), **limits).old) == gone


@pytest.mark.usefixtures("s3")
@pytest.mark.parametrize(
    ("location", "secret", "message"),
    [
        ("s3://tests/x", "wrong", "signature"),
        ("s3://absent/x", "", "bucket does not exist"),
        ("s3://", "", "names no bucket"),
        ("", "", "folder or an s3:// URL"),
        ("gs://tests", "", "folder or an s3:// URL"),
    ],
)
def test_a_bucket_that_cannot_be_read_is_not_an_empty_history(
    monkeypatch, location, secret, message
):
    if secret:
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", secret)
    with pytest.raises(OpboardError, match=message):
        History(location).runs()


def test_jobs_of_a_matrix_ingest_into_a_bucket_at_once(s3, opboard, tmp_path):  # noqa: F811
    location = f"s3://{s3.bucket}/matrix"

    def job(shard):
        report = write_report(tmp_path / f"{shard}" / "report.xml", ops=[f"op{shard}"])
        flags = ("--history", location, "--backend", "eager", "--shard", f"{shard}/4")
        opboard("ingest", report, *flags, env={"GITHUB_RUN_ID": "77"})

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(job, (1, 2, 4)))
    run = load_board(location, Settings()).latest
    assert (run.info.id, run.counts.tests) == ("77", 3)
    assert [(problem.kind, "3" in message(problem)) for problem in run.problems] == [("lost", True)]
    opboard("build", "--history", location)
    assert "Incomplete" in (tmp_path / "site" / "index.html").read_text()


@pytest.mark.parametrize("number", range(1, parts.FORMAT + 1))
def test_every_format_stays_readable(tmp_path, number):
    """Never write these files again: they stand for what users have stored."""
    shutil.copytree(Path(__file__).with_name(f"format-{number}"), tmp_path, dirs_exist_ok=True)
    board = load_board(str(tmp_path), Settings())
    assert [(run.info.id, run.counts.tests, run.counts.failed) for run in board.runs] == [
        ("Night 1", 4, 0),
        ("2", 4, 1),
    ]
    assert (board.releases, board.latest.counts.flaky) == ({"Night 1": "v1.0"}, 1)
    assert (board.latest.info.commit, board.latest.info.time) == ("bbb", day(2).replace(year=2027))
    assert board.latest.backends == ("eager", "inductor")


def test_a_release_is_one_run(tmp_path, examples):
    history = ("--history", tmp_path / "history")
    for run in ("a", "b"):
        command("ingest", examples / "onnx/run-1/reference", "--run", run, *history)
    command("history", "label", "a", "v1", *history)
    command("history", "label", "a", "v1", *history)
    command("history", "label", "b", "v1", *history, status=2)
    assert [run.label for run in History(str(tmp_path / "history")).runs()] == ["v1", ""]
