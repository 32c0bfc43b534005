"""What a log and the reports beside it show about each other."""

from collections import Counter
from math import inf
from posixpath import dirname

import polars as pl

from opboard.analyse.counting import IS_FAILING
from opboard.analyse.node_ids import IS_WHOLE_SUITE
from opboard.analyse.run.same_names import stem
from opboard.analyse.tables import is_among
from opboard.records import Facts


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
    ending_alike = last.filter(is_among(logged))["source"]
    return logs.union(ending_alike, *(covered.get(log, ()) for log in logs))
