"""Each backend's and each dtype's counts, now and over the recent runs."""

from dataclasses import dataclass

import polars as pl
from msgspec.structs import replace

from opboard.analyse.gate.accounts import Account, count_accounts
from opboard.analyse.ids import per_dtype
from opboard.analyse.model import Counts, RunSummary
from opboard.records import Problem
from opboard.render.site import urls
from opboard.render.site.site import Site
from opboard.render.site.views.charts import TREND_RUNS, Trend, trend
from opboard.render.site.views.listing import sizes_of


@dataclass(frozen=True)
class Accounts:
    """Some failures, as the gate counts them."""

    by_account: dict[Account, int]
    new_fallout: int

    @property
    def total(self) -> int:
        return sum(self.by_account.values())


@dataclass(frozen=True)
class CountsRow:
    label: str
    url: str
    missing: int  # tests that it had before and lacks now
    fallout: int
    trend: Trend
    name: str

    @property
    def counts(self) -> Counts:
        return self.trend.counts[-1] or Counts()


def accounts_of(failures: pl.DataFrame) -> Accounts:
    fallout = failures.select((pl.col("victim") & (pl.col("account") == "new")).sum()).item()
    return Accounts(count_accounts(failures), fallout)


def accounts_by_backend(site: Site) -> dict[str, Accounts]:
    failures = site.failures.select("backend", "account", "victim")
    return {name: accounts_of(failures.filter(backend=name)) for name in site.backends}


def backends_in_use(site: Site) -> list[CountsRow]:
    """The rows of the backends that are not given up. Those keep only their page."""
    expected = site.settings.expected.backends
    rows = backend_rows(site)
    return [row for row in rows if row.counts.tests or row.missing or row.name in expected]


def problems_of(site: Site, backend: str, run: RunSummary) -> tuple[Problem, ...]:
    """The run's problems, without those that are known to be another backend's."""
    others = set(site.backends) - {backend}
    return tuple(problem for problem in run.problems if problem.origin.backend not in others)


def backend_rows(site: Site) -> list[CountsRow]:
    missing, fallout = sizes_of(site.missing, "backend"), sizes_of(site.victims, "backend")
    return [
        CountsRow(
            site.backend_title(name),
            urls.backend(name),
            missing.get(name, 0),
            fallout.get(name, 0),
            trend(_runs_of(site, name), [run.by_backend.get(name) for run in site.board.runs]),
            name,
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
            name,
        )
        for name in site.dtypes
    ]


def _runs_of(site: Site, backend: str) -> list[RunSummary]:
    """The recent runs, each with only the problems that may be this backend's."""
    return [
        replace(run, problems=problems_of(site, backend, run)) if backend in run.by_backend else run
        for run in site.board.runs[-TREND_RUNS:]
    ]
