"""Decide which tracker issues to open, update, close and reopen."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import polars as pl
from msgspec.structs import replace

from opboard.analyse.causes import family_title
from opboard.analyse.model import Cause
from opboard.analyse.owners import ranked_owners
from opboard.analyse.timeline.breaks import PASSES_TO_CLOSE, Break, find_breaks
from opboard.render.github.issue_body import Body, Marker
from opboard.render.github.markdown import clip, code
from opboard.render.site.issue import issue_text
from opboard.render.site.site import Site
from opboard.render.site.views.causes import cause_rows, failures_in
from opboard.render.text.phrases import listing

MOST_OPENED = 5  # for each run
_MOST_CAUSES = 500  # that a marker lists

Action = Literal["open", "update", "close", "reopen", "wait"]


@dataclass(frozen=True)
class Issue:
    """One that opboard opened."""

    number: int
    url: str
    title: str
    state: Literal["open", "closed", "declined"]
    closed_at: datetime | None
    marker: Marker
    body: Body


@dataclass(frozen=True)
class Step:
    action: Action
    title: str
    failing: int
    number: int = 0  # of its issue, if it has one
    body: str = ""


def plan_issues(site: Site, issues: Sequence[Issue]) -> Iterator[Step]:
    """New issues come last, the largest first."""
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
        found = breaks.pop(f"#{issue.number}", None)
        if found and (action := _action(issue, found, site.run.info.time)):
            if action == "close":
                marker, text = replace(issue.marker, tests=""), _fixed(site, issue.body.own)
            else:
                marker = (
                    replace(issue.marker, first_run=first_run)
                    if action == "reopen"
                    else issue.marker
                )
                marker, text = _about(site, groups[f"#{issue.number}"], found, marker)
            body = issue.body.rewritten(marker, text)
            yield Step(action, issue.title, len(found.failing), issue.number, body)

    room = MOST_OPENED - sum(issue.marker.opened_for == site.run.info.id for issue in issues)
    due = [name for name, found in breaks.items() if found.has_lasted]
    for place, name in enumerate(sorted(due, key=lambda name: (-len(breaks[name].failing), name))):
        found = breaks[name]
        title = clip(family_title(groups[name]), 120).replace("@", "@\u200b")
        if place < room:
            marker, text = _about(
                site, groups[name], found, Marker((), site.run.info.id, first_run)
            )
            yield Step("open", title, len(found.failing), body=Body().rewritten(marker, text))
        else:
            yield Step("wait", title, len(found.failing))


def _action(issue: Issue, found: Break, run_time: datetime | None) -> Action | None:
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


def _about(site: Site, causes: list[Cause], found: Break, marker: Marker) -> tuple[Marker, str]:
    """The marker and the text for causes that fail in the latest run."""
    group = {site.family_name(causes[0].family) or causes[0].id: causes}
    is_broken = pl.col("key").is_in(pl.Series(found.failing, dtype=pl.UInt64).implode())
    failures = failures_in(site, group).filter(is_broken | pl.col("victim"))
    (row,) = cause_rows(site, group, failures)
    owners = [code(name) for name in ranked_owners(failures.filter(is_broken))]
    parts = (
        issue_text(site, row),
        owners and f"Owners: {listing(owners, 10)}",
        "opboard keeps this text up to date. Close the issue as not planned to stop that.",
    )
    ids = (*dict.fromkeys([*marker.causes, *(cause.id for cause in causes)]),)[:_MOST_CAUSES]
    text = "\n\n".join(part for part in parts if part)
    return replace(marker, causes=ids, tests=found.fingerprint), text


def _fixed(site: Site, text: str) -> str:
    run = code(site.run.info.id)
    return f"**Fixed:** by run {run}, these tests had passed in {PASSES_TO_CLOSE} runs.\n{text}"
