"""Lists of tests, cut to what a page can hold. The explorer has the rest."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import polars as pl

from opboard.analyse.model import CHANGES, Change

Row = Mapping[str, Any]
T = TypeVar("T")

# Room for failures shown in full, in characters. Escaping can make five bytes of one.
_ROOM_PER_PAGE = 280_000
_ROOM_PER_SITE = 18_000_000
_MARKUP_PER_FAILURE = 700

# What a table shows of a test, where the frame has it.
_COLUMNS = (
    *("key", "backend", "config", "suite", "classname", "name", "op", "status"),
    *("seconds", "old_seconds", "recent", "first_bad", "last_good", "last_seen"),
    *("retries", "flips", "mismatch", "account", "run"),
)


@dataclass(frozen=True)
class Listing(Generic[T]):
    rows: list[T]
    total: int

    @property
    def left_out(self) -> int:
        return self.total - len(self.rows)

    def __bool__(self) -> bool:
        return self.total > 0


NOTHING: Listing[Row] = Listing([], 0)


def listing(tests: pl.DataFrame, most: int) -> Listing[Row]:
    return Listing([*_brief(tests.head(most)).iter_rows(named=True)], tests.height)


def listings(tests: pl.DataFrame, by: str, most: int, budget: int) -> dict[Any, Listing[Row]]:
    """One per value of a column, with at most `most` rows each and about `budget` in all."""
    if tests.is_empty():
        return {}
    kept, sizes = first_of_each(tests, by, most, budget)
    return grouped(_brief(kept, by), by, sizes)


def listed_changes(changes: pl.DataFrame, most: int, *order: pl.Expr) -> dict[Change, Listing[Row]]:
    """The lists of changed tests, in the order of `CHANGES`. Each has fallout last."""
    # Sorting copies every column, of millions of rows if all tests broke.
    needed = {*_COLUMNS, "message", "change", "victim", "flaky"}
    changes = changes.select(name for name in changes.columns if name in needed)
    # A missing test comes as it last was, which must not read as its result now.
    present = pl.col("change") != "missing"
    changes = changes.with_columns(
        pl.col("victim", "flaky") & present,
        status=pl.when(present).then(pl.col("status").cast(pl.String)).otherwise(pl.lit("missing")),
    )
    changes = changes.sort("victim", *order, maintain_order=True)
    lists = listings(changes, "change", most, budget=1_000)
    return {change: lists[change] for change in CHANGES if change in lists}


def first_of_each(
    rows: pl.DataFrame, by: str, most: int, budget: int
) -> tuple[pl.DataFrame, dict[Any, int]]:
    """The rows that fit, and each group's size before the cut."""
    sizes = sizes_of(rows, by)
    share = min(most, fair_share(sizes.values(), budget))
    return rows.filter(pl.int_range(pl.len()).over(by) < share), sizes


def sizes_of(rows: pl.DataFrame, by: str) -> dict[Any, int]:
    return dict(rows.group_by(by).len().iter_rows())


def grouped(rows: pl.DataFrame, by: str, sizes: dict[Any, int]) -> dict[Any, Listing[Row]]:
    groups: defaultdict[Any, list[Row]] = defaultdict(list)
    for row in rows.iter_rows(named=True):
        groups[row[by]].append(row)
    return {name: Listing(group, sizes[name]) for name, group in groups.items()}


def fitting_in_full(failures: pl.DataFrame, suites: set[str]) -> set[int]:
    """The keys of the first failures of each op, and of each of `suites`, that fit on its page."""
    texts = (pl.col(name).str.len_chars().fill_null(0) for name in ("message", "trace", "name"))
    has_op = pl.col("op").is_not_null()
    sizes = failures.filter(has_op | pl.col("suite").is_in(list(suites))).select(
        "key",
        page=pl.struct("op", pl.when(~has_op).then("suite")).hash(),
        size=pl.sum_horizontal(texts).cast(pl.Int64) + _MARKUP_PER_FAILURE,
    )
    share = fair_share(sizes.group_by("page").agg(pl.sum("size"))["size"], _ROOM_PER_SITE)
    before = pl.col("size").cum_sum().over("page") - pl.col("size")
    return set(sizes.filter(before < min(share, _ROOM_PER_PAGE))["key"])


def fair_share(sizes: Iterable[int], budget: int) -> int:
    """The largest cap on each size that keeps their sum within the budget; at least 1."""
    ordered = sorted(sizes)
    for index, size in enumerate(ordered):
        share = budget // (len(ordered) - index)
        if size > share:
            return max(share, 1)
        budget -= size
    return max(ordered, default=1)


def gist(column: str = "message", length: int = 160) -> pl.Expr:
    """The start of a text, on one line."""
    start = pl.col(column).str.head(length * 2).str.replace_all(r"\s+", " ").str.strip_chars()
    cut = start.str.head(length - 1) + "…"
    return pl.when(start.str.len_chars() > length).then(cut).otherwise(start).alias(column)


def _brief(tests: pl.DataFrame, *more: str) -> pl.DataFrame:
    """Every row gets every column, so that one template serves all tables."""
    absent = [name for name in (*_COLUMNS, "message") if name not in tests.columns]
    tests = tests.with_columns(pl.lit(None, pl.String).alias(name) for name in absent)
    status = pl.col("status").cast(pl.String)
    for flag, word in (("flaky", "retried"), ("victim", "fallout")):
        if flag in tests.columns:
            status = pl.when(flag).then(pl.lit(word)).otherwise(status)
    return tests.with_columns(status=status).select(*dict.fromkeys([*_COLUMNS, *more]), gist())
