"""What a run was made with: environment.txt, and what reports and logs say."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from opboard.read.rows.secrets import mask

FILE_NAME = "environment.txt"

# The first that fits stands.
_SETTINGS = (
    re.compile(r"([\w.\[\]-]+) @ (.*)"),  # pip freeze, for a package from an address
    # Not the colon of an address or of a time of day.
    re.compile(
        r"(?:export |- )?([^#:=][^:=]*)(?:==|=|:(?!//|(?<=[ T]\d\d:)\d\d\b|(?<= \d:)\d\d\b))(.*)"
    ),
    re.compile(r"([^#\t]+)\t(.*)"),
    re.compile(r"([\w.-]+) +(\d+\.\d\S*)(?: .*)?"),  # pip list, conda list
)


def read_environment(text: str) -> dict[str, str]:
    """Lines of `key: value`, `key=value` or a package and its version; others are passed over."""
    # Masked first, as a split could part a secret from what marks it as one.
    lines = (mask(line.strip()) for line in text.splitlines())
    settings = (next(filter(None, (s.fullmatch(line) for s in _SETTINGS)), None) for line in lines)
    pairs = ((found[1].strip(), _unquoted(found[2])) for found in settings if found)
    return join_environments({key: value} for key, value in pairs if value)


def join_environments(environments: Iterable[Mapping[str, str]]) -> dict[str, str]:
    """Where they disagree, as the machines of one run may, every value is listed."""
    values = defaultdict(set)
    for environment in environments:
        for key, value in environment.items():
            values[key].add(value)
    return {key: ", ".join(sorted(found)) for key, found in values.items()}


def _unquoted(value: str) -> str:
    return re.sub(r"""^(["'])([^"']*)\1$""", r"\2", value.strip())
