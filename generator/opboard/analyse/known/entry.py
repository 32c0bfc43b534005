"""One entry of `known-failures.yml`."""

import re
from datetime import date
from typing import Annotated

import polars as pl
from msgspec import Meta, Struct, field

from opboard.analyse.known.keywords import parse_keyword
from opboard.analyse.numerics.sizes import Size
from opboard.settings.schema import Values

# The fields that are compared with a test's id, in the order in which they are written.
ID_FIELDS = ("backend", "config", "suite", "classname", "check", "op", "dtype", "name")
MATCHERS = (*ID_FIELDS, "file", "keyword")

WILDCARD = re.compile(r"(?<!\\)\*")

Difference = Annotated[float, Meta(ge=0)]


class Entry(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """A known failure. It covers the tests that match a value of every field that is given."""

    backend: Values = ()
    config: Values = ()
    file: Values = ()  # the end of the suite's path
    suite: Values = ()
    classname: Values = field(default=(), name="class")
    check: Values = ()
    op: Values = ()
    dtype: Values = ()
    name: Values = ()
    keyword: Values = ()  # expressions of pytest's -k
    exceptions: tuple[str, ...] = field(default=(), name="except")
    reason: str
    issue: str = ""
    cause: Annotated[str, Meta(min_length=1)] = ""  # its id, or words of the message
    # The worst numerical error that it accepts, give or take what random inputs do.
    size: Size | None = None
    abs: Difference | None = None
    rel: Difference | None = None
    expires: date | None = None  # the last day on which it holds
    deselected: bool = False  # its tests are left out of runs, so no report has them

    def __post_init__(self) -> None:
        if not self.matchers():
            raise ValueError("it needs a backend, op, dtype, check or name to match.")
        if self.issue and not re.fullmatch(r"(?i)https?://\S+", self.issue):
            raise ValueError(f"the issue must be a link that starts with https://: {self.issue!r}")
        if not self.size and (self.abs, self.rel) != (None, None):
            raise ValueError("abs and rel need a size beside them.")
        for expression in self.keyword:
            parse_keyword(expression)

    def matchers(self) -> dict[str, tuple[str, ...]]:
        """The fields that are given, of those that are compared with a test's id."""
        return {name: values for name in MATCHERS if (values := getattr(self, name))}

    def why(self) -> str:
        """The reason, followed by the issue's link if there is one."""
        return f"{self.reason} {self.issue}".strip()

    def is_expired(self, today: date) -> bool:
        return self.expires is not None and self.expires < today

    def has_wildcard(self) -> bool:
        return any(
            WILDCARD.search(v) for name in ID_FIELDS for v in getattr(self, name) if "*" in v
        )

    def exact_names(self) -> list[str]:
        return [unescape(name) for name in self.name if not WILDCARD.search(name)]


def regex(pattern: str) -> str:
    """The regular expression for a value in which `*` stands for any text."""
    return ".*".join(pl.escape_regex(unescape(part)) for part in WILDCARD.split(pattern))


def fits(pattern: str, name: str) -> bool:
    """Whether a backend's or configuration's name matches, in any letter case."""
    return bool(re.fullmatch(regex(pattern), name, re.IGNORECASE))


def escape(value: str) -> str:
    """A pattern that matches only `value`."""
    return value.replace("*", r"\*")


def unescape(pattern: str) -> str:
    return pattern.replace(r"\*", "*")
