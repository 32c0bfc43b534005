"""The causes of failure by family, and a page for each family and each cause."""

from collections.abc import Iterator, Sequence

from opboard.analyse.causes import count_causes
from opboard.render.github.markdown import code_block
from opboard.render.site import urls
from opboard.render.site.page import Page
from opboard.render.site.site import Site
from opboard.render.site.views.causes import CauseRow, Groups, by_family, cause_rows, failures_in
from opboard.render.site.views.listing import NOTHING, Row, listings
from opboard.render.text.findings import causes_in_families
from opboard.render.text.mismatches import split
from opboard.render.text.phrases import listing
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
        "past": [row for row in rows if not row.is_current],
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
    firsts = failures.unique("group", keep="first", maintain_order=True)
    examples = {test["group"]: test for test in firsts.iter_rows(named=True)}
    for row in rows:
        name, kind = row.cause.id, "Family of causes" if row.members else "Cause"
        data = {
            "row": row,
            "example": examples.get(name),
            "tests": tests.get(name, NOTHING),
            "issue": _issue_text(site, row, examples.get(name)),
        }
        title = clip(row.cause.title, 200)
        yield Page(urls.cause(name), "cause.md", title, data, kind=kind, aliases=(name,))


def _issue_text(site: Site, row: CauseRow, example: Row | None) -> str:
    """Markdown for an issue tracker. Users' text is in code blocks, where it mentions nobody."""
    facts = {
        "Tests": f"{row.tests:,}" if row.tests else "",
        "Of which": split(row.sizes),
        "Jobs": listing([job.name for job in row.jobs], 5),
        "Backends": listing([name for name, _ in row.backends], 12),
        "Dtypes": listing([name for name, _ in row.dtypes], 12),
        "Ops": listing([name for name, _ in row.ops], 12),
        "First seen": site.board.runs[row.first_seen].info.id,
        "Latest run": site.run.info.id + ("" if site.run.complete else " (incomplete)"),
        "Commit": site.run.info.commit,
    }
    message = example["message"] if example else next((job.message for job in row.jobs), "")
    sections = {
        "Error": clip(message, 2_000) or row.cause.title,
        "Where": "\n".join(f"{label}: {value}" for label, value in facts.items() if value),
        "To reproduce": site.rerun(example) if example else "",
    }
    parts = [f"### {title}\n\n{code_block([text])}" for title, text in sections.items() if text]
    if site.settings.site_url:
        parts.append(f"{site.settings.site_url.rstrip('/')}/{urls.cause(row.cause.id)}")
    return "\n\n".join(parts)
