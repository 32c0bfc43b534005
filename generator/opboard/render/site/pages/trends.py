"""The whole suite over the recent runs."""

from collections.abc import Iterator

from opboard.render.site import urls
from opboard.render.site.page import Page
from opboard.render.site.site import Site
from opboard.render.site.views.charts import supported_chart, trend
from opboard.render.site.views.counts import backend_rows, dtype_rows


def pages(site: Site) -> Iterator[Page]:
    runs = site.board.runs
    data = {
        "trend": trend(runs, [run.counts for run in runs]),
        "supported": supported_chart(runs) if site.ops else None,
        "backends": backend_rows(site),
        "dtypes": dtype_rows(site),
    }
    yield Page(urls.TRENDS, "trends.md", "Trends", data, tab="Trends" if len(runs) > 1 else "")
