"""What a run is compared with: for each test, how it last stood."""

from dataclasses import dataclass, field

import polars as pl

from opboard.analyse.model import IDENTITY, Run

# What is kept of a test once its run is past.
DESCRIPTION = (
    "key",
    *IDENTITY,
    "file",
    "check",
    "op",
    "device",
    "dtype",
    "dtype_column",
    "source",
    "position",
    "report_time",
    "job",
    "shard",
)


@dataclass(frozen=True)
class Baseline:
    """The past of every test.

    `tests` has the columns of `DESCRIPTION` and:

    - `age`: how many runs have lacked the test since the last that had it.
    - `lost`: a problem accounted for its absence from the last run.
    - `previous`: its status in the run before, or null.
    - `seen_status`: its last status.
    - `ran_status`, `ran_cause`, `ran_seconds`: its result when it last really ran.
    - `ran_age`: how many runs have come since that one.
    """

    tests: pl.DataFrame
    environment: dict[str, str] = field(default_factory=dict)
    failed_jobs: frozenset[str] = frozenset()


def baseline_of(run: Run) -> Baseline:
    """One run, taken as it stands."""
    tests = run.tests.select(
        *DESCRIPTION,
        age=pl.lit(0),
        lost=False,
        previous="status",
        seen_status="status",
        ran_status="status",
        ran_cause=pl.when(~pl.col("victim")).then("cause"),
        ran_seconds="seconds",
        ran_age=pl.lit(0),
    )
    return Baseline(tests, run.environment, run.failed_jobs)


def beside(tests: pl.DataFrame, more: pl.DataFrame) -> pl.DataFrame:
    """A left join on `key` that does not copy `tests`, nor `more` if it has the same rows."""
    keys = tests["key"]
    if not keys.equals(more["key"]):
        if more.height > 4 * tests.height:
            more = more.filter(pl.col("key").is_in(keys.implode()))
        more = keys.to_frame().join(more, on="key", how="left", maintain_order="left")
    return tests.hstack(more.drop("key"))


def pair(baseline: Baseline, run: Run) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The run's tests beside their past, and the baseline's tests that the run lacks."""
    past = baseline.tests.select(
        "key",
        pl.exclude(DESCRIPTION),
        old_source="source",
        old_position="position",
        old_report_time="report_time",
    )
    present = beside(run.tests, past).with_columns(
        # A test that stays skipped was silenced once, not every night.
        old_status=pl.when(pl.col("status") == "skipped")
        .then("seen_status")
        .otherwise(pl.coalesce("ran_status", "seen_status")),
        old_cause="ran_cause",
        old_seconds="ran_seconds",
    )
    if present["old_source"].count() == baseline.tests.height:
        return present, baseline.tests.clear()
    return present, baseline.tests.join(run.tests.select("key"), on="key", how="anti")
