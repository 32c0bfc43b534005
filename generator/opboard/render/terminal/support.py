"""The support table as Markdown for a README, as CSV and as JSON."""

from collections.abc import Callable, Iterable

import polars as pl

from opboard.analyse.timeline.support_table import SupportTable
from opboard.render.exports.csv import csv_text
from opboard.render.exports.json import indented
from opboard.render.github.markdown import code, prose
from opboard.render.text.problems import message
from opboard.render.text.wording import STATES

_UNTESTED = ("·", "never tested")


def markdown(table: SupportTable) -> str:
    """A table in GitHub's Markdown, with a footnote for each distinct reason."""
    notes: dict[str, int] = {}
    rows: dict[str, dict[str | None, str]] = {}
    for op, column, state, reasons in table.cells.iter_rows():
        marks = (f"[^op{notes.setdefault(reason, len(notes) + 1)}]" for reason in reasons)
        rows.setdefault(op, {})[column] = STATES[state][0] + "".join(marks)
    title = f"Op on {_text(table.backend)}" if table.backend else "Op"
    lines = [
        _row([title, *(_text(column or "no dtype") for column in table.columns)]),
        _row(["---", *[":-:"] * len(table.columns)]),
        *(
            _row([code(op), *(cells.get(column, _UNTESTED[0]) for column in table.columns)])
            for op, cells in rows.items()
        ),
    ]
    blocks = [
        "" if table.run.complete else "The run was incomplete, so some results are missing.",
        "\n".join(lines),
        ", ".join(" ".join(state) for state in (*STATES.values(), _UNTESTED)),
        "\n".join(f"[^op{number}]: {_text(reason)}" for reason, number in notes.items()),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def csv(table: SupportTable) -> str:
    return csv_text(_cells(table).with_columns(pl.col("reasons").list.join("\n").replace("", None)))


def json(table: SupportTable) -> str:
    run = table.run
    problems = [{"code": p.code, "message": message(p), "source": p.source} for p in run.problems]
    about = {"run": run.info.id or None, "complete": run.complete, "problems": problems}
    return indented(about | {"cells": _cells(table).to_dicts()})


def _cells(table: SupportTable) -> pl.DataFrame:
    column, nothing = pl.col("column"), pl.lit(None, pl.String)
    backend, dtype = (pl.lit(table.backend), column) if table.backend else (column, nothing)
    return table.cells.select(
        "op", backend.alias("backend"), dtype.alias("dtype"), "state", "reasons"
    )


def _text(text: str) -> str:
    """Plain words as they are, and anything else as code."""
    return text if prose(text) == text else code(text)


def _row(cells: Iterable[str]) -> str:
    """A bar ends a cell even inside code, unless it is escaped."""
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


WRITERS: dict[str, Callable[[SupportTable], str]] = {"markdown": markdown, "csv": csv, "json": json}
