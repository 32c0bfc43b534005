"""A test's twins: the same test on other backends or in other configurations.

`TestCommonCUDA.test_add_cuda` and `TestCommonXPU.test_add_xpu` are twins, as are `test_sum[pandas]`
and `test_sum[duckdb]`.
"""

import polars as pl

from opboard.analyse.tables import BACKEND_CONFIG, OWN_CLASS
from opboard.analyse.timeline import letters

_ID = ("suite", "own_class", "name")


def twin_keys(tests: pl.DataFrame) -> pl.Series:
    """A number for each row that it shares with its twins, and with no row of its own backend."""
    exact = tests.select("suite", "classname", "name").hash_rows().alias("twin")
    side = tests.select(BACKEND_CONFIG).hash_rows()
    if side.n_unique() < 2:
        return exact
    ids = tests.select("backend", "device", "suite", "classname", "name", twin=exact)
    if ids["device"].n_unique() > 1:
        ids = _without(ids.with_columns(OWN_CLASS), "device")
    # An id that other backends have too does not spell its backend, whatever words it holds.
    shared = ids["twin"].filter(ids.select("twin", "backend").hash_rows().is_first_distinct())
    rows = (~ids["twin"].is_in(shared.filter(shared.is_duplicated()).implode())).arg_true()
    alone = ids[rows] if "own_class" in ids else ids[rows].with_columns(OWN_CLASS)
    loose = ids["twin"].clone().scatter(rows, _without(alone, "backend")["twin"])
    # Where one backend runs a test on two devices, only the whole id tells which twin is meant.
    repeats = loose.filter(
        ~pl.DataFrame({"side": side, "twin": loose}).hash_rows().is_first_distinct()
    )
    return exact.zip_with(loose.is_in(repeats.implode()), loose)


def failing_only_here(timeline: pl.DataFrame, twins: pl.Series, removed: pl.Series) -> pl.Series:
    """The keys of the last run's failures that another backend passes and no other may share.

    A twin without a result may share a failure, unless it has passed since that failure began.
    The two series have a value for each row of `timeline`.
    """
    last = letters.LETTERS.str.tail(1)
    tests = timeline.select("key", "backend", "letters", twin=twins, removed=removed)
    failures = tests.filter(last.is_in([*letters.FAILING]))
    others = tests.filter(pl.col("twin").is_in(failures["twin"].implode()), ~pl.col("removed"))
    last_result = letters.LETTERS.str.strip_chars_end(letters.NOT_RUN)
    is_flawed = last_result.str.contains(f"[{letters.FLAWED}]$")
    has_no_result = last.is_in([letters.ABSENT, letters.VICTIM])
    others = others.select(
        "twin",
        other="backend",
        passes=last.is_in([*letters.PASSING]),
        # The first run from which on it may have failed, or null.
        may_fail_from=pl.when(is_flawed).then(0).when(has_no_result).then(letters.last_good() + 1),
    )
    return (
        failures.select("key", "backend", "twin", letters.first_bad())
        .join(others, on="twin")
        .filter(pl.col("backend") != pl.col("other"))
        .group_by("key")
        .agg(alone=pl.col("passes").any() & ~(pl.col("may_fail_from") <= pl.col("first_bad")).any())
        .filter("alone")["key"]
    )


def _without(ids: pl.DataFrame, column: str) -> pl.DataFrame:
    """The ids without the last mention of each row's `column`, and with a new `twin`."""
    parts = [ids.with_row_index().clear()]
    for (word,), rows in ids.with_row_index().group_by(column):
        parts.append(rows.with_columns(_strip(rows[c], word) for c in _ID) if word else rows)
    stripped = pl.concat(parts).sort("index").drop("index")
    return stripped.with_columns(twin=stripped.select(_ID).hash_rows())


def _strip(texts: pl.Series, word: str) -> pl.Series:
    plain, upper, title = map(pl.escape_regex, (word, word.upper(), word.title()))
    last_mention = rf"^(.*)(?:[_.\[-]{plain}|{upper}|{title})([^a-z0-9]|$)"
    distinct = texts.unique()
    if not distinct.str.contains_any([word, word.upper(), word.title()]).any():
        return texts  # spares compiling the pattern
    return texts.replace_strict(distinct, distinct.str.replace(last_mention, "${1}${2}"))
