"""Give each failure the id of its cause. An id depends on that failure alone."""

import hashlib
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from itertools import compress

import polars as pl

from opboard.analyse.causes import masks, traces
from opboard.analyse.causes.kinds import kind_of, sounds_sticky
from opboard.analyse.causes.ops import mask_own_op
from opboard.analyse.causes.regexes import any_of
from opboard.analyse.causes.unwrap import unwrap
from opboard.analyse.model import Cause
from opboard.settings import Settings

NO_MESSAGE = Cause("no-message", "The report gives no message", "other", family="no-message")

_COLUMNS = ("message", "trace", "name", "op")
_TITLE_LENGTH = 200
# Types that wrappers put in place of the real one.
_VAGUE_TYPES = ("", "Exception", "RuntimeError", "AssertionError", "Failed", "Error")
# A check that shows only values says nothing about what was checked.
_BARE_CHECK = any_of(
    r"^$|^assert\b|^at \S+\(",
    r"^(?:True|False|None) is not|^unexpectedly None|^(?:Lists|Tuples|Sequences) differ",
    r"^(?:[^A-Za-z\s]|None|True|False|[\w.]+\().* "
    r"(?:[!=]=|is not|not (?:found in|less than|greater than)) ",
    r"^expected:? ?<.*> but was",
)


def find_causes(failures: pl.DataFrame, settings: Settings) -> tuple[pl.Series, dict[str, Cause]]:
    """The cause id of each row, and the causes with the most failures first."""
    if failures.is_empty():
        return pl.Series("cause", [], pl.String), {}
    failures = failures.select(
        (pl.col(name) if name in failures.columns else pl.lit(None)).cast(pl.String).alias(name)
        for name in _COLUMNS
    )
    rows = _by_place(_by_words(failures.hstack(unwrap(failures))))
    rows = _by_rules(_per_distinct(rows, "title", sticky=sounds_sticky(pl.col("title"))), settings)
    groups = _per_signature(rows)
    groups = groups.with_columns(cause=pl.Series(map(_id, groups["signature"].to_list())))
    found = rows.select("signature").join(
        groups.select("signature", "cause"), on="signature", how="left", maintain_order="left"
    )
    # Made in the order of `Run.causes`, millions of them are several times faster to go through.
    groups = groups.drop("signature").sort("len", "cause", descending=[True, False])
    ids, titles, sticky = (column.to_list() for column in groups["cause", "title", "sticky"])
    kinds, ways = (map(sys.intern, column) for column in groups["kind", "grouped_by"])
    causes = dict(zip(ids, map(Cause, ids, titles, kinds, sticky, ways, ids), strict=True))
    if NO_MESSAGE.id in causes:
        causes[NO_MESSAGE.id] = NO_MESSAGE
    return found["cause"], causes


def causes_among(causes: Mapping[str, Cause], ids: pl.Series) -> Iterator[Cause]:
    """The causes that have one of these ids. With many ids, this beats looking each one up."""
    is_wanted = pl.Series(list(causes), dtype=pl.String).is_in(ids.implode())
    return compress(causes.values(), is_wanted)


def title_column(causes: Iterable[Cause]) -> pl.Expr:
    """The title of each row's `cause`; null if that is none of these."""
    causes = list(causes)
    ids = pl.Series([cause.id for cause in causes], dtype=pl.String)
    titles = pl.Series([cause.title for cause in causes], dtype=pl.String)
    return pl.col("cause").replace_strict(ids, titles, default=None, return_dtype=pl.String)


def is_distinctive(cause: Cause) -> bool:
    """Whether the error says what went wrong, unlike a failed check, which any fault can give."""
    is_check = cause.kind == "wrong-result" or cause.title.startswith("AssertionError")
    is_cut_off = cause.title.split(": ", 1)[-1] == "…"
    has_words = cause.grouped_by == "words" and cause.id != NO_MESSAGE.id and not is_cut_off
    return cause.grouped_by == "rule" or (has_words and not is_check)


def _by_words(rows: pl.DataFrame) -> pl.DataFrame:
    """Add each failure's `title` and `signature`, from the words of its error."""
    headline, title, error_type = pl.col("headline"), pl.col("title"), pl.col("type")
    rows = rows.with_columns(masks.mask_own_name(headline, pl.col("name")))
    rows = _per_distinct(rows, "headline", title=masks.mask(headline))
    rows = rows.with_columns(mask_own_op(rows))
    rows = _per_distinct(rows, "title", words=masks.signature(title))
    words = pl.col("words")
    # A wrapper hides the type, so it counts only where the words are too few to tell errors apart.
    needs_type = (words.str.count_matches(" ", literal=True) < 2) & ~error_type.is_in(_VAGUE_TYPES)
    shown_type = pl.when(error_type != "Exception").then(error_type.replace("", None))
    # A job's whole message may be the name of the test or model that failed.
    is_name = pl.col("name").is_null() & (error_type == "") & headline.str.contains(r"^\S+$")
    name = pl.col("message").str.strip_chars("'\" \n").str.head(_TITLE_LENGTH)
    return rows.with_columns(
        grouped_by=pl.lit("words"),
        signature=pl.when(is_name & name.is_not_null())
        .then(name)
        .when(needs_type | ((words == "") & (title == "")))
        .then(pl.concat_str(error_type, words, separator=" ").str.strip_chars())
        .when(words == "")
        .then(title)
        .otherwise(words),
        title=pl.when(is_name & name.is_not_null())
        .then(name)
        .otherwise(
            pl.concat_str(shown_type, title.replace("", None), separator=": ", ignore_nulls=True)
        ),
    )


