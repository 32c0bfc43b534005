import json
from pathlib import Path

import msgspec
import pytest

from opboard.errors import InputError
from opboard.history import History
from opboard.history.ci import describe_ci
from opboard.history.ingest import ingest
from opboard.load.board import load_board
from opboard.records import MANIFEST_NAME, Manifest, Origin, RunInfo
from opboard.settings import Settings
from support.stored import day, files_in, write_report

GITHUB = {
    "GITHUB_RUN_ID": "77",
    "GITHUB_SHA": "abc",
    "GITHUB_REF": "refs/heads/main",
    "GITHUB_REF_NAME": "main",
    "GITHUB_REPOSITORY": "o/r",
    "GITHUB_SERVER_URL": "https://git.example",
}
GITLAB = {
    "CI_PIPELINE_ID": "88",
    "CI_COMMIT_SHA": "abc",
    "CI_COMMIT_BRANCH": "main",
    "CI_PIPELINE_CREATED_AT": "2026-01-05T02:00:00Z",
    "CI_JOB_NAME": "test: [eager]",
    "CI_JOB_URL": "https://git.example/jobs/1",
}
NIGHT_1, NIGHT_2 = "2026-01-01T02:00:00Z", "2026-01-02T02:00:00Z"


def store(path, *, config=None, **options):
    return ingest([str(path)], "history", config or Settings(), **{"env": {}} | options)


def report(path="night/eager/report.xml", **options):
    write_report(Path(path), **options)
    return Path(path).parts[0]


def runs():
    return History("history").runs()


@pytest.mark.parametrize(
    ("env", "field", "value"),
    [
        ({}, "id", ""),
        (GITHUB, "url", "https://git.example/o/r/actions/runs/77"),
        (GITHUB, "branch", "main"),
        (GITHUB, "pull_request", ""),
        (GITHUB | {"GITHUB_REF": "refs/tags/v1", "GITHUB_REF_NAME": "v1"}, "branch", ""),
        (GITHUB | {"GITHUB_REF": "refs/pull/5/merge"}, "pull_request", "5"),
        (GITHUB | {"GITHUB_REF": "refs/pull/5/merge", "GITHUB_HEAD_REF": "fix"}, "branch", "fix"),
        (GITHUB | {"GITHUB_HEAD_REF": "fix"}, "pull_request", "unknown"),
        (GITHUB | {"GITHUB_REF": "refs/heads/gh-readonly-queue/main/pr-6-a"}, "pull_request", "6"),
        (GITLAB, "time", day(5)),
        (GITLAB | {"CI_MERGE_REQUEST_IID": "9"}, "pull_request", "9"),
        (GITLAB | {"CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": "fix"}, "branch", "fix"),
    ],
)
def test_what_ci_says(env, field, value):
    assert getattr(describe_ci(env)[0], field) == value


def test_a_workflow_run_describes_the_run_that_started_it():
    run = {
        "id": 5,
        "head_sha": "def",
        "event": "pull_request",
        "pull_requests": [],
        "run_attempt": 3,
    }
    Path("event.json").write_text(json.dumps({"workflow_run": run}))
    env = GITHUB | {"GITHUB_EVENT_NAME": "workflow_run", "GITHUB_EVENT_PATH": "event.json"}
    assert describe_ci(env) == (
        RunInfo(id="5", commit="def", pull_request="unknown"),
        Origin(attempt=3),
    )


def test_flags_outrank_ci_which_outranks_reports():
    info = store(report(time=NIGHT_1), run=RunInfo(branch="dev"), env=GITHUB).info
    assert (info.id, info.branch, info.commit, info.time) == ("77", "dev", "abc", day(1))
    assert runs()[0].info == info


def test_a_manifest_outranks_the_publishing_job():
    night = report()
    Path(night, MANIFEST_NAME).write_bytes(msgspec.json.encode(Manifest(run=RunInfo(id="5"))))
    env = GITHUB | {"GITHUB_RUN_ATTEMPT": "2", "GITHUB_REF": "refs/pull/5/merge"}
    assert store(night, env=env).info == RunInfo(id="5")
    assert not store(night).added


@pytest.mark.parametrize(("time", "start"), [(NIGHT_1, "2026-01-01-"), ("", "run-")])
def test_ingesting_again_changes_nothing(time, start):
    first = store(report(time=time))
    before = files_in(Path("history"))
    again = store(Path("night").resolve())
    assert (first.added, again.added, first.info.id) == (True, False, again.info.id)
    assert first.info.id.startswith(start)
    assert store("night", run=RunInfo(commit="abc")).kept == ("commit",)
    assert files_in(Path("history")) == before


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (GITHUB, GITHUB | {"GITHUB_RUN_ATTEMPT": "2"}),
        (GITLAB, GITLAB | {"CI_JOB_URL": "https://git.example/jobs/2"}),
    ],
)
def test_a_pass_in_a_re_run_job_is_flaky(first, second):
    store(report(failing=["add"]), env=first)
    assert store(report(), env=second).added
    assert not store(report(), env=second).added
    counts = load_board("history", Settings()).latest.counts
    assert (counts.tests, counts.failed, counts.flaky) == (2, 0, 1)


