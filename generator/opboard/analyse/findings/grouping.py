"""Split failures into the few groups that explain them, and say each in a sentence."""

import dataclasses
from collections.abc import Hashable

import polars as pl
from msgspec.structs import replace

from opboard.analyse.counting import plural
from opboard.analyse.findings.patterns import (
    FEWEST,
    NEARLY_ALL,
    SUBJECT,
    Match,
    find_patterns,
    most_common,
    shared_family,
    tally_cells,
)
from opboard.analyse.model import DEFAULT_BACKEND, Finding, Pattern
from opboard.analyse.wording import listing, with_causes

# Causes past these are searched together, and told of together.
CAUSES_SEARCHED = 6
CAUSES_TOLD = 3
PATTERNS_TOLD = 5

COLUMNS = ("key", "backend", "name", "check", "op", "dtype_column", "cause", SUBJECT)


def explain_failures(failures: pl.DataFrame, tests: pl.DataFrame, verb: str) -> list[Finding]:
    """Findings that cover each of `failures` once, judged against all the `tests` of their run."""
    if failures.is_empty():
        return []
    failures, cells = failures.select(COLUMNS), tally_cells(tests)
    matches = sorted(_joined(_search(failures, cells)), key=lambda match: -match.tests.height)
    told = matches[:PATTERNS_TOLD]
    findings = [_patterned(match, cells, verb) for match in told]
    for part in _largest_causes_apart(_without(failures, told)):
        noun = "other test" if findings and not only(part["cause"]) else "test"
        findings.append(_scattered(part, cells, f"{plural(part.height, noun)} {verb}"))
    return findings


def _search(failures: pl.DataFrame, cells: pl.DataFrame) -> list[Match]:
    """Look within each large cause, then across the causes of what is left."""
    found = []
    for cause in most_common(failures["cause"], CAUSES_SEARCHED):
        matches, rest = find_patterns(failures.filter(cause=cause), cells)
        if matches:
            # A few strays with the same error are more likely part of the event than a second one.
            with_strays = pl.concat([matches[0].tests, rest])
            if matches[0].tests.height >= NEARLY_ALL * with_strays.height:
                matches[0] = dataclasses.replace(matches[0], tests=with_strays)
        found += matches
    return found + find_patterns(_without(failures, found), cells)[0]


def _joined(matches: list[Match]) -> list[Match]:
    """One op, or one dtype on one backend, is one finding however many errors it fails with."""
    joined: dict[Hashable, Match] = {}
    for match in matches:
        apart_by = {"op": None, "suite": None, "dtype": "backend"}.get(match.pattern, "cause")
        about = (match.pattern, match.names, apart_by and only(match.tests[apart_by]))
        earlier = [joined[about].tests] if about in joined else []
        joined[about] = dataclasses.replace(match, tests=pl.concat([*earlier, match.tests]))
    return list(joined.values())


def _without(failures: pl.DataFrame, matches: list[Match]) -> pl.DataFrame:
    for match in matches:
        failures = failures.join(match.tests, on="key", how="anti", maintain_order="left")
    return failures


def only(values: pl.Series) -> str | None:
    """The value that all share, if they share one."""
    return values[0] if values.n_unique() == 1 else None


def where(tests: pl.DataFrame) -> str:
    """Which tests these are, in a few words that start with a comma or a space."""
    backend = only(tests["backend"])
    place = f" on {backend}" if backend and backend != DEFAULT_BACKEND else ""
    if tests.height <= 2:
        return f"{place} ({listing(sorted(set(tests['name'])))})"
    if tests["op"].has_nulls():
        return place
    ops = most_common(tests["op"])
    return f"{place} in {listing(ops) if len(ops) <= 3 else plural(len(ops), 'op')}"


def finding_about(tests: pl.DataFrame, pattern: Pattern, summary: str) -> Finding:
    return Finding(
        pattern,
        summary,
        tests.height,
        backend=only(tests["backend"]),
        op=only(tests["op"]),
        dtype=only(tests["dtype_column"]),
        first_test=only(tests["name"]),
        cause=only(tests["cause"]) if "cause" in tests else None,
    )


def _largest_causes_apart(tests: pl.DataFrame) -> list[pl.DataFrame]:
    parts = [tests.filter(cause=cause) for cause in most_common(tests["cause"], CAUSES_TOLD)]
    parts = [part for part in parts if part.height >= FEWEST]
    parts.append(tests.filter(~pl.col("cause").is_in([part["cause"][0] for part in parts])))
    return [part for part in parts if part.height]


def _patterned(match: Match, cells: pl.DataFrame, verb: str) -> Finding:
    tests = match.tests
    column = {"dtype": "dtype_column", "backend": "backend"}.get(match.pattern, "subject")
    fits = tests[column].is_in(match.names).fill_null(value=False)
    core = tests.filter(fits) if match.names else tests
    extent = "all" if core.height == tests.height else "nearly all"
    backends = _backends(core, cells)
    if match.pattern == "dtype":
        names = f"{match.family} dtypes" if match.family else listing(match.names)
        clause = f"{backends}, {extent} in {names}, over {plural(core['subject'].n_unique(), 'op')}"
    elif match.pattern == "backend":
        clause = f", {extent} on {match.names[0]}, in tests that other backends mostly pass"
    elif match.pattern == "all-backends":
        clause = ", the same ones on every backend"
    else:
        clause = f"{backends}, {extent} in {match.names[0]}{_dtypes_of_op(core, cells)}"
    summary = f"{plural(tests.height, 'test')} {verb}{clause}, {with_causes(tests)}."
    about = finding_about(core, match.pattern, summary)
    return replace(about, count=tests.height, cause=only(tests["cause"]))


def _scattered(tests: pl.DataFrame, cells: pl.DataFrame, opening: str) -> Finding:
    clause = where(tests)
    dtypes = most_common(tests["dtype_column"])
    # With no passing test to set against it, this describes the list and is no pattern.
    if not cells["passing"].sum() and tests.height > 2 and not tests["dtype_column"].has_nulls():
        if len(dtypes) == 1:
            clause += f", all in {dtypes[0]}"
        elif family := shared_family(dtypes):
            clause += f", all in {family} dtypes"
    causes = f", {with_causes(tests)}" if tests.height > 1 else ""
    summary = f"{opening}{clause}{causes}."
    return finding_about(tests, "scattered", summary)


def _backends(tests: pl.DataFrame, cells: pl.DataFrame) -> str:
    hit, all_ = sorted(set(tests["backend"])), cells["backend"].n_unique()
    if all_ == 1:
        return ""
    return " on every backend" if len(hit) == all_ else f" on {listing(hit)}"


def _dtypes_of_op(tests: pl.DataFrame, cells: pl.DataFrame) -> str:
    own = cells.join(tests, on=["backend", "subject"], how="semi").drop_nulls("dtype_column")
    tried = own["dtype_column"].n_unique()
    failing = own.filter(pl.col("passing") < pl.col("ran"))["dtype_column"].n_unique()
    if tried < 2:
        return ""
    return ", in every dtype" if failing == tried else f", in {failing} of {tried} dtypes"
