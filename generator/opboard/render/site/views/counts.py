"""Each backend's and each dtype's counts, now and over the recent runs."""

from dataclasses import dataclass

from msgspec.structs import replace

from opboard.analyse.ids import per_dtype
from opboard.analyse.model import Counts, RunSummary
from opboard.render.site import urls
from opboard.render.site.site import Site
from opboard.render.site.views.charts import TREND_RUNS, Trend, trend
from opboard.render.site.views.listing import sizes_of


@dataclass(frozen=True)
class CountsRow:
    label: str
    url: str
    missing: int  # tests that it had before and lacks now
    fallout: int
    trend: Trend

    @property
    def counts(self) -> Counts:
        return self.trend.counts[-1] or Counts()


def backend_rows(site: Site) -> list[CountsRow]:
    missing, fallout = sizes_of(site.missing, "backend"), sizes_of(site.victims, "backend")
    return [
        CountsRow(
            site.backend_title(name),
            urls.backend(name),
            missing.get(name, 0),
            fallout.get(name, 0),
            trend(_runs_of(site, name), [run.by_backend.get(name) for run in site.board.runs]),
        )
        for name in site.backends
    ]


def dtype_rows(site: Site) -> list[CountsRow]:
    missing = sizes_of(per_dtype(site.missing), "dtype_column")
    fallout = sizes_of(per_dtype(site.victims), "dtype_column")
    return [
        CountsRow(
            name,
            urls.dtype(name),
            missing.get(name, 0),
            fallout.get(name, 0),
            trend(site.board.runs, [run.by_dtype.get(name) for run in site.board.runs]),
        )
        for name in site.dtypes
    ]


def _runs_of(site: Site, backend: str) -> list[RunSummary]:
    """The recent runs, without the problems that are known to be another backend's."""
    others = set(site.backends) - {backend}
    return [
        replace(run, problems=tuple(p for p in run.problems if p.origin.backend not in others))
        if backend in run.by_backend
        else run
        for run in site.board.runs[-TREND_RUNS:]
    ]
