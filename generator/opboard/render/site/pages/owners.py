"""A page for each owner, with its failures by account."""

from collections.abc import Iterator

import polars as pl

from opboard.analyse.gate.accounts import ACCOUNTS
from opboard.render.site import urls
from opboard.render.site.page import Page
from opboard.render.site.site import Site
from opboard.render.site.views.listing import NOTHING, listings, sizes_of


def pages(site: Site) -> Iterator[Page]:
    if not site.owners:
        return
    failures, missing = _by_owner(site.failures), _by_owner(site.missing)
    lists = {
        account: listings(failures.filter(account=account), "owner", most=200, budget=2_000)
        for account in ACCOUNTS
    }
    absent = listings(missing, "owner", most=50, budget=500)
    sizes = sizes_of(_by_owner(site.run.tests.select("owners")), "owner")
    owners = {
        name: {
            "name": name,
            "tests": sizes.get(name, 0),
            "failing": {account: lists[account].get(name, NOTHING) for account in ACCOUNTS},
            "missing": absent.get(name, NOTHING),
            "findings": [finding for finding in site.board.findings if name in finding.owners],
        }
        for name in site.owners
    }
    worst_first = sorted(
        owners, key=lambda name: [-lists[one].get(name, NOTHING).total for one in ACCOUNTS]
    )
    index = {
        "owners": [owners[name] for name in worst_first],
        "unowned": int((site.failures["owners"].list.len() == 0).sum()),
    }
    yield Page(urls.OWNERS, "owners.md", "Owners", index, tab="Owners")
    for name, data in owners.items():
        yield Page(urls.owner(name), "owner.md", name, data, kind="Owner")


def _by_owner(tests: pl.DataFrame) -> pl.DataFrame:
    """A row for each `owner` of each test."""
    return tests.explode("owners").drop_nulls("owners").rename({"owners": "owner"})
