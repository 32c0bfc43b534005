"""The front page: the verdict, what needs action, the findings, and a row per backend."""

from collections.abc import Iterator
from dataclasses import replace

from opboard.render.site import urls
from opboard.render.site.page import Page
from opboard.render.site.pages.changes import changed_tests
from opboard.render.site.site import Site
from opboard.render.site.views.causes import by_family, cause_rows
from opboard.render.site.views.counts import accounts_by_backend, accounts_of, backends_in_use
from opboard.render.site.views.listing import NOTHING
from opboard.render.site.views.losses import in_brief

_TESTS_SHOWN = 5
_CAUSES_SHOWN = 6


def pages(site: Site) -> Iterator[Page]:
    changes = changed_tests(site, most=_TESTS_SHOWN)
    comparison = site.board.comparison
    broke = changes.get("broke", NOTHING)
    data = {
        "problems": in_brief(site.run.problems, site.board.findings),
        "accounts": accounts_of(site.failures),
        "backends": backends_in_use(site),
        "accounts_by_backend": accounts_by_backend(site),
        "causes": [
            row for row in cause_rows(site, by_family(site, _CAUSES_SHOWN)) if row.is_current
        ],
        "broke": replace(broke, rows=[test for test in broke.rows if test["status"] != "fallout"]),
        "broke_as_fallout": comparison.tests("broke")["victim"].sum() if comparison else 0,
        "fixed": changes.get("fixed", NOTHING),
    }
    yield Page(urls.HOME, "front.md", "Overview", data, tab="Overview")
