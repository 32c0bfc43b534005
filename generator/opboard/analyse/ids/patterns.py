"""The user's own naming: regular expressions whose groups are named for the parts."""

import re
from collections.abc import Sequence

import polars as pl

from opboard.analyse.ids.dtypes import without_library
from opboard.analyse.ids.parts import PARTS
from opboard.settings.checks import ID_PARTS


def apply_patterns(ids: pl.DataFrame, parts: pl.DataFrame, patterns: Sequence[str]) -> pl.DataFrame:
    """`parts`, with those that each id's first matching pattern names put in their place."""
    compiled = [re.compile(pattern) for pattern in patterns]
    rows = [_named_parts(compiled, *one) for one in ids.select("classname", "name").iter_rows()]
    named = pl.DataFrame(rows, dict.fromkeys(PARTS, pl.String), orient="row")
    # A check that holds the pattern's op was only the whole name.
    is_name = pl.col("check").str.contains(pl.lit(named["op"].replace("", None)), literal=True)
    parts = parts.with_columns(check=pl.when(is_name).then(None).otherwise("check"))
    return parts.select(pl.coalesce(named[part], part) for part in PARTS)


def _named_parts(
    patterns: Sequence[re.Pattern[str]], classname: str, name: str
) -> list[str | None]:
    for pattern in patterns:
        for text in (name, f"{classname}.{name}", f"{classname}::{name}"):
            if match := pattern.search(text):
                groups = match.groupdict()
                if dtype := groups.get("dtype"):
                    groups["dtype"] = without_library(dtype)
                return [groups.get(group) for group in ID_PARTS]  # `backend` fills `executor`
    return [None] * len(PARTS)
