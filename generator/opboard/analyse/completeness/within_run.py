"""What one run, by itself, shows to be absent."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import polars as pl
from msgspec.structs import replace

from opboard.analyse.backends.places import Place
from opboard.analyse.run.same_names import stem
from opboard.records import Facts, Origin, Problem, Source
from opboard.settings import Settings

# Past this many, the numbers are ids or dates rather than a count of shards.
MOST_SHARDS = 4096


def superseded_problems(facts: Facts) -> set[Problem]:
    """The problems of an attempt whose job, or file, ran again."""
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
    """The problems, each with the backend of its file's tests, or none if those have several."""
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
    # A shard that has a problem already gets no second, even if its job names no backend.
    named = {backend for backend, _, _ in groups}
    reported = {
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
            if shard not in numbers and not reported & {(backend, shard), (None, shard)}:
                yield lost_shard(Origin(backend=backend, config=configuration, shard=shard))


def lost_shard(origin: Origin) -> Problem:
    return Problem(code="lost-shard", source=f"shard {origin.shard}", origin=origin)


def too_few_files(tests: pl.DataFrame, settings: Settings) -> Iterator[Problem]:
    """The backends with fewer files than expected shards, where shards carry no numbers."""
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
