"""What only an earlier run shows to be lost: a backend, shard, file, suite or mass of tests.

A lost test stays lost until it comes back or is retired, however many runs that takes.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl
from msgspec.structs import replace

from opboard.analyse.completeness.explained import tests_by_problem
from opboard.analyse.completeness.loss_rules import MASS, RULES, Evidence
from opboard.analyse.completeness.renames import follow_renames, has_backend_in
from opboard.analyse.completeness.retired import time_to_retire, without_retired
from opboard.analyse.counting import IS_FAILING, IS_PASSING
from opboard.analyse.model import Run
from opboard.analyse.node_ids import IS_WHOLE_SUITE
from opboard.analyse.tables import BACKEND_CONFIG, is_among
from opboard.records import PASSING, Origin, Problem
from opboard.settings import Settings

# A backend that has lost its device still runs the few tests that need none.
IDLE_SHARE = 0.02


@dataclass(frozen=True)
class Losses:
    tests: dict[Problem, pl.Series]  # the run's own problems and the losses, with the keys of each
    vanished: pl.DataFrame  # the tests that left with this run for no reason that we can see
    renamed: pl.DataFrame  # the `key` and `old_key` of each test whose backend has a new name

    @property
    def problems(self) -> tuple[Problem, ...]:
        return tuple(self.tests)

    @property
    def lost(self) -> pl.Series:
        """The keys of the absent tests that a problem accounts for."""
        return pl.concat([self.vanished["key"].clear(), *self.tests.values()])


def find_losses(
    present: pl.DataFrame, absent: pl.DataFrame, head: Run, settings: Settings
) -> Losses:
    """The head's problems and losses. `present` and `absent` are its `record.pair`."""
    nothing = absent["key"].clear()
    skipped = dict.fromkeys(_all_skipped(present, settings), nothing)
    absent = absent.filter((pl.col("age") == 0) | pl.col("lost"))
    if absent.is_empty():
        return Losses(dict.fromkeys(head.problems, nothing) | skipped, absent, pl.DataFrame())

    # The result that stood in for a module that did not load is no test to miss.
    absent = absent.remove(IS_WHOLE_SUITE, has_backend_in(present))
    present, absent, renamed = follow_renames(present, absent)
    absent = without_retired(absent, present, head, settings.expected)
    tests = tests_by_problem(head, absent) | skipped
    absent = absent.remove(is_among(pl.concat([nothing, *tests.values()])))
    for code, rule in RULES.items():
        if absent.is_empty():
            break
        claimed = rule(Evidence(head, present, absent))
        tests |= _problems_of(code, claimed)
        absent = absent.join(claimed, on="key", how="anti", maintain_order="left")
    counted = {replace(p, never_ran=max(p.never_ran, len(keys))): keys for p, keys in tests.items()}
    return Losses(counted, absent.filter(age=0), renamed)


def marked_as_lost(absent: pl.DataFrame, lost: pl.Series, present: pl.DataFrame) -> pl.DataFrame:
    """The absent tests for the timeline, with `lost` set for these keys.

    Paths change from night to night, so a lost test follows the other tests of its report.
    """
    absent = absent.with_columns(lost=is_among(lost))
    if lost.is_empty():
        return absent
    moves = present.select("old_source", "source").unique().drop_nulls()
    paths = dict(moves.filter(pl.col("old_source").is_unique()).iter_rows())
    return absent.with_columns(
        source=pl.when("lost").then(pl.col("source").replace(paths)).otherwise("source")
    )


def _problems_of(code: str, claimed: pl.DataFrame) -> dict[Problem, pl.Series]:
    """A problem for each group of a rule's tests that agree in all fields, with their keys."""
    names = claimed.drop("key", "seen_time").columns
    groups = claimed.group_by(names).agg("key", pl.max("seen_time")).sort(names)
    problems = {}
    for fields, keys in zip(groups.drop("key").to_dicts(), groups["key"], strict=True):
        origin = {name: fields.pop(name) for name in Origin.__struct_fields__ if name in fields}
        by_time = time_to_retire(fields.pop("seen_time"))
        fields["retire_as"] = fields.get("retire_as") or by_time
        problems[Problem(code=code, origin=Origin(**origin), **fields)] = keys
    return problems


def _all_skipped(present: pl.DataFrame, settings: Settings) -> Iterator[Problem]:
    """A problem for each backend that skips what used to pass, as when it loses its GPU."""
    outcomes = present.select(*BACKEND_CONFIG, "status", "ran_status")
    idle = outcomes.filter(pl.col("ran_status").is_in(PASSING), status="skipped")
    sizes = idle.group_by(BACKEND_CONFIG).len().filter(pl.col("len") >= MASS).sort(BACKEND_CONFIG)
    for backend, config, number in sizes.iter_rows():
        ran = outcomes.filter(IS_PASSING | IS_FAILING, backend=backend, config=config).height
        if ran <= IDLE_SHARE * number and {backend, config}.isdisjoint(settings.expected.retired):
            yield Problem(
                code="all-skipped",
                reason="nearly" if ran else "",
                source=backend,
                retire_as=config or backend,
                origin=Origin(backend=backend, config=config),
            )
