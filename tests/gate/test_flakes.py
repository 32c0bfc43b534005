"""Which failures are excused as flakes. A script is the letters that `scripted_case` reads."""

import json
from pathlib import Path

import polars as pl
import pytest

from opboard.analyse.tables import IDENTITY
from opboard.analyse.timeline import record
from opboard.analyse.timeline.flakiness import rank_flaky
from opboard.render.site.site import load_site
from opboard.settings import Settings
from support.commands import command
from support.histories import scripted_case
from support.nights import STICKY, case, store, write_report

NIGHTS = 32
OFTEN = "PFPPPFPPFPPP"
COMMON = "ValueError: the race was lost"

# The script, then the account and the note of its last night. Each `F` has a cause of its own.
SCRIPTS = [
    # The test must have shown the cause, in a retry or in two short spells.
    ("PPPF", "new", None),
    ("PFPF", "new", None),
    ("PFPFPF", "flaky", None),
    ("PFFPFFPF", "flaky", None),
    ("PFFFPFFFPF", "new", None),
    ("PFPGPF", "new", "flaky-other-cause"),
    (OFTEN + "F", "flaky", None),
    (OFTEN + "G", "new", "flaky-other-cause"),
    ("rPPF", "flaky", None),
    ("rPPG", "new", "flaky-other-cause"),
    ("F" + "P" * 20 + "F", "new", None),
    ("r" + "P" * 29 + "F", "flaky", None),
    ("r" + "P" * 30 + "F", "new", None),
    ("r" + "P" * 28 + "GPF", "new", None),
    ("FPFP" + "P" * 26 + "rF", "flaky", None),
    # A retry without a message vouches for a near miss, or for a cause that the test has had.
    ("RPPF", "new", "flaky-other-cause"),
    ("RPPN", "flaky", None),
    ("RPPX", "new", "flaky-other-cause"),
    ("RPFPF", "flaky", None),
    ("RPFFFPF", "new", "flaky-other-cause"),
    # The error must be no worse in kind.
    ("PNPNPN", "flaky", None),
    ("PNPNPW", "new", "flaky-other-cause"),
    ("RPNPW", "new", "flaky-other-cause"),
    # Chance must explain the streak, over retries, nights and gaps.
    (OFTEN + "FFF", "flaky", None),
    (OFTEN + "FFFFF", "new", "flaky-too-long"),
    (OFTEN + "FFFFFF", "base", None),
    (OFTEN + "FsF.FFF", "new", "flaky-too-long"),
    (OFTEN + "T", "flaky", None),
    (OFTEN + "TT", "new", "flaky-too-long"),
    ("r" + "P" * 11 + "FF", "flaky", None),
    ("r" + "P" * 12 + "FF", "new", "flaky-too-long"),
    ("r" + "P" * 20 + "T", "new", "flaky-too-long"),
    ("rrrr" + "F" * 6, "flaky", None),
    ("rrrr" + "F" * 7, "new", "flaky-too-long"),
    # Once broken, a test is no longer excused as flaky.
    (OFTEN + "GF", "new", "base-other-cause"),
    ("FFFF", "base", None),
    ("FsF", "base", None),
    ("F.F", "base", None),
    ("FxF", "new", None),
]
# Here `F` has a cause that comes and goes in the first of them.
WITH_A_COMMON_CAUSE = [
    ("PFPFPPF", "flaky", None),
    ("PPPPF", "new", None),
    ("RPPF", "flaky", None),
    ("F" + "P" * 15 + "F", "new", None),
    ("F" + "P" * 16 + "F", "flaky", None),
    ("F" + "P" * 20 + "F", "new", None),  # the same two again, as when a commit lands anew
    ("FF" + "P" * 20 + "F", "new", None),
    ("F" + "P" * 17 + "FF", "new", "flaky-too-long"),
    ("FFF" + "P" * 22 + "F", "new", None),
]
ROWS = dict(enumerate(SCRIPTS + WITH_A_COMMON_CAUSE))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scripts")
    # Numbers in a message do not tell causes apart, so each row's is spelled in letters.
    words = {row: "".join("kmnpqrsvwz"[int(digit)] for digit in str(row)) for row in ROWS}
    errors = {row: f"OSError: no {words[row]}y here" for row in range(len(SCRIPTS))}
    for night in range(NIGHTS):
        cases = [
            scripted_case(f"test_{row}", script.rjust(NIGHTS, ".")[night], errors.get(row, COMMON))
            for row, (script, *_) in ROWS.items()
        ]
        report = write_report(folder / "report.xml", [*cases, case("test_last", "pass")])
        store(folder / "history", report, night)
    return load_site(str(folder / "history"), Settings())


@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row}-{ROWS[row][0]}")
def test_the_account_of_the_last_night(site, row):
    failure = site.failures.filter(name=f"test_{row}")
    assert failure.select("account", "note").row(0) == ROWS[row][1:]


def test_a_flake_is_no_break_and_is_on_the_flaky_page(site):
    flakes = set(site.failures.filter(account="flaky")["name"])
    assert set(site.board.comparison.tests("flaky")["name"]) == flakes
    assert set(rank_flaky(site.board.timeline)["name"]) == flakes


def test_a_streak_that_outlasts_chance_is_a_break(site):
    too_long = set(site.failures.filter(note="flaky-too-long")["name"])
    assert too_long < set(site.board.comparison.tests("broke")["name"])


