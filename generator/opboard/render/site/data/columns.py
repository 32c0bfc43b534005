"""Tables as compact JSON, written by polars."""

from collections.abc import Sequence

import polars as pl
from msgspec import Raw

from opboard.analyse.counting import IS_FAILING

MILLISECONDS = (pl.col("seconds") * 1000).round().cast(pl.Int64, strict=False).alias("ms")
# How many times its tolerance a failure's error is.
TIMES = (
    pl.when(IS_FAILING)
    .then(pl.col("mismatch").struct.field("times").round_sig_figs(2))
    .alias("times")
)


def factor(rows: pl.DataFrame, columns: Sequence[str]) -> tuple[pl.DataFrame, pl.Series]:
    """The distinct values of some columns in order of appearance, and each row's index in them."""
    hashes = rows.select(columns).hash_rows()
    is_first = hashes.is_first_distinct()
    table = rows.select(columns).filter(is_first)
    indexes = pl.int_range(table.height, dtype=pl.UInt32, eager=True)
    return table, hashes.replace_strict(hashes.filter(is_first), indexes, return_dtype=pl.UInt32)


def by_column(table: pl.DataFrame, repetitive: Sequence[str] = ()) -> dict[str, object]:
    """An array for each column. The browser turns `repetitive` ones back into arrays."""
    return {
        column.name: coded(column) if column.name in repetitive else _array(column)
        for column in table
    }


def coded(values: pl.Series) -> dict[str, Raw]:
    """A column with many repeats, as its distinct `values` and each row's index in them."""
    table, codes = factor(values.to_frame("values"), ["values"])
    return {"values": _array(table["values"]), "codes": _array(codes)}


def by_row(table: pl.DataFrame) -> Raw:
    """An array with an object for each row."""
    return Raw(table.write_json())


def _array(values: pl.Series) -> Raw:
    text = values.implode().to_frame("a").write_ndjson()
    return Raw(text[len('{"a":') : -len("}\n")])
