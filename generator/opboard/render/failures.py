"""How the site, the terminal and the pull request report all tell of failures."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from opboard.analyse.model import DEFAULT_BACKEND


def by_cause(tests: pl.DataFrame, most: int) -> list[tuple[str, int, pl.DataFrame | None]]:
    """Each cause, largest first, with its size and its tests; past `most` causes, only the size."""
    sizes = tests.group_by("cause").len().sort("len", "cause", descending=[True, False])
    shown = tests.filter(pl.col("cause").is_in(sizes["cause"].head(most).implode()))
    parts = shown.sort("victim", maintain_order=True).partition_by("cause", as_dict=True)
    return [(cause, size, parts.get((cause,))) for cause, size in sizes.iter_rows()]


def where(test: Mapping[str, Any]) -> str:
    """The test's backend and configuration, if it has them."""
    return " ".join(p for p in (test["backend"], test["config"]) if p not in {"", DEFAULT_BACKEND})
