"""Numerical failures as marks on logarithmic plots. The templates draw them as SVG.

Positions are in percent, so that a plot fits any width. However many failures there are, a plot
has a bounded number of marks: where they crowd, one mark stands for several of the same size.
"""

import re
from dataclasses import dataclass
from math import ceil, floor, log10
from typing import NamedTuple

import polars as pl

from opboard.analyse.ids import dtype_order
from opboard.analyse.numerics.sizes import NEAR
from opboard.analyse.tables import IDENTITY
from opboard.render.site.views.listing import Row, fair_share
from opboard.render.text.mismatches import power

_MOST_MARKS = 1_200
_MOST_DTYPES = 16
_DEEPEST = 9  # marks of one size in one place

# Across a strip: the pass line, the end of the scale, and the lanes of the failures off the scale.
_PASS_AT, _SCALE_END = 4, 74
_LANES = {"Exact": 82, "NaN": 92.5}
_LANE_WIDTH = 6
_STEP = 1.2
_MOST_TICKS = 8
_MOST_DECADES_ABOVE = 8  # the largest tolerance, in a scatter plot

_NOT_ROUNDED = re.compile(r"bool|u?int|$")  # these dtypes come last
_FIELD = pl.col("mismatch").struct.field
COLUMNS = ("key", *IDENTITY, "op", "dtype_column", "mismatch", "size")


class Mark(NamedTuple):
    test: Row  # the worst of those that it stands for
    x: float
    y: float
    more: int  # how many other failures it stands for


class Tick(NamedTuple):
    at: float
    label: str


@dataclass(frozen=True)
class Panel:
    """The failures of one dtype."""

    dtype: str | None
    failures: int
    marks: list[Mark]


@dataclass(frozen=True)
class Strips:
    """Each error as a multiple of its tolerance. A mark's `y` counts places from the middle."""

    panels: list[Panel]
    ticks: list[Tick]
    lanes: list[tuple[str, float]]  # the label and the middle of each
    near_until: float
    merged: int  # failures without a mark of their own
    left_out: int  # failures in the rarest dtypes


@dataclass(frozen=True)
class Scatter:
    """Each error against its tolerance."""

    panels: list[Panel]
    across: list[Tick]
    up: list[Tick]
    pass_line: tuple[float, float]  # its `y` at the left and at the right
    near_line: tuple[float, float]


def strips(failures: pl.DataFrame) -> Strips:
    """The strip plots of failures that all have a size and come worst first."""
    shown = _in_common_dtypes(failures)
    exponent = _FIELD("times").clip(1).log10()
    # A few wild results must not press all others together.
    usual, highest = shown.select(exponent.quantile(0.9), highest=exponent.max()).row(0)
    stride = 1 if (usual or 0) <= _MOST_TICKS else 2
    decades = stride * min(max(ceil((highest or 0) / stride), 2), _MOST_TICKS)
    decade = (_SCALE_END - _PASS_AT) / decades
    steps = round(decade / _STEP)  # whole, so that no mark moves across a line
    step = (exponent * steps - 1e-6).ceil().clip(1, decades * steps)
    lane = pl.when(pl.col("size") == "non-finite").then(_LANES["NaN"])
    turn = pl.int_range(pl.len()).over("dtype_column", "lane") % _LANE_WIDTH
    placed = shown.with_columns(lane=lane.when(exponent.is_null()).then(_LANES["Exact"]))
    placed = placed.with_columns(
        x=pl.coalesce(pl.col("lane") + turn * _STEP, _PASS_AT + (step - 0.5) * decade / steps)
    )
    marks = _thinned(placed, ["x"], _DEEPEST)
    place = pl.int_range(pl.len()).over("dtype_column", "x")
    marks = marks.with_columns(y=place - (pl.len().over("dtype_column", "x") - 1) / 2)
    ticks = [
        Tick(_PASS_AT + step * decade, f"{10**step}×" if step < 3 else f"{power(step)}×")
        for step in range(0, decades + 1, stride)
    ]
    if (highest or 0) > decades:
        ticks[-1] = Tick(_SCALE_END, f"≥{ticks[-1].label}")
    return Strips(
        _panels(marks),
        ticks,
        lanes=[(label, at + (_LANE_WIDTH - 1) * _STEP / 2) for label, at in _LANES.items()],
        near_until=_PASS_AT + log10(NEAR) * decade,
        merged=shown.height - marks.height,
        left_out=failures.height - shown.height,
    )


