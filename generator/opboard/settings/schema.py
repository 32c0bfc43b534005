"""Every key of `opboard.yml`, with its default."""

import re
from datetime import datetime
from typing import Annotated, ClassVar, Literal

from msgspec import Meta, Struct

from opboard.settings import checks
from opboard.settings.checks import checked, link
from opboard.settings.times import parse_time

# 2027-01-03, 3 Jan 2027 or Jan 3, 2027; but no version such as 2024.1.0.
_DATE = re.compile(r"\d{4}[-/]\d+[-/]\d|(?:\d\d?[-/. ]\w+[-/. ]|[A-Za-z]+ \d\d?,? )20\d\d\b")

CauseKind = Literal["infrastructure", "wrong-result", "unsupported", "other"]
Values = Annotated[tuple[str, ...], Meta(min_length=1)]  # left blank, it would match everything
Rerun = Annotated[str, checked(checks.rerun_template)]


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    """A mapping in which an unknown key is a mistake."""


class Named(Section, frozen=True):
    """A backend or configuration. The order of the list is the order on the site."""

    shorthand: ClassVar = ("name", "title")

    name: str
    title: str = ""  # shown in place of the name
    match: tuple[str, ...] = ()  # globs of report paths that belong to it


class Expected(Section, frozen=True):
    """What a complete run holds."""

    backends: tuple[str, ...] = ()
    shards: int | dict[str, int] = 0  # for every backend, or by backend
    # Removed on purpose: names, and times before which the tests last ran.
    retired: tuple[str, ...] = ()

    def retired_names(self) -> list[str]:
        """The entries of `retired` that are names or globs."""
        return [entry for entry in self.retired if not _DATE.match(entry)]

    def retired_times(self) -> list[datetime]:
        """The entries of `retired` that are dates or times."""
        return [parse_time(entry) for entry in self.retired if _DATE.match(entry)]

    def __post_init__(self) -> None:
        self.retired_times()  # refuses one that is no date
        for name in self.shards if self.backends and isinstance(self.shards, dict) else ():
            if name not in self.backends:
                raise ValueError(f"{name!r} has shards, but is not among the backends.")


class Links(Section, frozen=True):
    """URL templates."""

    commit: Annotated[str, link("commit")] = ""
    compare: Annotated[str, link("base", "head")] = ""
    run: Annotated[str, link("run")] = ""
    source: Annotated[str, link("commit", "file", "line")] = ""


class CauseRule(Section, frozen=True):
    """Gives one cause to every failure whose message matches a regular expression."""

    match: Annotated[str, checked(checks.regex)]
    title: str = ""
    kind: CauseKind = "other"


class OwnerRule(Section, frozen=True):
    """Gives owners to the tests that match a value of every other field that is given."""

    shorthand: ClassVar = ("owner", "backend")

    owner: Values
    backend: Values = ()
    op: Values = ()
    dtype: Values = ()
    cause: Values = ()  # its id, or words of the message

    def __post_init__(self) -> None:
        if not (self.backend or self.op or self.dtype or self.cause):
            raise ValueError("it needs a backend, op, dtype or cause to match.")


class Settings(Section, frozen=True):
    title: str = "Test status"
    site_url: Annotated[str, link()] = ""
    branch: str = ""  # the branch that the site follows; by default, found from the history
    series: str = ""  # the series that the site leads with; by default, the fullest
    backends: Annotated[tuple[Named, ...], checked(checks.distinct_names)] = ()
    configs: Annotated[tuple[Named, ...], checked(checks.distinct_names)] = ()
    expected: Expected = Expected()
    ops: tuple[str, ...] = ()
    devices: dict[str, str] = {}  # aliases, such as PRIVATEUSE1: npu
    id_patterns: tuple[Annotated[str, checked(checks.id_pattern)], ...] = ()
    causes: tuple[CauseRule, ...] = ()
    rerun: Rerun | Annotated[dict[str, Rerun], checked(checks.some_commands)] = ""  # or by backend
    links: Links = Links()
    owners: tuple[OwnerRule, ...] = ()
    sources: str = "."  # where the tested project is checked out
    environment: tuple[str, ...] = ()  # names of the environment variables to record
    stale_after_hours: int = 36
    content: str = "content"
    templates: str = "templates"  # files here override those of the same name in site_templates
    known_failures: str = "known-failures.yml"

    def backend_names(self) -> tuple[str, ...]:
        """The names of all the backends that the settings mention."""
        with_shards = self.expected.shards if isinstance(self.expected.shards, dict) else ()
        return (*self.expected.backends, *with_shards, *(named.name for named in self.backends))


# Relative to the settings file.
PATH_KEYS = ("content", "templates", "known_failures", "sources")
