"""Describe a set of failures in few entries that cover no other test."""

import heapq
import itertools
import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import polars as pl
from msgspec.structs import replace

from opboard.analyse.causes import NO_MESSAGE
from opboard.analyse.known.entry import ID_FIELDS, Entry, escape
from opboard.analyse.known.matching import SPELLED, match, with_single_dtypes
from opboard.analyse.model import DEFAULT_BACKEND, Run

_PLACE = ("backend", "config", "suite", "classname")
_AXES = (("backend", "config"), ("suite", "classname"), ("check",), ("op",), ("dtype",))
# Fewer tests than this read better by name than as a pattern of their own.
_SMALLEST_PATTERN = 4
# Failures may share an entry if they have one cause, one size, and differences of one power of ten.
_DIFFERENCES = pl.col("mismatch").struct.field("abs", "rel")
_KIND = pl.concat_str(
    "cause",
    pl.col("mismatch").struct.field("size"),
    pl.when(pl.col("mismatch").struct.field("size") != "non-finite")
    .then(_DIFFERENCES.log10().floor())
    .cast(pl.String)
    .fill_null(""),
    separator=" ",
    ignore_nulls=True,
)

Test = dict[str, Any]


class Pattern(NamedTuple):
    values: dict[str, frozenset[str]]  # that a test must have, by field
    rows: frozenset[int]  # the tests that it covers
    names: frozenset[str]  # every value of those tests, which no exception may equal
    exceptions: frozenset[str] = frozenset()  # the names of the others that have those values


def entries_for(run: Run, wanted: pl.Series, *, by_name: bool = False) -> list[Entry]:
    """Entries for the failures that `wanted` marks; each has one cause, whose title is its reason.

    Numerical failures share an entry only if their errors are alike, as it accepts the worst.
    An incomplete run cannot show what else a pattern would cover, so it gets only names.
    """
    tests = run.tests.select("mismatch", "cause", **SPELLED, kind=pl.when(wanted).then(_KIND))
    tests = tests.with_row_index("row")
    by_kind: dict[str, dict[int, Test]] = defaultdict(dict)
    for test in tests.drop_nulls("kind").iter_rows(named=True):
        by_kind[test["kind"]][test["row"]] = test
    candidates: dict[str, list[Pattern]] = defaultdict(list)
    can_generalise = run.complete and not by_name
    if can_generalise:
        for kind, fields, rows, exceptions in _groups(tests):
            pattern = _tightest([by_kind[kind][row] for row in rows], fields, exceptions)
            if pattern.names.isdisjoint(pattern.exceptions):
                candidates[kind].append(pattern)
    # A run with no backend or configuration needs no field for it.
    needless = {"backend"} if run.backends == (DEFAULT_BACKEND,) else set()
    needless |= {"config"} if (tests["config"] == "").all() else set()

    entries = []
    ranks = {cause: rank for rank, cause in enumerate(run.causes)}
    kinds = tests.select("kind", "cause").drop_nulls().unique().rows()
    for kind, cause in sorted(kinds, key=lambda pair: (ranks[pair[1]], pair[0])):
        for pattern in _patterns(by_kind[kind], candidates[kind]):
            values = (can_generalise and _as_product(pattern, tests)) or pattern.values
            written: dict[str, Any] = {
                field: tuple(sorted(map(escape, choices)))
                for field, choices in (values | {"exceptions": pattern.exceptions}).items()
                if field not in needless
            }
            pinned = "" if cause == NO_MESSAGE.id else cause
            written |= _accepted([by_kind[kind][row]["mismatch"] for row in pattern.rows])
            entries.append(Entry(**written, reason=run.causes[cause].title, cause=pinned))
    return _without_filler(entries, run)


def _accepted(mismatches: list[Test]) -> dict[str, Any]:
    """The fields of an entry that accepts these mismatches, which have one size or are all None."""
    if not mismatches[0]:
        return {}
    fields = {"size": mismatches[0]["size"]}
    for name in ("abs", "rel"):
        values = [mismatch[name] for mismatch in mismatches]
        if all(value is not None and math.isfinite(value) for value in values):
            fields[name] = float(f"{max(values):.2g}")
    return fields


def _without_filler(entries: list[Entry], run: Run) -> list[Entry]:
    """The entries without an empty or repeated suite or class, unless that keeps a test out."""
    short = [
        replace(
            entry,
            suite=entry.suite if any(entry.suite) else (),
            classname=() if set(entry.classname) <= {"", *entry.suite} else entry.classname,
        )
        if entry.name or entry.op or entry.check or entry.dtype or any(entry.suite)
        else entry
        for entry in entries
    ]
    if short == entries:
        return entries
    more = match(short, run.tests).join(match(entries, run.tests), ["entry", "row"], "anti")
    too_wide = set(more["entry"])
    return [entries[i] if i in too_wide else entry for i, entry in enumerate(short)]