def night(name, letter):
    return write_report(Path(name, "r.xml"), [scripted_case("test_x", letter), case("ok", "pass")])


@pytest.mark.parametrize(
    ("script", "since", "statuses"),
    [
        ("RPPG", 3, [1]),
        ("rPPP" + "F" * 5, 4, [0, 0, 0, 1, 0]),
        ("FFFF", 2, [0, 0]),
    ],
)
def test_the_gate_night_after_night(script, since, statuses):
    for number, letter in enumerate(script):
        store("history", night("files", letter), number)
    for number, status in enumerate(statuses, since):
        command("gate", f"night-{number}", "--base", f"night-{number - 1}", status=status)


@pytest.mark.parametrize(("base", "status"), [("P", 0), ("T", 1)])
def test_a_flake_in_a_base_outside_the_history_does_not_end_the_streak(base, status):
    for number, letter in enumerate("rPPPx"):
        store("history", night("files", letter), number)
    command("gate", night("head", "T"), "--base", night("base", base), status=status)


@pytest.mark.parametrize(("letter", "status"), [("N", 0), ("W", 1)])
def test_a_retry_without_a_message_vouches_for_a_near_miss_alone(letter, status):
    command("gate", night("head", letter), "--base", night("base", "R"), status=status)


@pytest.mark.parametrize(
    ("script", "tests", "status"), [("FPFPF", 9, 0), ("FPFPF", 10, 1), ("rF", 10, 0)]
)
def test_many_tests_that_fail_in_step_are_a_break_that_came_back(script, tests, status):
    for number, letter in enumerate(script):
        cases = [scripted_case(f"test_{n}", letter) for n in range(tests)]
        store("history", write_report(Path("r.xml"), [*cases, case("ok", "pass")]), number)
    output = command("gate", f"night-{len(script) - 1}", status=status).stdout
    assert ("in step" in output) == bool(status)


def test_an_error_can_be_a_flake_and_stays_an_error():
    head = night("head", "F")
    head.write_text(head.read_text().replace("<failure", "<error"))
    diff = json.loads(command("diff", night("base", "r"), head, "--format=json").stdout)
    assert [test["status"] for test in diff["flaky"]] == ["error"]


def test_fallout_is_no_sign_of_flakiness():
    for number, letters in enumerate(["FFFF", "PPPP", "FFFF", "PPPP", "PFPP"]):
        cases = [scripted_case(f"test_{n}", letter, STICKY) for n, letter in enumerate(letters)]
        store("history", write_report(Path("r.xml"), cases), number)
    assert "1 new failure" in command("gate", "night-4", status=1).stdout


@pytest.mark.parametrize(
    ("script", "base", "status"), [("FPPF", 0, 0), ("GPPF", 0, 1), ("GssF", 2, 1)]
)
def test_past_the_kept_failed_tries_only_the_base_itself_gives_a_cause(
    monkeypatch, script, base, status
):
    monkeypatch.setattr(record, "KEPT_RUNS", 1)
    for number, letter in enumerate(script):
        store("history", night("files", letter), number)
    command("gate", "night-3", "--base", f"night-{base}", status=status)


def test_a_retry_with_a_message_makes_its_cause_common():
    base, head = (
        write_report(Path(f"{n}.xml"), [*map(scripted_case, "abc", letters)])
        for n, letters in enumerate(["rRP", "PFP"])
    )
    assert "1 flaky" in command("gate", head, "--base", base).stdout


def test_the_flakiest_come_first():
    scripts = ["PRPPPPP", "PFFPFFP", "PRRRPPP", "PFFFPFP"]
    tests = pl.DataFrame([dict.fromkeys(IDENTITY, "x") | {"letters": text} for text in scripts])
    assert rank_flaky(tests)["letters"].to_list() == ["PRRRPPP", "PFFPFFP", "PRPPPPP"]


def test_the_json_names_failed_jobs_and_problems():
    folder = night("head", "P").parent
    (folder / "cut.xml").write_text("<testsuite><testcase")
    (folder / "opboard-run.json").write_text(
        '{"run": {}, "jobs": [{"name": "build", "status": "failed"}]}'
    )
    document = json.loads(command("gate", folder, "--format=json", status=1).stdout)
    assert document["objections"] == ["incomplete", "failures"]
    assert "cut.xml" in document["problems"][0]["message"]
    assert [(job["name"], job["account"]) for job in document["jobs"]] == [("build", "new")]


def test_the_gate_as_json(known_file):
    known_file.write_text("- {name: test_known, reason: later}")
    scripts = {"new": "PF", "base": "FF", "flaky": "rF", "known": "PF", "ok": "PP"}
    base, head = (
        write_report(
            Path(f"{n}.xml"), [scripted_case(f"test_{t}", s[n]) for t, s in scripts.items()]
        )
        for n in (0, 1)
    )
    for allowed, objections in [(0, ["failures"]), (1, [])]:
        options = "--format=json", f"--allow-failures={allowed}"
        result = command("gate", head, "--base", base, *options, status=len(objections))
        document = json.loads(result.stdout)
        assert (document["passes"], document["objections"]) == (not objections, objections)
    assert document["problems"] == []
    assert document["accounts"] == {"new": 1, "base": 1, "flaky": 1, "known": 1}
    assert [test["name"] for test in document["failures"]] == [
        f"test_{test['account']}" for test in document["failures"]
    ]
