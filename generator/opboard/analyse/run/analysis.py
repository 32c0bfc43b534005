"""Analyse one run."""

from collections.abc import Iterable, Sequence

import polars as pl
from msgspec.structs import replace

from opboard.analyse.backends.distinguishing import distinguishing_names
from opboard.analyse.backends.places import needs_evidence
from opboard.analyse.causes import find_causes, find_families
from opboard.analyse.completeness import within_run
from opboard.analyse.completeness.events import once_each, with_load_errors
from opboard.analyse.counting import IS_FAILING, count, largest_first
from opboard.analyse.ids.remembered import TEST
from opboard.analyse.model import Cause, Run
from opboard.analyse.numerics.mismatches import find_mismatches
from opboard.analyse.run.assembly import Assembly
from opboard.analyse.run.fallout import find_fallout
from opboard.columns import NAMES
from opboard.read.reading import Reading
from opboard.records import FAILING, Job, Problem, RunInfo
from opboard.settings import Settings

CAUSE_INPUT = ("message", "trace", "classname", "name", "op", "dtype")


def analyse_run(info: RunInfo, parts: Assembly, settings: Settings) -> Run:
    """The run, its tests not yet sorted."""
    facts, places, rows = parts.facts, parts.places, parts.rows
    tests, causes = _with_causes(parts.tests, settings)

    backends = order_backends(tests["backend"].unique(), settings)
    if len(backends) == 1:  # it may come from the ids, which a path knows nothing of
        places = {path: p._replace(backend=p.backend or backends[0]) for path, p in places.items()}
    sources = [
        replace(source, origin=within_run.placed(source.origin, places[source.path]))
        for source in facts.sources
    ]
    problems = [
        replace(problem, origin=within_run.placed(problem.origin, places[problem.source]))
        for problem in facts.problems
    ]
    problems += [
        *within_run.absent_backends(backends, settings),
        *within_run.absent_shards(sources, problems, settings),
        *within_run.too_few_files(tests, settings),
    ]
    if tests.is_empty() and not problems:
        problems.append(Problem(code="no-results", reason="input", source=info.id))

    problems = once_each(within_run.with_backends_of_their_tests(problems, rows))
    problems = with_load_errors(problems, tests, causes)
    tests, fallouts = find_fallout(tests, causes)
    job_causes, causes_of_jobs = _job_causes(facts.jobs, settings)
    causes = causes_of_jobs | causes if causes_of_jobs else causes
    failures = pl.concat([tests["cause"], pl.Series(list(job_causes.values()), dtype=pl.String)])
    ids, sizes = (column.to_list() for column in largest_first(failures))
    causes = {cause.id: cause for cause in map(causes.__getitem__, ids)}
    return Run(
        info=info,
        tests=tests.with_columns(owners=pl.lit([], NAMES)),
        counts=count(tests),
        backends=backends,
        sources=tuple(sources),
        problems=tuple(problems),
        jobs=facts.jobs,
        job_causes=job_causes,
        totals=facts.totals,
        environment=facts.environment,
        environments=parts.environments,
        causes=find_families(causes, {}),
        cause_sizes=dict(zip(causes, sizes, strict=True)),
        fallouts=fallouts,
    )


def names_that_distinguish(readings: Sequence[Reading], settings: Settings) -> frozenset[str]:
    """The names in one run's paths that tell apart runs of the same tests."""
    if not needs_evidence(
        {s.path for reading in readings for s in reading.facts.sources}, settings
    ):
        return frozenset()
    tests = [reading.results.select("source", test=TEST) for reading in readings]
    return distinguishing_names(pl.concat(tests))


def order_backends(names: Iterable[str], settings: Settings) -> tuple[str, ...]:
    """Those that the settings list, in that order, then the others by name."""
    rank = {backend.name: index for index, backend in enumerate(settings.backends)}
    return tuple(sorted(names, key=lambda name: (rank.get(name, len(rank)), name)))


def _with_causes(tests: pl.DataFrame, settings: Settings) -> tuple[pl.DataFrame, dict[str, Cause]]:
    retried = pl.col("flaky") & pl.any_horizontal(pl.col("message", "trace").is_not_null())
    rows = tests.select(IS_FAILING | retried).to_series().arg_true()
    failures = tests.select(CAUSE_INPUT)[rows]
    found, causes = find_causes(failures, settings)
    indexes = pl.repeat(None, tests.height, dtype=pl.UInt32, eager=True)
    indexes = indexes.scatter(rows, pl.int_range(len(rows), eager=True))
    cause, mismatch = found.gather(indexes), find_mismatches(failures).gather(indexes)
    return tests.with_columns(
        cause=pl.when(IS_FAILING).then(cause),
        retried_cause=pl.when("flaky").then(cause),
        mismatch=mismatch,
        size=pl.when(IS_FAILING).then(mismatch.struct.field("size")),
    ), causes


def _job_causes(jobs: Sequence[Job], settings: Settings) -> tuple[dict[str, str], dict[str, Cause]]:
    failed = [job for job in jobs if job.status in FAILING and job.message]
    if not failed:
        return {}, {}
    rows = [{"message": job.message} for job in failed]
    found, causes = find_causes(pl.DataFrame(rows, dict.fromkeys(CAUSE_INPUT, pl.String)), settings)
    return {job.name: cause for job, cause in zip(failed, found, strict=True)}, causes
