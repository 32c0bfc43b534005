"""What the explorer, the compare page and the search box load.

A test is three numbers, which point into small tables: its place (backend, suite and class), its
name (with op and dtype) and its outcome (history, cause and message). A filter is then worked out
once per table row. The files are scripts, because a page opened from disk cannot fetch JSON.
"""

import zlib
from collections.abc import Iterator
from functools import reduce
from itertools import accumulate

import polars as pl
from msgspec import json

from opboard.analyse.model import RunSummary
from opboard.analyse.tables import beside
from opboard.analyse.timeline import letters
from opboard.analyse.timeline.changes import CHANGE_TABLE, LOOKED_PAST
from opboard.analyse.timeline.worse_pairs import worse_pairs
from opboard.render.exports.csv import FORMULA
from opboard.render.rerun import RERUN_GROUP, recorded_slots, rerun_pieces
from opboard.render.site import urls
from opboard.render.site.data import filters, nights
from opboard.render.site.data.columns import MILLISECONDS, TIMES, by_column, factor
from opboard.render.site.data.texts import chunk_texts, encode_chunk
from opboard.render.site.site import RECENT_RUNS, Site
from opboard.render.text import wording

_PLACE = ("backend", "config", "suite", "classname", "file")
_NAME = ("name", "check", "op", "device", "dtype_column")
_PARTS = ("check", "op", "device", "dtype")
_FILTERED = tuple(name for name, one in filters.FILTERS.items() if one.table == "outcomes")
_REPEATED = ("letters", "status", "is_flaky", *_FILTERED)
_OUTCOME = (*_REPEATED, "text", "times")
_ORIGIN = ("source", "job", "url", "attempts")

# Keeps years of history small. data.js turns each "P*" back into 16 of "P".
_SHORT_LETTERS = letters.LETTERS.str.replace_many({one * 16: f"{one}*" for one in letters.WORDS})


def files(site: Site) -> Iterator[tuple[str, bytes]]:
    encoded = {name: json.encode(content) for name, content in _contents(site)}
    # The files point into each other, so the browser must never mix those of two builds.
    build = zlib.crc32(json.encode([zlib.crc32(content) for content in encoded.values()]))
    for name in list(encoded):
        # Browsers parse JSON in a string several times faster than the same as a literal.
        call = b"opboard.data(%d,%b);\n" % (build, json.encode(encoded.pop(name).decode()))
        yield f"data/{name}.js", call


def _contents(site: Site) -> Iterator[tuple[str, object]]:
    """Each file's name and data. They come one by one, as all at once take much memory."""
    rows = _rows(site)
    texts, text_of = factor(rows, ("message", "trace", "cause"))
    chunks = chunk_texts(texts, site.board.causes)
    places, place_of = _places(site, rows)
    names, name_of = factor(rows, _NAME)
    outcomes, outcome_of = factor(rows.with_columns(text=text_of), _OUTCOME)
    origins, origin_of = factor(rows, (*_ORIGIN, "line"))

    outcomes = outcomes.with_columns(_SHORT_LETTERS)
    tests = pl.DataFrame({"place": place_of, "name": name_of, "outcome": outcome_of})
    details = rows.select(MILLISECONDS, origin=origin_of)
    yield "index", _index(site) | {"text_ends": list(accumulate(map(len, chunks)))}
    yield (
        "tests",
        {
            "places": by_column(places),
            "names": by_column(names.rename({"dtype_column": "dtype"}), repetitive=_PARTS),
            "outcomes": by_column(outcomes, repetitive=_REPEATED),
            "rows": by_column(tests),
        },
    )
    coded_origins = by_column(origins, repetitive=("source", "job", "url"))
    yield "details", {"origins": coded_origins, "rows": by_column(details)}
    yield "recent", [_run(run) for run in site.board.runs[-RECENT_RUNS:]]
    yield from nights.explorer_contents(site).items()
    yield "twins", by_column(_twin_steps(site))
    yield "spellings", filters.spellings(site)
    yield "worse", _worse(site)
    yield "environments", list(map(_environments, site.board.runs))
    for number, chunk in enumerate(chunks):
        yield f"texts-{number}", encode_chunk(chunk)


