"""What one run, by itself, shows to be absent."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import inf
from posixpath import dirname

import polars as pl
from msgspec.structs import replace

from opboard.analyse.backends.places import Place
from opboard.analyse.counting import IS_FAILING
from opboard.analyse.node_ids import IS_WHOLE_SUITE
from opboard.analyse.run.same_names import stem
from opboard.problems import QUOTED, WHOLE_SESSION
from opboard.records import Facts, Origin, Problem, Source
from opboard.settings import Settings

# Past this many, the numbers are ids or dates rather than a count of shards.
MOST_SHARDS = 4096


def superseded_problems(facts: Facts) -> set[Problem]:
    """Those of an attempt whose job, or file, ran again."""
    if not facts.problems:
        return set()
    latest: dict[str, int] = defaultdict(int)
    for name, attempt in (
        *((s.origin.job or stem(s.path), s.origin.attempt) for s in facts.sources),
        *((job.name, job.attempt) for job in facts.jobs),
        *((p.origin.job or stem(p.source), p.origin.attempt) for p in facts.problems),
    ):
        latest[name] = max(latest[name], attempt)
    return {p for p in facts.problems if p.origin.attempt < latest[p.origin.job or stem(p.source)]}


def logs_covered_by_reports(facts: Facts, rows: pl.DataFrame) -> dict[str, set[str]]:
    """The logs that name only some of their tests, each with the reports that name them all."""
    partial = {problem.source for problem in facts.problems if problem.kind == "partial"}
    reports = {source.path for source in facts.sources if source.format != "log"}
    if not partial or not reports:
        return {}
    reported = rows.filter(~pl.col("from_log"))
    logged = rows.filter("from_log")
    unreported = set(logged.join(reported, on="key", how="anti")["source"])
    # A log's total may leave out the modules that failed to load.
    slack = reported.select(IS_WHOLE_SUITE.sum()).item()
    sizes = Counter(dict(reported["source"].value_counts().iter_rows()))
    totals = {total.source: total.counts for total in facts.totals}
    stems = {stem(path): path for path in reports}
    named = set(logged["source"])

    covered = {}
    for log in partial - reports - unreported:
        counts, twin = totals.get(log, {}), stems.get(stem(log))
        beside = {path for path in sizes if dirname(path) == dirname(log)}
        total = counts.get("tests") or inf
        groups = (*({path} for path in beside), beside, set(sizes))
        fits = [
            group for group in groups if 0 <= sum(map(sizes.__getitem__, group)) - total <= slack
        ]
        # A total may count a test twice, as failed and as an error, but never a pass.
        if twin and sizes[twin] >= counts.get("passed", 0):
            covered[log] = {twin}
        elif fits:
            covered[log] = fits[0]
        elif log in named and log not in totals:
            covered[log] = set()
    return covered


def finished_sources(facts: Facts, rows: pl.DataFrame, covered: dict[str, set[str]]) -> set[str]:
    """The logs that show their tests to have run to the end, and the reports of those tests.

    pytest's report log shows every stop but one by `-x`, after which its last test is a failure.
    """
    stopped = {
        p.source for p in facts.problems if p.kind in {"cut", "died"} or p.code == "failures-only"
    }
    formats = {s.path: s.format for s in facts.sources if s.format in {"log", "report-log"}}
    if not (logs := formats.keys() - stopped):
        return logs
    places = rows.select("key", "source", "position", fails=IS_FAILING)
    last = places.group_by("source").agg(pl.col("key", "fails").get(pl.col("position").arg_max()))
    logs -= {path for path in last.filter("fails")["source"] if formats.get(path) == "report-log"}
    logged = places.filter(pl.col("source").is_in(logs))["key"]
    ending_alike = last.filter(pl.col("key").is_in(logged.implode()))["source"]
    return logs.union(ending_alike, *(covered.get(log, ()) for log in logs))


def placed(origin: Origin, place: Place) -> Origin:
    """What was declared about a file, completed by what its path says."""
    return replace(
        origin,
        backend=origin.backend or place.backend or "",
        config=origin.config or place.config or "",
        shard=place.shard if origin.shard is None else origin.shard,
        shards=origin.shards or place.shards,
    )


def with_backends_of_their_tests(problems: list[Problem], rows: pl.DataFrame) -> list[Problem]:
    """A file's own tests know its backend better than its path does. It may have several."""
    if not problems:
        return []
    theirs = rows.filter(pl.col("source").is_in([problem.source for problem in problems]))
    backend = pl.col("backend")
    sole = pl.when(backend.n_unique() == 1).then(backend.first()).otherwise(pl.lit(""))
    backends = dict(theirs.group_by("source").agg(sole).iter_rows())
    return [
        replace(p, origin=replace(p.origin, backend=backends.get(p.source, p.origin.backend)))
        for p in problems
    ]


