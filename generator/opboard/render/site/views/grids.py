"""Support matrices: what state each op is in, by backend and dtype."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import starmap
from typing import Any, NamedTuple, TypeVar

import polars as pl
from msgspec import Struct

from opboard.analyse.ids import dtype_order, per_dtype
from opboard.analyse.numerics.sizes import Size
from opboard.analyse.timeline import letters
from opboard.analyse.timeline.support import PAIR, support
from opboard.render.site import urls
from opboard.render.site.data.columns import factor
from opboard.render.site.site import RECENT, Site

C = TypeVar("C")

# Estimates in bytes, which keep a page under 2 MB.
_GRID_BYTES, _ROW_BYTES, _CELL_BYTES = 1_200_000, 220, 68
_MOST_COLUMNS = 48
_BROKEN = frozenset({"fails", "partial"})

# Which of its tests' letters stands for a cell in one run.
_WORST_FIRST = letters.FAILING + letters.VICTIM + letters.RETRIED + "xPUs" + letters.ABSENT


class Head(NamedTuple):
    """A row's or column's heading."""

    label: str
    url: str = ""


# Templates look a cell up by its hash, once for each place in a matrix.
class Cell(Struct, frozen=True, cache_hash=True):
    state: str
    since: int  # the index of a run
    size: Size | None  # of its worst failure
    working: int  # of its `pairs`
    pairs: int


class OpCell(Struct, frozen=True, cache_hash=True):
    state: str
    since: int
    tally: tuple[tuple[str, int], ...]  # how many tests have each result now
    passing: int
    tests: int
    recent: str  # letters
    size: Size | None


@dataclass(frozen=True)
class Grid:
    columns: list[Head]
    rows: list[tuple[Head, Sequence[Cell | OpCell | None]]]  # None: never tested
    rows_left_out: int = 0
    columns_left_out: int = 0


class Concerns(NamedTuple):
    troubled: Grid  # something fails or has no result
    idle: Grid  # something is skipped or expected to fail
    working: Grid


OpCells = Mapping[str, Mapping[str | None, Cell]]  # by op, then by column


def op_cells(site: Site, column: str) -> OpCells:
    """Each op's state by backend or by dtype."""
    by = ("op", column)
    states = site.op_states if column == "backend" else support(site.pair_histories, by)
    cells = _with_sizes(site, states, by).select(*by, *Cell.__struct_fields__, table=None)
    return _tables(cells, ("table", *by), Cell).get(None, {})


def op_cells_within(site: Site, page: str, column: str) -> Mapping[str | None, OpCells]:
    """The `op_cells` of each backend, or of each dtype."""
    cells = _with_sizes(site, site.pairs, PAIR).select(*PAIR, *Cell.__struct_fields__)
    return _tables(cells, (page, "op", column), Cell)


def has_few_dtypes(site: Site) -> bool:
    """Whether most tests of ops name no dtype, so that a matrix by dtype is nearly empty."""
    return 2 * site.op_tests["dtype_column"].null_count() > site.op_tests.height


def by_backend(site: Site, cells: OpCells, first: str | None = None) -> Grid:
    heads = _backend_heads(site, _used(cells))
    return _grid(site, cells, {first: heads[first]} | heads if first in heads else heads)


def by_dtype(site: Site, cells: OpCells) -> Grid:
    return _grid(site, cells, _dtype_heads(site, _used(cells)))


