"""The causes of failure by family, and a page for each family and each cause."""

from collections.abc import Iterator, Sequence

from opboard.analyse.causes import count_causes
from opboard.render.site import urls
from opboard.render.site.issue import issue_text
from opboard.render.site.page import Page
from opboard.render.site.site import Site
from opboard.render.site.views.causes import CauseRow, Groups, by_family, cause_rows, failures_in
from opboard.render.site.views.listing import NOTHING, listings
from opboard.render.text.findings import causes_in_families
from opboard.render.text.wording import clip


def pages(site: Site) -> Iterator[Page]:
    groups = by_family(site)
    if not groups:
        return
    rows = cause_rows(site, groups)
    current = [row for row in rows if row.is_current]
    shown = sum(sum(bool(now) for _, now in row.members) or 1 for row in current)
    index = {
        "current": current,
        "not_run": [row for row in rows if not row.is_current and row.not_run],
        "past": [row for row in rows if not row.is_current and not row.not_run],
        "causes_phrase": causes_in_families(count_causes(site.run.causes.values())),
        "left_out": len(site.run.causes) - shown,
    }
    yield Page(urls.CAUSES, "causes.md", "Causes", index, tab="Causes")
    yield from _pages(site, groups, rows)
    members = {id_: [site.board.causes[id_]] for id_ in site.causes if id_ not in groups}
    if members:
        yield from _pages(site, members, cause_rows(site, members))


def _pages(site: Site, groups: Groups, rows: Sequence[CauseRow]) -> Iterator[Page]:
    failures = failures_in(site, groups)
    if any(row.sizes for row in rows):  # the worst first, and fallout still last
        failures = failures.sort(
            "victim", "size", descending=[False, True], nulls_last=True, maintain_order=True
        )
    tests = listings(failures, "group", most=300, budget=5_000)
    for row in rows:
        name, kind = row.cause.id, "Family of causes" if row.members else "Cause"
        data = {
            "row": row,
            "example": row.example,
            "tests": tests.get(name, NOTHING),
            "issue": issue_text(site, row) if row.is_current else "",
        }
        title = clip(row.cause.title, 200)
        yield Page(urls.cause(name), "cause.md", title, data, kind=kind, aliases=(name,))
