"""What a run was made with: environment.txt, and what reports and logs say."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from opboard.read.rows.secrets import mask
from opboard.records import Source

Environment = Mapping[str, str]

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


def join_environments(environments: Iterable[Environment]) -> dict[str, str]:
    """Where they disagree, as the machines of one run may, every value is listed."""
    values = defaultdict(set)
    for environment in environments:
        for key, value in environment.items():
            values[key].add(value)
    return {key: ", ".join(sorted(found)) for key, found in values.items()}


def with_environments(
    sources: Sequence[Source],
    stated: Sequence[Environment],
    files: Sequence[tuple[str, Environment]],
) -> list[Source]:
    """The sources, each with what is its own in the environment.

    `stated` is what each says itself. `files` has each environment.txt with its folder, which holds
    the sources that it is about; the nearest wins, and one with no source is about them all.
    """
    folders = {
        folder: join_environments(values for other, values in files if other == folder)
        for folder in sorted({folder for folder, _ in files}, key=len)
    }
    unplaced = [f for f in folders if not any(source.path.startswith(f) for source in sources)]
    everywhere = join_environments(folders[folder] for folder in unplaced)
    filed = [
        _overlaid(everywhere, *(folders[f] for f in folders if source.path.startswith(f)))
        for source in sources
    ]
    varying = _varying_keys(filed) | _varying_keys([own for own in stated if own])
    whole = map(_overlaid, stated, filed)
    return [
        replace(source, environment=tuple(sorted(p for p in values.items() if p[0] in varying)))
        for source, values in zip(sources, whole, strict=True)
    ]


def _overlaid(*environments: Environment) -> dict[str, str]:
    return {key: value for values in environments for key, value in values.items()}


def _varying_keys(environments: Sequence[Environment]) -> set[str]:
    holders = Counter(pair for values in environments for pair in values.items())
    return {key for (key, _), number in holders.items() if number < len(environments)}


def _unquoted(value: str) -> str:
    return re.sub(r"""^(["'])([^"']*)\1$""", r"\2", value.strip())
