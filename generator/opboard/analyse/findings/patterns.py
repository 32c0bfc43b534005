"""Find what a group of failures has in common that the passing tests do not."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from math import exp, log

import polars as pl

from opboard.analyse.counting import IS_FAILING, IS_PASSING, largest_first
from opboard.analyse.ids import dtype_families
from opboard.analyse.model import Pattern

NEARLY_ALL = 0.85
FEWEST = 3
# How unlikely by chance a concentration must be. Picking the best part of a group finds
# coincidences more easily than taking all of it, so a part needs more.
CHANCE_FOR_ALL = 1e-3
CHANCE_FOR_PART = 1e-6
# Of two patterns that fit, the narrower one says more.
WEIGHTS: dict[Pattern, float] = {"op": 4, "suite": 4, "dtype": 1.5, "backend": 1, "all-backends": 1}

# A test with no op is about its suite.
SUBJECT = pl.coalesce("op", "suite").alias("subject")
DTYPE = pl.col("dtype_column")


@dataclass(frozen=True)
class Match:
    pattern: Pattern
    tests: pl.DataFrame
    names: tuple[str, ...] = ()  # the op, suite, dtypes or backend
    family: str = ""  # the name that those dtypes share


def tally_cells(tests: pl.DataFrame) -> pl.DataFrame:
    """The evidence: how many tests passed and failed, by backend, subject and dtype."""
    return (
        tests.lazy()
        .filter(IS_PASSING | IS_FAILING, ~pl.col("victim"))
        .group_by("backend", SUBJECT, DTYPE)
        .agg(passing=IS_PASSING.sum(), ran=pl.len())
        .collect()
    )


def find_patterns(
    group: pl.DataFrame, cells: pl.DataFrame, most: int = 4
) -> tuple[list[Match], pl.DataFrame]:
    """The patterns within some failures, and the failures that fit none."""
    matches: list[Match] = []
    while group.height >= FEWEST and len(matches) < most:
        candidates = [match for rule in RULES for match in rule(group, cells)]
        if not candidates:
            break
        matches.append(max(candidates, key=lambda m: m.tests.height * WEIGHTS[m.pattern]))
        group = group.join(matches[-1].tests, on="key", how="anti", maintain_order="left")
    return matches, group


def most_common(values: pl.Series, most: int | None = None) -> list[str]:
    return largest_first(values).to_series()[:most].to_list()


def shared_family(dtypes: Iterable[str]) -> str:
    """The narrowest family that holds them all, if there is one."""
    names = set(dtypes)
    fitting = [family for family, members in dtype_families.items() if names <= members]
    return min(fitting, key=lambda family: len(dtype_families[family]), default="")


def _one_subject(group: pl.DataFrame, cells: pl.DataFrame) -> Iterator[Match]:
    for subject in most_common(group["subject"], 3):
        tests = _without_stray_backends(group.filter(subject=subject))
        if tests.height < FEWEST:
            return
        scope = _within(cells, tests, "backend")
        own, others = scope.filter(subject=subject), scope.filter(pl.col("subject") != subject)
        spread = tests["dtype_column"].n_unique() > 1 or own["dtype_column"].n_unique() == 1
        thorough = _pass_share(own) <= 0.3 or tests.height >= NEARLY_ALL * group.height
        if spread and thorough and _pass_share(others) > max(0.5, _pass_share(own)):
            yield Match("suite" if tests["op"].has_nulls() else "op", tests, (subject,))


def _few_dtypes(group: pl.DataFrame, cells: pl.DataFrame) -> Iterator[Match]:
    ranked = most_common(group["dtype_column"])
    if not ranked:
        return
    scope = _within(cells, group, "backend", "subject")
    ran = dict(scope.group_by(DTYPE).agg(pl.col("ran").sum()).iter_rows())
    failed = dict(group["dtype_column"].value_counts().iter_rows())
    total = sum(ran.values())
    for names, family in _dtype_choices(ranked, failed, ran):
        hits = sum(failed[name] for name in names)
        if not _stands_out(hits, group.height, sum(ran.get(name, 0) for name in names) / total):
            continue
        tests = _without_stray_backends(group.filter(DTYPE.is_in(names)))
        rest = scope.filter(~DTYPE.is_in(names))
        if tests["subject"].n_unique() >= FEWEST and _pass_share(rest) > 0.5:
            yield Match("dtype", tests, tuple(sorted(names)), family)


def _dtype_choices(
    ranked: list[str], failed: dict[str, int], tested: Iterable[str]
) -> Iterator[tuple[list[str], str]]:
    """The worst dtype, each family, and the two worst. Of equals, the earlier is told."""
    yield ranked[:1], ""
    families = [[name for name in ranked if name in members] for members in dtype_families.values()]
    for names in (*families, ranked[:2]):
        # The second must be hit hard too, or the first would carry an innocent one along.
        if len(names) > 1 and failed[names[1]] >= max(2, failed[names[0]] / 4):
            yield names, _whole_family(names, tested)


def _whole_family(names: list[str], tested: Iterable[str]) -> str:
    """Two dtypes are called by their family's name only if no other member was tested."""
    family = shared_family(names)
    spared = family and dtype_families[family].intersection(tested).difference(names)
    return "" if spared and len(names) <= 2 else family