@pytest.mark.parametrize(
    ("path", "options", "origin"),
    [
        ("b/inductor/report.xml", {"failing": ["add"]}, Origin()),
        ("b/eager/report.xml", {"ops": ["sub"]}, Origin()),
        ("b/eager/report.xml", {"failing": ["add"]}, Origin(config="h100")),
        ("b/eager/report.xml", {"ops": ["add", "mul", "sub"]}, Origin()),
    ],
    ids=["backend", "shard", "declared", "superset"],
)
def test_jobs_of_one_ci_run_join(path, options, origin):
    store(report("a/eager/report.xml"), env=GITHUB)
    store(report(path, **options), origin=origin, env=GITHUB)
    assert [len(run.parts) for run in runs()] == [2]


def test_nights_ingested_by_one_ci_job_stay_apart():
    store(report("night-1/eager/report.xml", time=NIGHT_1), env=GITHUB)
    second = report("night-2/eager/report.xml", time=NIGHT_2)
    assert [store(second, env=GITHUB).added for _ in range(2)] == [True, False]
    assert [run.info.time for run in runs()] == [day(1), day(2)]


def test_results_that_may_be_either_are_refused():
    store(report("night-1/report.xml"), env=GITHUB)
    second = report("night-2/report.xml", failing=["add"])
    with pytest.raises(InputError, match="--run"):
        store(second, env=GITHUB)
    store(second, run=RunInfo(id="2"), env=GITHUB)
    assert [len(run.parts) for run in runs()] == [1, 1]


def test_only_named_variables_are_recorded_and_secrets_never():
    env = {
        "GPU": "H100",
        "OTHER": "x",
        "HF_TOKEN": "hunter2hunter2",
        "INDEX": "https://u:hunter2@h/",
    }
    config = Settings(environment=("GPU", "HF_TOKEN", "INDEX", "UNSET"))
    store(report(), config=config, env=env, run=RunInfo(url=env["INDEX"]))
    recorded = runs()[0].parts[0].facts.environment
    assert (recorded.keys(), recorded["GPU"]) == ({"GPU", "HF_TOKEN", "INDEX"}, "H100")
    assert not any(b"hunter2" in data for data in files_in(Path("history")).values())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent"], "absent"),
        (["night", "--time", "01/02/2027"], "02 January or 01 February"),
        (["night", "--shard", "9/8"], "such as 2/8"),
        (["night", "--run", "a\x1b"], "cannot be printed"),
    ],
)
def test_bad_input_leaves_no_history(opboard, arguments, message):
    report()
    assert message in opboard("ingest", *arguments, status=2).stderr
    assert not Path("history").exists()


def test_the_history_command(opboard):
    for number in (1, 2, 3):
        store(report(), run=RunInfo(id=f"n{number}", time=day(number)))
    Path("history").rename("kept")
    opboard("history", "--history", "kept", "label", "n1", "v1.0")
    assert "v1.0" in opboard("history", "--history", "kept").stdout
    Path("kept").rename("history")

    opboard("history", "prune", "--yes", status=2)
    assert "n2" in opboard("history", "prune", "--keep", "1").stdout
    assert len(runs()) == 3
    opboard("history", "prune", "--keep", "1", "--yes")
    opboard("history", "remove", "n3")
    listed = json.loads(opboard("history", "list", "--format", "json").stdout)
    assert [(run["id"], run["label"]) for run in listed] == [("n1", "v1.0")]


@pytest.mark.parametrize("fresh", [True, False])
def test_a_report_left_behind_does_not_date_a_later_run(fresh):
    report("night/old.xml", time=NIGHT_1)
    for number, name in enumerate(("before", "after", "again"), 1):
        time = f"2026-01-0{number}T03:00:00Z" if fresh else ""
        store(report("night/new.xml", ops=["sum"], seconds=number, time=time), run=RunInfo(id=name))
    assert [run.info.id for run in runs()] == ["before", "after", "again"]


def test_numbered_runs_of_one_time_keep_their_order():
    for number in (3, 1, 2):
        store(report(time=NIGHT_1, seconds=number), run=RunInfo(id=f"night-{number}"))
    assert [run.info.id for run in runs()] == ["night-1", "night-2", "night-3"]


def test_a_short_key_in_a_recorded_variable_is_masked():
    store(report(), config=Settings(environment=("SERVICE_KEY",)), env={"SERVICE_KEY": "abc"})
    assert runs()[0].parts[0].facts.environment == {"SERVICE_KEY": "***"}


@pytest.mark.parametrize(
    ("name", "value", "kept"),
    [
        ("AUTH", "a1B2c3D4e5a1B2c3D4e5", "***"),
        ("AUTHORIZATION", "Basic YWJjOmRlZg", "Basic ***"),
        ("COOKIE", "sid=abcdef", "sid=***"),
        ("HF_TOKEN", "1234.5678", "***"),
    ],
)
def test_a_recorded_variable_is_masked_by_its_name(name, value, kept):
    store(report(), config=Settings(environment=(name,)), env={name: value})
    assert runs()[0].parts[0].facts.environment == {name: kept}


def test_only_a_runs_own_files_are_removed():
    store(report(), run=RunInfo(id="a"))
    mine = [Path("history/runs/run-a/notes.txt"), Path("mine/a.parquet")]
    mine.append(Path("history/runs/metrics/a.parquet"))
    for file in mine:
        file.parent.mkdir(exist_ok=True)
        file.write_text("mine")
    Path("history/runs/run-a/logs").symlink_to(Path("mine").resolve())
    History("history").remove("a")
    assert (runs(), [file.read_text() for file in mine]) == ([], ["mine"] * 3)
