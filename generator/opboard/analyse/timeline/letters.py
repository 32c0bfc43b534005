"""A test's history as text: one character per run, oldest first."""

import polars as pl

from opboard.records import STATUSES, Status

BY_STATUS: dict[Status, str] = {
    "passed": "P",
    "failed": "F",
    "error": "E",
    "skipped": "s",
    "xfailed": "x",
    "xpassed": "U",
}
FLAKY = "R"  # passed on a retry
VICTIM = "v"  # failed as fallout
ABSENT = "."

PASSING = "PUR"
FAILING = "FE"
NOT_RUN = "sv."

WORDS = {letter: str(status) for status, letter in BY_STATUS.items()} | {
    FLAKY: "flaky",
    VICTIM: "fallout",
    ABSENT: "missing",
}

# For this many runs absent tests count as lost; after that they are taken as removed on purpose.
LOSS_MEMORY = 7

LETTERS = pl.col("letters")


def letter() -> pl.Expr:
    """The letter of each row of `Run.tests`."""
    letters = [*(BY_STATUS[status] for status in STATUSES), FLAKY, VICTIM]
    index = (
        pl.when("victim")
        .then(letters.index(VICTIM))
        .when("flaky")
        .then(letters.index(FLAKY))
        .otherwise(pl.col("status").to_physical())
    )
    return pl.lit(pl.Series(letters)).gather(index)


def last_good() -> pl.Expr:
    """The index of the last run in which the test passed, or null."""
    length = LETTERS.str.strip_chars_end(FAILING + NOT_RUN + BY_STATUS["xfailed"]).str.len_bytes()
    return pl.when(length > 0).then(length - 1).alias("last_good")


def first_bad() -> pl.Expr:
    """The index of the first failure since the test last passed, or null."""
    return LETTERS.str.find(f"[{FAILING}][^{PASSING}]*$").alias("first_bad")
