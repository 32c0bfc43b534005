"""A failure that has become far worse is new, whatever covers its cause."""

import json
from math import nan
from pathlib import Path

import pytest
import yaml

from opboard.render.github.markdown import prose
from support.commands import command
from support.mismatches import history_of, not_close, report_of

GARBAGE = Path(__file__).parent / "rounding-to-garbage"
KNOWN = Path("known-failures.yml")
NO_SIZE = "- op: add\n  reason: rounding\n"
NEAR, IMPRECISE, WRONG = 4e-5, 2e-2, 7.0


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("head", ["nan.xml", "huge.xml"])
def test_rounding_that_becomes_garbage(head):
    base, head = GARBAGE / "base.xml", GARBAGE / head
    assert "far smaller error" in command("gate", head, "--base", base, status=1).stdout
    changes = json.loads(command("diff", base, head, "--format", "json").stdout)
    assert [test["name"] for test in changes["worse"]] == ["test_hyperu_float64"]
    assert [finding["pattern"] for finding in changes["findings"]] == ["worse"]

    command("known", "add", base)
    (entry,) = yaml.safe_load(KNOWN.read_text())
    assert (entry["size"], entry["abs"], entry["rel"]) == ("near", 2e-13, 2e-13)
    command("gate", base)
    command("gate", head, status=1)
    command("gate", head, "--base", base, status=1)

    command("known", "add", head)
    command("gate", head, "--base", base)


@pytest.mark.parametrize(
    ("errors", "is_worse"),
    [
        ([NEAR, nan], True),
        ([NEAR, WRONG], True),
        ([NEAR, IMPRECISE], True),
        ([NEAR, 3 * NEAR], False),
        ([WRONG, NEAR, WRONG], False),
        ([WRONG, NEAR, 1e4], True),
        ([nan, NEAR, nan], True),
        ([nan, NEAR, WRONG], True),
        ([NEAR, nan, nan], False),
        ([NEAR, nan, WRONG], False),
        ([NEAR, "skip", nan], True),
    ],
)
def test_worse_than_ever(tmp_path, errors, is_worse):
    history_of(tmp_path, *({"add": error} for error in errors))
    runs = f"night-{len(errors) - 1}", f"night-{len(errors)}"
    assert len(json.loads(command("diff", *runs, "--format", "json").stdout)["worse"]) == is_worse


@pytest.mark.parametrize(
    ("past", "now", "status"),
    [
        ([], nan, 0),
        ([nan], nan, 0),
        ([NEAR], 3 * NEAR, 0),
        ([NEAR], nan, 1),
        ([NEAR, "pass"], WRONG, 1),
        ([NEAR, nan, nan], nan, 1),  # time does not turn it green
        ([NEAR, nan], NEAR, 0),
    ],
)
def test_an_entry_without_a_size_accepts_what_the_history_shows(tmp_path, past, now, status):
    KNOWN.write_text(NO_SIZE)
    history_of(tmp_path, *({"add": error} for error in past))
    command("gate", report_of(tmp_path / "head.xml", add=now), status=status)


def test_an_entry_without_a_size_accepts_what_the_base_shows(tmp_path):
    KNOWN.write_text(NO_SIZE)
    base, head = report_of(tmp_path / "a.xml", add=NEAR), report_of(tmp_path / "b.xml", add=nan)
    command("gate", head, "--base", base, status=1)
    KNOWN.write_text(f"{NO_SIZE}  size: non-finite\n")
    command("gate", head, "--base", base)


def test_one_bad_test_does_not_widen_the_entry_of_others(tmp_path):
    errors = {"add": NEAR, "cos": nan, "mul": WRONG, "sin": 1e9}
    command("known", "add", report_of(tmp_path / "a.xml", **errors))
    command("gate", report_of(tmp_path / "b.xml", **errors | {"add": 5 * NEAR}))
    for op, error in (("add", nan), ("add", WRONG), ("mul", 1e9)):
        command("gate", report_of(tmp_path / "b.xml", **errors | {op: error}), status=1)


