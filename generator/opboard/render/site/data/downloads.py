"""Tables to download as CSV. The explorer exports any other list of tests."""

from collections.abc import Iterator

import polars as pl
from msgspec.structs import asdict

from opboard.analyse.model import Counts
from opboard.analyse.tables import IDENTITY, beside
from opboard.analyse.timeline import letters
from opboard.render.exports.csv import csv_text
from opboard.render.site import urls
from opboard.render.site.site import Site
from opboard.render.site.views.listing import first_of_each

SUPPORT = "api/support.csv"
RUNS = "api/runs.csv"

MOST_TESTS = 300_000  # in the files of all backends together

SHORT_MESSAGE = pl.col("message").str.head(300)


def path(backend: str) -> str:
    return f"csv/{urls.slug(backend)}.csv"


def files(site: Site) -> Iterator[tuple[str, str]]:
    kept, sizes = _not_passing(site)
    for backend in site.backends:
        tests = kept.filter(backend=backend)
        left_out = sizes.get(backend, 0) - tests.height
        ending = f"{left_out} more tests are left out. The explorer downloads them all.\n"
        yield path(backend), csv_text(tests) + ending * bool(left_out)
    yield SUPPORT, csv_text(support_table(site))
    yield RUNS, csv_text(_runs(site))


def run_id(site: Site, index: pl.Expr) -> pl.Expr:
    return pl.lit(pl.Series([run.info.id for run in site.board.runs])).gather(index)


def support_table(site: Site) -> pl.DataFrame:
    since = run_id(site, pl.col("since"))
    return site.pairs.select("backend", "op", dtype="dtype_column", state="state", since=since)


def _not_passing(site: Site) -> tuple[pl.DataFrame, dict[str, int]]:
    """The tests that did not simply pass, missing ones included, and each backend's number.

    Failures come first, so they are the last to be cut.
    """
    last = letters.LETTERS.str.tail(1)
    timeline = site.board.timeline
    rows = timeline.select("backend", letter=last, row=pl.int_range(pl.len()))
    rows = rows.filter(pl.col("letter") != letters.BY_STATUS["passed"])
    rows = rows.sort(~letters.LETTER.is_in(list(letters.FAILING)), maintain_order=True)
    kept, sizes = first_of_each(rows, "backend", MOST_TESTS, MOST_TESTS)
    words = letters.WORDS | {letters.RETRIED: "flaky"}  # as in the JSON
    status = last.replace_strict(words, return_dtype=pl.String).alias("status")
    tests = timeline.select("key", *IDENTITY, "op", "dtype", "letters")[kept["row"]]
    return beside(tests, site.run.tests.select("key", "cause", "message")).select(
        *IDENTITY, "op", "dtype", status, "cause", SHORT_MESSAGE
    ), sizes


def _runs(site: Site) -> pl.DataFrame:
    rows = [
        {
            "run": run.info.id,
            "time": run.info.time.isoformat() if run.info.time else "",
            "complete": run.complete,
            "backend": backend,
            **asdict(run.by_backend.get(backend, Counts())),
        }
        for run in site.board.runs
        for backend in site.backends or [""]
    ]
    return pl.DataFrame(rows)
