import msgspec
import pytest

from opboard.api import compare, load_board
from opboard.history.ingest import ingest
from opboard.read import read_inputs
from opboard.records import Origin, RunInfo
from opboard.settings import Settings
from support.nights import BACKENDS, WRONG, run_of, store, write_night


def night(folder, files, broken=""):
    write_night(folder, lambda b, o, _: WRONG if (b, o) == (broken, "add") else "pass")
    for name, text in files.items():
        (folder / name).mkdir(exist_ok=True)
        (folder / name / "environment.txt").write_text(text)
    return folder


def each(**versions):
    return {backend: f"numpy: {versions.get(backend, 1)}" for backend in BACKENDS}


@pytest.mark.parametrize(
    ("before", "after", "backends", "ending"),
    [
        (each(), each(eager=2), ("eager",), "; numpy changed from 1 to 2."),
        (each(), each(nvfuser=2), ("nvfuser",), "with one cause."),
        (each(nvfuser=2), each(eager=2, nvfuser=2), ("eager",), "; numpy changed from 1 to 2."),
        ({"": "numpy: 1"}, {"": "numpy: 1", "nvfuser": "numpy: 2"}, ("nvfuser",), "one cause."),
        ({"": "numpy: 1"}, {"": "numpy: 2"}, (), "; numpy changed from 1 to 2."),
        ({"notes": "numpy: 1"}, {"notes": "numpy: 2"}, (), "; numpy changed from 1 to 2."),
        ({"": "nvfuser: 1"}, {"": "nvfuser: 2"}, ("nvfuser",), "with one cause."),
    ],
)
def test_a_finding_mentions_only_changes_on_its_backends(tmp_path, before, after, backends, ending):
    base, head = night(tmp_path / "base", before), night(tmp_path / "head", after, broken="eager")
    comparison = compare(run_of(base), run_of(head), Settings())
    assert [(c.old, c.new, c.backends) for c in comparison.environment] == [("1", "2", backends)]
    assert comparison.findings[0].summary.endswith(ending)


def test_a_central_change_is_not_buried_among_many(tmp_path):
    base = night(tmp_path / "base", {"": "absl: 1\nclick: 1\nnumpy: 1"})
    head = night(tmp_path / "head", {"": "absl: 2\nclick: 2\nnumpy: 2\nsix: 1"}, broken="eager")
    (finding,) = compare(run_of(base), run_of(head), Settings()).findings
    assert finding.summary.endswith("; numpy changed from 1 to 2 and 3 other keys changed.")


def test_a_history_keeps_each_backends_environment_while_it_is_away(tmp_path):
    store(tmp_path / "history", night(tmp_path / "1", each()), 1)
    alone = write_night(tmp_path / "2", backends=["eager"])
    (alone / "environment.txt").write_text("numpy: 1")
    store(tmp_path / "history", alone, 2)
    store(tmp_path / "history", night(tmp_path / "3", each(nvfuser=2)), 3)
    board = load_board(str(tmp_path / "history"), Settings())
    assert [(c.new, c.backends) for c in board.comparison.environment] == [("2", ("nvfuser",))]
    assert board.latest.environment == {"numpy": "1, 2"}
    assert board.runs[-1].disagreements == {
        "numpy": {"eager": "1", "inductor": "1", "nvfuser": "2"}
    }


def test_each_job_of_a_matrix_brings_its_own_environment(tmp_path):
    folder, history = night(tmp_path / "night", each(eager=2)), str(tmp_path / "history")
    for backend in BACKENDS:
        origin = Origin(backend=backend, job=backend)
        ingest([str(folder / backend)], history, Settings(), run=RunInfo(id="1"), origin=origin)
    environments = load_board(history, Settings()).latest.environments
    assert [own["numpy"] for own in environments.values()] == ["2", "1", "1"]


def test_values_that_were_stored_as_one_list_are_no_change(tmp_path):
    base, head = night(tmp_path / "a", {"": "numpy: 1, 2"}), night(tmp_path / "b", each(eager=2))
    assert compare(run_of(base), run_of(head), Settings()).environment == ()


def test_a_credential_in_one_backends_environment_is_masked(tmp_path):
    folder = night(tmp_path, each() | {"eager": "numpy: 1\nHF_TOKEN\tnot-for-the-site"})
    facts = msgspec.json.encode(read_inputs([str(folder)]).facts)
    assert b"HF_TOKEN" in facts
    assert b"not-for-the-site" not in facts
