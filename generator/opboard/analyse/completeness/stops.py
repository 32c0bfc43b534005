"""Tell a test run that was stopped, as by `pytest -x` or Ctrl-C, from one that ended.

A report looks whole either way. A log shows which it was; without one, the report's end is the
only evidence.
"""

from posixpath import basename

import polars as pl

from opboard.analyse.counting import IS_FAILING
from opboard.analyse.model import Run
from opboard.records import Source

# This many tests gone from the end of a report were not deleted.
STOP = 10
# After `pytest -x` meets a failure, xdist's other workers still finish what they were given.
LAST_TESTS = 50


def report_ends(present: pl.DataFrame, absent: pl.DataFrame, head: Run) -> pl.DataFrame:
    """The absent tests that came last in their report, with whether the run `stopped` there.

    `finished` says that a log shows that it did not.
    """
    sources = absent["source"].unique().implode()
    survivors = present.filter(pl.col("old_source").is_in(sources)).group_by(report="old_source")
    reports = survivors.agg(
        now=pl.col("source").first(),
        together=pl.col("source").n_unique() == 1,  # not dealt out afresh to other shards
        last=pl.col("old_position").max().cast(pl.Int64),
        ends_failing=IS_FAILING.sort_by("old_position").last(),
    ).filter("together")
    position, last = pl.col("position"), pl.col("last")
    last_old = position.filter(pl.col("old_source").is_not_null()).max()
    new_at_end = (
        present.filter(pl.col("source").is_in(reports["now"].implode()))
        .group_by(now="source")
        .agg(new=(position > last_old).sum().cast(pl.Int64))
    )
    ends = (
        absent.join(reports.join(new_at_end, on="now"), left_on="source", right_on="report")
        # Parallel workers never finish in quite the same order, so an end may have gaps.
        .filter(position > last - LAST_TESTS, (position > last).any().over("source"))
        .with_columns(finished=pl.col("now").is_in([s.path for s in head.sources if s.finished]))
    )
    # New tests at the end may be the old ones renamed.
    gone, after = (n.over("source") - pl.col("new") for n in (pl.len(), (position > last).sum()))
    is_stop = (gone >= STOP) | (pl.col("ends_failing") & (after > 1))
    return ends.select(*absent.columns, "finished", stopped=is_stop & ~pl.col("finished"))


def may_be_stops(run: Run) -> pl.Series:
    """The keys of the failures that are the only one in their report and also its last case."""
    unsure = [s.path for s in run.sources if not (s.finished or _is_one_of_many(s))]
    failures = run.tests.select("key", "source", "position", "status").filter(IS_FAILING)
    only = failures.filter(pl.col("source").is_unique(), pl.col("source").is_in(unsure))
    if only.is_empty():
        return only["key"]
    last = run.tests.group_by("source").agg(pl.max("position"))
    return only.join(last, on=["source", "position"])["key"]


def _is_one_of_many(source: Source) -> bool:
    return source.retries or basename(source.path).startswith("TEST-")
