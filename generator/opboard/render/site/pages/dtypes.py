"""The support matrix of ops by dtype, and a page per dtype."""

from collections.abc import Iterator

from opboard.analyse.ids import dtype_column, per_dtype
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
    grid = grids.fitted(grids.by_dtype(site, grids.op_cells(site, "dtype_column")))
    yield Page(urls.DTYPES, "dtypes.md", "Dtypes", {"rows": rows, "grid": grid}, tab="Dtypes")

    failures = listings(per_dtype(site.failures), "dtype_column", most=200, budget=2_000)
    cells = grids.op_cells_within(site, "dtype_column", "backend")
    spellings = {
        one
        for text in site.board.timeline["dtype"].unique().drop_nulls()
        for one in text.split(",")
    }
    for row in rows:
        name = row.label
        data = {
            "row": row,
            "failing": failures.get(name, NOTHING),
            "grid": grids.fitted(grids.by_backend(site, cells[name])) if name in cells else None,
        }
        aliases = tuple(sorted(one for one in spellings - {name} if dtype_column(one) == name))
        yield Page(row.url, "dtype.md", name, data, kind="Dtype", aliases=aliases)
