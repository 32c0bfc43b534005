"""The record of every test over the runs, from which all questions about its past are answered.

`Timeline.tests` has a row for each test that any run had, with the columns of `DESCRIPTION` and:

- `letters`: its result in each run, as `letters.py` spells them.
- `letters_id`: equal where `letters` are, so that each distinct text is extended and kept once.
- `age`: how many runs have lacked the test since the last that had it.
- `seen_time`: the time of that run, or null.
- `lost`: a problem accounted for its absence from the last run.
- `previous`: its status in the last run, or null.
- `seen_status`: its last status, fallout aside.
- `ran_status`, `ran_seconds`: its result when it last really ran.
- `ran_age`: how many runs have come since that one.

`Timeline.failed_tries` has a row for each failed or retried result of the last `KEPT_RUNS` runs,
with `key`, `run` (the index of the run), `letter` and the columns of `FAILED_TRY`. To keep more of
a result, add a column there; a comparison then has its earlier value as `old_NAME`.
"""

from dataclasses import dataclass, field, replace

import polars as pl

from opboard.analyse.counting import IS_FAILING
from opboard.analyse.model import Run
from opboard.analyse.run.environments import Environments
from opboard.analyse.tables import IDENTITY, beside
from opboard.analyse.timeline import letters
from opboard.analyse.timeline.letters import LETTER, LETTERS
from opboard.records import FAILING

KEPT_RUNS = 90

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
    "job",
    "shard",
)

# What is kept of a failed or retried result, from the columns of `Run.tests`.
FAILED_TRY = {
    "failed_attempts": pl.max_horizontal(pl.col("attempts") - pl.col("flaky"), 1),
    "cause": pl.coalesce("cause", "retried_cause"),  # null for a retry that left no message
    "mismatch": pl.col("mismatch"),
}


@dataclass(frozen=True)
class Timeline:
    run_ids: tuple[str, ...]  # oldest first
    tests: pl.DataFrame
    failed_tries: pl.DataFrame
    environments: Environments = field(default_factory=dict)  # the last that each backend stated
    failed_jobs: frozenset[str] = frozenset()  # of the last run


def blank(run: Run) -> Timeline:
    """The timeline before the first run. `run` gives only the types of the columns."""
    no_tests = run.tests.clear().with_columns(letter=pl.lit(""))
    tests = no_tests.select(
        *DESCRIPTION,
        age=pl.lit(0),
        seen_time=_time_of(run),
        lost=False,
        previous="status",
        seen_status="status",
        ran_status="status",
        ran_seconds="seconds",
        ran_age=pl.lit(0),
        letters_id="key",
        letters="letter",
    )
    return Timeline((), tests, _failed_tries(no_tests, 0))


def pair(timeline: Timeline, run: Run) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The run's tests beside their past, and the timeline's tests that the run lacks."""
    past = timeline.tests.select(
        "key",
        pl.exclude(DESCRIPTION),
        old_source="source",
        old_position="position",
    )
    present = beside(run.tests, past)
    if present["old_source"].count() == timeline.tests.height:
        return present, timeline.tests.clear()
    return present, timeline.tests.join(run.tests.select("key"), on="key", how="anti")


def extend(timeline: Timeline, run: Run, present: pl.DataFrame, absent: pl.DataFrame) -> Timeline:
    """The timeline with one more run. The frames come from `pair`, with a `letter` in `present`."""
    index = len(timeline.run_ids)
    still_kept = timeline.failed_tries.filter(pl.col("run") > index - KEPT_RUNS)
    return Timeline(
        (*timeline.run_ids, run.info.id),
        _with_letter_appended(pl.concat([_updated(present, run), _aged(absent)]), index),
        pl.concat([still_kept, _failed_tries(present, index)]),
        timeline.environments | run.environments,
        run.failed_jobs,
    )


def up_to(timeline: Timeline, run_id: str) -> Timeline:
    """The timeline as it was after one of its runs, with only `letters` and `failed_tries`."""
    if run_id == timeline.run_ids[-1]:
        return timeline
    length = timeline.run_ids.index(run_id) + 1
    return replace(
        timeline,
        run_ids=timeline.run_ids[:length],
        tests=timeline.tests.select("key", LETTERS.str.head(length), ran_seconds=None),
        failed_tries=timeline.failed_tries.filter(pl.col("run") < length),
        environments={},
    )


def causes_not_run(timeline: Timeline) -> dict[str, int]:
    """By cause, how many tests failed with it when they last ran, and have not run since."""
    last_ran = (len(timeline.run_ids) - 1 - pl.col("ran_age")).cast(pl.Int32)
    idle = (
        timeline.tests.lazy()
        .filter(pl.col("ran_age") > 0, pl.col("ran_status").is_in(FAILING), letters.IS_EXPECTED)
        .select("key", run=last_ran)
    )
    failures = timeline.failed_tries.lazy().join(idle, on=["key", "run"], how="semi")
    return dict(failures.group_by("cause").len().drop_nulls().sort("cause").collect().rows())


def _updated(present: pl.DataFrame, run: Run) -> pl.DataFrame:
    """The run's tests as rows of the timeline. A skip or fallout keeps the last real result."""
    ran = (pl.col("status") != "skipped") & ~pl.col("victim")
    return present.select(
        *DESCRIPTION,
        age=pl.lit(0),
        seen_time=_time_of(run),
        lost=False,
        previous="status",
        seen_status=pl.coalesce(pl.when(~pl.col("victim")).then("status"), "seen_status", "status"),
        ran_status=pl.when(ran).then("status").otherwise("ran_status"),
        ran_seconds=pl.when(ran).then("seconds").otherwise("ran_seconds"),
        ran_age=pl.when(ran).then(0).otherwise(pl.col("ran_age") + 1),
        letters_id="letters_id",
        letters="letters",
        letter="letter",
    )


def _time_of(run: Run) -> pl.Expr:
    return pl.lit(run.info.time, pl.Datetime("us", "UTC"))


def _aged(absent: pl.DataFrame) -> pl.DataFrame:
    return absent.with_columns(
        age=pl.col("age") + 1,
        ran_age=pl.col("ran_age") + 1,
        previous=pl.lit(None, absent.schema["previous"]),
        letter=pl.lit(letters.ABSENT),
    )


def _with_letter_appended(tests: pl.DataFrame, earlier_runs: int) -> pl.DataFrame:
    """The tests with `letter` added to `letters`. Rows with the same text share its memory."""
    tests = tests.with_columns(letters_id=tests.select("letters_id", "letter").hash_rows())
    distinct = tests.select("letters_id", "letters", "letter").unique("letters_id")
    longer = LETTERS.fill_null(letters.ABSENT * earlier_runs) + LETTER
    return with_letters(tests.drop("letters", "letter"), distinct.select("letters_id", longer))


def with_letters(tests: pl.DataFrame, distinct: pl.DataFrame) -> pl.DataFrame:
    """The tests with the `letters` that `distinct` has for their `letters_id`."""
    found = tests.select("letters_id").join(distinct, "letters_id", "left", maintain_order="left")
    return tests.with_columns(found["letters"])


def _failed_tries(tests: pl.DataFrame, index: int) -> pl.DataFrame:
    failed = tests.lazy().filter(IS_FAILING | pl.col("flaky"))
    run = pl.lit(index, pl.Int32).alias("run")
    return failed.select("key", run, "letter", **FAILED_TRY).sort("key").collect()
