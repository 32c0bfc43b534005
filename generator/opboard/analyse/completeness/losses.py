"""What only an earlier run shows to be lost: a backend, shard, file, suite or mass of tests."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

import polars as pl
from msgspec.structs import replace

from opboard.analyse.completeness.within_run import lost_backend, lost_shard
from opboard.analyse.counting import IS_FAILING, IS_PASSING
from opboard.analyse.model import DEFAULT_BACKEND, OWN_CLASS, Run
from opboard.analyse.run.same_names import stem
from opboard.analyse.timeline.letters import LOSS_MEMORY
from opboard.records import FAILING, PASSING, Origin, Problem
from opboard.settings import Settings

# Tests come and go. When this many vanish, and this share of their backend, something stopped.
MASS = 10
MASS_SHARE = 0.2
# After `pytest -x` meets a failure, xdist's other workers still finish what they were given.
LAST_TESTS = 50
# A backend that has lost its device still runs the few tests that need none.
IDLE_SHARE = 0.02
# Runs that start closer together may have reports of the same time by chance.
ANOTHER_RUN = timedelta(minutes=10)


@dataclass(frozen=True)
class Losses:
    problems: tuple[Problem, ...]  # the run's own and the losses, each with what it cost
    lost: pl.Series  # the keys of the absent tests that those account for
    vanished: pl.DataFrame  # the tests that left with this run for no reason that we can see


class Group(NamedTuple):
    """Absent tests that ran together."""

    backend: str
    config: str
    suite: str
    source: str
    job: str | None
    shard: int | None


def find_losses(
    present: pl.DataFrame, absent: pl.DataFrame, head: Run, settings: Settings
) -> Losses:
    """`present` and `absent` are what `baseline.pair` gives for `head`."""
    problems = (*head.problems, *_left_behind(present), *_idle_backends(present))
    absent = absent.filter((pl.col("age") == 0) | (pl.col("lost") & (pl.col("age") < LOSS_MEMORY)))
    if settings.expected.backends:
        absent = absent.filter(
            pl.col("backend").is_in([*settings.expected.backends, *head.backends])
        )
    if absent.is_empty():
        return Losses(problems, absent["key"], absent)

    absent = _without_renamed(absent, present)
    judge = Judge(present, absent, head)
    known = {place: problem for problem in head.problems for place in _places_of(problem)}
    sizes = absent.group_by(Group._fields).len().sort(Group._fields)
    groups = {Group(*fields): size for *fields, size in sizes.iter_rows()}
    reasons = {
        group: next((known[p] for p in _places_in(group) if p in known), None) or judge.loss(group)
        for group in groups
    }
    masses = judge.masses({group: groups[group] for group in groups if not reasons[group]})
    explained = [reasons[group] or masses.get(group.backend) for group in groups]

    costs: Counter[Problem] = Counter()
    for problem, size in zip(explained, groups.values(), strict=True):
        if problem:
            costs[problem] += size
    flags = sizes.with_columns(explained=pl.Series(map(bool, explained), dtype=pl.Boolean))
    absent = absent.join(flags, on=Group._fields, nulls_equal=True)
    return Losses(
        tuple(
            replace(problem, never_ran=problem.never_ran or costs[problem])
            for problem in dict.fromkeys((*problems, *costs))
        ),
        absent.filter("explained")["key"],
        absent.filter(~pl.col("explained"), age=0),
    )


class Judge:
    """Tells a loss from tests that were deleted, by what else of their surroundings is there."""

    def __init__(self, present: pl.DataFrame, absent: pl.DataFrame, head: Run) -> None:
        self.backends = head.backends
        self.sizes = present.group_by("backend").agg(
            tests=pl.len(),
            added=pl.col("old_source").null_count(),
            files=pl.col("source").n_unique(),
            old_files=pl.col("old_source").filter(pl.col("age") == 0).n_unique(),
        )
        self.suites = set(present.select("backend", "config", "suite").unique().iter_rows())
        self.shards = set(present.select("backend", "config", "shard").unique().iter_rows())
        touched = present.filter(pl.col("old_source").is_in(absent["source"].unique().implode()))
        survivors = touched.group_by(source="old_source").agg(
            last=pl.col("old_position").max(),
            kept=pl.len(),
            together=pl.col("source").n_unique() == 1,  # not dealt out afresh to other shards
            ends_failing=IS_FAILING.sort_by("old_position").last(),
            fails_only_late=pl.col("position").filter(IS_FAILING).min()
            > pl.col("position").max().cast(pl.Int64) - LAST_TESTS,
            goes_on=pl.col("source").is_in(_ending_with_new_tests(present).implode()).any(),
        )
        self.files = set(survivors["source"])
        position, gone = pl.col("position"), pl.col("gone")
        tails = absent.group_by("source").agg(
            start=position.min(), end=position.max(), gone=pl.len()
        )
        # Parallel workers never finish in quite the same order, so a tail may have gaps.
        is_tail = (pl.col("end") > pl.col("last")) & (2 * gone > pl.col("end") - pl.col("start"))
        large = gone >= MASS_SHARE * pl.col("kept")
        stopped = tails.join(survivors, on="source").filter(
            "together",
            ~pl.col("goes_on"),
            is_tail,
            pl.col("ends_failing") | ((gone >= MASS) & (large | pl.col("fails_only_late"))),
        )
        self.stopped_files = set(stopped["source"])

    def loss(self, group: Group) -> Problem | None:
        # Beside real backends, the default one holds only the odd test that names none.
        if group.backend not in (*self.backends, DEFAULT_BACKEND):
            return lost_backend(group.backend)
        origin = Origin(backend=group.backend, config=group.config)
        file_is_gone = group.source not in self.files
        shard = (group.backend, group.config, group.shard)
        if file_is_gone and group.shard is not None and shard not in self.shards:
            return lost_shard(replace(origin, shard=group.shard))
        if (group.backend, group.config, group.suite) not in self.suites:
            return Problem(
                code="lost-suite",
                reason="" if group.suite else "unnamed",
                source=group.suite or group.backend,
                suite=group.suite,
                origin=origin,
            )
        if file_is_gone or group.source in self.stopped_files:
            code = "lost-file" if file_is_gone else "shorter-file"
            return Problem(code=code, source=group.source, origin=origin)
        return None

    def masses(self, unexplained: dict[Group, int]) -> dict[str, Problem]:
        """By backend. Where tests move between shards, a lost shard takes a few from every file."""
        gone: Counter[str] = Counter()
        for group, size in unexplained.items():
            gone[group.backend] += size
        problems = {}
        for backend, tests, added, files, old_files in self.sizes.iter_rows():
            fewer, origin = gone[backend] - added, Origin(backend=backend)
            a_file_short = files < old_files and fewer >= tests / files / 2
            if a_file_short or fewer >= max(MASS, MASS_SHARE * (tests + fewer)):
                problem = Problem(code="fewer-tests", source=backend, origin=origin)
                if a_file_short:
                    problem = replace(problem, reason="files", expected=old_files, found=files)
                problems[backend] = problem
        return problems


def _ending_with_new_tests(present: pl.DataFrame) -> pl.Series:
    """The files that cannot have stopped where their old tests do."""
    is_new = pl.col("old_source").is_null()
    last = present.group_by("source").agg(is_new.get(pl.col("position").arg_max()).alias("is_new"))
    return last.filter("is_new")["source"]


def _left_behind(present: pl.DataFrame) -> Iterator[Problem]:
    """A folder that is used again still holds the report of a job that wrote none."""
    now, before = pl.col("report_time"), pl.col("old_report_time")
    is_old = (now == before) & (now.max() >= before.max() + ANOTHER_RUN)
    for path in present.select(pl.col("source").filter(is_old).unique().sort()).to_series():
        yield Problem(code="leftover-report", source=path)


def _idle_backends(present: pl.DataFrame) -> Iterator[Problem]:
    """A runner that loses its GPU skips everything, and its report looks whole."""
    owner = ("backend", "config")
    outcomes = present.select(*owner, "status", "ran_status", "ran_age")
    ran_lately = pl.col("ran_status").is_in(PASSING) & (pl.col("ran_age") < LOSS_MEMORY)
    stopped = outcomes.filter(ran_lately, status="skipped").group_by(owner).len().sort(owner)
    for backend, config, number in stopped.filter(pl.col("len") >= MASS).iter_rows():
        ran = outcomes.filter(IS_PASSING | IS_FAILING, backend=backend, config=config).height
        if ran > IDLE_SHARE * number:
            continue
        origin, reason = Origin(backend=backend, config=config), "nearly" if ran else ""
        yield Problem(code="all-skipped", reason=reason, source=backend, origin=origin)


def _without_renamed(absent: pl.DataFrame, present: pl.DataFrame) -> pl.DataFrame:
    """A renamed module or class has lost nothing, unless a failure went with the old name."""
    added = present.filter(pl.col("old_source").is_null()).with_columns(OWN_CLASS, fails=IS_FAILING)
    absent = absent.with_columns(OWN_CLASS, fails=pl.col("seen_status").is_in(FAILING))
    for kept in ("own_class", "suite"):
        same = ["backend", "config", "name", kept]
        twins = pl.concat([added.select(*same, "fails"), added.select(*same, fails=False)])
        absent = absent.join(twins, on=[*same, "fails"], how="anti")
    return absent


def _places_of(problem: Problem) -> Iterator[Hashable]:
    """The ways in which a problem says where its tests were."""
    origin = problem.origin
    if origin.job:
        yield "job", origin.job
    if origin.shard is not None and not problem.suite:
        yield "shard", origin.backend, origin.shard
    if problem.suite:
        yield "suite", origin.backend, problem.suite
    else:
        yield "file", _below_top(problem.source)


def _places_in(group: Group) -> Iterator[Hashable]:
    yield "job", group.job
    for backend in (group.backend, ""):
        yield "shard", backend, group.shard
        yield "suite", backend, group.suite
    yield "file", _below_top(group.source)


def _below_top(path: str) -> str:
    """A file's name from night to night, whatever each night's own folder is called."""
    top, _, below = stem(path).partition("/")
    return below if "/" in below else f"{top}/{below}"
