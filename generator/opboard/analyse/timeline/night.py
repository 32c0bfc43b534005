"""What the site keeps of a run once it is past. It is made once, when the run is analysed."""

import io
from collections.abc import Sequence

import polars as pl

from opboard.analyse.causes import causes_among, title_column
from opboard.analyse.counting import IS_FAILING
from opboard.analyse.gate.accounts import EVIDENCE, with_evidence
from opboard.analyse.model import Board, Comparison, Finding, Night, Run
from opboard.analyse.tables import beside, in_order, is_among
from opboard.analyse.timeline import letters
from opboard.analyse.timeline.record import DESCRIPTION, Timeline

MOST_TESTS = 50_000
TEXT_BYTES = 4_000_000
SHORT_MESSAGE = 200

TEXT_SIZE = pl.sum_horizontal(pl.col("message", "trace").str.len_bytes().cast(pl.Int64))
# How many earlier rows have the same cause. A window would be slow where causes are many.
TURN = pl.col("cause").hash().rank("ordinal") - pl.col("cause").hash().rank("min")


def night_of(
    run: Run, after: Timeline, comparison: Comparison | None, findings: Sequence[Finding]
) -> Night:
    """The run's failed, retried and changed tests, and those of its findings."""
    no_changes = pl.DataFrame(schema={"key": pl.UInt64, "change": str, "old_seconds": float})
    changes = comparison.changes.select(no_changes.columns) if comparison else no_changes
    is_named = is_among(pl.concat([changes["key"], *(finding.keys for finding in findings)]))
    present = run.tests.filter(IS_FAILING | pl.col("flaky") | is_named)
    absent = after.tests.select(*DESCRIPTION, "age").filter(pl.col("age") > 0, is_named)
    absent = absent.select(*DESCRIPTION, flaky=False, victim=False)
    tests = beside(in_order(pl.concat([present, absent], how="diagonal")), changes)

    is_unchanged = pl.col("change").is_null()
    order = pl.arg_sort_by(
        ~IS_FAILING.fill_null(value=False), "victim", is_unchanged, maintain_order=True
    )
    kept = tests[tests.select(order.head(MOST_TESTS)).to_series()]
    kept = beside(kept, with_evidence(run, comparison, after.failed_tries).select("key", *EVIDENCE))
    kept = beside(kept, after.tests.select("key", "letters"))
    examples = pl.concat([changes["key"].clear(), *(finding.keys.head(1) for finding in findings)])
    is_example = pl.col("cause").is_first_distinct() | is_among(examples)
    needs_trace = ~is_unchanged | is_example
    kept = kept.with_columns(
        letters.first_bad(),
        letters.last_good(),
        title=title_column(causes_among(run.causes, kept["cause"])),
        trace=pl.when(needs_trace).then("trace"),
        trace_left_out=~needs_trace & pl.col("trace").is_not_null(),
    )
    file = io.BytesIO()
    cut_to_fit(kept.drop("letters"), TEXT_BYTES).write_ipc(
        file, compression="zstd", compat_level=pl.CompatLevel.oldest()
    )
    return Night(
        findings=tuple(findings),
        rate_move=comparison.rate_move if comparison else None,
        left_out=tests.height - kept.height,
        packed_tests=file.getvalue(),
    )


def failures_when_last_seen(board: Board, causes: set[str]) -> list[pl.DataFrame]:
    """Each cause's failures in the last `run` that had it, where that run's night is kept."""
    found, left = [], set(causes)
    for index in reversed(range(len(board.runs))):
        last_here = left.intersection(board.runs[index].causes)
        left -= last_here
        if last_here and index in board.nights:
            tests = board.nights[index].tests.filter(pl.col("cause").is_in(last_here))
            found.append(tests.with_columns(run=index))
    return found


def cut_to_fit(tests: pl.DataFrame, room: int) -> pl.DataFrame:
    """The rows with `cut`: past `room` bytes they keep a short message and no trace.

    Causes take turns, so that each has whole examples.
    """
    fates = (
        tests.with_row_index()
        .select("index", turn=TURN, size=TEXT_SIZE)
        .sort("turn", "index")
        .select("index", whole=pl.col("size").cum_sum() <= room)
        .sort("index")
    )
    whole, message = pl.lit(fates["whole"]), pl.col("message")
    short = message.str.head(SHORT_MESSAGE)
    return tests.with_columns(
        message=pl.when(whole).then(message).otherwise(short),
        trace=pl.when(whole).then("trace"),
        cut=~whole & (pl.col("trace").is_not_null() | message.ne_missing(short)),
    )
