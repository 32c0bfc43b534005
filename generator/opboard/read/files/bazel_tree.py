"""Bazel's `testlogs/<target>/[shard_1_of_3/]test.xml`, with `test.log` and `test_attempts/`."""

import re
from collections import defaultdict
from collections.abc import Collection
from posixpath import basename, dirname

import polars as pl

from opboard.columns import RESULTS
from opboard.read.rows.retries import merge_attempts
from opboard.records import FAILING

_LAST_TRY = ("test.xml", "test.log")
_EARLIER_TRY = re.compile(r"(.*)/test_attempts/attempt_(\d{1,4})\.(xml|log)")
_SHARD_OR_RUN = re.compile(r"(?:/(?:_?(?:shard|run)_\d+_of_\d+)+)?$")
_TEST = ("source", "suite", "classname", "name")
_IS_FAILING = pl.col("status").is_in(FAILING)
# Bazel's own result for a whole program, in its summary or in a report that it made up.
_IS_PROGRAM = (
    (pl.col("classname") == "")
    & (pl.col("name") == pl.col("suite"))
    & pl.col("name").str.contains("/", literal=True)
)


def is_retried(path: str, sources: Collection[str]) -> bool:
    """Whether the file is of an earlier try of a target whose last try is among `sources`."""
    found = _EARLIER_TRY.fullmatch(path)
    return found is not None and any(f"{found[1]}/{name}" in sources for name in _LAST_TRY)


def join_targets(rows: pl.DataFrame, sources: Collection[str]) -> pl.DataFrame:
    """The results with each target's tries merged, and no program counted beside its own tests."""
    if not any(basename(path) in _LAST_TRY for path in sources):
        return rows
    return _without_programs(_with_tries_merged(rows, sources))


def _with_tries_merged(rows: pl.DataFrame, sources: Collection[str]) -> pl.DataFrame:
    """The rows of the last tries, each merged with that test's failures in earlier ones."""
    tries = [m for path in sources if is_retried(path, sources) and (m := _EARLIER_TRY.match(path))]
    if not tries:
        return rows
    numbers = {found[0]: int(found[2]) for found in tries}
    source, is_earlier = pl.col("source"), pl.col("source").is_in(list(numbers))
    last = rows.remove(is_earlier).with_columns(attempt=pl.lit(10_000, pl.Int64))
    earlier = rows.filter(is_earlier, _IS_FAILING).with_columns(
        source.replace({found[0]: f"{found[1]}/test.{found[3]}" for found in tries}),
        attempt=source.replace_strict(numbers, return_dtype=pl.Int64),
    )
    both = pl.concat([last, earlier.join(last, on=_TEST, how="semi")]).with_columns(from_log=False)
    merged = merge_attempts(both, ("backend", "config", *_TEST))
    return merged.select(RESULTS.names()).sort("source", "position")


def _without_programs(rows: pl.DataFrame) -> pl.DataFrame:
    """The rows without the results of whole programs whose own tests are listed.

    A failed program stays if none of its tests failed, as nothing else would show it.
    """
    # Whether any test failed: by folder, and by each end of its path, one of which is the target.
    failed: dict[str, bool] = defaultdict(bool)
    for path, fails in rows.remove(_IS_PROGRAM).group_by("source").agg(_IS_FAILING.any()).rows():
        if basename(path) in _LAST_TRY:
            failed[f"{dirname(path)}/"] |= fails
            parts = _SHARD_OR_RUN.sub("", dirname(path), count=1).split("/")
            for start in range(len(parts)):
                failed["/".join(parts[start:])] |= fails
    programs = rows.with_row_index().filter(_IS_PROGRAM).select("index", "source", "name", "status")
    replaced = []
    for index, path, name, status in programs.rows():
        place = f"{dirname(path)}/" if basename(path) in _LAST_TRY else name
        if place in failed and (failed[place] or status not in FAILING):
            replaced.append(index)
    return rows.remove(pl.int_range(pl.len()).is_in(replaced))