@pytest.mark.parametrize("entry", ["", NO_SIZE])
def test_a_wrong_shape_is_no_small_miss_until_it_is_added(tmp_path, entry):
    KNOWN.write_text(entry.replace("op: add", "name: test_hyperu_float64"))
    base, head = GARBAGE / "base.xml", tmp_path / "head.xml"
    nan_text = (GARBAGE / "nan.xml").read_text()
    head.write_text(
        nan_text.replace("x and y nan location mismatch:", "(shapes (2,), () mismatch)")
    )
    command("gate", head, "--base", base, status=1)
    command("known", "add", head)
    command("gate", head, "--base", base)
    for worse in ("nan.xml", "huge.xml"):
        command("gate", GARBAGE / worse, "--base", base, status=1)


@pytest.mark.parametrize("limit", ["", "abs: 90, rel: 90"])
def test_a_size_does_not_excuse_an_error_far_worse_than_ever(tmp_path, limit):
    KNOWN.write_text(f"- {{op: add, reason: x, size: wrong, {limit}}}")
    base, head = report_of(tmp_path / "a.xml", add=2.0), report_of(tmp_path / "b.xml", add=800.0)
    command("gate", head, "--base", base, status=1)
    history_of(tmp_path, {"add": 2.0}, {"add": 800.0}, {"add": 700.0})
    for night in ("night-2", "night-3"):
        command("gate", night, status=1)
    command("known", "add", "night-2")
    command("gate", "night-3")


@pytest.mark.parametrize("other", [9.0, 90.0, (2.0, 1e9)])
def test_without_a_past_an_entry_lets_no_error_grow_a_thousandfold(tmp_path, other):
    command("known", "add", report_of(tmp_path / "a.xml", add=1.0, mul=other))
    command("gate", report_of(tmp_path / "b.xml", add=1000.0, mul=other), status=1)


@pytest.mark.parametrize("is_stored", [True, False])
@pytest.mark.parametrize(("grown", "worse"), [(IMPRECISE, WRONG), (WRONG, 1e4), (WRONG, nan)])
def test_add_accepts_what_has_grown_and_no_more(tmp_path, is_stored, grown, worse):
    KNOWN.write_text(f"{NO_SIZE}  expires: 2999-01-01\n")
    head = report_of(tmp_path / "b.xml", add=grown)
    past = ["--base", report_of(tmp_path / "a.xml", add=NEAR)]
    if is_stored:
        past = ["--history", history_of(tmp_path, {"add": NEAR})]
    command("gate", head, *past, status=1)
    command("known", "add", head)
    command("gate", head, *past)
    assert command("known", "add", head).stdout == "Nothing to add.\n"
    assert [entry["expires"].year for entry in yaml.safe_load(KNOWN.read_text())] == [2999] * 2
    command("gate", report_of(tmp_path / "c.xml", add=worse), status=1)


def test_a_message_cut_to_one_line_is_not_worse(tmp_path):
    base = report_of(tmp_path / "a.xml", add=NEAR)
    head = report_of(tmp_path / "b.xml", add=not_close(NEAR).partition("\n")[0])
    command("gate", head, "--base", base)


def test_the_comment_and_findings_split_by_size(tmp_path):
    errors = {"add": NEAR, "cos": NEAR, "as_strided": nan, "as_strided_copy": nan}
    head = report_of(tmp_path / "head.xml", **errors)
    split = "2 give NaN or infinity, all in as_strided ops; 2 are near misses"
    shown = json.loads(command("show", head, "--format", "json").stdout)
    assert [list(f["sizes"].items()) for f in shown["findings"]] == [
        [("non-finite", 2), ("near", 2)]
    ]
    assert split in shown["findings"][0]["summary"]
    comment = command("diff", report_of(tmp_path / "base.xml"), head, "--format", "markdown").stdout
    assert f"Of these, {prose(split)}." in comment
    assert comment.index("test_out_as_strided") < comment.index("test_out_add")


def test_new_inputs_alone_make_almost_nothing_worse(examples):
    nights = (examples / "pytorch" / f"night-{number}.tar.xz" for number in (2, 3))
    assert len(json.loads(command("diff", *nights, "--format", "json").stdout)["worse"]) <= 2
