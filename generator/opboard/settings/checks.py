"""Rules for single settings. Each raises a ValueError, to which the loader adds the line."""

import re
from collections.abc import Callable
from string import Formatter
from typing import Any

from msgspec import Meta

ID_PARTS = ("check", "op", "device", "dtype", "backend")
RERUN_FIELDS = (
    *("node_id", "file", "stem", "suite", "classname", "class", "name"),
    *("backend", "config", "env.KEY"),
)


def checked(check: Callable[[Any], object]) -> Meta:
    """An annotation that has the YAML reader call `check` on the value."""
    return Meta(extra={"check": check})


def regex(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except (re.error, OverflowError) as error:
        raise ValueError(f"not a valid regular expression: {error}.") from error


def id_pattern(text: str) -> None:
    groups = regex(text).groupindex
    if not groups or not groups.keys() <= set(ID_PARTS):
        names = ", ".join(ID_PARTS)
        raise ValueError(f"a pattern needs groups such as (?P<op>\\w+), named from: {names}.")


def rerun_template(text: str) -> None:
    # Other braces, as in ${HOME}, belong to the shell.
    _check_fields(re.findall(r"(?<!\$)\{(\{\w+\}| *\w[\w -]*)\}", text), RERUN_FIELDS)


def some_commands(commands: dict[str, str]) -> None:
    if not commands:
        raise ValueError("quote a command that starts with a brace.")


def link(*fields: str) -> Meta:
    """An annotation for a URL that may hold only these placeholders."""

    def check(text: str) -> None:
        if text and not re.match(r"https?://", text, re.IGNORECASE):
            raise ValueError(f"{text!r} does not start with https:// or http://.")
        used = [
            name + (f"!{conversion}" if conversion else "") + (f":{spec}" if spec else "")
            for _, name, spec, conversion in Formatter().parse(text)
            if name is not None
        ]
        _check_fields(used, fields)

    return checked(check)


def distinct_names(items: tuple[Any, ...]) -> None:
    names = [item.name for item in items]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise ValueError(f"{twice!r} is listed twice.")


def _check_fields(used: list[str], allowed: tuple[str, ...]) -> None:
    for name in used:
        if name not in allowed:
            known = ", ".join(f"{{{field}}}" for field in allowed) or "none"
            raise ValueError(f"{{{name}}} is no placeholder. Those allowed here: {known}.")