def scatter(failures: pl.DataFrame) -> Scatter | None:
    """The scatter plots, of the difference that is closer to its tolerance; None if empty."""
    times = _FIELD("times")
    tolerance = pl.when(_FIELD("abs") / _FIELD("atol") <= times).then(_FIELD("atol"))
    x = tolerance.otherwise(_FIELD("rtol")).log10()
    points = _in_common_dtypes(failures).with_columns(x=x, y=x + times.clip(1).log10())
    points = points.filter(pl.col("x").is_finite(), pl.col("y").is_finite())
    if points.is_empty():
        return None
    least, most, highest = points.select(pl.min("x"), most=pl.max("x"), top=pl.max("y")).row(0)
    across = _Axis(floor(least - 0.3), ceil(most + 0.3))
    # Garbage can be off by 1e300, and would press all else into one line.
    up = _Axis(ceil(min(max(highest, across.end), across.end + _MOST_DECADES_ABOVE)), across.start)
    points = points.with_columns(
        x=across.percent(pl.col("x")).round(), y=up.percent(pl.col("y")).clip(0).round()
    )
    ends = pl.Series([across.start, across.end])
    pass_line, near_line = (
        tuple(pl.select(up.percent(pl.lit(ends + above))).to_series()) for above in (0, log10(NEAR))
    )
    marks = _thinned(points, ["x", "y"], 1)
    return Scatter(_panels(marks), across.ticks, up.ticks, pass_line, near_line)


class _Axis(NamedTuple):
    """The powers of ten at 0% and at 100%."""

    start: int
    end: int

    def percent(self, exponent: pl.Expr) -> pl.Expr:
        return 100 * (exponent - self.start) / (self.end - self.start)

    @property
    def ticks(self) -> list[Tick]:
        low, high = sorted(self)
        return [
            Tick(100 * (exponent - self.start) / (self.end - self.start), power(exponent))
            for exponent in range(low, high + 1, ceil((high - low) / 5))
        ]


def _in_common_dtypes(failures: pl.DataFrame) -> pl.DataFrame:
    counts = failures.group_by("dtype_column").len()
    common = counts.sort("len", "dtype_column", descending=[True, False]).head(_MOST_DTYPES)
    return failures.join(common, "dtype_column", "semi", nulls_equal=True, maintain_order="left")


def _thinned(points: pl.DataFrame, place: list[str], deepest: int) -> pl.DataFrame:
    """The first few points of each size in each place. The last of them stands for `more`."""
    crowd = ["dtype_column", "size", *place]
    crowds = points.group_by(crowd).len()["len"]
    depth = min(deepest, fair_share(crowds, _MOST_MARKS))
    rank = pl.int_range(pl.len()).over(crowd)
    more = pl.when(rank == depth - 1).then(pl.len().over(crowd) - depth).otherwise(0)
    return points.with_columns(more=more).filter(rank < depth)


def _panels(marks: pl.DataFrame) -> list[Panel]:
    panels = [
        Panel(
            dtype,
            failures=rows.height + int(rows["more"].sum()),
            # The worst are drawn last, and so on top.
            marks=[
                Mark(test, round(test["x"], 1), test["y"], test["more"])
                for test in rows.reverse().iter_rows(named=True)
            ],
        )
        for (dtype,), rows in marks.partition_by("dtype_column", as_dict=True).items()
    ]
    panels.sort(key=lambda panel: dtype_order(panel.dtype or ""))
    return sorted(panels, key=lambda panel: _NOT_ROUNDED.match(panel.dtype or "") is not None)
