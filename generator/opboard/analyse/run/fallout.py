"""Find the test that took the rest of its process with it."""

from collections import Counter
from collections.abc import Sequence

import polars as pl

from opboard.analyse.counting import IS_FAILING, IS_PASSING
from opboard.analyse.model import Cause, Fallout
from opboard.analyse.tables import is_among
from opboard.records import Problem

# Under xdist the other workers keep passing, so victims are only a share of what follows.
DENSITY = 0.2
NEXT_TESTS = 10
# An error that we do not know to be sticky needs this many victims in an unbroken row.
LONG_TAIL = 20

KINDS = (
    pl.coalesce("op", "name").alias("subject"),
    pl.coalesce(pl.when(pl.col("op").is_not_null()).then("check"), "classname").alias("kind"),
)


def find_fallout(
    tests: pl.DataFrame, causes: dict[str, Cause]
) -> tuple[pl.DataFrame, tuple[Fallout, ...]]:
    """The tests with their `victim` column, and what the victims fell to, the worst first."""
    hits = sorted(_poisonings(tests, causes), key=lambda hit: (-hit.height, hit["source"][0]))
    victims = pl.Series([key for hit in hits for key in hit["key"][1:]], dtype=pl.UInt64)
    fallouts = tuple(Fallout(hit["key"][0], hit["name"][0], hit.height - 1) for hit in hits)
    return tests.with_columns(victim=is_among(victims)), fallouts


def running_at(stops: Sequence[Problem], tests: pl.DataFrame) -> pl.DataFrame:
    """The tests that count as failed because they were running when their process stopped."""
    places = [f"{place}\n{p.test}" for p in stops for place in (p.source, p.origin.backend)]
    is_there = (
        pl.concat_str(column, "name", separator="\n").is_in(places)
        for column in ("source", "backend")
    )
    return tests.filter(status="error").filter(pl.any_horizontal(is_there))


def _poisonings(tests: pl.DataFrame, causes: dict[str, Cause]) -> list[pl.DataFrame]:
    """For each poisoned file, the test that did it and then its victims."""
    sticky = [cause.id for cause in causes.values() if cause.sticky]
    groups = tests.select("source", "cause").drop_nulls().group_by("source", "cause").len()
    is_long = pl.col("len") > LONG_TAIL
    repeated = groups.filter(is_long)["cause"].unique()
    vague = [id_ for id_ in repeated if causes[id_].kind in {"infrastructure", "other"}]
    suspects = groups.filter(
        pl.col("cause").is_in(sticky) | (pl.col("cause").is_in(vague) & is_long)
    )
    if suspects.is_empty():
        return []
    ran = (
        tests.lazy()
        .filter(pl.col("source").is_in(suspects["source"].implode()), IS_FAILING | IS_PASSING)
        .select("source", "position", "key", "name", "cause", "dtype_column", *KINDS)
        .sort("source", "position", "name")
    )
    found, tails = [], []
    for shard in ran.collect().partition_by("source"):
        if rows := _poisoned(shard, sticky):
            found.append(shard[rows])
        elif shard["cause"][-1] in vague and (rows := _unbroken_tail(shard)):
            tails.append(shard[rows])
    # An error that also fails single tests here and there is not sticky.
    everywhere = dict(groups.group_by("cause").agg(pl.sum("len")).iter_rows())
    in_tails = Counter(cause for tail in tails for cause in tail["cause"])
    confined = {cause for cause, number in in_tails.items() if number >= 0.9 * everywhere[cause]}
    return found + [tail for tail in tails if tail["cause"][0] in confined]


def _poisoned(shard: pl.DataFrame, sticky: list[str]) -> list[int]:
    """The row of the test that left a sticky error, then those of its victims."""
    hits = shard["cause"].is_in(sticky).arg_true().to_list()
    passes = shard["cause"].is_null().arg_true()
    tail = passes[-1] + 1 if len(passes) else 0
    for index, first in enumerate(hits):
        if first >= tail:
            return list(range(first, shard.height)) if shard.height - first > 2 else []
        soon = [row for row in hits[index + 1 : index + NEXT_TESTS] if row <= first + NEXT_TESTS]
        dense = len(hits) - index >= DENSITY * (hits[-1] - first + 1)
        if len(soon) >= DENSITY * NEXT_TESTS and dense:
            rows = sorted({*hits[index:], *range(tail, shard.height if hits[-1] >= tail else 0)})
            if _is_indiscriminate(shard[hits[index:]], shard[first : hits[-1]]):
                return rows
            return []
    return []


def _is_indiscriminate(hit: pl.DataFrame, span: pl.DataFrame) -> bool:
    """Whether the error fails any test, as in a poisoned worker, and not just a few kinds."""
    passed = span.filter(pl.col("cause").is_null())
    alike = passed.join(hit, on="dtype_column", how="semi", nulls_equal=True)
    return hit["subject"].n_unique() > 2 and alike.height >= passed.height / 2


def _unbroken_tail(shard: pl.DataFrame) -> list[int]:
    """Rows that all fail one way, from the middle of a healthy check to the end of its file."""
    others = shard["cause"].ne_missing(shard["cause"][-1]).arg_true()
    if others.is_empty():
        return []
    first = others[-1] + 1
    before, tail = shard[:first], shard[first:]
    healthy = before["cause"].null_count() > first / 2
    wide = tail.height > LONG_TAIL and tail["subject"].n_unique() >= 5
    midway = shard["kind"][first - 1] == shard["kind"][first]
    return list(range(first, shard.height)) if healthy and wide and midway else []
