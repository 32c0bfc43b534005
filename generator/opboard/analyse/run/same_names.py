"""Tell apart the files of a run that several of its parts call by one name.

Every job of a CI matrix may ingest its own `report.xml`, and later steps know a file by its path.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath

import polars as pl
from msgspec.structs import replace

from opboard.analyse.node_ids import IS_WHOLE_SUITE
from opboard.read.reading import Reading
from opboard.records import Facts, Origin, Problem


def stem(path: str) -> str:
    """What a report and its log have in common: `eager/shard-3`."""
    file = PurePosixPath(path.removesuffix(".gz"))
    return str(file.parent / file.stem)


def with_unique_paths(readings: Sequence[Reading]) -> tuple[list[Reading], dict[str, str]]:
    """The readings with a path of its own for each file, and the old path of each new one.

    A file that shares its name goes below a folder for its job, backend or shard, or is numbered.
    """
    files = [_origins(reading.facts) for reading in readings]
    folders: dict[str, set[str]] = defaultdict(set)
    for origins in files if len(files) > 1 else ():
        for path, origin in origins.items():
            folders[stem(path)].add(_folder_for(origin))

    seen: Counter[tuple[str, int]] = Counter()
    old_paths: dict[str, str] = {}
    renamed = []
    for reading, origins in zip(readings, files, strict=True):
        paths = {}
        for path, origin in origins.items():
            is_shared = folders and len(folders[stem(path)]) > 1
            new = f"{_folder_for(origin)}{path}" if is_shared else path
            seen[new, origin.attempt] += 1
            number = seen[new, origin.attempt]
            paths[path] = new if number == 1 else f"{new}~{number}"
        old_paths |= {new: old for old, new in paths.items()}
        renamed.append(_renamed(reading, {old: new for old, new in paths.items() if new != old}))
    return renamed, old_paths


def is_rerun(problem: Problem, paths: Collection[str], rows: pl.DataFrame) -> bool:
    """Whether a later attempt reran the job that had this problem.

    Jobs without a name are matched by their tests.
    """
    if problem.origin.job:
        return True
    is_later = pl.col("ci_attempt") > problem.origin.attempt
    later, earlier = rows.filter(is_later), rows.filter(~is_later, ~IS_WHOLE_SUITE)
    if (own := earlier.filter(source=problem.source)).height:
        return not own.join(later, on="key", how="semi").is_empty()
    shares_its_name = f"{problem.source.partition('~')[0]}~2" in paths
    return not shares_its_name or not later.join(earlier, on="key", how="anti").is_empty()


def _origins(facts: Facts) -> dict[str, Origin]:
    problems = {problem.source: problem.origin for problem in facts.problems}
    return problems | {source.path: source.origin for source in facts.sources}


def _folder_for(origin: Origin) -> str:
    shard = "" if origin.shard is None else f"shard-{origin.shard}"
    names = (origin.job, origin.backend, origin.config, shard)
    return "".join(f"{name}/" for name in names if name)


def _renamed(reading: Reading, paths: dict[str, str]) -> Reading:
    if not paths:
        return reading
    old = reading.facts
    facts = replace(
        old,
        sources=tuple(replace(s, path=paths.get(s.path, s.path)) for s in old.sources),
        problems=tuple(replace(p, source=paths.get(p.source, p.source)) for p in old.problems),
        totals=tuple(replace(t, source=paths.get(t.source, t.source)) for t in old.totals),
    )
    return Reading(facts, reading.results.with_columns(pl.col("source").replace(paths)))
