"""A row for each cause, or for each family of causes."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import polars as pl
from msgspec.structs import replace

from opboard.analyse.causes import family_title
from opboard.analyse.ids import per_dtype
from opboard.analyse.model import DEFAULT_BACKEND, Cause
from opboard.analyse.numerics.groups import SizeGroup, by_size_within
from opboard.records import Job
from opboard.render.site.site import Site
from opboard.render.site.views.charts import Chart, failures_chart
from opboard.render.site.views.listing import Row, sizes_of
from opboard.render.text.phrases import plural

Tally = list[tuple[str, int]]
# Causes by the name of their page, which is a cause's id or `urls.family_name`.
Groups = Mapping[str, Sequence[Cause]]


@dataclass(frozen=True)
class CauseRow:
    cause: Cause  # for a family, with its page's name as the id, and its template as the title
    members: list[tuple[Cause, int]]  # a family's causes, each with its failures now
    tests: int  # that fail now; the tallies of a cause with none are those of its last run
    not_run: int  # tests that last failed with it, and did not run in the latest run
    fallout: int
    example: Row | None  # the failure that is surest to happen again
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
        """The ops, dtypes and backends: by name if all failures share one, else by number."""
        backends = [] if [name for name, _ in self.backends] == [DEFAULT_BACKEND] else self.backends
        parts = ((self.ops, "op"), (self.dtypes, "dtype"), (backends, "backend"))
        return ", ".join(
            tally[0][0]
            if len(tally) == 1 and tally[0][1] >= self.tests - self.fallout
            else plural(len(tally), noun)
            for tally, noun in parts
            if tally
        )


def by_family(site: Site, most: int | None = None) -> Groups:
    """The families, and the causes that are in none, those with the most failures now first."""
    causes, now = site.board.causes, site.run.cause_sizes
    alone = {id_: [causes[id_]] for id_ in site.causes if not site.family_name(causes[id_].family)}
    groups = {**site.families, **alone}
    ranked = sorted(groups, key=lambda name: -sum(now.get(cause.id, 0) for cause in groups[name]))
    return {name: groups[name] for name in ranked[:most]}


def failures_in(site: Site, groups: Groups) -> pl.DataFrame:
    """The failures of these causes, each with the name of its `group`.

    A group that the latest run lacks has those of its last run, with that as their `run`.
    """
    names, now = _names_by_cause(groups), site.run.cause_sizes
    current = {name for cause, name in names.items() if cause in now}
    gone = [cause for cause, name in names.items() if name not in current]
    failures = site.failures.filter(pl.col("cause").is_in(list(names)))
    if gone:
        past = site.past_failures.filter(pl.col("cause").is_in(gone))
        failures = pl.concat([failures, past], how="diagonal_relaxed")
    return failures.with_columns(
        group=pl.col("cause").replace_strict(names, return_dtype=pl.String)
    )


def cause_rows(site: Site, groups: Groups, failures: pl.DataFrame | None = None) -> list[CauseRow]:
    """A row for each group, in the same order. `failures` can narrow those of `failures_in`."""
    failures = failures_in(site, groups) if failures is None else failures
    # Fallout says nothing about the op or dtype that it fell on.
    direct = failures.filter(~pl.col("victim"))
    fallout = sizes_of(failures.filter("victim"), "group")
    backends, ops = _tallies(failures, "backend"), _tallies(direct, "op")
    dtypes = _tallies(per_dtype(direct.select("group", "dtype_column")), "dtype_column")
    sizes = by_size_within(direct, pl.col("group"))
    examples = _examples(failures)
    names = _names_by_cause(groups)
    jobs: defaultdict[str | None, list[Job]] = defaultdict(list)
    for job in site.run.jobs:
        jobs[names.get(site.run.job_causes.get(job.name, ""))].append(job)

    runs, rows = site.board.runs, []
    for name, causes in groups.items():
        ids = {cause.id for cause in causes}
        numbers = [sum(run.causes[id_] for id_ in run.causes.keys() & ids) for run in runs]
        seen = [index for index, number in enumerate(numbers) if number]
        idle = [sum(run.not_run[id_] for id_ in run.not_run.keys() & ids) for run in runs]
        members = [(cause, site.run.cause_sizes.get(cause.id, 0)) for cause in causes]
        rows.append(
            CauseRow(
                replace(causes[0], id=name, title=family_title(causes)),
                members=members if len(members) > 1 else [],
                tests=sum(number for _, number in backends[name]) if numbers[-1] else 0,
                not_run=idle[-1],
                fallout=fallout.get(name, 0) if numbers[-1] else 0,
                example=examples.get(name),
                jobs=jobs[name],
                backends=backends[name],
                ops=ops[name],
                dtypes=dtypes[name],
                sizes=sizes.get(name, ()),
                first_seen=seen[0],
                last_seen=seen[-1],
                trend=failures_chart(runs, numbers, idle),
            )
        )
    return rows


def _examples(failures: pl.DataFrame) -> dict[str, Row]:
    """Of each group, the worst failure that is neither fallout nor of a flaky test."""
    best = (
        failures.select("group", "victim", "size", "unsteady")
        .with_row_index()
        .sort(
            "victim",
            "unsteady",
            "size",
            "index",
            descending=[False, False, True, False],
            nulls_last=True,
        )
        .unique("group", keep="first")
    )
    return {test["group"]: test for test in failures[best["index"]].iter_rows(named=True)}


def _names_by_cause(groups: Groups) -> dict[str, str]:
    return {cause.id: name for name, causes in groups.items() for cause in causes}


def _tallies(failures: pl.DataFrame, column: str) -> defaultdict[str, Tally]:
    sizes = failures.group_by("group", column).len().drop_nulls()
    tallies: defaultdict[str, Tally] = defaultdict(list)
    for group, name, number in sizes.sort("len", column, descending=[True, False]).iter_rows():
        tallies[group].append((name, number))
    return tallies
