"""Read from a failure's text how far off its numbers were."""

import polars as pl

from opboard.analyse.causes.regexes import any_of
from opboard.analyse.numerics.producers import PRODUCERS, UNSIGNED, Producer, number
from opboard.analyse.numerics.sizes import MISMATCH, size_of, times_tolerance

_HINT = any_of(*(producer.hint for producer in PRODUCERS.values()))
_NUMBERS = ("abs", "rel", "atol", "rtol", "differing", "elements")
_TEXTS = ("actual", "expected", "non_finite", "exact")
_HANDLED = "During handling of the above exception, another exception occurred"
_COMPLEX = rf"^(?:(?<real>[-+]?{UNSIGNED})(?:$|\+?))??(?:(?<imaginary>-?{UNSIGNED})j)?$"


def find_mismatches(failures: pl.DataFrame) -> pl.Series:
    """The `MISMATCH` of each row, from its `message` and `trace`; null if they give no numbers."""
    texts = _fullest_texts(failures).to_frame("text")
    distinct = texts.drop_nulls().unique().with_row_index()
    found = [
        _comparisons(hinted, producer)
        for producer in (PRODUCERS.values() if distinct.height else ())
        if (hinted := distinct.filter(pl.col("text").str.contains(producer.hint))).height
    ]
    if not found:
        return pl.repeat(None, failures.height, dtype=MISMATCH, eager=True).alias("mismatch")
    worst = _worst_of_each(_measured(pl.concat(found)))
    by_text = distinct.join(worst, on="index")
    return texts.join(by_text, on="text", how="left", maintain_order="left")["mismatch"]


def _fullest_texts(failures: pl.DataFrame) -> pl.Series:
    """The message, or the trace's errors if they say more; null if neither compares numbers."""
    in_message = failures["message"].str.count_matches(_HINT).fill_null(0)
    texts = failures.select(pl.when(in_message > 0).then("message")).to_series()
    rows = (failures["trace"].str.count_matches(_HINT) > in_message).arg_true()
    if rows.is_empty():
        return texts
    errors = _errors(failures["trace"].gather(rows))
    says_more = errors.str.count_matches(_HINT) > in_message.gather(rows)
    return texts.scatter(rows.filter(says_more), errors.filter(says_more))


def _errors(traces: pl.Series) -> pl.Series:
    """Traces without errors that were handled, and without the source that pytest lists.

    That source may be a docstring which shows a failed comparison.
    """
    last = pl.col("trace").str.split(_HANDLED).list.last()
    marked = last.str.extract_all(r"(?m)^E(?: [^\n]*)?$").list.join("\n")
    errors = pl.coalesce(marked.replace("", None).str.replace_all(r"(?m)^E *", ""), last)
    return traces.to_frame("trace").select(errors).to_series()


def _comparisons(texts: pl.DataFrame, producer: Producer) -> pl.DataFrame:
    """A row for each failed comparison in `texts`, with the same columns for every producer."""
    text = pl.col("text")
    matches = texts.with_columns(text.str.extract_all(producer.regex)).explode("text").drop_nulls()
    anchored = f"^(?:{producer.regex})"  # which is nearly twice as fast
    groups = matches.with_columns(text.str.extract_groups(anchored).struct.unnest())
    absent = {*_NUMBERS, *_TEXTS}.difference(groups.columns)
    return (
        groups.with_columns(pl.lit(None, pl.String).alias(name) for name in absent)
        .with_columns(**producer.implied)
        .select("index", *map(number, _NUMBERS), *_TEXTS, integers=_are_integers())
    )


def _are_integers() -> pl.Expr:
    """Whether integers were compared exactly. They are not rounded, so any difference is wrong."""
    shown = pl.coalesce("abs", "actual").str.contains(r"^\(?-?[0-9]+\)?$")
    return pl.col("exact").is_not_null() & shown.fill_null(value=False)


def _measured(comparisons: pl.DataFrame) -> pl.DataFrame:
    if comparisons["actual"].null_count() < comparisons.height:
        comparisons = _with_differences(comparisons)
    greatest = pl.coalesce("abs", "rel")
    non_finite = pl.col("non_finite").is_not_null() | ~greatest.is_finite()
    return (
        comparisons.filter(greatest.is_not_null() | non_finite)
        .with_columns(times=pl.when(~non_finite).then(times_tolerance()))
        .with_columns(size=size_of(non_finite=non_finite, integers=pl.col("integers")))
    )


def _with_differences(comparisons: pl.DataFrame) -> pl.DataFrame:
    """The rows with `abs` and `rel` worked out from the two values, complex or not."""
    values = pl.col("actual", "expected").str.strip_chars("()").str.extract_groups(_COMPLEX)
    actual, expected = (
        [
            pl.col(value).struct.field(part).cast(pl.Float64).fill_null(0)
            for part in ("real", "imaginary")
        ]
        for value in ("actual", "expected")
    )
    has_values = pl.col("has_values")
    distance = _length(actual[0] - expected[0], actual[1] - expected[1])
    return (
        comparisons.with_columns(values, has_values=pl.col("actual").is_not_null())
        .with_columns(abs=pl.coalesce("abs", pl.when(has_values).then(distance)))
        .with_columns(
            rel=pl.coalesce("rel", pl.when(has_values).then(pl.col("abs") / _length(*expected)))
        )
    )


def _length(real: pl.Expr, imaginary: pl.Expr) -> pl.Expr:
    # Squares overflow for values that tests of special functions do reach.
    return pl.when(imaginary == 0).then(real.abs()).otherwise((real**2 + imaginary**2).sqrt())


def _worst_of_each(comparisons: pl.DataFrame) -> pl.DataFrame:
    """For each text, its greatest differences and the size and tolerances of its worst miss."""
    if not comparisons["index"].is_unique().all():
        comparisons = (
            comparisons.sort("size", "times", descending=True, nulls_last=True, maintain_order=True)
            .group_by("index")
            .agg(
                pl.col("size", "times").first(),
                pl.col("abs", "rel").nan_max(),
                pl.col("atol", "rtol", "differing", "elements").drop_nulls().first(),
            )
        )
    fields = (pl.col(field.name).cast(field.dtype, strict=False) for field in MISMATCH.fields)
    return comparisons.select("index", mismatch=pl.struct(fields))
