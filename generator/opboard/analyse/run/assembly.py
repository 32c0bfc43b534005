"""Join the parts of a run into one table with one row per test."""

from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

import polars as pl
from msgspec.structs import replace

from opboard.analyse.backends.places import Place, place_sources
from opboard.analyse.completeness import within_run
from opboard.analyse.completeness.logs import finished_sources, logs_covered_by_reports
from opboard.analyse.counting import IS_FAILING
from opboard.analyse.ids.dtypes import dtype_columns
from opboard.analyse.ids.remembered import ID, split_with_earlier, with_raw_id
from opboard.analyse.model import DEFAULT_BACKEND
from opboard.analyse.run.environments import Environments, environments_by_backend
from opboard.analyse.run.logs import match_logs_to_reports
from opboard.analyse.run.same_names import is_rerun, with_unique_paths
from opboard.columns import ASSEMBLED, RESULTS
from opboard.read.formats.environment import join_environments
from opboard.read.reading import Reading
from opboard.read.rows.retries import merge_attempts
from opboard.records import FAILING, Facts, Problem, Source
from opboard.settings import Settings

SOURCE_COLUMNS: dict[str, type[pl.DataType] | pl.DataType] = {
    "source": pl.String,
    "declared_backend": pl.String,
    "path_backend": pl.String,
    "path_config": pl.String,
    "job": pl.String,
    "shard": pl.Int64,
    "url": pl.String,
    "from_log": pl.Boolean,
    "ci_attempt": pl.Int64,
    "rerun_group": pl.String,
    "started": pl.Float64,  # only in a rerun folder; 0 where the file has no time
}


class Assembly(NamedTuple):
    """A run's parts joined, with one row for each test."""

    tests: pl.DataFrame
    ids: pl.DataFrame  # the parts of each id, for the next run to build on
    rows: pl.DataFrame  # the source and backend of each result, before files were merged
    facts: Facts  # without what a later attempt or a whole report makes up for
    places: dict[str, Place]
    environments: Environments


def assemble(
    readings: Sequence[Reading],
    settings: Settings,
    backend_names: frozenset[str],
    earlier_ids: pl.DataFrame | None = None,
) -> Assembly:
    """The run that `readings` make up. `earlier_ids` is `Assembly.ids` of the run before."""
    readings, old_paths = with_unique_paths(readings)
    facts = _join_facts([reading.facts for reading in readings])
    places = place_sources(sorted(set(old_paths.values())), backend_names, settings)
    places = {path: places[old] for path, old in old_paths.items()}

    rows = _gather_rows(readings, places)
    ids = split_with_earlier(rows, settings, earlier_ids)
    rows = match_logs_to_reports(_identify(rows, ids, settings))
    superseded = {p for p in within_run.superseded_problems(facts) if is_rerun(p, places, rows)}
    covered = logs_covered_by_reports(facts, rows)
    finished = finished_sources(facts, rows, covered)
    facts = replace(
        facts,
        sources=tuple(replace(s, finished=s.path in finished) for s in facts.sources),
        problems=tuple(
            p
            for p in facts.problems
            if p not in superseded and not (p.kind == "partial" and p.source in covered)
        ),
        totals=tuple(total for total in facts.totals if total.source not in covered),
    )
    tests = _merge_files(_without_loads(rows, superseded))
    environments = environments_by_backend([reading.facts for reading in readings], rows)
    return Assembly(tests, ids, rows.select("source", "backend"), facts, places, environments)


def _join_facts(parts: Sequence[Facts]) -> Facts:
    # Of jobs with one name the latest attempt stands, and within an attempt a failure does.
    jobs = [job for part in parts for job in part.jobs]
    latest = {j.name: j for j in sorted(jobs, key=lambda j: (j.attempt, j.status in FAILING))}
    return Facts(
        sources=tuple(dict.fromkeys(source for part in parts for source in part.sources)),
        problems=tuple(dict.fromkeys(problem for part in parts for problem in part.problems)),
        jobs=tuple(latest[name] for name in dict.fromkeys(job.name for job in jobs)),
        totals=tuple({(t.source, t.label): t for part in parts for t in part.totals}.values()),
        environment=join_environments(part.environment for part in parts),
    )


def _without_loads(rows: pl.DataFrame, superseded: Iterable[Problem]) -> pl.DataFrame:
    """The rows less the failures to load that a rerun made up for, which no result replaces."""
    for problem in superseded:
        if problem.kind == "load":
            rows = rows.remove(
                status="error",
                source=problem.source,
                suite=problem.suite,
                ci_attempt=problem.origin.attempt,
            )
    return rows


def _gather_rows(readings: Sequence[Reading], places: dict[str, Place]) -> pl.DataFrame:
    """Every result of every part, beside what is known of its file."""
    frames = [
        _with_source(reading.results, _describe(reading.facts.sources, places))
        for reading in readings
    ]
    nothing = pl.DataFrame(schema={**RESULTS, **SOURCE_COLUMNS})
    return with_raw_id(pl.concat(frames or [nothing], rechunk=len(frames) > 1))


