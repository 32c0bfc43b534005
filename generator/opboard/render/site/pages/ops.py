"""The support matrix of ops by backend, and a page per op."""

from collections.abc import Iterator
from dataclasses import replace

from opboard.analyse.ids import op_spellings
from opboard.render.site import urls
from opboard.render.site.page import Page
from opboard.render.site.site import Site
from opboard.render.site.views import grids
from opboard.render.site.views.details import details


def pages(site: Site) -> Iterator[Page]:
    if not site.ops:
        return
    yield from _matrix_pages(site)
    matrices, about = grids.op_grids(site), details(site, "op", site.ops)
    for op in site.ops:
        data = {"filters": {"op": op}, "grid": matrices[op], "details": about[op]}
        aliases = tuple(sorted(set(op_spellings(op)) - {op}))
        is_spared = site.is_spared("op", op)
        yield Page(urls.op(op), "op.md", op, data, kind="Op", aliases=aliases, is_spared=is_spared)


def _matrix_pages(site: Site) -> Iterator[Page]:
    """Every op has a row, on as many pages as that takes."""
    grid = grids.by_backend(site, grids.op_cells(site, "backend"))
    size = max(1, grids.room_for_rows(grid) * 2 // 3)  # these cells hold words
    parts = {
        f"ops/index-{start // size + 1}.html" if start else urls.OPS: grid.rows[
            start : start + size
        ]
        for start in range(0, len(grid.rows), size)
    }
    ranges = {url: f"{rows[0][0].label} to {rows[-1][0].label}" for url, rows in parts.items()}
    for url, rows in parts.items():
        data = {"grid": replace(grid, rows=rows), "ranges": ranges}
        if url == urls.OPS:
            yield Page(url, "ops.md", "Ops", data, tab="Ops", aliases=("support matrix",))
        else:
            yield Page(url, "ops.md", f"Ops, {ranges[url]}", data)
