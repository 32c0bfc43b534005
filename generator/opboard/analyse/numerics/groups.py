"""Split failures by the size of their mismatch, so that NaNs do not hide among near misses."""

from collections import defaultdict
from itertools import takewhile
from operator import eq

import polars as pl
from msgspec import Struct

from opboard.analyse.numerics.sizes import Size


class SizeGroup(Struct, frozen=True, omit_defaults=True):
    """The failures of one size."""

    size: Size
    count: int
    ops: int = 0  # in how many ops, if each of them has one
    stem: str = ""  # the name of their one op, or the words that all their ops start with


def by_size(failures: pl.DataFrame) -> tuple[SizeGroup, ...]:
    """A group for each size, the worst first. Failures without a mismatch are in none."""
    return by_size_within(failures, pl.lit("")).get("", ())


def by_size_within(failures: pl.DataFrame, key: pl.Expr) -> dict[str, tuple[SizeGroup, ...]]:
    """`by_size` for each value of `key`."""
    op = pl.col("op")
    words = op.str.replace_all("_", " ", literal=True)  # a space sorts before any letter or digit
    rows = (
        failures.lazy()
        .select("size", "op", key=key)
        .drop_nulls("size")
        .group_by("key", "size")
        .agg(pl.len(), ops=op.n_unique() * ~op.has_nulls(), first=words.min(), last=words.max())
        .sort("size", descending=True)
    )
    groups: defaultdict[str, tuple[SizeGroup, ...]] = defaultdict(tuple)
    for value, size, count, ops, first, last in rows.collect().iter_rows():
        groups[value] += (SizeGroup(size, count, ops, _stem(first, last) if ops else ""),)
    return dict(groups)


def _stem(first: str, last: str) -> str:
    """The whole words that two names start with, and so all that sort between them."""
    pairs = zip(first.split(" "), last.split(" "), strict=False)
    shared = "_".join(word for word, _ in takewhile(lambda pair: eq(*pair), pairs))
    return shared if shared.strip("_") else ""
