"""A night as the generated GitHub workflow runs it, against a local server and a local origin."""

import shutil
import sys
from datetime import timedelta

import make_night
from inputs import Night
from measuring import HERE, OPBOARD, Cost, emptied, execute, expect, typical

sys.path.insert(0, str(HERE.parent / "tests"))
from support.services import FakeGitHub, zipped

TESTS = 2_700
BRANCH = ("--data-branch", "opboard-history")
SYNC = ("sync", "github", "--workflow", "tests.yml")
PULL = ("history", "pull", "--cache-artifact", "opboard-cache")
PUBLISH = ((*SYNC, *BRANCH), ("build",))


def files_of(folder):
    return {file.name: file.read_bytes() for file in sorted(folder.iterdir()) if file.is_file()}


def add_night(github, number, scratch):
    """A finished CI run, with a job and an artifact for each backend."""
    reports = emptied(scratch / "reports")
    make_night.write_night(reports, TESTS, number)
    github.add_run(number, created_at=(make_night.FIRST + timedelta(number - 1)).isoformat())
    for folder in sorted(reports.iterdir()):
        uploads = {f"reports-{folder.name}": zipped(files_of(folder))}
        github.add_job(number, f"test ({folder.name})", uploads=uploads)
    return Night(reports)


def store_nights(github, folder):
    """Make `folder` an origin whose data branch has every run of the server, in one commit."""
    execute([OPBOARD, *SYNC, "--limit", len(github.runs)], folder, env=github.env)
    shutil.rmtree(folder / "history" / "cache", ignore_errors=True)
    identity = ["-c", "user.name=opboard", "-c", "user.email=opboard@localhost"]
    for words in (["init", "-b", BRANCH[1]], ["add", "runs"], [*identity, "commit", "-m", "Add"]):
        execute(["git", *words], folder / "history")
    execute(["git", "clone", "--bare", "history", "origin"], folder)


def upload_cache(github, history, scratch):
    """What the workflow of the night before left behind."""
    shutil.copytree(history / "runs", emptied(scratch / "project") / "history" / "runs")
    execute([OPBOARD, "build"], scratch / "project")
    run = github.add_run(10**6, path=".github/workflows/opboard-site.yml")
    cache = zipped(files_of(scratch / "project" / "history" / "cache"))
    github.add_artifact(run["id"], "opboard-cache", cache, make_night.FIRST)


def night_in_workflow(number, inputs, scratch):
    """The cost of opboard's commands on that night. Their project is left in `scratch`."""
    project, origin = scratch / "project", scratch / "origin"
    with FakeGitHub() as github:
        github.remaining = 10**6  # a year's requests would run into the hourly limit
        earlier = emptied(scratch / "earlier")
        if number > 1:
            for before in range(1, number):
                add_night(github, before, scratch)
            earlier = inputs.once(f"nights-{number}", lambda folder: store_nights(github, folder))
            upload_cache(github, earlier / "history", scratch)
        else:
            execute(["git", "init", "--bare", "origin"], earlier)
        night = add_night(github, number, scratch)

        def once():
            shutil.copytree(earlier / "origin", emptied(origin), dirs_exist_ok=True)
            execute(["git", "init"], emptied(project))
            execute(["git", "remote", "add", "origin", origin.as_uri()], project)
            steps = [execute([OPBOARD, *PULL], project, env=github.env)[0]]
            expect("presence of a cache", (project / "history" / "cache").exists(), number > 1)
            steps += [execute([OPBOARD, *step], project, env=github.env)[0] for step in PUBLISH]
            night.check_site(project / "site", runs=number)
            seconds, cpu_seconds, mebibytes, _ = zip(*steps, strict=True)
            return Cost(sum(seconds), sum(cpu_seconds), max(mebibytes))

        return typical(once)
