"""The issues that opboard keeps in a GitHub repository."""

from contextlib import suppress
from datetime import datetime
from itertools import chain

from msgspec import Struct

from opboard.collect.model import GoneError
from opboard.collect.services.github import GitHub
from opboard.collect.services.github_shapes import User
from opboard.history.notes import IssueLink, IssuesNote
from opboard.publish.issues.plan import Issue, Step
from opboard.render.github.issue_body import Marker, parse_body

LABEL = "opboard"
_WORKFLOWS_LOGIN = "github-actions[bot]"
_STATES = {
    "close": {"state": "closed", "state_reason": "completed"},
    "reopen": {"state": "open", "state_reason": "reopened"},
}


class _Issue(Struct):
    number: int
    html_url: str = ""
    title: str = ""
    body: str | None = None
    state: str = "open"
    state_reason: str | None = None
    closed_at: datetime | None = None
    user: User | None = None
    pull_request: object = None  # the list of issues holds pull requests too


class Tracker:
    """opboard's issues, found by their label, or by the history's note if that was taken off."""

    def __init__(self, github: GitHub, note: IssuesNote) -> None:
        self._github, self._path = github, f"{github.root}/issues"
        is_same = note.repository.lower() == github.repository.lower()
        self._noted = {link.number: link for link in note.issues if is_same}
        self.issues: dict[int, Issue] = {}
        pages = github.api.pages(self._path, list[_Issue], {"labels": LABEL, "state": "all"})
        for found in chain.from_iterable(pages):
            author = found.user.login if found.user else ""
            # Anyone can copy the marker into an issue of their own.
            if found.number in self._noted or author == _WORKFLOWS_LOGIN or github.is_us(author):
                self._add(found)
        for number in self._noted.keys() - self.issues.keys():
            with suppress(GoneError):  # it was deleted
                found = github.api.get(f"{self._path}/{number}", _Issue)
                if found.html_url == self._noted[number].url:  # or else it was transferred
                    self._add(found)

    def carry_out(self, step: Step) -> int:
        """Do the step on GitHub, and return the number of its issue."""
        api = self._github.api
        if step.action == "open":
            fields = {"title": step.title, "body": step.body, "labels": [LABEL]}
            written = api.send("POST", self._path, fields, _Issue)
        else:
            changes = {"body": step.body, **_STATES.get(step.action, {})}
            written = api.send("PATCH", f"{self._path}/{step.number}", changes, _Issue)
        self._add(written)
        return written.number

    def note(self) -> IssuesNote:
        """What the history should remember of the issues."""
        links = (
            IssueLink(number, issue.url, issue.state == "open", issue.marker.causes)
            for number, issue in sorted(self.issues.items())
        )
        return IssuesNote(self._github.repository, tuple(links))

    def _add(self, found: _Issue) -> None:
        body, noted = parse_body(found.body or ""), self._noted.get(found.number)
        marker = body.marker or (noted and Marker(noted.causes, tests="unknown"))
        if not marker or found.pull_request:
            return
        is_declined = found.state_reason in {"not_planned", "duplicate"}
        self.issues[found.number] = Issue(
            number=found.number,
            url=found.html_url,
            title=found.title,
            state="open" if found.state == "open" else "declined" if is_declined else "closed",
            closed_at=found.closed_at,
            marker=marker,
            body=body,
        )
