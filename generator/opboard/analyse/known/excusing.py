"""Which failures an entry excuses: those that it covers, if their cause and size fit too."""

import re
from collections.abc import Sequence
from datetime import date

import polars as pl

from opboard.analyse.counting import IS_FAILING
from opboard.analyse.known.entry import Entry
from opboard.analyse.known.matching import match
from opboard.analyse.numerics.growth import MISMATCH_OR_WRONG
from opboard.analyse.numerics.sizes import MISMATCH, is_within, is_worse

# What a cause's title has in place of the parts of a message that vary.
_VARYING = re.compile(r"#|<\w+>|…|\*")


def mark_known(tests: pl.DataFrame, entries: Sequence[Entry], today: date) -> pl.DataFrame:
    """`tests` with `known`: the index of the first entry that excuses the test's failure."""
    failing = tests.select(IS_FAILING).to_series().arg_true()
    current = [index for index, entry in enumerate(entries) if not entry.is_expired(today)]
    # Where an entry says how large an error may be, one without a size does not excuse it.
    is_sized = pl.col("entry").is_in([index for index, entry in enumerate(entries) if entry.size])
    has_limit = (is_sized & pl.col("outgrown")).any().over("row")
    excused = (
        match_results(entries, tests[failing])
        .filter(pl.col("entry").is_in(current))
        .filter("expected", is_sized | ~has_limit)
        .group_by("row")
        .agg(pl.col("entry").min())
    )
    known = pl.Series("known", dtype=pl.UInt32).extend_constant(None, tests.height)
    return tests.with_columns(known.scatter(failing.gather(excused["row"]), excused["entry"]))


def match_results(entries: Sequence[Entry], tests: pl.DataFrame) -> pl.DataFrame:
    """The pairs of `match_causes`, with `outgrown` where the error is too large.

    Such a failure is not `expected`.
    """
    pairs = match_causes(entries, tests)
    fits, is_too_large = pl.col("expected"), pl.lit(_is_too_large(entries, tests, pairs))
    return pairs.with_columns(expected=fits & ~is_too_large, outgrown=fits & is_too_large)


def match_causes(entries: Sequence[Entry], tests: pl.DataFrame) -> pl.DataFrame:
    """The pairs of `match` with each test's result, and whether its failure is `expected`.

    It is if the entry names the failure's cause, or none.
    """
    pairs = match(entries, tests)
    causes = [entry.cause.strip().lower() for entry in entries]
    words = list(map(_phrase, causes))
    cause, pattern = (pl.lit(pl.Series(of).cast(str)[pairs["entry"]]) for of in (causes, words))
    is_alike = (cause == "") | (cause == pl.col("cause")) | pl.col("message").str.contains(pattern)
    results = tests.select("status", "flaky", "victim", "cause", "message")[pairs["row"]]
    return pairs.hstack(results).with_columns(
        expected=(IS_FAILING & is_alike).fill_null(value=False)
    )


def _is_too_large(entries: Sequence[Entry], tests: pl.DataFrame, pairs: pl.DataFrame) -> pl.Series:
    """For each pair, whether the test's error is worse than the entry accepts.

    Where `tests` say what a failure has `grown_to`, the entry must record that error or the
    present one. An entry without a size accepts any other.
    """
    if pairs.is_empty():  # as without a list; even then the query below is slow to plan
        return pl.Series(dtype=pl.Boolean)
    sizes = [{"size": entry.size, "abs": entry.abs, "rel": entry.rel} for entry in entries]
    accepted = pl.lit(pl.Series(sizes, dtype=MISMATCH)[pairs["entry"]])
    now, grown_to = MISMATCH_OR_WRONG, pl.col("grown_to")
    too_large = is_worse(now, accepted)
    if "grown_to" in tests:
        too_large |= grown_to.is_not_null() & ~(
            is_within(now, accepted) | is_within(grown_to, accepted)
        )
    rows = tests.select(pl.col("^(mismatch|trace|grown_to)$"))[pairs["row"]]
    return rows.select(too_large).to_series()


def _phrase(cause: str) -> str:
    """A regular expression for the messages that hold these words."""
    parts = (r"\s+".join(map(pl.escape_regex, part.split())) for part in _VARYING.split(cause))
    return "(?is)" + ".*".join(parts)
