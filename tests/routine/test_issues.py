import re
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from support.commands import command
from support.nights import case, write_report
from support.services import Reply

SHAPE = "RuntimeError: shapes cannot be multiplied"
RESULTS = {"P": "pass", "F": SHAPE, "R": "flaky", "s": "skip", "x": "xfail", "O": "OSError: other"}


def play(nights, letters):
    """The results of one test, with `.` for its shard being lost. Then the plan is carried out."""
    for letter in letters:
        nights.store(lost=letter == ".", mul=RESULTS.get(letter, "pass"))
    return command("issues", "--yes").stdout


@pytest.fixture
def issue(nights, github):
    play(nights, "PFF")
    return github.issues[1]


@pytest.mark.parametrize(
    ("letters", "opened"),
    [("FF", 0), (".FF", 0), ("PFPF", 0), ("PFPFF", 0), ("POF", 0), ("PF.F", 1), ("OFF", 1)],
)
def test_what_opens_an_issue(nights, github, letters, opened):
    play(nights, letters)
    assert len(github.issues) == opened


@pytest.mark.parametrize(
    ("letters", "state"),
    [("PP.", "open"), ("Psx", "open"), ("PPR", "open"), ("PPOP", "open"), ("PsPP", "closed")],
)
def test_only_real_passes_close_it(nights, issue, letters, state):
    play(nights, letters)
    assert issue["state"] == state


@pytest.mark.parametrize(("pruned", "state"), [((), "closed"), (("n1",), "open")])
def test_an_old_family_that_spreads_gets_an_issue_about_its_new_tests(
    nights, github, pruned, state
):
    for result in ("pass", SHAPE, SHAPE):
        nights.store(abs=SHAPE, mul=result)
    play(nights, "")
    assert "Ops: mul\n" in github.issues[1]["body"]
    for _ in range(3):
        nights.store(abs=SHAPE)
    for run in pruned:
        command("history", "remove", run, "--force")
    play(nights, "")
    assert github.issues[1]["state"] == state


def test_a_known_failure_opens_nothing(nights, github):
    Path("known-failures.yml").write_text("- {op: mul, reason: filed elsewhere}")
    play(nights, "PFF")
    assert github.issues == {}


def test_an_import_error_is_closed_once_the_module_loads(nights, github):
    error = f'<error message="collection failure">E   {SHAPE}</error>'
    broken = f'<testcase classname="" name="test_a">{error}</testcase>'
    fine = case("test_b", "pass", "test_a.T")
    for number, result in enumerate([fine, broken, broken, fine, fine, fine]):
        write_report(Path(f"{number}/a.xml"), [result, case("test_c", number)])
        command("ingest", number, "--run", number, "--time", nights.start + timedelta(0, number))
        if number in {2, 5}:
            command("issues", "--yes")
    assert [issue["state"] for issue in github.issues.values()] == ["closed"]


def test_five_are_opened_for_a_run_and_none_without_yes(nights, github):
    ops = ("abs", "add", "cos", "exp", "log", "mul", "neg")
    errors = {op: f"{op.title()}Error: broken" for op in ops}
    for results in ({}, errors, errors):
        nights.store(**results)
    assert command("issues").stdout.count("Open an issue") == 5
    assert (github.issues, Path("history/runs/_notes").exists()) == ({}, False)

    github.api.fail("issues$", lambda: None, times=3)
    github.api.fail("issues$", Reply(500))
    command("issues", "--yes", status=2)
    assert len(github.issues) == 2
    assert "2 more must wait" in command("issues", "--yes").stdout
    command("issues", "--yes")
    assert len(github.issues) == 5
    nights.store(**errors)
    command("issues", "--yes")
    assert len({issue["title"] for issue in github.issues.values()}) == len(github.issues) == 7


def test_what_people_decide_stands(nights, github, issue):
    # Run times are whole seconds, so a run in the second of closing would seem to come before it.
    closed_at = (datetime.now(UTC) - timedelta(seconds=1)).isoformat()
    github.edit_issue(1, state="closed", state_reason="completed", closed_at=closed_at)
    assert play(nights, "F").startswith("No")  # that run began before the issue was closed
    nights.start += timedelta(minutes=57)
    assert play(nights, "F").startswith("Reopen")

    play(nights, "PPP")
    github.edit_issue(1, state="open", state_reason="reopened")
    assert play(nights, "").startswith("No")

    github.edit_issue(1, state="closed", state_reason="not_planned")
    play(nights, "FFF")
    assert (issue["state"], len(github.issues)) == ("closed", 1)


@pytest.mark.parametrize(
    "edit",
    [
        lambda body: f"Ada wrote this.\n{body}\n- [ ] and this".replace("\n", "\r\n"),
        lambda body: body.replace("### Where", "Ada wrote this.\n### Where") + "and this",
        lambda _: "Ada wrote this. and this",
    ],
    ids=["around", "inside", "instead"],
)
def test_what_people_wrote_is_kept(nights, github, issue, edit):
    github.edit_issue(1, body=edit(issue["body"]), title="Ada's title", labels=[])
    nights.store(mul=SHAPE, neg=SHAPE)
    assert play(nights, "").startswith("Update #1")
    assert issue["title"] == "Ada's title"
    for text in ("Ada wrote this.", "and this", "Tests: 2", "<!-- opboard"):
        assert issue["body"].count(text) == 1


def test_a_copy_by_someone_else_is_not_opboards(nights, issue):
    shutil.rmtree("history/runs/_notes")
    assert play(nights, "").startswith("No")
    shutil.rmtree("history/runs/_notes")
    issue["user"] = {"login": "mallory"}
    assert play(nights, "").startswith("Open #2")


def test_an_issue_outlives_the_run_that_founded_its_family(nights, github):
    template = (
        "RuntimeError: {} does not have a deterministic implementation, but you asked for one"
    )
    first, second = template.format("max_unpool_out"), template.format("index_reduce_cuda")
    for results in ({}, {"abs": first}, {"abs": first, "mul": second}):
        nights.store(**results)
    command("issues", "--yes")
    for results in ({}, {"mul": second}, {"mul": second}):
        nights.store(**results)
    command("history", "remove", "n1", "n2", "n3", "--force")
    assert command("issues", "--yes").stdout.startswith("Update #1")
    assert len(github.issues) == 1


def test_output_stays_code(nights, github):
    hostile = "ValueError: @ada #1 <img src=x>\n```\n@bob\n<!-- /opboard -->\n[a](https://e.test)"
    for result in ("pass", hostile, hostile):
        nights.store(mul=result)
    command("issues", "--yes")
    issue = github.issues[1]
    outside = [t.content for t in MarkdownIt().parse(issue["body"]) if t.type != "fence"]
    assert not re.search(r"@\w|<img|e\.test", "".join(outside) + issue["title"].partition("#")[0])
    nights.store(mul=hostile, neg=hostile)
    command("issues", "--yes")
    assert issue["body"].count("### Error") == 1