def _one_backend(group: pl.DataFrame, cells: pl.DataFrame) -> Iterator[Match]:
    backend = most_common(group["backend"])[0]
    tests = group.filter(backend=backend)
    scope = _within(cells, group, "subject", "dtype_column")
    own, elsewhere = scope.filter(backend=backend), scope.filter(pl.col("backend") != backend)
    share = _ran(own) / _ran(scope)
    wiped_out = _pass_share(cells.filter(backend=backend)) < 0.2 and tests.height >= FEWEST
    if _pass_share(elsewhere) >= 0.8 and (
        wiped_out or _stands_out(tests.height, group.height, share)
    ):
        yield Match("backend", tests, (backend,))


def _every_backend(group: pl.DataFrame, cells: pl.DataFrame) -> Iterator[Match]:
    backends = cells["backend"].n_unique()
    if backends > 1 and _pass_share(cells) > 0.5:
        same_test = ("subject", pl.coalesce("check", "name"), "dtype_column")
        tests = group.filter(pl.col("backend").n_unique().over(same_test) == backends)
        if tests.height >= max(FEWEST, group.height / 2):
            yield Match("all-backends", tests)


RULES: tuple[Callable[[pl.DataFrame, pl.DataFrame], Iterator[Match]], ...] = (
    _one_subject,
    _few_dtypes,
    _one_backend,
    _every_backend,
)


def _without_stray_backends(tests: pl.DataFrame) -> pl.DataFrame:
    main = tests.filter(pl.len().over("backend") >= NEARLY_ALL * tests.height)
    return main if main.height else tests


def _within(cells: pl.DataFrame, tests: pl.DataFrame, *columns: str) -> pl.DataFrame:
    return cells.join(tests.select(columns), on=columns, how="semi", nulls_equal=True)


def _ran(cells: pl.DataFrame) -> int:
    return int(cells["ran"].sum())


def _pass_share(cells: pl.DataFrame) -> float:
    return int(cells["passing"].sum()) / max(_ran(cells), 1)


def _stands_out(hits: int, size: int, share: float) -> bool:
    """Whether `hits` of `size` failures is far more than their `share` of the tests explains."""
    seen = hits / size
    if not 0 < share < seen:
        return False
    # Chernoff's bound on the binomial tail.
    divergence = seen * log(seen / share)
    if seen < 1:
        divergence += (1 - seen) * log((1 - seen) / (1 - share))
    chance = exp(-size * divergence)
    if seen >= NEARLY_ALL:
        return chance < CHANCE_FOR_ALL
    return chance < CHANCE_FOR_PART and seen >= 3 * share