def room_for_rows(grid: Grid) -> int:
    longest = max((len(head.label) for head, _ in grid.rows), default=0)
    return max(1, _GRID_BYTES // (_ROW_BYTES + longest + _CELL_BYTES * len(grid.columns)))


def fitted(grid: Grid) -> Grid:
    """The grid cut to one page, without the ops that simply work before any other."""
    room = room_for_rows(grid)
    if len(grid.rows) <= room:
        return grid
    ranked = sorted(range(len(grid.rows)), key=lambda index: _concern(grid.rows[index][1]))
    rows = [grid.rows[index] for index in sorted(ranked[:room])]
    return replace(grid, rows=rows, rows_left_out=len(grid.rows) - room)


def by_concern(grid: Grid, columns: int | None = None) -> Concerns:
    """The rows by what their first `columns` show. Ops that fail precede those with no result."""
    rows: defaultdict[int, list[Any]] = defaultdict(list)
    for row in grid.rows:
        rows[_concern(row[1][:columns])].append(row)
    parts = (rows[0] + rows[1], rows[2], rows[3])
    return Concerns(*(replace(grid, rows=part, rows_left_out=0) for part in parts))


def op_grids(site: Site) -> dict[str, Grid]:
    """For each op, its backends by its dtypes."""
    histories = (
        site.op_tests.lazy()
        .with_columns(histories=RECENT, now=pl.when(~pl.col("removed")).then(RECENT.str.tail(1)))
        .group_by(PAIR)
        .agg("histories", "now")
        .join(_with_sizes(site, site.pairs, PAIR).lazy(), on=PAIR, nulls_equal=True)
        .with_columns(pl.col("histories").list.unique().list.join(" "), pl.col("now").list.join(""))
        .select(*PAIR, "state", "since", "size", "histories", "now")
    )
    cells = _tables(histories.collect(), ("op", "backend", "dtype_column"), _op_cell)
    backends = _backend_heads(site, site.backends)
    dtype_heads = cache(lambda names: _dtype_heads(site, names))
    grids = {}
    for op, rows in cells.items():
        heads = dtype_heads(_used(rows))
        dtypes = _kept_columns(heads, rows.values())
        grids[op] = Grid(
            [heads[dtype] for dtype in dtypes],
            [
                (head, tuple(map(rows[name].get, dtypes)))
                for name, head in backends.items()
                if name in rows
            ],
            columns_left_out=len(heads) - len(dtypes),
        )
    return grids


def _tables(
    cells: pl.DataFrame, keys: tuple[str, str, str], make: Callable[..., C]
) -> dict[Any, dict[Any, dict[str | None, C]]]:
    """The cells by table, row and column, which `keys` name. `make` gets the other values.

    Most cells, and most rows, are like many others, so each distinct one is made once.
    """
    table, row, column = keys
    distinct, numbers = factor(cells, cells.drop(keys).columns)
    made = list(starmap(make, distinct.iter_rows()))
    rows = cells.select(*keys, cell=numbers).sort(column).group_by(table, row).agg(column, "cell")
    distinct, numbers = factor(rows, (column, "cell"))
    made_rows = [
        dict(zip(names, map(made.__getitem__, indexes), strict=True))
        for names, indexes in distinct.iter_rows()
    ]
    tables: defaultdict[Any, dict[Any, dict[str | None, C]]] = defaultdict(dict)
    for table_name, row_name, number in rows.select(table, row, number=numbers).iter_rows():
        tables[table_name][row_name] = made_rows[number]
    return tables


def _concern(cells: Iterable[Cell | OpCell | None]) -> int:
    """0 if any is broken, else 1 if any has no result, else 2 unless they all work, else 3."""
    states = {cell.state for cell in cells if cell}
    return [bool(states & _BROKEN), "missing" in states, states != {"works"}, True].index(True)


def _kept_columns(
    names: Iterable[str | None], rows: Iterable[Mapping[str | None, Cell | OpCell]]
) -> list[str | None]:
    """As many as fit, in their order. Those in which everything works are the first to go."""
    names, rows = list(names), list(rows)
    if len(names) <= _MOST_COLUMNS:
        return names
    ranked = sorted(names, key=lambda name: _concern(row.get(name) for row in rows))
    return sorted(ranked[:_MOST_COLUMNS], key=names.index)


def _with_sizes(site: Site, cells: pl.DataFrame, by: Sequence[str]) -> pl.DataFrame:
    """The cells with the `size` of their worst failure, unless a miss would hide a crash."""
    size = pl.col("size")
    sizes = (
        per_dtype(site.failures.select(*PAIR, "size", "victim"))
        .lazy()
        .filter(~pl.col("victim"))
        .group_by(by)
        .agg(size.max(), all_sized=~size.has_nulls())
        .filter(pl.col("all_sized") | (size >= "wrong"))
    )
    return cells.join(sizes.collect(), by, "left", nulls_equal=True, maintain_order="left")


def _op_cell(state: str, since: int, size: Size | None, text: str, now: str) -> OpCell:
    histories = text.split()
    worst_first = sorted(now, key=_WORST_FIRST.index)
    return OpCell(
        state,
        since,
        tally=tuple(Counter(map(letters.WORDS.__getitem__, worst_first)).items()),
        passing=sum(letter in letters.PASSING for letter in now),
        tests=len(now),
        recent="".join(min(run, key=_WORST_FIRST.index) for run in zip(*histories, strict=True)),
        size=size,
    )


def _used(rows: Mapping[Any, Mapping[str | None, object]]) -> frozenset[str | None]:
    return frozenset().union(*rows.values())


def _grid(site: Site, cells: OpCells, heads: dict[str | None, Head]) -> Grid:
    names = _kept_columns(heads, cells.values())
    return Grid(
        [heads[name] for name in names],
        [
            (Head(op, urls.op(op)), tuple(map(cells[op].get, names)))
            for op in site.ops
            if op in cells
        ],
        columns_left_out=len(heads) - len(names),
    )


def _backend_heads(site: Site, used: Iterable[str | None]) -> dict[str | None, Head]:
    names = set(used)
    return {
        name: Head(site.backend_title(name), urls.backend(name))
        for name in site.backends
        if name in names
    }


def _dtype_heads(site: Site, used: Iterable[str | None]) -> dict[str | None, Head]:
    names = set(used)
    named = sorted((name for name in names if name is not None), key=dtype_order)
    heads: dict[str | None, Head] = {}
    if None in names:
        heads[None] = Head("no dtype")
    return heads | {name: Head(name, site.dtype_url(name)) for name in named}
