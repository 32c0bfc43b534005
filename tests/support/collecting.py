"""Collect from a local service in this process, with a clock that never really waits."""

from opboard.collect.choice import Choice
from opboard.collect.services.github import GitHub
from opboard.collect.services.gitlab import GitLab
from opboard.collect.services.http import Api, Pace
from opboard.history.ingest import ingest
from opboard.load.runs import find_run, read_run
from opboard.publish.sync import Fetcher
from opboard.render.text.problems import message
from opboard.settings import Settings
from support.services import TOKEN, FakeGitHub


class Clock:
    def __init__(self):
        self.now, self.waits = 1_000_000.0, []

    def __call__(self):
        return self.now

    def sleep(self, seconds):
        self.waits.append(seconds)
        self.now += seconds


class Site:
    """A history, and the collections that feed it."""

    def __init__(self, folder, server=None, service=None):
        self.out, self.history = folder / "collected", str(folder / "history")
        self.night = folder / "night"
        self.clock, self.notes = Clock(), []
        self.service = service or self._connect(server)

    def _connect(self, server):
        options = {"note": self.notes.append, "pace": Pace(self.clock, self.clock.sleep)}
        if isinstance(server, FakeGitHub):
            connection = Api(server.url, {"authorization": f"Bearer {TOKEN}"}, **options)
            return lambda: GitHub(connection, "acme/ops", "tests.yml")
        connection = Api(server.url, {"private-token": TOKEN}, **options)
        return lambda: GitLab(connection, "acme/ops")

    def collect(self, **choice):
        fetcher = Fetcher(self.service(), self.history, self.notes.append)
        return list(
            fetcher.collect(Choice(**choice), self.out if choice.get("new") else self.night)
        )

    def read(self, **choice):
        (folder,) = self.collect(**choice)
        return read_run([str(folder)], Settings())

    def sync(self, **choice):
        folders = self.collect(new=True, **choice)
        for folder in folders:
            ingest([str(folder)], self.history, Settings())
        return [folder.name for folder in folders]

    def stored(self, run_id):
        return find_run(str(run_id), self.history, Settings())


def results(run):
    """Each test's status, by backend and name."""
    rows = run.tests.select("backend", "name", "status", "flaky").iter_rows()
    return {(backend, name): "flaky" if flaky else status for backend, name, status, flaky in rows}


def problems(run):
    return [message(problem) for problem in run.problems]
