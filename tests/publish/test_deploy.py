import io
import json
import tarfile
from datetime import UTC, datetime
from pathlib import Path

import pytest

from opboard.errors import OutputError
from opboard.publish.deploy.site_folder import SiteFolder
from opboard.publish.git import Branch
from support.commands import command
from support.github_pages import FakePages
from support.repositories import check_out, files_on, git, publish, push_files
from support.services import Reply, zipped

DOCS = {"index.html": "The manual", ".nojekyll": "", "status-codes/index.html": "Theirs"}


@pytest.fixture
def remote(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    (tmp_path / "project/.gitignore").write_text("*.json\n")
    remote = publish(tmp_path / "project")
    monkeypatch.chdir(check_out(remote, tmp_path / "work"))
    return remote


@pytest.fixture
def pages(github, remote, monkeypatch):
    pages = FakePages(github, remote)
    for name, value in (github.env | pages.env).items():
        monkeypatch.setenv(name, value)
    return pages


def built(run):
    site = Path(f"../site-{run}")
    (site / "api").mkdir(parents=True, exist_ok=True)
    (site / "api/index.json").write_text(json.dumps({"run": {"id": run}}))
    (site / f"{run}.html").write_bytes(b"\r\n")
    (site / ".opboard-files").touch()
    return site


def deploy(github, run, status=0):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        archive.add(built(run), ".")
    github.add_run(run)
    data = zipped({"artifact.tar": packed.getvalue()})
    bundle = github.add_artifact(run, "github-pages", data, datetime.now(UTC))
    options = ("--artifact-id", bundle["id"], "--wait", 0)
    return command("deploy", "pages", built(run), *options, status=status)


def test_a_site_that_stays_old_is_an_error(github, pages):
    assert deploy(github, 1).stdout == f"{pages.url}\n"
    pages.is_stuck = True
    assert "published site is out of date" in deploy(github, 2, status=2).stderr
    pages.settings["public"] = False
    assert "cannot be checked" in deploy(github, 3).stderr


@pytest.mark.parametrize(
    ("path", "reply", "said"),
    [
        ("/pages$", Reply(404), "the source is not GitHub Actions"),
        ("/deployments$", Reply(400, {"message": "One is in progress."}), "One is in progress."),
        ("/deployments/", Reply(body={"status": "deployment_failed"}), "deployment_failed"),
        ("/deployments/", Reply(body={"status": "syncing_files"}), "within 0 s"),
    ],
)
@pytest.mark.usefixtures("pages")
def test_a_deployment_that_fails_says_why(github, path, reply, said):
    github.api.fail(path, reply)
    assert said in deploy(github, 1, status=2).stderr
    assert bool(github.api.asked("/cancel$")) == ("within" in said)


def test_a_site_that_is_served_from_a_branch_is_never_replaced(github, pages):
    pages.serve_branch("gh-pages")
    assert "folder of its branch" in deploy(github, 1, status=2).stderr
    assert pages.commits == []


def test_the_folder_is_replaced_and_the_branch_does_not_grow(remote):
    push_files(remote, "gh-pages", DOCS)
    docs = git(remote, "rev-parse", "gh-pages")
    for run in (1, 2, 3):
        command("deploy", "branch", built(run))
    ours = ["status/.opboard-files", "status/3.html", "status/api/index.json"]
    assert sorted(files_on(remote, "gh-pages")) == sorted([*DOCS, *ours])
    assert git(remote, "rev-parse", "gh-pages^") == docs
    assert git(remote, "cat-file", "-s", "gh-pages:status/3.html") == "2"
    assert git(".", "status", "--porcelain") == ""

    tip = git(remote, "rev-parse", "gh-pages")
    command("deploy", "branch", built(3))
    assert git(remote, "rev-parse", "gh-pages") == tip


def test_a_shallow_clone_of_the_branch_keeps_the_docs_commits(remote):
    push_files(remote, "gh-pages", DOCS)
    command("deploy", "branch", built(1))
    git(".", "fetch", "--depth=1", "origin", "gh-pages")
    command("deploy", "branch", built(2))
    assert git(remote, "rev-list", "--count", "gh-pages") == "2"


def test_docs_that_are_pushed_meanwhile_stay(remote):
    class Overtaken(Branch):
        def update(self, tip, successor_of):
            push_files(remote, "gh-pages", {"new.html": "Theirs"})
            return super().update(tip, successor_of)

    command("deploy", "branch", built(1))
    SiteFolder(Overtaken("gh-pages", sleep=lambda _: None), "status", print).publish(built(2))
    assert {"new.html", "status/2.html"} <= set(files_on(remote, "gh-pages"))
    assert git(remote, "log", "-1", "--format=%s", "gh-pages^") == "Change new.html"


def test_a_branch_that_refuses_force_pushes_gets_a_new_commit(remote):
    git(remote, "config", "receive.denyNonFastForwards", "true")
    notes = []
    for run in (1, 2):
        SiteFolder(Branch("gh-pages", sleep=lambda _: None), "a/b", notes.append).publish(
            built(run)
        )
    assert "a/b/2.html" in files_on(remote, "gh-pages")
    assert notes == ["gh-pages refuses force pushes, so it grows with each site."]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--folder", "status-codes"], "did not put there"),
        (["--folder", "index.html"], "did not put there"),
        (["--folder", "index.html/status"], "did not put there"),
        (["--folder", "."], "cannot be the site's folder"),
        (["--folder", "/"], "cannot be the site's folder"),
        (["--folder", "status/../.."], "cannot be the site's folder"),
        (["--branch", "main"], "is checked out"),
    ],
)
def test_nothing_of_the_projects_is_overwritten(remote, options, said):
    push_files(remote, "gh-pages", DOCS)
    before = git(remote, "for-each-ref")
    assert said in command("deploy", "branch", built(1), *options, status=2).stderr
    assert git(remote, "for-each-ref") == before


def test_only_a_built_site_is_published(remote):
    with pytest.raises(OutputError, match="not a site"):
        SiteFolder(Branch("gh-pages"), "status", print).publish(Path())
    assert git(remote, "branch", "--list", "gh-pages") == ""


@pytest.mark.parametrize(
    ("source", "address"),
    [(("gh-pages", "/"), "docs/s/"), (("gh-pages", "/docs"), "s/"), (("main", "/"), None)],
)
def test_the_folders_address_follows_the_source_of_pages(pages, source, address):
    pages.serve_branch(*source)
    done = command("deploy", "branch", built(1), "--folder", "docs/s", "--wait", 0)
    assert done.stdout.strip() == (pages.url + address if address else "")
    assert ("does not serve" in done.stderr) == (not address)


@pytest.mark.parametrize(
    "forger",
    [
        {"event": "pull_request"},
        {"event": "pull_request_target"},
        {"head_branch": "feature"},
        {"path": ".github/workflows/preview.yml"},
    ],
)
@pytest.mark.usefixtures("pages")
def test_only_the_sites_own_workflow_supplies_the_cache(github, forger):
    ours = {"path": ".github/workflows/opboard-site.yml", "event": "workflow_run"}
    for run, fields in [(1, ours), (2, ours | forger)]:
        github.add_run(run, **fields)
        files = {"a.opboard.cache": str(run), "other.txt": ""}
        github.add_artifact(run, "opboard-cache", zipped(files), datetime.now(UTC))
    command("history", "pull", "--cache-artifact", "opboard-cache")
    assert [file.read_text() for file in Path("history/cache").iterdir()] == ["1"]

    github.api.fail("/zip$", Reply(body=b"Not a zip"))
    assert "without" in command("history", "pull", "--cache-artifact", "opboard-cache").stderr
