"""What the site publishes of each kept night. It is made once, and then comes from the cache.

A night's file for the explorer names its tests in full, so that it fits any later build.
Compression shares the text that they repeat.
"""

import base64
import zlib
from collections.abc import Iterator
from datetime import date
from functools import lru_cache, partial

import polars as pl
from msgspec import Raw, Struct, json, msgpack

from opboard.analyse.counting import IS_FAILING
from opboard.analyse.gate.accounts import give_accounts
from opboard.analyse.model import CHANGES, Change
from opboard.analyse.tables import IDENTITY, beside
from opboard.load.owners import Owners
from opboard.load.stored import cache
from opboard.render.exports.json import TEST_KEYS
from opboard.render.site import urls
from opboard.render.site.data import downloads
from opboard.render.site.data.columns import MILLISECONDS, TIMES, by_column
from opboard.render.site.site import NEWS_FIRST, Site
from opboard.render.site.views.listing import Listing, Row, fair_share, listed_changes

# The earlier runs share these evenly: bytes of failures in the API, and rows on their pages.
API_BYTES = 40_000_000
LISTED_CHANGES = 4_000

_MOST_LISTED = 200
_RESULT = ("status", "cause", "title", "change", "size", "account", "attempts", "source", "job")
_TEXT = ("message", "trace", "cut", "trace_left_out")


class Rendered(Struct, frozen=True):
    explorer: str  # JSON, compressed and in base64
    failures: bytes  # a line of JSON for each, compressed
    failure_bytes: int  # before compression
    changes: dict[Change, list[Raw]]  # the first rows of each list


def explorer_name(site: Site, index: int) -> str:
    """The name of a kept night's file in data/."""
    return f"nights/{urls.slug(site.board.runs[index].info.id)}"


def explorer_contents(site: Site) -> dict[str, str]:
    return {explorer_name(site, index): night.explorer for index, night in _rendered(site).items()}


def earlier_failures(site: Site) -> Iterator[tuple[int, Raw]]:
    """Each earlier night's index, and as many of its failures as its share has room for."""
    nights = _earlier(site)
    share = fair_share((night.failure_bytes for night in nights.values()), API_BYTES)
    for index, night in nights.items():
        lines = zlib.decompressobj().decompress(night.failures, share).rpartition(b"\n")[0]
        yield index, Raw(b"[%b]" % lines.replace(b"\n", b","))


def earlier_changes(site: Site) -> dict[int, dict[Change, Listing[Row]]]:
    """The lists of changed tests on each earlier night's page."""
    nights = _earlier(site)
    sizes = (len(rows) for night in nights.values() for rows in night.changes.values())
    share = fair_share(sizes, LISTED_CHANGES)
    return {
        index: {
            change: Listing(
                [msgpack.decode(row) for row in night.changes.get(change, [])[:share]], total
            )
            for change in CHANGES
            if (total := site.board.runs[index].changes.get(change))
        }
        for index, night in nights.items()
    }


def published_failures(site: Site, failures: pl.DataFrame) -> pl.DataFrame:
    """The API's columns of failures that have their account, `first_bad` and `last_good`."""
    runs = {name: downloads.run_id(site, pl.col(name)) for name in ("first_bad", "last_good")}
    table = failures.select(*TEST_KEYS, "account", fallout="victim", **runs)
    return table.with_columns(downloads.SHORT_MESSAGE)


def _earlier(site: Site) -> dict[int, Rendered]:
    return {i: night for i, night in _rendered(site).items() if i < len(site.board.runs) - 1}


@lru_cache(maxsize=1)
def _rendered(site: Site) -> dict[int, Rendered]:
    owners = Owners(site.settings)
    inputs = site.known, owners.stated_for(site.board.timeline)
    stored = cache.rendered(site.history, site.board.nights, inputs, partial(_render, site, owners))
    return {index: msgpack.decode(data, type=Rendered) for index, data in stored.items()}


def _render(site: Site, owners: Owners, index: int) -> bytes:
    """A night's `Rendered`, packed for the cache.

    It may depend only on the night, the runs up to it, the known failures and the owners.
    """
    night, time = site.board.nights[index], site.board.runs[index].info.time
    tests = night.tests.with_columns(run=index)
    failures = give_accounts(
        tests.filter(IS_FAILING), site.known, time.date() if time else date.min
    )
    tests = beside(tests, failures.select("key", "account"))
    failures = failures.sort(NEWS_FIRST, maintain_order=True)
    lines = published_failures(site, owners.added_to(failures)).write_ndjson().encode()

    rows = tests.select("key", row=pl.int_range(pl.len()))
    columns = tests.select(*IDENTITY, *_RESULT, *_TEXT, "url", "line", TIMES, MILLISECONDS)
    explorer = {
        "tests": by_column(columns),
        "findings": [finding.tests(rows)["row"].to_list() for finding in night.findings],
        "left_out": night.left_out,
    }
    changes = listed_changes(tests.drop_nulls("change"), _MOST_LISTED)
    rendered = Rendered(
        explorer=base64.b64encode(zlib.compress(json.encode(explorer))).decode(),
        failures=zlib.compress(lines, 1),
        failure_bytes=len(lines),
        changes={
            change: [Raw(msgpack.encode(row)) for row in listed.rows]
            for change, listed in changes.items()
        },
    )
    return msgpack.encode(rendered)
