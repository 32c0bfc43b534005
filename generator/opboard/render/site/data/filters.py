"""The filters of the explorer and Compare. A line in `FILTERS` gives one its menu and address."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

import polars as pl

from opboard.analyse.causes import family_title
from opboard.analyse.ids import dtype_spellings, op_spellings
from opboard.analyse.known import match
from opboard.render.site.site import Site
from opboard.render.text import wording
from opboard.render.text.mismatches import SIZE_WORDS

# A value and its label, and then the column's values that it stands for, if not for itself.
Choice = tuple[str, str] | tuple[str, str, list[str]]

_LABEL_LENGTH = 110
_SEPARATOR = ","


@dataclass(frozen=True)
class Filter:
    """Keeps the tests with a value in the column of the filter's name."""

    label: str
    table: Literal["places", "names", "outcomes"] = "outcomes"  # as explorer.py describes them
    choices: Callable[[Site], Iterable[Choice]] | None = None  # by default, the values as they are
    separator: str | None = None  # between the values of a test that has several
    # For a column that explorer.py does not make: `key` and that text. Only the latest run has it.
    values: Callable[[Site], pl.DataFrame] | None = None


def _as_they_are(values: Iterable[str]) -> Iterable[Choice]:
    return ((value, value) for value in values)


def _backends(site: Site) -> Iterable[Choice]:
    return ((name, site.backend_title(name)) for name in site.backends)


def _causes(site: Site) -> Iterable[Choice]:
    for name, causes in site.families.items():
        yield name, wording.clip(family_title(causes), _LABEL_LENGTH), [c.id for c in causes]
    for cause in site.causes:
        yield cause, wording.clip(site.board.causes[cause].title, _LABEL_LENGTH)


def _entries(site: Site) -> Iterable[Choice]:
    for number, entry in enumerate(site.known, 1):
        yield str(number), wording.clip(f"{number}. {entry.reason}", _LABEL_LENGTH)


def _covering_entries(site: Site) -> pl.DataFrame:
    """The numbers of the known entries that cover each test, whatever its result."""
    pairs = match(site.known, site.run.tests)
    numbers = pairs.select(key=site.run.tests["key"][pairs["row"]], known=pl.col("entry") + 1)
    return numbers.group_by("key").agg(pl.col("known").sort().cast(str).str.join(_SEPARATOR))


def _only_here(site: Site) -> pl.DataFrame:
    return site.failures.filter("only_here").select("key", only=pl.lit("here"))


def _owners(site: Site) -> pl.DataFrame:
    tests = site.board.timeline if site.owners else site.board.timeline.clear()
    return tests.select("key", owner=pl.col("owners").list.join("\n"))  # a name may hold a comma


FILTERS = {
    "backend": Filter("Backend", "places", _backends),
    "config": Filter("Configuration", "places"),
    "op": Filter("Op", "names", lambda site: _as_they_are(site.ops)),
    "dtype": Filter("Dtype", "names", lambda site: _as_they_are(site.dtypes), _SEPARATOR),
    "check": Filter("Check", "names"),
    "suite": Filter("Suite", "places"),
    "owner": Filter(
        "Owner", choices=lambda site: _as_they_are(site.owners), separator="\n", values=_owners
    ),
    "cause": Filter("Cause", choices=_causes),
    "size": Filter(
        "Size of error", choices=lambda _: ((s, w.label) for s, w in SIZE_WORDS.items())
    ),
    "change": Filter("Change", choices=lambda _: wording.CHANGES.items()),
    "account": Filter("Failure is", choices=lambda _: wording.ACCOUNTS.items()),
    "only": Filter("Fails", choices=lambda _: [("here", "only on its backend")], values=_only_here),
    "known": Filter(
        "Known entry", choices=_entries, separator=_SEPARATOR, values=_covering_entries
    ),
}


def described(site: Site) -> dict[str, object]:
    """What the scripts need to know of each filter."""
    return {
        name: {
            "label": one.label,
            "table": one.table,
            "choices": one.choices and list(one.choices(site)),
            "separator": one.separator,
            "latest_only": one.values is not None,
        }
        for name, one in FILTERS.items()
    }


def spellings(site: Site) -> list[tuple[str, str, tuple[str, ...]]]:
    """Each backend, op and dtype: its filter, its value there, and the ways to type it."""
    return [
        *(("backend", name, (site.backend_title(name),)) for name in site.backends),
        *(("op", name, op_spellings(name)) for name in site.ops),
        *(("dtype", name, dtype_spellings(name)) for name in site.dtypes),
    ]
