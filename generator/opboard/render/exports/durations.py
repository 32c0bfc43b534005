"""The `.test_durations` file with which pytest-split balances shards."""

import polars as pl

from opboard.analyse.node_ids import IS_WHOLE_SUITE, node_ids
from opboard.render.exports.json import indented
from opboard.render.exports.selection import Selection


def report(selection: Selection) -> str:
    """Seconds by node id. A test that ran on several backends has its longest time."""
    tests = selection.shown.tests.drop_nulls("seconds").remove(IS_WHOLE_SUITE | pl.col("victim"))
    longest = tests.select(node_ids(tests), "seconds").group_by("id").max().sort("id")
    return indented(dict(longest.iter_rows()))
