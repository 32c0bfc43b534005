"""Decide which tracker issues to open, update, close and reopen."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from msgspec.structs import replace

from opboard.analyse.model import Cause
from opboard.analyse.timeline.breaks import Break, find_breaks
from opboard.render.github.issue_body import Body, Marker
from opboard.render.github.issue_text import failing_text, fixed_text, issue_title
from opboard.render.site.site import Site

MOST_OPENED = 5  # for each run
_MOST_CAUSES = 500  # that a marker lists

Action = Literal["open", "update", "close", "reopen", "wait"]


@dataclass(frozen=True)
class Issue:
    """An issue that opboard opened."""

    number: int
    url: str
    title: str
    state: Literal["open", "closed", "declined"]
    closed_at: datetime | None
    marker: Marker
    body: Body


@dataclass(frozen=True)
class Step:
    """One thing to do on the tracker."""

    action: Action
    title: str
    failing: int
    number: int = 0  # of its issue, if it has one
    body: str = ""


def plan_issues(site: Site, issues: Sequence[Issue]) -> Iterator[Step]:
    """The steps that bring the tracker up to date. New issues come last, the largest first."""
    # A family's id can change when runs are pruned, so an issue is known by its causes.
    causes, by_family = site.board.causes, dict[str, Issue]()
    for issue in sorted(issues, key=lambda issue: (issue.state != "open", issue.number)):
        for id_ in causes.keys() & issue.marker.causes:
            by_family.setdefault(causes[id_].family, issue)
    groups: defaultdict[str, list[Cause]] = defaultdict(list)
    for cause in sorted(causes.values(), key=lambda cause: -site.run.cause_sizes.get(cause.id, 0)):
        tracked = by_family.get(cause.family)
        groups[f"#{tracked.number}" if tracked else cause.family].append(cause)
    names = {cause.id: name for name, members in groups.items() for cause in members}
    first_run = site.board.runs[0].info.id
    pruned = [
        f"#{i.number}" for i in issues if i.state == "open" and i.marker.first_run != first_run
    ]
    breaks = find_breaks(site.board, names, site.failures.drop_nulls("known")["key"], pruned)

    for issue in issues:
        name = f"#{issue.number}"
        found = breaks.pop(name, None)
        if found and (action := _action(issue, found, site.run.info.time)):
            body = _new_body(site, issue, action, groups[name], found)
            yield Step(action, issue.title, len(found.failing), issue.number, body)

    room = MOST_OPENED - sum(issue.marker.opened_for == site.run.info.id for issue in issues)
    due = [name for name, found in breaks.items() if found.has_lasted]
    for place, name in enumerate(sorted(due, key=lambda name: (-len(breaks[name].failing), name))):
        found, title = breaks[name], issue_title(groups[name])
        if place < room:
            marker = _updated(Marker((), site.run.info.id, first_run), groups[name], found)
            body = Body().rewritten(marker, failing_text(site, groups[name], found.failing))
            yield Step("open", title, len(found.failing), body=body)
        else:
            yield Step("wait", title, len(found.failing))


def _action(issue: Issue, found: Break, run_time: datetime | None) -> Action | None:
    """What to do with an issue, given what has become of its tests; None for nothing."""
    written = issue.marker.tests
    has_changed = written not in {found.fingerprint, found.fingerprint_with_lost}
    if issue.state == "open":
        if found.is_fixed:  # one that is open again after its fix was reopened by a person
            return "close" if written else None
        return "update" if found.failing and has_changed else None
    if issue.state == "declined" or not (found.has_lasted or found.has_returned):
        return None
    # A person who closes it with a fix must not see it reopened by a run from before that.
    is_later = bool(run_time and issue.closed_at and run_time > issue.closed_at)
    return "reopen" if has_changed or is_later else None


def _new_body(site: Site, issue: Issue, action: Action, causes: list[Cause], found: Break) -> str:
    """The issue's whole body after the action."""
    marker = issue.marker
    if action == "close":
        return issue.body.rewritten(replace(marker, tests=""), fixed_text(site, issue.body.own))
    if action == "reopen":
        marker = replace(marker, first_run=site.board.runs[0].info.id)
    text = failing_text(site, causes, found.failing)
    return issue.body.rewritten(_updated(marker, causes, found), text)


def _updated(marker: Marker, causes: list[Cause], found: Break) -> Marker:
    """The marker with these causes added, and with the fingerprint of the tests that now fail."""
    ids = dict.fromkeys([*marker.causes, *(cause.id for cause in causes)])
    return replace(marker, causes=tuple(ids)[:_MOST_CAUSES], tests=found.fingerprint)
