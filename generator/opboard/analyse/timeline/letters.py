"""A test's timeline as text: one letter per run, oldest first.

`PPRfP.sFF` passed twice, passed on a retry, failed as a flake, passed, was absent, was skipped, and
has failed twice since.
"""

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
RETRIED = "R"  # passed on a retry
VICTIM = "v"  # failed as fallout
ABSENT = "."

PASSING = "PUR"
BROKEN = "FE"
FLAKES = "fe"  # failed or error, and excused as flaky
FAILING = BROKEN + FLAKES
FLAWED = FAILING + BY_STATUS["xfailed"]
NOT_RUN = "sv."

STATUS_OF: dict[str, Status] = {letter: status for status, letter in BY_STATUS.items()}
STATUS_OF |= {"f": "failed", "e": "error", RETRIED: "passed", VICTIM: "failed"}
WORDS: dict[str, str] = {**STATUS_OF, RETRIED: "retried", VICTIM: "fallout", ABSENT: "missing"}

# For this many runs an absent test is shown as missing. Then it is taken as removed, unless lost.
MISSING_RUNS = 7
IS_EXPECTED = (pl.col("age") <= MISSING_RUNS) | pl.col("lost")

LETTERS = pl.col("letters")
LETTER = pl.col("letter")


def letter(is_flake: pl.Expr) -> pl.Expr:
    """The letter of each row of `Run.tests`."""
    letters = [*(BY_STATUS[status] for status in STATUSES), RETRIED, VICTIM, *FLAKES]
    index = (
        pl.when("victim")
        .then(letters.index(VICTIM))
        .when("flaky")
        .then(letters.index(RETRIED))
        .when(is_flake)
        .then(letters.index(FLAKES[0]) + (pl.col("status") == "error"))
        .otherwise(pl.col("status").to_physical())
    )
    return pl.lit(pl.Series(letters)).gather(index).alias("letter")


def last_good() -> pl.Expr:
    """The index of the last run in which the test passed, or null."""
    length = LETTERS.str.strip_chars_end(FAILING + NOT_RUN + BY_STATUS["xfailed"]).str.len_bytes()
    return pl.when(length > 0).then(length - 1).alias("last_good")


def first_bad() -> pl.Expr:
    """The index of the first failure since the test last passed, or null."""
    return LETTERS.str.find(f"[{FAILING}][^{PASSING}]*$").alias("first_bad")
