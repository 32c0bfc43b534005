"""Tables as CSV."""

import polars as pl

from opboard.analyse.owners import has_owners
from opboard.render.exports.characters import spell_controls
from opboard.render.exports.json import test_table
from opboard.render.exports.selection import Selection

# What comes before a formula; the apostrophe goes between the two groups that match. Where the list
# separator is a semicolon or a tab, a cell can also start after one of those or on a new line. Only
# what could run is guarded there, so that a message keeps its "- expected" and "+ actual" lines.
_SIGN = r"[=+\-@＝＋－＠]"
FORMULA = rf"""(^\s*)({_SIGN})|([;\t\n]"*)([=＝] *[^=\s]|{_SIGN}(?: *\w+\||[A-Za-z]+\())"""
_SUSPECT = rf"{FORMULA}|^\s|[\p{{Cc}}\x{{fffe}}\x{{ffff}}]"


def report(selection: Selection) -> str:
    table = test_table(selection.shown.tests).unnest("mismatch", separator="_")
    if not has_owners(selection.run.tests):
        return csv_text(table.drop("owners"))
    return csv_text(table.with_columns(pl.col("owners").list.join(", ")))


def csv_text(table: pl.DataFrame) -> str:
    """The table as CSV, with an apostrophe before text that a spreadsheet would run."""
    # Most columns hold nothing of the kind, and finding that out is cheaper than replacing.
    suspects = table.select(pl.col(pl.String).str.contains(_SUSPECT).any())
    text = spell_controls(pl.col([column.name for column in suspects if column.any()]))
    text = text.str.replace_all(r"\r\n?", "\n").str.replace_all(FORMULA, "${1}${3}'${2}${4}")
    return table.with_columns(text.str.replace(r"^(\s)", "'${1}")).write_csv()
