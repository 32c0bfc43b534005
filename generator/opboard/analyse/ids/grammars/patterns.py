"""The user's own naming: regular expressions whose groups are named for the parts."""

import re
from functools import partial

import polars as pl

from opboard.analyse.ids.dtypes import without_library
from opboard.analyse.ids.parts import Parts, per_distinct
from opboard.analyse.ids.vocabulary import Vocabulary
from opboard.settings.checks import ID_PARTS


def split(ids: pl.DataFrame, vocabulary: Vocabulary) -> pl.DataFrame:
    patterns = [re.compile(pattern) for pattern in vocabulary.settings.id_patterns]
    if not patterns:
        return ids.clear()
    found = per_distinct(ids, ("classname", "name"), partial(_split_id, patterns))
    return found.filter(pl.any_horizontal(pl.col(Parts._fields) != ""))


def _split_id(patterns: list[re.Pattern[str]], classname: str, name: str) -> Parts:
    for pattern in patterns:
        for text in (name, f"{classname}.{name}", f"{classname}::{name}"):
            if match := pattern.search(text):
                groups = match.groupdict("")
                # The group `backend` fills `executor`.
                parts = Parts(*(groups.get(group, "") for group in ID_PARTS))
                return parts._replace(dtype=without_library(parts.dtype))
    return Parts()
