"""Select exactly one test with pytest's `-k`, which matches parts of names in any letter case."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any

import polars as pl

from opboard.analyse.known.keywords import WORD, words_of
from opboard.analyse.known.matching import KEYWORDS
from opboard.analyse.node_ids import locate


def exact_expressions(
    tests: pl.DataFrame, spared: pl.DataFrame, *, across_files: bool
) -> list[str | None]:
    """For each test, an expression that fits none of `spared`; None if there is none."""
    if tests.is_empty():
        return []
    rows = tests.with_columns(keywords=KEYWORDS).to_dicts()
    anchors = [max(words_of(row["name"]), key=len, default="").lower() for row in rows]
    found = pl.col("keywords").str.extract_many(
        sorted({anchor or " " for anchor in anchors}), overlapping=True
    )
    near = spared.select("suite", "name", keywords=KEYWORDS).with_columns(
        anchor=found.list.unique()
    )
    rivals = defaultdict(list)
    for rival in near.explode("anchor").drop_nulls("anchor").iter_rows(named=True):
        rivals[rival["anchor"]].append(rival)
    return [
        _expression(row, rivals[anchor], across_files=across_files) if anchor else None
        for row, anchor in zip(rows, anchors, strict=True)
    ]


def grouped(expression: str) -> str:
    """The expression in brackets, where `not` would otherwise apply to only a part of it."""
    inner = expression[1:-1]
    is_enclosed = expression.startswith("(") and expression.endswith(")") and "(" not in inner
    return expression if WORD.fullmatch(expression) or is_enclosed else f"({expression})"


def _expression(
    test: Mapping[str, Any], near: Sequence[Mapping[str, Any]], *, across_files: bool
) -> str | None:
    file, classes = locate(test)
    wanted = words_of(test["name"])
    place = [word for name in classes for word in words_of(name)]
    if across_files:
        wanted = [*words_of(PurePosixPath(file).name), *place, *wanted]
    else:
        near = [rival for rival in near if rival["suite"] == test["suite"] or not test["suite"]]

    def fitting(words: list[str]) -> list[Mapping[str, Any]]:
        return [rival for rival in near if all(w.lower() in rival["keywords"] for w in words)]

    if len(fitting([*place, *wanted])) < len(fitting(wanted)):
        wanted = [*place, *wanted]
    unwanted: list[str] = []
    for rival in sorted(fitting(wanted), key=lambda rival: len(rival["name"])):
        if not any(word.lower() in rival["keywords"] for word in unwanted):
            words = (*words_of(rival["name"]), *reversed(words_of(rival["keywords"])))
            own_word = next((w for w in words if w.lower() not in test["keywords"]), None)
            if not own_word:
                return None
            unwanted.append(own_word)
    return grouped(" and ".join([*wanted, *(f"not {word}" for word in unwanted)]))
