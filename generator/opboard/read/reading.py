"""What the read stage hands on: a table of results and the facts around them."""

from dataclasses import dataclass

import polars as pl

from opboard.records import Facts


@dataclass(frozen=True)
class Reading:
    """One call's input. History stores it as one part of a run."""

    facts: Facts
    results: pl.DataFrame  # with the columns of `columns.STORED`
