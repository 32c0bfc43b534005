"""`--out` is replaced whole, and other people's files in it are safe."""

import errno

import pytest

from opboard.errors import OutputError
from opboard.records import OUTPUT_LIST
from opboard.render.site.build.output import replacing
from support.pages import snapshot
from support.reports import write

OLD = {"index.html": b"old", "ops/gone.html": b"old", "stale/page.html": b"old"}
NEW = {"index.html": b"new", "ops/add.html": b"new"}


def publish(out, files):
    with replacing(out) as folder:
        write(folder, files)


def visible(folder):
    return {name: data for name, data in snapshot(folder).items() if name != OUTPUT_LIST}


@pytest.mark.parametrize("foreign", [{}, {"CNAME": b"x", "ops/mine.html": b"x", ".git/HEAD": b"x"}])
def test_our_stale_files_go_and_other_files_stay(tmp_path, foreign):
    out = write(tmp_path / "site", foreign)
    publish(out, OLD)
    publish(out, NEW)
    assert visible(out) == NEW | foreign
    assert not (out / "stale").exists()
    assert [path.name for path in tmp_path.iterdir()] == ["site"]


@pytest.mark.parametrize("name", ["index.html", "ops", "index.html/notes.txt"])
def test_a_file_in_the_way_stops_everything(tmp_path, name):
    out = write(tmp_path / "site", {name: b"mine"})
    with pytest.raises(OutputError, match="not written by opboard"):
        publish(out, NEW)
    assert snapshot(out) == {name: b"mine"}


def test_nothing_is_written_through_a_link(tmp_path):
    elsewhere = write(tmp_path / "elsewhere", {"add.html": b"mine"})
    (tmp_path / "site").mkdir()
    (tmp_path / "site/ops").symlink_to(elsewhere)
    with pytest.raises(OutputError):
        publish(tmp_path / "site", NEW)
    assert snapshot(elsewhere) == {"add.html": b"mine"}


def test_a_full_disk_leaves_the_old_site(tmp_path):
    def fill_disk():
        with replacing(tmp_path / "site") as folder:
            write(folder, NEW)
            raise OSError(errno.ENOSPC, "No space left on device")

    publish(tmp_path / "site", OLD)
    with pytest.raises(OutputError, match="No space left"):
        fill_disk()
    assert visible(tmp_path / "site") == OLD


def test_what_a_killed_build_left_is_cleared(tmp_path):
    write(tmp_path / ".site.opboard-staging/new", {"half.html": b"<"})
    publish(tmp_path / "site", NEW)
    assert visible(tmp_path / "site") == NEW
    assert [path.name for path in tmp_path.iterdir()] == ["site"]


def test_two_builds_do_not_mix(tmp_path):
    with replacing(tmp_path / "site") as folder:
        write(folder, NEW)
        with pytest.raises(OutputError, match="Another opboard command"):
            publish(tmp_path / "site", OLD)
    assert visible(tmp_path / "site") == NEW


def test_the_content_folder_is_refused(opboard, story, tmp_path):
    write(tmp_path, {"content/about.md": b"mine"})
    opboard("build", "--history", story / "history", "--out", "content", status=2)
    assert snapshot(tmp_path) == {"content/about.md": b"mine"}


@pytest.mark.parametrize("bad", ["absent", "empty", "notes.txt"])
def test_bad_input_leaves_everything_as_it_was(opboard, tmp_path, bad):
    publish(tmp_path / "site", OLD)
    (tmp_path / "empty").mkdir()
    before = snapshot(write(tmp_path, {"notes.txt": b"no report"}))
    assert bad in opboard("build", bad, status=2).stderr
    assert snapshot(tmp_path) == before
