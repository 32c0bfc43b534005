"""The rules that tell lost tests from deleted ones, by what else of their surroundings is there.

Each takes the absent tests that no rule before it claimed. It returns those that it claims, as
`_claim` lays them out.
"""

from collections.abc import Callable
from typing import NamedTuple

import polars as pl

from opboard.analyse.completeness.stops import report_ends
from opboard.analyse.model import DEFAULT_BACKEND, Run
from opboard.analyse.tables import BACKEND_CONFIG

# Tests come and go. When this many vanish, and this share of their backend, something stopped.
MASS = 10
MASS_SHARE = 0.2


class Evidence(NamedTuple):
    head: Run
    present: pl.DataFrame
    absent: pl.DataFrame  # that no rule has claimed yet

    def without(self, *columns: str) -> pl.DataFrame:
        """The absent tests whose values in these columns no test of the run has."""
        return self.absent.join(self.present.select(columns).unique(), on=columns, how="anti")

    def without_file(self, tests: pl.DataFrame) -> pl.DataFrame:
        """Those of `tests` from a file of which no test is left, in whatever file."""
        return tests.remove(pl.col("source").is_in(self.present["old_source"].unique().implode()))


def _claim(tests: pl.DataFrame, *columns: str, **fields: pl.Expr | str) -> pl.DataFrame:
    """The tests' keys and times, and the fields of the `Problem` or `Origin` that each is in."""
    return tests.select("key", "seen_time", *columns, **fields)


def _whole_backend(evidence: Evidence) -> pl.DataFrame:
    backend, config = pl.col("backend"), pl.col("config")
    # Beside real backends, the default one holds only the odd test that names none.
    tests = evidence.without(*BACKEND_CONFIG).remove(backend=DEFAULT_BACKEND, config="")
    is_there = backend.is_in([*evidence.head.backends, DEFAULT_BACKEND])
    # Without a configuration, tests beside those that have one are judged by their suites.
    return _claim(
        tests.remove(is_there, config=""),
        "backend",
        config=pl.when(is_there).then(config).otherwise(pl.lit("")),
        reason=pl.when(is_there).then(pl.lit("config")).otherwise(pl.lit("")),
        source="backend",
        retire_as=pl.when(is_there).then(config).otherwise(backend),
    )


def _whole_shard(evidence: Evidence) -> pl.DataFrame:
    tests = evidence.without_file(evidence.without(*BACKEND_CONFIG, "shard").drop_nulls("shard"))
    return _claim(tests, *BACKEND_CONFIG, "shard", source=pl.format("shard {}", "shard"))


def _end_of_file(evidence: Evidence) -> pl.DataFrame:
    """The tests at the end of a report that stops early, unless they are just whole suites."""
    ends = report_ends(evidence.present, evidence.absent, evidence.head).filter("stopped")
    within_suites = ends.join(evidence.without(*BACKEND_CONFIG, "suite"), on="key", how="anti")
    stopped = pl.col("source").is_in(within_suites["source"].unique().implode())
    return _claim(evidence.absent.filter(stopped), *BACKEND_CONFIG, "source")


def _whole_suite(evidence: Evidence) -> pl.DataFrame:
    is_named = pl.col("suite") != ""
    return _claim(
        evidence.without(*BACKEND_CONFIG, "suite"),
        *BACKEND_CONFIG,
        "suite",
        reason=pl.when(is_named).then(pl.lit("")).otherwise(pl.lit("unnamed")),
        source=pl.when(is_named).then("suite").otherwise("backend"),
        retire_as="suite",
    )


def _whole_file(evidence: Evidence) -> pl.DataFrame:
    return _claim(evidence.without_file(evidence.absent), *BACKEND_CONFIG, "source")


def _many_tests(evidence: Evidence) -> pl.DataFrame:
    """The tests of a backend that lacks very many, as when a lost shard had some of each file."""
    head, present, absent = evidence
    sizes = present.group_by("backend").agg(
        tests=pl.len(),
        added=pl.col("old_source").null_count().cast(pl.Int64),
        returned=pl.col("lost").sum(),
        files=pl.col("source").n_unique(),
        old_files=pl.col("old_source").filter(pl.col("age") == 0).n_unique(),
    )
    # A log that came later shows that what looked like a stop was none.
    deleted = report_ends(present, absent, head).filter("finished", "lost")
    absent = absent.join(deleted, on="key", how="anti")
    gone = absent.group_by("backend").agg(newly=(~pl.col("lost")).sum(), still=pl.col("lost").sum())
    tests, files, still = pl.col("tests"), pl.col("files"), pl.col("still")
    fewer = (pl.col("newly") - pl.col("added")).clip(0) + still
    a_file_short = (files < pl.col("old_files")) & (fewer >= tests / files / 2)
    was_lost = still + pl.col("returned")
    # The last run's loss lasts until more than half of it is made good.
    lasts = (was_lost > 0) & (2 * fewer >= was_lost)
    is_mass = (fewer >= MASS) & (lasts | (fewer >= MASS_SHARE * (tests + fewer)))
    backends = sizes.join(gone, on="backend").filter(a_file_short | is_mass)
    backends = backends.with_columns(is_short=a_file_short)
    return _claim(
        absent.join(backends, on="backend"),
        "backend",
        source="backend",
        reason=pl.when("is_short").then(pl.lit("files")).otherwise(pl.lit("")),
        expected=pl.when("is_short").then("old_files").otherwise(0),
        found=pl.when("is_short").then("files").otherwise(0),
    )


# By the code of their problem, in the order in which they are tried.
RULES: dict[str, Callable[[Evidence], pl.DataFrame]] = {
    "lost-backend": _whole_backend,
    "lost-shard": _whole_shard,
    "shorter-file": _end_of_file,
    "lost-suite": _whole_suite,
    "lost-file": _whole_file,
    "fewer-tests": _many_tests,
}
