"""Say which backend, configuration and shard a report belongs to, from its path.

`path_names` reads the names in a path and `distinguishing` finds those that tell runs apart. Here
the best name becomes the backend, and the other distinguishing ones the configuration.
"""

import re
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from opboard.analyse.backends.distinguishing import as_backend
from opboard.analyse.backends.path_names import (
    DEVICES,
    ENGINES,
    WELL_KNOWN,
    Lexicon,
    Name,
    Segment,
    fold,
)
from opboard.settings.schema import Named, Settings

# The names that can be a backend, by kind and by whether they tell runs apart, the best first.
_PREFERENCE = (
    ("listed", True),
    ("listed", False),
    ("compound", True),
    ("compound", False),
    ("engine", True),
    ("device", True),
    ("word", True),
    ("build", True),
    ("engine", False),
    ("device", False),
)
_ROLE = {"listed": "backend", "engine": "backend", "word": "backend", "device": "device"}
_OCCASION = re.compile(r"(?<![a-z])(?:nightly|daily|weekly|ci|pr|main)(?![a-z])", re.IGNORECASE)

_Names = tuple[tuple[Name, ...], ...]  # of each segment of a path


class Place(NamedTuple):
    backend: str | None = None
    config: str | None = None
    declared: bool = False  # the backend comes from a `match` glob
    shard: int | None = None
    shards: int | None = None


class _Match(NamedTuple):
    name: str
    glob: str


def place_sources(
    paths: Collection[str], known: frozenset[str], settings: Settings
) -> dict[str, Place]:
    """The place of each of one run's paths. `known` is the history's distinguishing names."""
    lexicon = _lexicon(settings, known)
    distinguishing = frozenset(map(fold, known))
    read = {path: lexicon.read(path) for path in paths}
    names = {path: tuple(segment.names for segment in read[path]) for path in paths}
    tops = _top_folders(paths)
    if len(tops) == 1 and _is_title(tops.pop(), lexicon, distinguishing):
        names = _without_title(names, distinguishing)
    return {
        path: Place(
            *_name_run(
                names[path],
                distinguishing,
                _declared(path, settings.backends),
                _declared(path, settings.configs),
            ),
            *_shard(read[path]),
        )
        for path in paths
    }


def needs_evidence(paths: Collection[str], settings: Settings) -> bool:
    """Whether it is worth reading a run's results to find its distinguishing names."""
    lexicon = _lexicon(settings, frozenset())
    tops = _top_folders(paths)
    # On a night when `ops-eager/` is alone, only its history shows that it is no title.
    if len(tops) > 1 and any(_is_title(top, lexicon, frozenset()) for top in tops):
        return True
    runs = {
        tuple(name for segment in segments for name in segment.names if name.kind != "variant")
        for segments in map(lexicon.read, paths)
    }
    if len(runs) > 1:
        # Words that all paths start with name what holds the backends.
        shared = takewhile(
            lambda level: len(set(level)) == 1 and level[0].kind == "word", zip(*runs, strict=False)
        )
        skip = len(list(shared))
        runs = {names[skip:] for names in runs}
    return any(len(names) > 1 or names[0].kind in {"word", "build"} for names in runs if names)


def _lexicon(settings: Settings, known: frozenset[str]) -> Lexicon:
    variants = tuple(named.name for named in settings.configs)
    return _cached_lexicon(known, variants, settings.backend_names())


@lru_cache(maxsize=8)
def _cached_lexicon(
    known: frozenset[str], variants: tuple[str, ...], listed: tuple[str, ...]
) -> Lexicon:
    """The lexicon, kept because it remembers what it has read and nights have similar paths."""
    words = [
        text
        for text in sorted(known, reverse=True)
        if not text.startswith(as_backend(""))
        and any(name.kind == "word" for name in WELL_KNOWN.read(text)[0].names)
    ]
    return Lexicon(
        {"word": words, "engine": ENGINES, "device": DEVICES, "variant": variants, "listed": listed}
    )


def _top_folders(paths: Collection[str]) -> set[str]:
    """The first folder of each path, which is empty for a file with none."""
    return {path[: max(path.find("/"), 0)] for path in paths}


