"""How far off the numerical failures are."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from opboard.analyse.numerics.groups import by_size
from opboard.analyse.numerics.sizes import worst_first
from opboard.render.site import urls
from opboard.render.site.page import Page
from opboard.render.site.site import Site
from opboard.render.site.views import error_plots
from opboard.render.site.views.listing import Listing, Row

_MOST_CELLS = 1_500
_MOST_BACKENDS = 24


@dataclass(frozen=True)
class Subject:
    """An op, or a suite of tests that have none."""

    name: str
    worst: dict[str, Row]  # by backend, with the number of `failures` there


def pages(site: Site) -> Iterator[Page]:
    failures = site.failures.filter(pl.col("size").is_not_null())
    if failures.is_empty():
        return
    failures = worst_first(failures.select(*error_plots.COLUMNS))
    backends = sorted(
        failures["backend"].unique(maintain_order=True)[:_MOST_BACKENDS], key=site.backends.index
    )
    data = {
        "total": failures.height,
        "groups": by_size(failures),
        "strips": error_plots.strips(failures),
        "scatter": error_plots.scatter(failures),
        "backends": {name: site.backend_title(name) for name in backends},
        "backends_left_out": failures["backend"].n_unique() - len(backends),
        "subjects": _ranked(failures, backends),
    }
    aliases = ("tolerance", "precision", "NaN")
    yield Page(urls.NUMERICS, "numerics.md", "Numerics", data, tab="Numerics", aliases=aliases)


def _ranked(failures: pl.DataFrame, backends: list[str]) -> Listing[Subject]:
    cell = ["subject", "backend"]
    worst = (
        failures.filter(pl.col("backend").is_in(backends))
        .with_columns(subject=pl.coalesce("op", "suite"))
        .with_columns(failures=pl.len().over(cell))
        .unique(cell, keep="first", maintain_order=True)
    )
    names = worst["subject"].unique(maintain_order=True)
    subjects = {name: Subject(name, {}) for name in names[: _MOST_CELLS // max(len(backends), 3)]}
    for test in worst.filter(pl.col("subject").is_in(list(subjects))).iter_rows(named=True):
        subjects[test["subject"]].worst[test["backend"]] = test
    return Listing(list(subjects.values()), len(names))
