"""What every grammar shares: the parts of an id, and a way to work once per distinct value."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import polars as pl


class Parts(NamedTuple):
    """The parts of an id, each empty where the id lacks it."""

    check: str = ""
    op: str = ""
    device: str = ""
    dtype: str = ""
    executor: str = ""


PARTS = Parts._fields

_LONGEST_START = 160  # keeps the work linear in the length of a name

# A check and an op.
Cut = tuple[str, str]


def without_test(name: pl.Expr) -> pl.Expr:
    return name.str.strip_prefix("test_")


def cuts(stem: str) -> list[Cut]:
    """Each way to read a name as two, the shortest start first.

    A second underscore at the cut goes to the end, as in `out__refs_add`.
    """
    found = []
    at = stem.find("_", 1, _LONGEST_START)
    while 0 < at < len(stem) - 1:
        if stem[at - 1] != "_":
            found.append((stem[:at], stem[at + 1 :]))
        at = stem.find("_", at + 1, _LONGEST_START)
    return found


def with_matches(ids: pl.DataFrame, found: pl.DataFrame, key: str) -> pl.DataFrame:
    """A left join that costs nothing where `found` is empty, as it is for most ordinary tests."""
    if found.height:
        return ids.join(found, on=key, how="left")
    return ids.with_columns(
        pl.lit(None, kind).alias(name) for name, kind in found.drop(key).schema.items()
    )


def per_distinct(
    ids: pl.DataFrame,
    by: Sequence[str],
    split: Callable[..., Parts],
    parts: Sequence[str] = PARTS,
) -> pl.DataFrame:
    """Add the named parts, calling `split` once for each distinct row of the columns `by`."""
    keys = ids.select(by).unique()
    found = [split(*key) for key in keys.iter_rows()]
    columns = [pl.Series(part, [getattr(one, part) for one in found], pl.String) for part in parts]
    return ids.join(keys.with_columns(columns), on=by)
