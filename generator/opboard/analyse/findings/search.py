"""Split failures into the few shapes that explain them."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import polars as pl

from opboard.analyse.causes import is_distinctive
from opboard.analyse.counting import most_common
from opboard.analyse.findings.cells import FEWEST, NEARLY_ALL, SUBJECT, tally_cells
from opboard.analyse.findings.pattern import Evidence, Match, finding_about, only
from opboard.analyse.findings.patterns import SHAPES
from opboard.analyse.model import Finding
from opboard.analyse.tables import is_among

# Families past these are searched together.
FAMILIES_SEARCHED = 6
FAMILIES_KEPT = 12  # whole, in that search
MOST_IN_A_GROUP = 4
MOST_FINDINGS = 5


def find_shapes(evidence: Evidence) -> list[Finding]:
    """A finding for each of the largest shapes among the failures. No two share a test."""
    if evidence.failures.height < FEWEST:
        return []
    cells = tally_cells(evidence.run.tests)
    matches = _joined(_search(evidence, cells))
    return [
        finding_about(
            match.shape.name,
            _tests_of(match),
            evidence,
            match.shape.fields(match, cells),
            typical=match.tests,
        )
        for match in sorted(matches, key=lambda match: -_size(match))[:MOST_FINDINGS]
    ]


def _search(evidence: Evidence, cells: pl.DataFrame) -> list[Match]:
    """The matches within each large family, and then across the families of what is left.

    A distinctive error is itself evidence of one event, so no shape may take just a part of it.
    """
    failures = evidence.failures.with_columns(SUBJECT)

    def is_split(matches: Sequence[Match], group: pl.DataFrame) -> bool:
        return is_distinctive(evidence.run.causes[group["cause"][0]]) and _splits(matches, group)

    found = []
    for family in most_common(failures["family"], FAMILIES_SEARCHED):
        group = failures.filter(family=family)
        matches = _with_strays(_shapes_in(group, cells), group)
        if not is_split(matches, group):
            found += matches

    rest = _without(failures, found)
    groups = [rest.filter(family=family) for family in most_common(rest["family"], FAMILIES_KEPT)]
    while True:
        across = _shapes_in(rest, cells)
        split = [group["family"][0] for group in groups if is_split(across, group)]
        if not split:
            return found + across
        rest = rest.remove(pl.col("family").is_in(split))


def _shapes_in(group: pl.DataFrame, cells: pl.DataFrame) -> list[Match]:
    """The best match, then the best among the failures that it leaves, and so on."""
    matches: list[Match] = []
    while group.height >= FEWEST and len(matches) < MOST_IN_A_GROUP:
        if not (best := _best_match(group, cells)):
            break
        matches.append(best)
        group = _without(group, [best])
    return matches


def _best_match(group: pl.DataFrame, cells: pl.DataFrame) -> Match | None:
    """The match that says most. Of equals, the earlier stands."""
    best, most = None, 0.0
    for shape in SHAPES:
        if group.height * shape.narrowness <= most:
            break  # neither it nor a wider one can win, even with the whole group
        for match in shape.match(group, cells):
            if (score := match.tests.height * shape.narrowness) > most:
                best, most = match, score
    return best


def _with_strays(matches: list[Match], group: pl.DataFrame) -> list[Match]:
    """The matches, with the group's few other failures added to the first as strays.

    With the same error, they are more likely part of that event than a second one.
    """
    if matches and matches[0].shape.takes_strays:
        first, strays = matches[0], _without(group, matches)
        if first.tests.height >= NEARLY_ALL * (first.tests.height + strays.height):
            return [replace(first, strays=(strays,)), *matches[1:]]
    return matches


def _splits(matches: Sequence[Match], group: pl.DataFrame) -> bool:
    """Whether the matches take just a part of the group, or take it in parts on one backend."""
    parts = [_tests_of(match).filter(is_among(group["key"])) for match in matches]
    taken = sum(map(len, parts))
    backends = [backend for part in parts for backend in part["backend"].unique()]
    return 0 < taken <= group.height - FEWEST or len(set(backends)) < len(backends)


def _joined(matches: Sequence[Match]) -> list[Match]:
    """The matches, with one for an op, or a dtype on a backend, however many errors it has."""
    joined: dict[Hashable, Match] = {}
    for match in matches:
        shape = match.shape
        about = (shape.name, match.names, shape.apart_by and only(match.tests[shape.apart_by]))
        earlier = joined.setdefault(about, match)
        if earlier is not match:
            tests = pl.concat([earlier.tests, match.tests])
            joined[about] = replace(match, tests=tests, strays=earlier.strays + match.strays)
    return list(joined.values())


def _without(failures: pl.DataFrame, matches: Sequence[Match]) -> pl.DataFrame:
    for match in matches:
        failures = failures.filter(~is_among(_tests_of(match)["key"]))
    return failures


def _tests_of(match: Match) -> pl.DataFrame:
    return pl.concat([match.tests, *match.strays])


def _size(match: Match) -> int:
    return _tests_of(match).height
