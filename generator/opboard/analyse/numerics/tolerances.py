"""Propose the smallest round tolerances under which near misses would have passed."""

from collections.abc import Mapping
from math import floor, inf, log10
from typing import Literal

import polars as pl
from msgspec import Struct

from opboard.analyse.model import Cause
from opboard.analyse.numerics.sizes import Size
from opboard.analyse.tables import GENERIC_CLASS

# What a proposal needs to know of a test.
TEST = ("key", "backend", "classname", "name", "check", "op", "device", "dtype_column")
_GROUP = ("op", "name", "dtype_column", "backend")
# An `rtol` that lets wrong results pass. Proposals applied one after another could reach it.
_TOO_LOOSE = 0.5

Reason = Literal["not-near", "no-numbers", "too-loose"]


class Subject(Struct, frozen=True, kw_only=True):
    """An op in a dtype on a backend, or a single test that has no op."""

    op: str | None
    name: str | None  # of the test, if it has no op
    dtype: str | None
    backend: str
    tests: int
    results: int  # the failed comparisons that were seen, in all runs


class Place(Struct, frozen=True, order=True):
    """A test function that missed. Each part is empty if the id does not tell."""

    generic_class: str
    check: str
    device: str


class Proposal(Subject, frozen=True, kw_only=True):
    """A tolerance is None if the test does not state it."""

    atol: float | None
    rtol: float | None
    old_atol: float | None
    old_rtol: float | None
    places: tuple[Place, ...]


class Refusal(Subject, frozen=True, kw_only=True):
    size: Size  # of its worst result
    reason: Reason


class Tolerances(Struct, frozen=True):
    runs: int  # how many they cover
    proposals: list[Proposal]
    refused: list[Refusal]  # the worst first


def propose(results: pl.DataFrame, causes: Mapping[str, Cause], runs: int) -> Tolerances:
    """A proposal or a refusal for each op, dtype and backend that has numerical failures.

    `results` has a row for each failure or failed try, with `TEST`, `cause` and `mismatch`.
    """
    compared = [cause.id for cause in causes.values() if cause.kind == "wrong-result"]
    size, near = pl.col("size"), pl.col("size") == "near"
    groups = (
        results.unnest("mismatch")
        .filter(size.is_not_null() | pl.col("cause").is_in(compared))
        .with_columns(GENERIC_CLASS, name=pl.when(pl.col("op").is_null()).then("name"))
        .group_by(_GROUP)
        .agg(
            tests=pl.col("key").n_unique(),
            results=pl.len(),
            size=size.max(),
            all_near=near.fill_null(value=False).all(),
            old_atol=pl.max("atol"),
            old_rtol=pl.max("rtol"),
            misses=pl.concat_list("abs", "rel").filter(near).unique(),
            places=pl.concat_list(pl.col(Place.__struct_fields__).fill_null("")).unique(),
        )
        .drop_nulls("size")
        .sort(_GROUP, nulls_last=True)
        .rename({"dtype_column": "dtype"})
    )
    proposals, refusals = [], []
    worst_first = groups.sort("size", descending=True, maintain_order=True)
    for group in worst_first.iter_rows(named=True):
        subject = {field: group[field] for field in Subject.__struct_fields__}
        if not group["all_near"]:
            reason: Reason = "no-numbers" if group["size"] == "near" else "not-near"
            refusals.append(Refusal(**subject, size=group["size"], reason=reason))
            continue
        old = {name: group[name] for name in ("old_atol", "old_rtol")}
        atol, rtol = smallest_tolerances(group["misses"], *old.values())
        if rtol != group["old_rtol"] and (rtol or 0) >= _TOO_LOOSE:
            refusals.append(Refusal(**subject, size="near", reason="too-loose"))
            continue
        places = tuple(sorted(Place(*place) for place in group["places"]))
        proposals.append(Proposal(**subject, **old, atol=atol, rtol=rtol, places=places))
    return Tolerances(runs, proposals, refusals)


def smallest_tolerances(
    misses: list[list[float | None]], atol: float | None, rtol: float | None
) -> tuple[float | None, float | None]:
    """The `atol` and `rtol` that grow least, such that each (abs, rel) is within one of them.

    A message gives the greatest of each difference, but not whether one element had both. So only
    a tolerance that covers a miss by itself is sure to let it pass.
    """
    pairs = [tuple(inf if value is None else value for value in miss) for miss in misses]
    choices = {atol} | {_round_up(absolute, atol) for absolute, _ in pairs}
    candidates = []
    for choice in choices:
        needed = max((rel for absolute, rel in pairs if absolute > (choice or 0)), default=0)
        pair = choice, _round_up(needed, rtol)
        growths = [_growth(old, new) for old, new in zip((atol, rtol), pair, strict=True)]
        candidates.append((sorted(growths, reverse=True), choice or 0, pair))
    return min(candidates)[-1]


def _round_up(number: float, tolerance: float | None) -> float | None:
    """The tolerance if it covers the number, else the next of 1, 2, 5, 10, 20 and so on."""
    if number <= (tolerance or 0):
        return tolerance
    exponent = floor(log10(number)) if number < inf else 0
    steps = (float(f"{digit}e{exponent}") for digit in (1, 2, 5, 10))
    return next((step for step in steps if step >= number), inf)


def _growth(old: float | None, new: float | None) -> float:
    if old == new:
        return 1
    return new / old if old and new else inf
