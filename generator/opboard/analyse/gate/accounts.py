"""The account of each failure: new, or which excuse it has. The gate and the site both use it."""

from collections.abc import Sequence
from datetime import date
from typing import Literal, get_args

import polars as pl

from opboard.analyse.completeness.stops import may_be_stops
from opboard.analyse.counting import IS_FAILING
from opboard.analyse.known import Entry, mark_known
from opboard.analyse.known.excusing import match_results
from opboard.analyse.model import Comparison, Run
from opboard.analyse.numerics.growth import MISMATCH_OR_WRONG, grown
from opboard.analyse.tables import beside, is_among
from opboard.analyse.timeline import letters
from opboard.analyse.timeline.flakiness import WhyNoFlake

Account = Literal["new", "base", "flaky", "known"]
ACCOUNTS: tuple[Account, ...] = get_args(Account)

# Why an excuse that nearly holds does not.
Note = (
    Literal[
        "may-be-a-stop",
        "known-expired",
        "known-worse",
        "known-other-cause",
        "base-fallout",
        "base-other-cause",
        "base-worse",
    ]
    | WhyNoFlake
)

_OLD = ("change", "old_letter", "last_cause")
# With a failure's own result and its `change`, these and the known failures decide its account.
EVIDENCE = ("old_letter", "last_cause", "grown_to", "may_be_a_stop")


def with_accounts(
    run: Run,
    comparison: Comparison | None,
    failed_tries: pl.DataFrame,
    known: Sequence[Entry],
    today: date,
) -> pl.DataFrame:
    """The failures of a `judged` run, with `account`, `note` and `known` (an entry's index)."""
    failures = with_evidence(run, comparison, failed_tries if known else None)
    return give_accounts(failures, known, today).drop("change")


def with_evidence(
    run: Run, comparison: Comparison | None, failed_tries: pl.DataFrame | None
) -> pl.DataFrame:
    """The run's failures with `change` and `EVIDENCE`.

    Without `failed_tries`, an error that grew before this run goes unnoticed.
    """
    failures = run.tests.filter(IS_FAILING)
    if comparison:
        tests = beside(failures, comparison.failures.select("key", *_OLD))
    else:
        tests = failures.with_columns(pl.lit(None, pl.String).alias(name) for name in _OLD)
    grown_to: pl.Expr = pl.when(change="worse").then(MISMATCH_OR_WRONG)
    if failed_tries is not None:
        tests = beside(tests, grown(failures, failed_tries))
        grown_to = pl.coalesce(grown_to, "grown_to")
    return tests.with_columns(grown_to=grown_to, may_be_a_stop=is_among(may_be_stops(run)))


def give_accounts(failures: pl.DataFrame, known: Sequence[Entry], today: date) -> pl.DataFrame:
    """Rows of `with_evidence`, with `account`, `note` and `known` in place of the evidence."""
    tests = mark_known(failures, known, today)
    # A victim never really ran, so it vouches for nothing but fallout.
    was_fallout = pl.col("old_letter") == letters.VICTIM
    fails_as_before = (
        pl.col("change").is_null()
        & (pl.col("cause") == pl.col("last_cause"))
        & (pl.col("victim") | ~was_fallout)
    )
    excuses: dict[Account, pl.Expr] = {
        "known": pl.col("known").is_not_null(),
        "flaky": letters.LETTER.is_in([*letters.FLAKES]),
        "base": fails_as_before,
    }

    covered = match_results(known, tests)
    expired = [index for index, entry in enumerate(known) if entry.is_expired(today)]
    outdated = covered.filter(pl.col("entry").is_in(expired))
    row = pl.int_range(pl.len(), dtype=pl.UInt32)
    may_be_a_stop = pl.col("may_be_a_stop")
    notes: dict[Note, pl.Expr] = {
        "may-be-a-stop": may_be_a_stop & _first_that_holds(excuses).is_not_null(),
        "known-expired": row.is_in(outdated["row"].implode()),
        "known-worse": row.is_in(covered.filter("outgrown")["row"].implode()),
        "known-other-cause": row.is_in(covered["row"].implode()),
        **{why: pl.col("why_no_flake") == why for why in get_args(WhyNoFlake)},
        "base-fallout": was_fallout,
        "base-other-cause": pl.col("change") == "different",
        "base-worse": pl.col("change") == "worse",
    }
    return (
        tests.with_columns(
            account=pl.when(~may_be_a_stop).then(_first_that_holds(excuses)).fill_null("new")
        )
        .with_columns(note=pl.when(account="new").then(_first_that_holds(notes)))
        .drop(EVIDENCE)
    )


def count_accounts(failures: pl.DataFrame) -> dict[Account, int]:
    """The number of failures under each account, of rows from `with_accounts`."""
    return {account: int((failures["account"] == account).sum()) for account in ACCOUNTS}


def _first_that_holds(conditions: dict[Account, pl.Expr] | dict[Note, pl.Expr]) -> pl.Expr:
    return pl.coalesce(pl.when(holds).then(pl.lit(name)) for name, holds in conditions.items())