def _by_place(rows: pl.DataFrame) -> pl.DataFrame:
    """Tell errors that have no words of their own by where they were raised."""
    rows = _per_distinct(rows, "headline", bare=pl.col("headline").str.contains(_BARE_CHECK))
    is_check = pl.col("type").str.contains("^$|^Exception$|Assert|Comparison")
    bare = pl.col("bare") & (is_check | (pl.col("headline") == ""))
    chosen = rows.with_row_index().filter(bare, pl.col("trace").is_not_null())
    places = {trace: traces.raised_at(trace) for trace in chosen["trace"].unique()}
    indices, signatures, titles = [], [], []
    for index, trace, error_type in chosen.select("index", "trace", "type").iter_rows():
        if place := places[trace]:
            raised = "AssertionError" if error_type in {"", "Exception"} else error_type
            where = f"{place.function} ({place.file})" if place.function else place.file
            indices.append(index)
            signatures.append(" ".join((raised, *place)))
            titles.append(f"{raised}: {_quoted(place.statement)}, in {where}")
    if not indices:
        return rows
    return rows.with_columns(
        rows["signature"].scatter(indices, signatures),
        rows["title"].scatter(indices, titles),
        rows["grouped_by"].scatter(indices, "place"),
    )


def _quoted(statement: str) -> str:
    """A statement's first line, with `…` if it goes on."""
    goes_on = len(statement) > 100 or statement.endswith(("(", "[", "{", ",", "\\"))
    return f"{statement[:100]} …" if goes_on else statement


def _by_rules(rows: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """Let the first of the user's rules that matches stand in place of ours."""
    rows = rows.with_columns(kind=pl.lit(None, pl.String))
    if not settings.causes:
        return rows
    # The message may be a mere wrapper, with the real error in the trace.
    text = pl.concat_str("message", "headline", separator="\n", ignore_nulls=True)
    texts = rows.select(text.unique()).to_series().to_list()
    for rule in reversed(settings.causes):
        pattern = re.compile(rule.match, re.MULTILINE)
        matches = pl.when(text.is_in(list(filter(pattern.search, texts))))
        title = rule.title or rule.match
        rows = rows.with_columns(
            signature=matches.then(pl.lit(f"Rule: {title}")).otherwise("signature"),
            title=matches.then(pl.lit(title)).otherwise("title"),
            grouped_by=matches.then(pl.lit("rule")).otherwise("grouped_by"),
            kind=matches.then(pl.lit(rule.kind)).otherwise("kind"),
        )
    return rows


def _per_signature(rows: pl.DataFrame) -> pl.DataFrame:
    """A row for each signature, with its best `title` and the number of its failures as `len`."""
    title = pl.col("title")
    rows = rows.select("signature", "title", "kind", "grouped_by", "sticky")
    is_shared = rows["signature"].is_duplicated()
    # Of a cause's titles, one that masks the op or names the error's type beats a common one.
    merits = title.str.contains("<op>", literal=True), title.str.contains(r"^\w+: "), "len", title
    shared = (
        rows.lazy()
        .filter(is_shared)
        .group_by(rows.columns)
        .len()
        .sort(merits, descending=True)
        .group_by("signature")
        .agg(
            pl.col("title", "kind", "grouped_by").first(),
            pl.col("sticky").any(),
            pl.col("len").sum(),
        )
    )
    single = rows.lazy().filter(~is_shared).with_columns(len=pl.lit(1, pl.UInt32))
    return (
        pl.concat([shared, single])
        .with_columns(pl.col("kind").fill_null(kind_of(title)), title=_shortened(title))
        .collect()
    )


def _per_distinct(rows: pl.DataFrame, column: str, **derived: pl.Expr) -> pl.DataFrame:
    """The rows with the `derived` columns, computed once for each value of `column`."""
    distinct = rows.select(pl.col(column).unique())
    # Only a lazy query spreads one expression over the cores.
    if distinct.height > rows.height * 0.8:  # too few repeats to pay for a join
        return rows.lazy().with_columns(**derived).collect()
    distinct = distinct.lazy().with_columns(**derived).collect()
    return rows.join(distinct, on=column, how="left", maintain_order="left")


def _id(signature: str) -> str:
    # The letter keeps YAML and spreadsheets from reading an id as a number.
    return "c" + hashlib.sha256(signature.encode()).hexdigest()[:11] if signature else NO_MESSAGE.id


def _shortened(title: pl.Expr) -> pl.Expr:
    whole_words = title.str.head(_TITLE_LENGTH).str.replace(" [^ ]*$", "")
    return pl.when(title.str.len_chars() > _TITLE_LENGTH).then(whole_words + " …").otherwise(title)
