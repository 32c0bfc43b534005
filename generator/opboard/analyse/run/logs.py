"""Match the tests of a log that knows less than the reports beside it."""

import polars as pl

from opboard.analyse.counting import IS_FAILING
from opboard.analyse.tables import OWN_CLASS

ADOPTED = ("key", "backend", "config", "suite", "classname", "name")


def match_logs_to_reports(rows: pl.DataFrame) -> pl.DataFrame:
    """The rows, with each logged test under the identity that a report gives it.

    A log may not know its backend, and may spell the module from another folder or not at all.
    Where a test's own output follows its id, the log may also cut the name at a space.
    A logged test that fits one reported test is that test. One that fits several is one of them,
    and is kept only if it shows a failure that none of them does.
    """
    if not rows["from_log"].any():
        return rows
    rows = rows.with_columns(fails=IS_FAILING)
    reported = rows.filter(~pl.col("from_log"))
    logged = rows.filter("from_log").join(reported, on="key", how="anti").with_columns(OWN_CLASS)
    if logged.is_empty():
        return rows
    fits = _with_same_name(logged, reported.select(*ADOPTED, "fails", OWN_CLASS)).filter(
        _is_tail("suite", "suite_new") | _is_tail("suite_new", "suite"),
        (pl.col("backend") == pl.col("backend_new")) | pl.col("backend_is_fallback"),
        (pl.col("config") == pl.col("config_new")) | (pl.col("config") == ""),
    )
    if fits.is_empty():
        return rows
    candidates = fits.group_by("key").agg(
        *(pl.col(f"{column}_new").min() for column in ADOPTED),
        sure=pl.col("key_new").n_unique() == 1,
        one_fails=pl.col("fails_new").any(),
    )
    adds_nothing = ~pl.col("sure") & (pl.col("one_fails") | ~pl.col("fails"))
    adopted = (pl.when("sure").then(f"{c}_new").otherwise(c).alias(c) for c in ADOPTED)
    matched = rows.join(candidates, on="key", how="left").remove(adds_nothing)
    return matched.with_columns(adopted).select(rows.columns)


def _with_same_name(logged: pl.DataFrame, reported: pl.DataFrame) -> pl.DataFrame:
    """Each logged test beside the reported ones of its class and name, or of a longer name."""
    on, first_word = ["own_class", "name"], pl.col("name").str.extract(r"^(\S*)")
    same = logged.join(reported, on=on, suffix="_new", coalesce=False)
    cut = (
        logged.join(reported, on=on, how="anti")
        .with_columns(word=first_word)
        .join(reported.with_columns(word=first_word), on=["own_class", "word"], suffix="_new")
        .filter(pl.col("name_new").str.starts_with(pl.col("name") + " "))
    )
    return pl.concat([same, cut], how="diagonal")


def _is_tail(part: str, whole: str) -> pl.Expr:
    """Whether one module is the end of the other, or unknown."""
    # absltest's XML has only the class where the module would be.
    unknown = pl.col(part).is_in(["", "__main__"]) | (pl.col(part) == pl.col("own_class"))
    return unknown | ("." + pl.col(whole)).str.ends_with("." + pl.col(part))