def _with_source(rows: pl.DataFrame, sources: pl.DataFrame) -> pl.DataFrame:
    """The rows beside their file's columns. A file's rows lie together, so it is found once."""
    stretches = rows["source"].rle().struct.field("value").alias("source")
    return _beside(rows, sources, _find(stretches, sources).gather(rows["source"].rle_id()))


def _find(keys: pl.Series, table: pl.DataFrame) -> pl.Series:
    """For each key, the row of `table` that has it in the column of that name."""
    known = table.select(keys.name).with_row_index()
    return keys.to_frame().join(known, keys.name, "left", maintain_order="left")["index"]


def _beside(rows: pl.DataFrame, table: pl.DataFrame, indexes: pl.Series) -> pl.DataFrame:
    """`rows` with the rows of `table` at `indexes`, less its first column, which is their key."""
    return rows.with_columns(
        pl.lit(column[0], column.dtype).alias(column.name)
        if _is_constant(column)
        else column.gather(indexes)
        for column in table.drop(table.columns[0])
    )


def _is_constant(column: pl.Series) -> bool:
    """Whether every row has the same value, so that one copy is enough."""
    return column.head(100).n_unique() == 1 and column.n_unique() == 1


def _identify(rows: pl.DataFrame, ids: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """The rows with their op, dtype, backend, configuration and key."""
    stated = pl.coalesce("declared_backend", "backend", "executor", "path_backend")
    ids = ids.drop(*ID, "absences")
    rows = _beside(rows, ids, _find(rows["raw_id"], ids)).with_columns(
        op=pl.coalesce("op", "id_op"),
        op_in_id=pl.when(pl.col("op").is_null()).then("op_in_id"),
        dtype=pl.coalesce("dtype", "id_dtype"),
        dtype_column=pl.coalesce(dtype_columns(rows["dtype"]), "id_dtype_column"),
        backend=pl.coalesce(stated, "device", pl.lit(DEFAULT_BACKEND)),
        backend_is_fallback=stated.is_null(),
    )
    rows = rows.with_columns(_as_listed(rows["backend"], settings))
    rows = rows.with_columns(
        config=pl.coalesce("config", "path_config", _overruled_path_name(rows), pl.lit(""))
    )
    return rows.with_columns(key=rows.select("test", "backend", "config").hash_rows())


def _as_listed(backends: pl.Series, settings: Settings) -> pl.Series:
    """The backends, in the letter case that the settings give them."""
    listed = settings.backend_names()
    spelled = {name.casefold(): name for name in listed}
    others = set(backends.unique() if listed else ()).difference(listed)
    renamed = {name: spelled[name.casefold()] for name in others if name.casefold() in spelled}
    return backends.replace(renamed) if renamed else backends


def _merge_files(rows: pl.DataFrame) -> pl.DataFrame:
    """One row per test. A repeat is a retry only in a rerun folder or in a job's CI attempts."""
    if rows["started"].count():
        # Only a failure is rerun, so among files with no time the failure came first.
        timed = (pl.col("started") > 0).all().over("rerun_group")
        order = pl.when(timed).then(pl.col("started").rank("dense")).otherwise(2 - IS_FAILING)
        rows = merge_attempts(rows.with_columns(attempt=order), ["key", "rerun_group"])
    if rows["ci_attempt"].n_unique() > 1:
        rows = merge_attempts(rows.with_columns(attempt="ci_attempt"), ["key", "job"])
    tests = merge_attempts(rows.with_columns(attempt=1), ["key"])
    return tests.select(*RESULTS, *ASSEMBLED)


def _overruled_path_name(rows: pl.DataFrame) -> pl.Expr:
    """The path's backend as a configuration, where one backend named elsewhere has several."""
    overruled = rows.select("backend", "path_backend").filter(
        pl.col("backend") != pl.col("path_backend")
    )
    spread = overruled.group_by("backend").agg(pl.col("path_backend").n_unique())
    shared = spread.filter(pl.col("path_backend") > 1)["backend"]
    return pl.when(pl.col("backend").is_in(shared.implode())).then("path_backend")


def _describe(sources: Sequence[Source], places: dict[str, Place]) -> pl.DataFrame:
    def row(source: Source) -> tuple[object, ...]:
        origin, place = source.origin, places[source.path]
        scope = PurePosixPath(source.path).parent if source.retries else source.path
        return (
            source.path,
            origin.backend or (place.backend if place.declared else None),
            place.backend,
            "/".join(dict.fromkeys(filter(None, (place.config, origin.config)))) or None,
            origin.job or None,
            place.shard if origin.shard is None else origin.shard,
            origin.url or None,
            source.format == "log",
            origin.attempt,
            f"{origin.job}\n{origin.attempt}\n{scope}",
            (source.started.timestamp() if source.started else 0.0) if source.retries else None,
        )

    return pl.DataFrame(map(row, sources), schema=SOURCE_COLUMNS, orient="row")
