"""Choose the failures that `known add` writes entries for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

import msgspec
import polars as pl

from opboard.analyse.counting import IS_FAILING
from opboard.analyse.known.describing import entries_for
from opboard.analyse.known.entry import Entry
from opboard.analyse.known.excusing import mark_known, match_results
from opboard.analyse.model import Run
from opboard.analyse.node_ids import IS_WHOLE_SUITE
from opboard.analyse.numerics.growth import MISMATCH_OR_WRONG, grown
from opboard.analyse.tables import beside, is_among

# NumPy words this as it does a small miss, so the two have one cause.
_IS_MISSHAPEN = pl.col("message").str.contains(r"\((?:shapes|dtypes) .* mismatch\)")


@dataclass(frozen=True)
class Added:
    entries: list[Entry]
    tests: int
    passed_over: int  # fallout, and suites that failed to load


def held_against(run: Run, failed_tries: pl.DataFrame, known: Sequence[Entry], today: date) -> Run:
    """The run, with what the entries and the `failed_tries` of earlier runs say of each failure.

    That is its entry as `known`, the `mismatch` that a new entry must accept, and the `last_day`
    of an entry that its error outgrew, which the new one keeps.
    """
    current = [entry for entry in known if not entry.is_expired(today)]
    tests = mark_known(_with_growth(run.tests, failed_tries), current, today)
    outgrown = match_results(current, tests).filter("outgrown").unique("row", keep="first")
    last_days = pl.Series([entry.expires for entry in current], dtype=pl.Date)[outgrown["entry"]]
    row = pl.int_range(pl.len(), dtype=pl.UInt32)
    last_day = row.replace_strict(outgrown["row"], last_days, default=None, return_dtype=pl.Date)
    needs_size = pl.col("grown_to").is_not_null() | row.is_in(outgrown["row"].implode())

    mismatch = pl.when(needs_size).then(MISMATCH_OR_WRONG).otherwise("mismatch")
    return replace(run, tests=tests.with_columns(mismatch=mismatch, last_day=last_day))


def find_additions(run: Run, *, causes: Sequence[str] = (), by_name: bool = False) -> Added:
    """Entries for the failures that the gate might not accept: all, or those with these causes.

    `run` has been `held_against` the entries that there are.
    """
    is_open = IS_FAILING & pl.col("known").is_null()
    if causes:
        is_open &= pl.col("cause").is_in(causes)
    # These fail in place of tests that never ran, and knowing of them would not run those.
    stands_in = IS_WHOLE_SUITE if causes else IS_WHOLE_SUITE | pl.col("victim")
    tests = run.tests.with_columns(wanted=is_open & ~stands_in, passed_over=is_open & stands_in)
    wanted = tests["wanted"]
    entries = [
        msgspec.structs.replace(entry, expires=day)
        for day in tests["last_day"].filter(wanted).unique().sort()
        for entry in entries_for(run, wanted & tests["last_day"].eq_missing(day), by_name=by_name)
    ]
    return Added(entries, int(wanted.sum()), int(tests["passed_over"].sum()))


def _with_growth(tests: pl.DataFrame, failed_tries: pl.DataFrame) -> pl.DataFrame:
    """The tests with `grown_to`. An error with no history may have grown since the gate's base."""
    measured = failed_tries["key"].filter(failed_tries["mismatch"].is_not_null())
    is_large = (pl.col("size") > "near") | _IS_MISSHAPEN
    may_have_grown = is_large & ~is_among(measured)
    return beside(tests, grown(tests.filter(IS_FAILING), failed_tries)).with_columns(
        grown_to=pl.when(may_have_grown).then(MISMATCH_OR_WRONG).otherwise("grown_to")
    )
