"""Join the parts of a run into one table with one row per test."""

from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

import polars as pl
from msgspec.structs import replace

from opboard.analyse.backends.places import Place, place_sources
from opboard.analyse.completeness import within_run
from opboard.analyse.counting import IS_FAILING
from opboard.analyse.ids import dtype_column, split_ids
from opboard.analyse.model import DEFAULT_BACKEND
from opboard.analyse.node_ids import with_own_names
from opboard.analyse.run.logs import match_logs_to_reports
from opboard.analyse.run.same_names import is_mended, name_apart
from opboard.columns import ASSEMBLED, RESULTS
from opboard.read.formats.environment import join_environments
from opboard.read.reading import Reading
from opboard.read.rows.retries import merge_attempts
from opboard.records import FAILING, Facts, Problem, Source
from opboard.settings import Settings

ID = ("suite", "classname", "name")
# Readers differ in whether the class carries its module, and in where the module ends.
_QUALIFIED_CLASS = (
    pl.when((pl.col("classname") + ".").str.starts_with(pl.col("suite") + "."))
    .then("classname")
    .otherwise((pl.col("suite") + "." + pl.col("classname")).str.strip_chars("."))
)
# pytest's XML may add a closing bracket to a name, and not every such one can be recognised.
TEST = pl.struct(_QUALIFIED_CLASS, pl.col("name").str.strip_suffix("]")).hash()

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
    ids: pl.DataFrame  # split, for the next run to reuse
    rows: pl.DataFrame  # the source and backend of each result, before files were merged
    facts: Facts  # without what a later attempt or a whole report makes up for
    places: dict[str, Place]


def assemble(
    readings: Sequence[Reading],
    settings: Settings,
    backend_names: frozenset[str],
    earlier_ids: pl.DataFrame | None = None,
) -> Assembly:
    readings, old_paths = name_apart(readings)
    facts = _join_facts([reading.facts for reading in readings])
    places = place_sources(sorted(set(old_paths.values())), backend_names, settings)
    places = {path: places[old] for path, old in old_paths.items()}

    rows = _gather_rows(readings, places)
    ids = _split_distinct_ids(rows, settings, earlier_ids)
    rows = match_logs_to_reports(_identify(rows, ids, settings))
    superseded = {p for p in within_run.superseded_problems(facts) if is_mended(p, places, rows)}
    covered = within_run.logs_covered_by_reports(facts, rows)
    finished = within_run.finished_sources(facts, rows, covered)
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
    return Assembly(tests, ids, rows.select("source", "backend"), facts, places)


def _join_facts(parts: Sequence[Facts]) -> Facts:
    # Of jobs with one name the latest attempt stands, and within an attempt a failure does.
    jobs = [job for part in parts for job in part.jobs]
    standing = {j.name: j for j in sorted(jobs, key=lambda j: (j.attempt, j.status in FAILING))}
    return Facts(
        sources=tuple(dict.fromkeys(source for part in parts for source in part.sources)),
        problems=tuple(dict.fromkeys(problem for part in parts for problem in part.problems)),
        jobs=tuple(standing[name] for name in dict.fromkeys(job.name for job in jobs)),
        totals=tuple({(t.source, t.label): t for part in parts for t in part.totals}.values()),
        environment=join_environments(part.environment for part in parts),
    )


def _without_loads(rows: pl.DataFrame, superseded: Iterable[Problem]) -> pl.DataFrame:
    """A failure to load is no test, so a re-run that loads has no result to replace it with."""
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
    rows = with_own_names(pl.concat(frames or [nothing], rechunk=len(frames) > 1))
    return rows.with_columns(raw_id=rows.select(ID).hash_rows())


def _with_source(rows: pl.DataFrame, sources: pl.DataFrame) -> pl.DataFrame:
    """A file's rows lie together, so its path is looked up once."""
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
    """Such a column need not be spelled out. Most others show themselves in their first rows."""
    return column.head(100).n_unique() == 1 and column.n_unique() == 1


def _split_distinct_ids(
    rows: pl.DataFrame, settings: Settings, earlier: pl.DataFrame | None
) -> pl.DataFrame:
    """The parts of each id. `earlier`, a previous answer, is reused while it covers them all."""
    if earlier is not None and rows["raw_id"].is_in(earlier["raw_id"].implode()).all():
        return earlier
    distinct = rows.select("raw_id", *ID).unique("raw_id").sort(ID)
    parts = split_ids(distinct.select(ID), settings)
    return parts.select(
        distinct["raw_id"],
        TEST.alias("test"),
        "check",
        "device",
        "executor",
        id_op="op",
        id_dtype="dtype",
        id_dtype_column=_columns_of(parts["dtype"]),
    )


def _identify(rows: pl.DataFrame, ids: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """Give each row its op, dtype, backend, configuration and key."""
    stated = pl.coalesce("declared_backend", "backend", "executor", "path_backend")
    rows = _beside(rows, ids, _find(rows["raw_id"], ids)).with_columns(
        op=pl.coalesce("op", "id_op"),
        dtype=pl.coalesce("dtype", "id_dtype"),
        dtype_column=pl.coalesce(_columns_of(rows["dtype"]), "id_dtype_column"),
        backend=pl.coalesce(stated, "device", pl.lit(DEFAULT_BACKEND)),
        backend_is_fallback=stated.is_null(),
    )
    rows = rows.with_columns(_as_listed(rows["backend"], settings))
    rows = rows.with_columns(
        config=pl.coalesce("config", "path_config", _overruled_path_name(rows), pl.lit(""))
    )
    return rows.with_columns(key=rows.select("test", "backend", "config").hash_rows())


def _as_listed(backends: pl.Series, settings: Settings) -> pl.Series:
    """In the letter case that the settings give them."""
    listed = settings.backend_names()
    spelled = {name.casefold(): name for name in listed}
    others = set(backends.unique() if listed else ()).difference(listed)
    renamed = {name: spelled[name.casefold()] for name in others if name.casefold() in spelled}
    return backends.replace(renamed) if renamed else backends


def _columns_of(dtypes: pl.Series) -> pl.Series:
    return dtypes.replace({name: dtype_column(name) for name in dtypes.drop_nulls().unique()})


def _merge_files(rows: pl.DataFrame) -> pl.DataFrame:
    """A repeat is a retry only within a rerun folder, or within one job's CI attempts."""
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
    """Folders still tell runs of one backend apart when the backend is named elsewhere."""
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
