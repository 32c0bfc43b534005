"""The distinct causes of failure, and a page for each."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from opboard.analyse.ids import per_dtype
from opboard.analyse.model import DEFAULT_BACKEND, Cause
from opboard.analyse.numerics.groups import SizeGroup, by_size_within
from opboard.records import Job
from opboard.render.github.markdown import code_block
from opboard.render.site import urls
from opboard.render.site.page import Page
from opboard.render.site.site import Site
from opboard.render.site.views.charts import TREND_RUNS, Chart, count_chart
from opboard.render.site.views.listing import NOTHING, Row, listings, sizes_of
from opboard.render.text.mismatches import split
from opboard.render.text.phrases import listing, plural
from opboard.render.text.wording import clip

Tally = list[tuple[str, int]]


@dataclass(frozen=True)
class CauseRow:
    cause: Cause
    tests: int
    fallout: int
    jobs: list[Job]
    backends: Tally  # each with its failures, the most first
    ops: Tally
    dtypes: Tally
    sizes: tuple[SizeGroup, ...]
    first_seen: int  # the index of a run
    last_seen: int
    trend: Chart

    @property
    def is_current(self) -> bool:
        return bool(self.tests or self.jobs)

    @property
    def where(self) -> str:
        """A part is named only if every failure, fallout aside, has it."""
        backends = [] if [name for name, _ in self.backends] == [DEFAULT_BACKEND] else self.backends
        parts = ((self.ops, "op"), (self.dtypes, "dtype"), (backends, "backend"))
        return ", ".join(
            tally[0][0]
            if len(tally) == 1 and tally[0][1] >= self.tests - self.fallout
            else plural(len(tally), noun)
            for tally, noun in parts
            if tally
        )


def pages(site: Site) -> Iterator[Page]:
    rows = cause_rows(site, most=len(site.causes))
    if not rows:
        return
    index = {
        "current": [row for row in rows if row.is_current],
        "past": [row for row in rows if not row.is_current],
    }
    yield Page(urls.CAUSES, "causes.md", "Causes", index, tab="Causes")

    failures = site.failures.filter(pl.col("cause").is_in(list(site.causes)))
    if any(row.sizes for row in rows):  # the worst first, and fallout still last
        failures = failures.sort(
            "victim", "size", descending=[False, True], nulls_last=True, maintain_order=True
        )
    tests = listings(failures, "cause", most=300, budget=5_000)
    firsts = failures.unique("cause", keep="first", maintain_order=True)
    examples = {test["cause"]: test for test in firsts.iter_rows(named=True)}
    for row in rows:
        cause = row.cause
        data = {
            "row": row,
            "example": examples.get(cause.id),
            "tests": tests.get(cause.id, NOTHING),
            "issue": _issue_text(site, row, examples.get(cause.id)),
        }
        title = clip(cause.title, 200)
        yield Page(urls.cause(cause.id), "cause.md", title, data, kind="Cause", aliases=(cause.id,))


def cause_rows(site: Site, most: int) -> list[CauseRow]:
    ids = list(site.causes)[:most]
    failures = site.failures.filter(pl.col("cause").is_in(ids))
    # Fallout says nothing about the op or dtype that it fell on.
    direct = failures.filter(~pl.col("victim"))
    fallout = sizes_of(site.victims, "cause")
    backends = _tallies(failures, "backend")
    ops, dtypes = _tallies(direct, "op"), _tallies(per_dtype(direct), "dtype_column")
    sizes = by_size_within(direct, pl.col("cause"))
    jobs: defaultdict[str | None, list[Job]] = defaultdict(list)
    for job in site.run.jobs:
        jobs[site.run.job_causes.get(job.name)].append(job)

    runs = site.board.runs
    rows = []
    for cause in ids:
        numbers = [run.causes.get(cause, 0) for run in runs]
        seen = [index for index, number in enumerate(numbers) if number]
        known = [n if n or run.counts.tests else None for run, n in zip(runs, numbers, strict=True)]
        rows.append(
            CauseRow(
                site.board.causes[cause],
                tests=sum(number for _, number in backends[cause]),
                fallout=fallout.get(cause, 0),
                jobs=jobs[cause],
                backends=backends[cause],
                ops=ops[cause],
                dtypes=dtypes[cause],
                sizes=sizes.get(cause, ()),
                first_seen=seen[0],
                last_seen=seen[-1],
                trend=count_chart("Failures", runs[-TREND_RUNS:], known[-TREND_RUNS:]),
            )
        )
    return rows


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


def _tallies(failures: pl.DataFrame, column: str) -> defaultdict[str, Tally]:
    sizes = failures.group_by("cause", column).len().drop_nulls()
    tallies: defaultdict[str, Tally] = defaultdict(list)
    for cause, name, number in sizes.sort("len", column, descending=[True, False]).iter_rows():
        tallies[cause].append((name, number))
    return tallies
