"""Short histories, played through the command line. Time never turns a loss green."""

import re
from pathlib import Path

import pytest

from opboard.load.board import load_board
from opboard.settings import load_settings
from support.commands import command
from support.nights import case, store, write_report


def suite(numbers, module="test_app", result="pass"):
    return [case(f"test_{n}", result, module) for n in numbers]


def night(name, files):
    for path, cases in files.items():
        write_report(Path(name, f"{path}.xml"), cases)
    return name


def play(*nights):
    for number, files in enumerate(nights):
        store("history", night(f"files-{number}", files), number)


def completeness():
    return [run.complete for run in load_board("history", load_settings()).runs]


def dealt(numbers, turn, shards=8, kept=8):
    """Tests that move to other files each night. The files after `kept` are lost."""
    order = sorted(numbers, key=lambda n: n * (7 + 6 * turn) % 161)
    return {f"cpu/part-{'abcdefgh'[n]}": suite(order[n::shards]) for n in range(kept)}


TEN, ALL = suite(range(10)), suite(range(100))
ONE, BOTH = {"eager/junit": TEN}, {"eager/junit": TEN, "inductor/junit": TEN}
LOSSES = {
    "backend": (BOTH, ONE),
    "configuration": ({"cuda/h100/r": TEN, "cuda/a100/r": TEN}, {"cuda/h100/r": TEN}),
    "shard": ({"cpu/shard-1": TEN, "cpu/shard-2": suite([20])}, {"cpu/shard-1": TEN}),
    "suite": ({"cpu/r": TEN + suite([1], "test_old")}, {"cpu/r": TEN}),
    "end": ({"cpu/r": ALL}, {"cpu/r": ALL[:85]}),
    "many": ({"cpu/r": ALL}, {"cpu/r": ALL[30:]}),
    "skips": (BOTH, ONE | {"inductor/junit": suite(range(10), result="skip")}),
}


@pytest.mark.parametrize(("whole", "less"), LOSSES.values(), ids=LOSSES)
def test_a_loss_lasts_until_it_is_retired_as_its_message_says(whole, less):
    play(whole, less, less)
    assert completeness() == [True, False, False]
    mine = night("mine", less | {"xla/other": suite([1], "test_other")})
    for base in ("night-2", night("theirs", less)):  # it lost them too
        command("gate", mine, "--base", base, status=1)
    said = command("gate", "night-2", status=1).stdout
    (entry,) = re.findall(r"add (\S+) to expected\.retired", said)
    Path("opboard.yml").write_text(f"expected:\n  retired: [{entry}]\n")
    assert completeness() == [True, True, True]


def test_a_deselected_suite_is_no_loss_until_its_entry_expires(known_file):
    whole, less = LOSSES["suite"]
    play(whole, less, less)
    for expires, is_complete in (("2999-01-01", True), ("2020-01-01", False)):
        entry = f"suite: test_old, deselected: true, reason: hangs, expires: {expires}"
        known_file.write_text(f"- {{{entry}}}")
        assert completeness() == [True, is_complete, is_complete]


def test_a_backend_is_still_lost_after_weeks():
    play(BOTH, *[ONE] * 9)
    assert not any(completeness()[1:])
    Path("opboard.yml").write_text("expected:\n  backends: [eager]\n")
    command("gate", "night-9")


@pytest.mark.parametrize(
    ("nights", "complete"),
    [
        pytest.param([BOTH, ONE, BOTH], [1, 0, 1], id="it comes back"),
        pytest.param([BOTH, ONE, ONE | {"inductor/junit": TEN[1:]}], [1, 0, 1], id="less one test"),
        pytest.param([BOTH, *[ONE | {"acme/junit": TEN}] * 2], [1, 1, 1], id="renamed"),
        pytest.param([BOTH, ONE, ONE | {"acme/junit": TEN}], [1, 0, 0], id="another comes later"),
        pytest.param([BOTH, ONE, {"inductor/junit": TEN}], [1, 0, 0], id="they take turns"),
        pytest.param(
            [dealt(range(160), 0), dealt(range(160), 1, kept=7), dealt(range(160), 2, kept=7)],
            [1, 0, 0],
            id="other tests are in the lost shard each night",
        ),
        pytest.param(
            [{"cpu/r": ALL}, {"cpu/r": ALL[:85]}, {"cpu/r": suite(range(200, 280)) + ALL[:85]}],
            [1, 0, 0],
            id="new tests do not make up for a stop",
        ),
        pytest.param(
            [{"cpu/r": ALL}, {"cpu/r": ALL[30:]}, {"cpu/r": suite(range(200, 280)) + ALL[30:]}],
            [1, 0, 0],
            id="nor for a mass",
        ),
        pytest.param(
            [{"cpu/r": ALL}, {"cpu/r": ALL[24:]}, {"cpu/r": ALL[12:]}, {"cpu/r": ALL[5:]}],
            [1, 0, 0, 1],
            id="half of them come back",
        ),
        pytest.param(
            [{"cpu/r": ALL}, {"cpu/r": ALL[24:]}, {"cpu/r": ALL[11:]}],
            [1, 0, 1],
            id="more than half come back",
        ),
    ],
)
def test_what_ends_a_loss(nights, complete):
    play(*nights)
    assert completeness() == complete


@pytest.mark.parametrize(("error", "status"), [("ValueError: old", 0), ("KeyError: new", 1)])
def test_a_renamed_backend_keeps_its_old_failures(error, status):
    old, new = (suite([99], result=result) + TEN for result in ("ValueError: old", error))
    play(ONE | {"acme/junit": old}, ONE | {"zeta/junit": new})
    command("gate", "night-1", "--base", "night-0", status=status)


def test_a_time_retires_no_backend_and_no_later_loss():
    both = suite([1], "test_old") + suite([1], "test_later")
    play(
        {"eager/junit": TEN + both, "inductor/junit": TEN},
        {"eager/junit": TEN + both[1:]},
        {"eager/junit": TEN},
    )
    Path("opboard.yml").write_text("expected:\n  retired: [2026-01-02]\n")
    problems = load_board("history", load_settings()).latest.problems
    assert [problem.source for problem in problems] == ["inductor", "test_later"]


def test_a_time_leaves_the_runs_before_it_as_they_were():
    whole, less = LOSSES["end"]
    play(whole, less, less)
    Path("opboard.yml").write_text("expected:\n  retired: [2026-01-03]\n")
    assert completeness() == [True, False, True]


def test_a_time_that_is_none_is_refused():
    Path("opboard.yml").write_text("expected:\n  retired: [2026-13-45]\n")
    assert "is not a date" in command("show", night("mine", ONE), status=2).stderr


def test_a_base_from_before_the_backend_came_back_has_lost_it():
    play(BOTH, ONE, BOTH)
    mine = night("mine", {"eager/junit": [*TEN, case("test_new", "pass", "test_app")]})
    command("gate", mine, "--base", "night-1", status=1)


def test_a_base_from_before_the_backend_existed_has_not():
    play(ONE, BOTH, ONE)
    mine = night("mine", {"eager/junit": [*TEN, case("test_new", "pass", "test_app")]})
    command("gate", mine, "--base", "night-0")


def test_the_gate_sees_what_history_shows_to_be_lost():
    play(BOTH)
    command("gate", night("mine", {"eager/junit": TEN[1:]}), status=1)
    command("gate", night("unrelated", {"cpu/junit": suite(range(50, 60), "test_else")}))
