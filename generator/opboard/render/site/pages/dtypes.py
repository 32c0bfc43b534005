"""The support matrix of ops by dtype, and a page per dtype."""

from collections.abc import Iterator

from opboard.analyse.ids import dtype_column, dtype_spellings, per_dtype
from opboard.render.site import urls
from opboard.render.site.page import Page
from opboard.render.site.site import Site
from opboard.render.site.views import grids
from opboard.render.site.views.counts import dtype_rows
from opboard.render.site.views.listing import NOTHING, listings


def pages(site: Site) -> Iterator[Page]:
    if not site.dtypes:
        return
    rows = dtype_rows(site)
    by_dtype = not grids.has_few_dtypes(site)
    column, matrix = ("dtype_column", grids.by_dtype) if by_dtype else ("backend", grids.by_backend)
    grid = grids.fitted(matrix(site, grids.op_cells(site, column)))
    index = {"rows": rows, "grid": grid, "by_dtype": by_dtype}
    yield Page(urls.DTYPES, "dtypes.md", "Dtypes", index, tab="Dtypes")

    failures = listings(per_dtype(site.failures), "dtype_column", most=200, budget=2_000)
    cells = grids.op_cells_within(site, "dtype_column", "backend")
    spellings = {
        one
        for text in site.board.timeline["dtype"].unique().drop_nulls()
        for one in text.split(",")
    }
    for row in rows:
        name = row.label
        grid = grids.fitted(grids.by_backend(site, cells.get(name, {})))
        data = {
            "row": row,
            "failing": failures.get(name, NOTHING),
            "grid": grid if grid.rows else None,
            "concerns": grids.by_concern(grid),
        }
        in_ids = (one for one in spellings - {name} if dtype_column(one) == name)
        aliases = tuple(sorted({*in_ids, *dtype_spellings(name)}))
        is_spared = site.is_spared("dtype_column", name)
        yield Page(
            row.url, "dtype.md", name, data, kind="Dtype", aliases=aliases, is_spared=is_spared
        )