def _is_title(folder: str, lexicon: Lexicon, distinguishing: frozenset[str]) -> bool:
    """Whether it is named for a branch or project, as `fix-inductor-bug` or `triton-nightly`."""
    names = lexicon.read(folder)[0].names
    has_other_words = any(
        name.kind == "word" and fold(name.text) not in distinguishing for name in names
    )
    return has_other_words or (
        bool(_OCCASION.search(folder)) and any(name.kind == "engine" for name in names)
    )


def _without_title(names: dict[str, _Names], distinguishing: frozenset[str]) -> dict[str, _Names]:
    """The names, keeping of a title only those that the history or the settings know."""

    def is_proven(name: Name) -> bool:
        return name.kind in {"listed", "variant"} or fold(name.text) in distinguishing

    title = next(iter(names.values()))[0]
    below = {name for path in names.values() for segment in path[1:] for name in segment}
    named_below = {
        _ROLE.get(name.kind) for name in below if name.kind == "engine" or is_proven(name)
    }
    named_below.discard(None)
    if not named_below and any(map(is_proven, title)):
        return names  # the one artifact of a run that usually has several
    kept = tuple(
        Name(name.text, name.kind)
        for name in title
        if is_proven(name) and _ROLE.get(name.kind) not in named_below
    )
    return {path: (kept, *segments[1:]) for path, segments in names.items()}


@lru_cache(maxsize=4096)
def _name_run(
    path: _Names, distinguishing: frozenset[str], backend: _Match | None, config: _Match | None
) -> tuple[str | None, str | None, bool]:
    """A path's backend and configuration, and whether a glob declares that backend."""
    path = tuple(_join_compounds(segment, distinguishing) for segment in path)
    best = backend.name if backend else _best_backend(path, distinguishing)
    # What a glob spells out is already in the declared name.
    spoken_for = "".join(f"_{fold(match.glob)}_" for match in (backend, config) if match)
    others = [
        name.text
        for segment in path
        for name in segment
        if (name.kind in {"variant", "compound"} or fold(name.text) in distinguishing)
        and fold(name.text) not in {fold(best or ""), "default"}
        and f"_{fold(name.text)}_" not in spoken_for
    ]
    joined = "-".join(dict.fromkeys([config.name, *others] if config else others))
    return best, joined or None, backend is not None


def _join_compounds(names: Sequence[Name], distinguishing: frozenset[str]) -> tuple[Name, ...]:
    """The names, with a distinguishing word joined to a well-known name, as in `acme_npu`."""
    joined: list[Name] = []
    for name in names:
        pair = {part.kind: part.text for part in (joined[-1], name)} if name.glue else {}
        if pair.keys() & {"engine", "device"} and fold(pair.get("word", "")) in distinguishing:
            first = joined.pop()
            joined.append(Name(first.text + name.glue + name.text, "compound", first.glue))
        else:
            joined.append(name)
    return tuple(joined)


def _best_backend(path: _Names, distinguishing: frozenset[str]) -> str | None:
    # In `cuda/fast/`, a word is a way to run that backend. But a top folder `jax/` is a project.
    is_settled = any(
        len(names) == 1 and (names[0].kind == "device" or (names[0].kind == "engine" and depth))
        for depth, names in enumerate(path[:-1])
    )
    first_of: dict[tuple[str, bool], str] = {}
    for names in path:
        for name in names:
            if name.kind == "build" and fold(as_backend(name.text)) not in distinguishing:
                continue
            if not (is_settled and name.kind in {"word", "build"}):
                first_of.setdefault((name.kind, fold(name.text) in distinguishing), name.text)
    return next((first_of[rank] for rank in _PREFERENCE if rank in first_of), None)


def _shard(segments: Sequence[Segment]) -> tuple[int | None, int | None]:
    for segment in reversed(segments):
        if segment.shard is not None:
            return segment.shard, segment.shards
    return None, None


def _declared(path: str, entries: Sequence[Named]) -> _Match | None:
    """The first entry with a glob that matches the path or any run of its parts."""
    for entry in entries:
        for glob in entry.match:
            pattern = glob.replace("\\", "/").removeprefix("./").strip("/").casefold()
            forms = {f"*/{pattern.replace('**/', folders)}/*" for folders in ("", "*/")}
            if any(fnmatchcase(f"/{path.casefold()}/", form) for form in forms):
                return _Match(entry.name, glob)
    return None