def _groups(tests: pl.DataFrame) -> Iterator[tuple[str, list[str], list[int], list[str]]]:
    """Tests that share some fields, where at least two in three are wanted and of one kind."""
    per_dtype = with_single_dtypes(tests)
    is_member = pl.col("kind").eq_missing(pl.col("wanted"))
    for size in range(1, len(_AXES) + 1):
        for axes in itertools.combinations(_AXES, size):
            fields = list(itertools.chain(*axes))
            rows = per_dtype if "dtype" in fields else tests
            shares = rows.drop_nulls("kind").group_by(*fields, wanted="kind").len("part")
            shares = shares.filter(pl.col("part") > 1)
            wholes = rows.join(shares, on=fields, how="semi").group_by(fields).len("whole")
            most = shares.join(wholes, on=fields).filter(3 * pl.col("part") >= 2 * pl.col("whole"))
            groups = (
                rows.join(most, on=fields)
                .group_by(*fields, "wanted")
                .agg(pl.col("row").filter(is_member), others=pl.col("name").filter(~is_member))
            )
            for kind, members, others in groups.select("wanted", "row", "others").iter_rows():
                yield kind, fields, members, others


def _tightest(tests: list[Test], fields: list[str], exceptions: list[str]) -> Pattern:
    """The pattern with every value that the tests share, so that few future tests fit it."""
    seen = {field: frozenset(test[field] for test in tests) for field in ID_FIELDS}
    values = {
        field: values
        for field, values in seen.items()
        # A name beside its op would only keep patterns from being joined.
        if field in fields or (len(values) == 1 and None not in values and field != "name")
    }
    rows = frozenset(test["row"] for test in tests)
    functions = frozenset(name.partition("[")[0] for name in seen["name"])
    return Pattern(values, rows, functions.union(*seen.values()), frozenset(exceptions))


def _patterns(tests: dict[int, Test], candidates: list[Pattern]) -> list[Pattern]:
    """Patterns that cover all the tests: the best candidates, and lists of names for the rest."""
    kept = [
        pattern
        for pattern in _merge(list(_greedy(candidates)))
        if len(pattern.rows) >= min(len(tests), _SMALLEST_PATTERN)
    ]
    named: dict[tuple[str, ...], list[Test]] = defaultdict(list)
    for row in sorted(set(tests).difference(*(pattern.rows for pattern in kept))):
        named[tuple(tests[row][field] for field in _PLACE)].append(tests[row])
    lists = [_tightest(group, [*_PLACE, "name"], []) for group in named.values()]
    only_names = [
        pattern._replace(values={field: pattern.values[field] for field in (*_PLACE, "name")})
        for pattern in lists
    ]
    return kept + _merge(only_names)


def _as_product(pattern: Pattern, tests: pl.DataFrame) -> dict[str, frozenset[str]] | None:
    """A long list of names as its checks, ops and dtypes, where those fit no other test."""
    if len(pattern.values.get("name", ())) < _SMALLEST_PATTERN:
        return None
    members = tests[sorted(pattern.rows)]
    parts = [field for field in ("check", "op", "dtype") if not members[field].has_nulls()]
    values = {field: frozenset(members[field]) for field in (*_PLACE, *parts)}
    if "op" not in values or sum(len(values[field]) > 1 for field in parts) > 1:
        return None
    fits = (pl.col(field).is_in(list(values[field])) for field in values)
    fitting = with_single_dtypes(tests).filter(fits)
    return values if fitting["row"].n_unique() == len(members) else None


def _greedy(candidates: list[Pattern]) -> Iterator[Pattern]:
    """The patterns to use: each time the one that saves the most names, while any saves some."""
    covered: set[int] = set()

    def saving(pattern: Pattern) -> int:
        return len(pattern.rows - covered) - len(pattern.exceptions)

    queue = sorted((-saving(p), sorted(p.rows), index) for index, p in enumerate(candidates))
    while queue:
        claimed, rows, index = heapq.heappop(queue)
        saved = saving(candidates[index])
        if saved > 1 and saved == -claimed:
            covered.update(rows)
            yield candidates[index]
        elif saved > 1:
            heapq.heappush(queue, (-saved, rows, index))


def _merge(patterns: list[Pattern]) -> list[Pattern]:
    """Join patterns that differ in one field only; the result covers what they did, and no more."""
    while True:
        best = min((_merge_along(field, patterns) for field in reversed(ID_FIELDS)), key=len)
        if len(best) == len(patterns):
            return patterns
        patterns = best


def _merge_along(field: str, patterns: list[Pattern]) -> list[Pattern]:
    alike: dict[object, list[Pattern]] = defaultdict(list)
    for pattern in patterns:
        rest = (item for item in pattern.values.items() if item[0] != field)
        alike[field in pattern.values, *rest].append(pattern)
    merged = []
    for group in alike.values():
        rows, names, exceptions = (
            frozenset().union(*sets) for sets in list(zip(*group, strict=True))[1:]
        )
        if field in group[0].values and names.isdisjoint(exceptions):
            values = frozenset().union(*(pattern.values[field] for pattern in group))
            merged.append(Pattern(group[0].values | {field: values}, rows, names, exceptions))
        else:
            merged += group
    return merged
