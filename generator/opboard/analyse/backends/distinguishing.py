"""Find the names in paths that tell apart runs of the same tests.

If `acme/report.xml` and `zenith/report.xml` hold the same tests, `acme` and `zenith` are
*distinguishing* names. If `unary.xml` and `binary.xml` hold different tests, they are parts of one
run and neither name is.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import polars as pl

from opboard.analyse.backends.path_names import WELL_KNOWN, Name, fold

# GitHub's log archive has each job's log twice: whole, and in a folder with a file for each step.
_FORMAT = re.compile(
    r"\.(?:(?P<xml>xml)|(?P<json>json)|(?P<lines>jsonl))(?:\.\w+)?$|(?P<github>(?:^|/)\d+_[^/]*\.txt$)",
    re.IGNORECASE,
)
_RETRY = re.compile(r"re-?(?:try|tries|tried|run)|attempt|failed|failures", re.IGNORECASE)


class _Label(NamedTuple):
    """All of a path that could tell one run from another."""

    folders: tuple[str, ...]
    file: tuple[str, ...]
    format: str
    is_retry: bool


def distinguishing_names(tests_by_source: pl.DataFrame) -> frozenset[str]:
    """The distinguishing names of one run, from the `source` (a path) of each `test`."""
    labels = {path: _label(path) for path in tests_by_source["source"].unique()}
    siblings = [
        names for group in _overlapping(tests_by_source, labels) for names in _siblings(group)
    ]
    return _without_topics(siblings) | _beside_backends(siblings, labels)


def as_backend(name: str) -> str:
    """The entry among the distinguishing names that makes a backend of a name such as `x64`."""
    return f"backend:{name}"


def _beside_backends(siblings: Iterable[set[str]], paths: Iterable[str]) -> set[str]:
    """The names of builds that are backends: `x64/` beside `x32/`, but not by `arm64/`."""
    read = {name for path in paths for segment in WELL_KNOWN.read(path) for name in segment.names}
    builds = {name.text for name in read if name.kind == "build"}
    return {
        as_backend(name)
        for names in siblings
        if names - builds
        for name in names & builds
        if WELL_KNOWN.read(name)[0].names
        == (Name(name, "build"),)  # no field of an artifact's name
    }


def _label(path: str) -> _Label:
    *folders, file = (_whole_names(segment.names) for segment in WELL_KNOWN.read(path))
    found = _FORMAT.search(path)
    kind = (found and found.lastgroup) or "log"
    return _Label(sum(folders, ()), file, kind, is_retry=bool(_RETRY.search(path)))


def _whole_names(names: Sequence[Name]) -> tuple[str, ...]:
    """The names, with words that touch joined, so that `my-chip` stays whole."""
    whole: list[str] = []
    for index, name in enumerate(names):
        if name.glue and name.kind == "word" == names[index - 1].kind:
            whole[-1] += name.glue + name.text
        elif name.kind != "variant":
            whole.append(name.text)
    return tuple(whole)


def _overlapping(tests: pl.DataFrame, labels: dict[str, _Label]) -> list[list[_Label]]:
    """Groups of labels that hold the same tests. A few strays in common do not count."""
    distinct = sorted(set(labels.values()))
    if len({label.folders + label.file for label in distinct}) < 2:
        return []
    numbers = {label: number for number, label in enumerate(distinct)}
    by_path = {path: numbers[label] for path, label in labels.items()}
    label = pl.col("source").cast(pl.String).replace_strict(by_path, return_dtype=pl.UInt32)
    groups = (
        tests.group_by("test")
        .agg(label.unique().sort().alias("labels"))
        .group_by("labels")
        .len()
        .rows()
    )
    balance: dict[int, int] = defaultdict(int)  # a label's shared tests less its own
    for members, count in groups:
        for member in members:
            balance[member] += count if len(members) > 1 else -count
    return [
        [distinct[member] for member in members]
        for members, _ in groups
        if len(members) > 1 and any(balance[member] >= 0 for member in members)
    ]


def _siblings(group: Sequence[_Label]) -> list[set[str]]:
    """Sets of names that stand in one another's place."""
    siblings = []
    for kind in {label.format for label in group}:
        # A rerun of the failures seldom repeats the name of the file that it follows.
        runs = {
            label.folders + label.file
            for label in group
            if label.format == kind and (label.file or not label.is_retry)
        }
        siblings += [names for names in _partings(runs) if len(names) > 1 or kind != "github"]
    # A log and a report of one run often differ in file name or depth, but not in folder. Once a
    # path is known to be `acme`'s, its other words no longer set it against the rest.
    found = {fold(name) for names in siblings for name in names}
    common = set.intersection(*(set(label.folders) for label in group))
    folders = {
        tuple(name for name in label.folders + label.file if fold(name) in found)
        or tuple(name for name in label.folders if name not in common)
        for label in group
    }
    return siblings + [names for names in _forks(folders) if len(names) > 1]


def _partings(sequences: Collection[tuple[str, ...]]) -> list[set[str]]:
    """The names at which sequences differ, also where they have the same names in another order."""
    forks = list(_forks(sequences))
    found = frozenset(fold(name) for names in forks for name in names)
    alike: dict[frozenset[str], list[tuple[str, ...]]] = defaultdict(list)
    for sequence in sequences:
        alike[found.intersection(map(fold, sequence))].append(sequence)
    unparted = [group for group in alike.values() if 1 < len(group) < len(sequences)]
    return forks + [names for group in unparted for names in _partings(group)]


def _forks(sequences: Collection[tuple[str, ...]]) -> Iterator[set[str]]:
    """The names at each point where the sequences part. A name that all have is passed over."""
    pending = [sequences]
    while pending:
        current = pending.pop()
        counts = Counter(key for sequence in current for key in set(map(fold, sequence)))
        current = [tuple(n for n in names if counts[fold(n)] < len(current)) for names in current]
        branches: dict[str, set[tuple[str, ...]]] = defaultdict(set)
        for sequence in current:
            branches[fold(sequence[0]) if sequence else ""].add(sequence[1:])
        if len(branches) > 1:
            yield {sequence[0] for sequence in current if sequence}
        pending += [rests for rests in branches.values() if len(rests) > 1]


def _without_topics(siblings: Iterable[set[str]]) -> frozenset[str]:
    """The names less a topic that siblings share: `acme` for `acme-unary` beside `zenith-unary`."""
    wholes: dict[str, set[str]] = defaultdict(set)
    for names in siblings:
        split = {name: fold(name).split("_") for name in names}
        shared = set.intersection(*map(set, split.values())) if len(names) > 1 else set()
        for name, words in split.items():
            core = "_".join(word for word in words if word not in shared)
            wholes[core if core and core in fold(name) else fold(name)].add(name)
    return frozenset(
        name
        for core, names in wholes.items()
        for name in (names if len(set(map(fold, names))) == 1 else [core])
    )
