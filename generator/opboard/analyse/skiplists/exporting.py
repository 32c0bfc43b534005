"""Work out the tests that an exported skip list must hold, and those that it must spare."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from opboard.analyse.causes import title_column
from opboard.analyse.counting import IS_FAILING, IS_PASSING
from opboard.analyse.ids import split_ids
from opboard.analyse.known.entry import Entry, fits, unescape
from opboard.analyse.known.excusing import match_causes
from opboard.analyse.known.matching import is_on_backend, match, taken_apart
from opboard.analyse.known.staleness import split
from opboard.analyse.model import Cause
from opboard.analyse.node_ids import IS_WHOLE_SUITE
from opboard.analyse.timeline.record import Timeline
from opboard.errors import SettingsError
from opboard.read.naming import module_of_file
from opboard.settings import Settings

ID = ("suite", "classname", "name")
COLUMNS = (*ID, "backend", "config", "file", "check", "op", "device", "dtype", "dtype_column")
_RESULT = dict.fromkeys(("status", "flaky", "victim", "cause", "message"), pl.String)
_BY_KEYWORD = {"backend", "file", "keyword"}


@dataclass(frozen=True)
class Skips:
    """The tests that a list must skip, each with its `reason`, and those that it must not."""

    tests: pl.DataFrame
    spared: pl.DataFrame
    keywords: tuple[Entry, ...]  # imported expressions, to pass on as they are
    idle: tuple[Entry, ...]  # patterns that cover no test that we know of

    def expressions(self) -> list[str]:
        return [keyword for entry in self.keywords for keyword in entry.keyword]


def find_skips(
    entries: Sequence[Entry], seen: Sequence[pl.DataFrame], settings: Settings, backend: str = ""
) -> Skips:
    """What a skip list must hold. `seen` is a run's tests, then the history's `last_results`."""
    nothing = pl.DataFrame(schema=dict.fromkeys(COLUMNS, pl.String) | _RESULT)
    tables = [table.select(pl.col(f"^({'|'.join(nothing.columns)})$").cast(str)) for table in seen]
    tests = pl.concat([nothing, *tables], how="diagonal").remove(IS_WHOLE_SUITE)
    tests = tests.unique([*ID, "backend", "config"], keep="first", maintain_order=True)
    if backend:
        names = {*tests["backend"], *(name for entry in entries for name in entry.backend)}
        tests = tests.filter(is_on_backend(backend, names))
        entries = [e for e in entries if any(fits(name, backend) for name in e.backend or "*")]

    # With a cause, a pattern means the tests that fail with it, not all that it fits.
    pairs = match_causes(entries, tests)
    by_cause = [index for index, e in enumerate(entries) if e.cause and not e.exact_names()]
    fails_otherwise = IS_FAILING & pl.col("cause").is_not_null() & ~pl.col("expected")
    is_sound = (IS_PASSING | fails_otherwise).fill_null(value=True)
    pairs = pairs.remove(pl.col("entry").is_in(by_cause) & is_sound)
    used = set(pairs["entry"])
    keywords = {index: entry for index, entry in enumerate(entries) if _is_expression(entry)}
    spared = tests.with_row_index("row").join(pairs, on="row", how="anti")
    _refuse_mixed_backends(tests[pairs["row"]], spared)

    pairs = pairs.remove(pl.col("entry").is_in(keywords))
    pairs = pairs.unique("row", keep="first", maintain_order=True)
    reasons = pl.Series("reason", [entry.why() for entry in entries], pl.String)
    covered = tests[pairs["row"]].with_columns(reasons.gather(pairs["entry"]))
    named = pl.concat([covered, _unseen(entries, tests, settings)], how="diagonal")
    return Skips(
        tests=named.unique(ID, keep="first", maintain_order=True).sort(ID),
        spared=spared.join(named, on=ID, how="anti").unique(ID).sort(ID),
        keywords=tuple(keywords.values()),
        idle=tuple(
            e
            for i, e in enumerate(entries)
            if i not in used and i not in keywords and not e.exact_names()
        ),
    )


def last_results(timeline: Timeline, causes: Mapping[str, Cause]) -> pl.DataFrame:
    """Each test's `status` when it last ran, and its `cause` and `message` if those are kept."""
    run = (len(timeline.run_ids) - 1 - pl.col("ran_age")).cast(pl.Int32)
    tests = timeline.tests.select("key", *COLUMNS, status="ran_status", run=run)
    tests = tests.join(timeline.failed_tries.select("key", "run", "cause"), ["key", "run"], "left")
    return tests.with_columns(message=title_column(causes.values()))


def starts_another(ids: pl.Series, others: pl.Series) -> pl.Series:
    """For each id, whether one of `others` starts with it, so that `--deselect` would take both."""
    ordered = others.sort()
    following = ordered.extend_constant("", 1)[ordered.search_sorted(ids)]
    return pl.select(pl.lit(following).str.starts_with(pl.lit(ids))).to_series()


def _is_expression(entry: Entry) -> bool:
    """Whether `-k` and a file say all that the entry does."""
    is_narrowed = entry.exceptions or entry.cause or set(entry.matchers()) - _BY_KEYWORD
    return bool(entry.keyword) and not is_narrowed


def _refuse_mixed_backends(covered: pl.DataFrame, spared: pl.DataFrame) -> None:
    clashes = covered.join(spared, on=ID).filter(pl.col("backend") != pl.col("backend_right"))
    if clashes.height:
        names = ", ".join(sorted(set(covered["backend"])))
        raise SettingsError(
            "Backends that share test ids have different known failures, so one list would skip "
            f"too much. Choose one with --for-backend: {names}."
        )


def _unseen(entries: Sequence[Entry], tests: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """Tests that entries name in full but no table has, as when they are already deselected."""
    items = [item for entry in entries for item in split(entry).values() if item.exact_names()]
    matched = set(match(items, tests)["entry"])
    items = [item for index, item in enumerate(items) if index not in matched]
    rows = [
        (
            module_of_file(place),
            unescape(classname),
            item.exact_names()[0],
            place if place.endswith(".py") else None,
            item.why(),
        )
        for whole in items
        for item in [*taken_apart(whole)] or [whole]
        if not item.has_wildcard()
        for place in item.suite or item.file or [""]
        for classname in item.classname or [""]
    ]
    unseen = pl.DataFrame(rows, dict.fromkeys((*ID, "file", "reason"), pl.String), orient="row")
    return split_ids(unseen.unique(ID, maintain_order=True), settings) if rows else unseen
