"""Group and describe failures in one way for the site, the terminal and the pull request report."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from opboard.analyse.model import DEFAULT_BACKEND
from opboard.analyse.numerics.groups import by_size
from opboard.analyse.numerics.sizes import worst_first
from opboard.render.text.mismatches import split


def by_cause(tests: pl.DataFrame, most: int) -> list[tuple[str, int, pl.DataFrame | None]]:
    """Each cause, largest first, with its size and its tests; past `most` causes, only the size."""
    sizes = tests.group_by("cause").len().sort("len", "cause", descending=[True, False])
    shown = tests.filter(pl.col("cause").is_in(sizes["cause"].head(most).implode()))
    parts = (
        worst_first(shown).sort("victim", maintain_order=True).partition_by("cause", as_dict=True)
    )
    return [(cause, size, parts.get((cause,))) for cause, size in sizes.iter_rows()]


def sizes_in(tests: pl.DataFrame) -> str:
    """How far off some failures are, the worst first; nothing if none is numerical."""
    return split(by_size(tests), tests.height) if tests["size"].count() else ""


def where(test: Mapping[str, Any]) -> str:
    """The test's backend and configuration as one text; empty for the default backend alone."""
    return " ".join(p for p in (test["backend"], test["config"]) if p not in {"", DEFAULT_BACKEND})
