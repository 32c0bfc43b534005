"""Every kind of page. Each module's `pages(site)` yields records; tabs come in this order."""

from importlib import import_module
from itertools import chain

from opboard.background import on_threads
from opboard.render.site.page import Page
from opboard.render.site.site import Site

MODULES = (
    "front",
    "backends",
    "changes",
    "causes",
    "numerics",
    "ops",
    "dtypes",
    "suites",
    "owners",
    "explorer",
    "trends",
    "runs",
    "releases",
    "flaky",
    "known",
    "troubleshooting",
)


def all_pages(site: Site) -> list[Page]:
    kinds = [import_module(f"{__name__}.{name}").pages(site) for name in MODULES]
    return [*chain.from_iterable(on_threads(list, kinds))]