def once_each(problems: Sequence[Problem]) -> list[Problem]:
    """The problems, with one for each event, though several files or releases may tell of it."""
    coded = {(p.kind, p.source) for p in problems if p.code != QUOTED}
    # pytest stops before its first test when a module fails to load.
    loads = {p.source: _event(p) for p in problems if p.code == "load-failure"}
    distinct: dict[Problem, Problem] = {}
    unrun: Counter[Problem] = Counter()
    for p in problems:
        if p.code == "stopped-early" and not p.found and p.source in loads:
            unrun[loads[p.source]] += p.never_ran
        elif p.code != QUOTED or (p.kind, p.source) not in coded:
            distinct.setdefault(_event(p), p)
    return [
        replace(p, reason=WHOLE_SESSION, never_ran=unrun[event]) if event in unrun else p
        for event, p in distinct.items()
    ]


def _event(problem: Problem) -> Problem:
    """What is the same in a report and its log, and in every shard, for one failure to load."""
    if problem.kind != "load":
        return problem
    origin = Origin(backend=problem.origin.backend, config=problem.origin.config)
    return replace(problem, source="", suite="", origin=origin)


def absent_backends(backends: Sequence[str], settings: Settings) -> Iterator[Problem]:
    shards = settings.expected.shards
    with_shards = [name for name in shards if shards[name]] if isinstance(shards, dict) else []
    for name in dict.fromkeys([*settings.expected.backends, *with_shards]):
        if name not in backends:
            yield lost_backend(name)


def lost_backend(name: str) -> Problem:
    return Problem(code="lost-backend", reason="expected", source=name, origin=Origin(backend=name))


def absent_shards(
    sources: Sequence[Source], problems: Sequence[Problem], settings: Settings
) -> Iterator[Problem]:
    """Shards that are expected, announced by "N of M", or skipped in the numbering."""
    groups: dict[tuple[str, str, int | None], set[int]] = defaultdict(set)
    for origin in (source.origin for source in sources):
        if origin.shard is not None:
            groups[origin.backend, origin.config, origin.shards].add(origin.shard)
    every = [number for numbers in groups.values() for number in numbers]
    if len(groups) > 1 and len(every) == len(set(every)) and not settings.expected.shards:
        # No number occurs twice, so the backends share one series.
        groups = {("", "", max((key[2] or 0 for key in groups), default=0)): set(every)}
    # A shard that a problem tells of needs no second one, even if its job names no backend.
    named = {backend for backend, _, _ in groups}
    told = {
        (p.origin.backend if p.origin.backend in named else None, p.origin.shard) for p in problems
    }
    from_zero = [numbers for numbers in groups.values() if 0 in numbers]

    for (backend, configuration, announced), numbers in groups.items():
        wanted = settings.expected.shards
        total = (wanted.get(backend) if isinstance(wanted, dict) else wanted) or announced
        first = 0 if from_zero and {n - 1 for n in numbers} not in from_zero else 1
        if total:
            start = 0 if 0 in numbers else 1 if total in numbers else first
            expected = range(start, start + min(total, MOST_SHARDS))
        elif len(every) > 1:
            expected = range(first, max(numbers) if max(numbers) < MOST_SHARDS else 0)
        else:
            continue  # one shard given alone claims nothing about the others
        for shard in expected:
            if shard not in numbers and not told & {(backend, shard), (None, shard)}:
                yield lost_shard(Origin(backend=backend, config=configuration, shard=shard))


def lost_shard(origin: Origin) -> Problem:
    return Problem(code="lost-shard", source=f"shard {origin.shard}", origin=origin)


def too_few_files(tests: pl.DataFrame, settings: Settings) -> Iterator[Problem]:
    """Where shards are expected but carry no numbers, count the files."""
    wanted = settings.expected.shards
    if not wanted:
        return
    unnumbered = tests.filter(pl.col("shard").is_null().all().over("backend"))
    files = unnumbered.group_by("backend").agg(pl.col("source").unique().sort()).sort("backend")
    for backend, paths in files.iter_rows():
        total = wanted.get(backend, 0) if isinstance(wanted, dict) else wanted
        if (found := len({stem(path) for path in paths})) < total:
            yield Problem(
                code="lost-shard",
                reason="count",
                expected=total,
                found=found,
                source=backend,
                origin=Origin(backend=backend),
            )