def _rows(site: Site) -> pl.DataFrame:
    """Every test that any run had, with its result in the latest."""
    results = site.run.tests.select(
        "key", "status", "cause", "message", "trace", "seconds", "line", *_ORIGIN, "size", TIMES
    )
    timeline = site.board.timeline.select("key", *_PLACE, *_NAME, "letters")
    flaky = site.flaky.select("key", is_flaky=True)
    accounts = site.failures.select("key", "account")
    added = (one.values(site) for one in filters.FILTERS.values() if one.values)
    rows = reduce(beside, (results, flaky, accounts, *added), timeline)
    if site.board.comparison is None:
        return rows.with_columns(change=pl.lit(None, pl.String))
    return beside(rows, site.board.comparison.changes.select("key", "change"))


def _twin_steps(site: Site) -> pl.DataFrame:
    """Each row's twin number less that of the row before, which is nearly always 1."""
    numbers = factor(site.twins, ["twin"])[1].cast(pl.Int64)
    return pl.DataFrame({"steps": numbers - numbers.shift(fill_value=0)})


def _worse(site: Site) -> dict[str, object]:
    pairs, first = worse_pairs(site.board.failed_tries, len(site.board.runs))
    rows = site.board.timeline.select("key").with_row_index("row")
    return {"first_run": first, **by_column(beside(pairs, rows).drop("key"))}


def _environments(run: RunSummary) -> dict[str, object]:
    own = [(backend, [*values.items()]) for backend, values in run.own_environments.items()]
    return {"joined": [*run.environment.items()], "own": own}


def _places(site: Site, rows: pl.DataFrame) -> tuple[pl.DataFrame, pl.Series]:
    groups = rows.select(*RERUN_GROUP)
    _, place_of = factor(groups, groups.columns)
    places = rows.select(*_PLACE, "name").filter(place_of.is_first_distinct())
    pieces = [rerun_pieces(test, site.settings) for test in places.iter_rows(named=True)]
    rerun = pl.Series(pieces, dtype=pl.List(pl.String))
    return places.drop("name").with_columns(rerun=rerun), place_of


def _run(run: RunSummary) -> dict[str, str]:
    return {"id": run.info.id, "date": wording.date(run.info.time), "page": urls.run(run.info.id)}


def _recorded_slots(site: Site, run: RunSummary) -> list[tuple[str, dict[str, str]]]:
    """For each backend whose rerun template has any."""
    slots = ((name, recorded_slots(site.settings, run, name)) for name in site.backends)
    return [pair for pair in slots if pair[1]]


def _index(site: Site) -> dict[str, object]:
    board = site.board
    return {
        "runs": [
            {
                **_run(run),
                "details": nights.explorer_name(site, index) if index in board.nights else None,
                "rerun": _recorded_slots(site, run),
                "release": board.releases.get(run.info.id),
                "commit": run.info.commit,
                "ci": site.links.ci(run.info),
                "problems": [problem.message for problem in run.problems[:3]],
                "problem_count": len(run.problems),
            }
            for index, run in enumerate(board.runs)
        ],
        "backends": [(name, site.backend_title(name)) for name in site.backends],
        "ops": [(name, urls.op(name)) for name in site.ops],
        "causes": [
            (cause, board.causes[cause].title, urls.cause(cause))
            for cause, failures in site.causes.items()
            if failures
        ],
        "filters": filters.described(site),
        "formula": FORMULA,
        "change_table": CHANGE_TABLE,
        "looked_past": LOOKED_PAST,
        "by_itself": dict(zip(letters.FLAKES, letters.BROKEN, strict=True)),
        "words": letters.WORDS,
        "statuses": letters.STATUS_OF,
        "links": {"source": site.settings.links.source, "compare": site.settings.links.compare},
    }
