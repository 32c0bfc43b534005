"""Find the absent tests that are there under a new backend, module or class name."""

import polars as pl

from opboard.analyse.backends.path_names import WELL_KNOWN, fold
from opboard.analyse.counting import IS_FAILING
from opboard.analyse.tables import BACKEND_CONFIG, OWN_CLASS
from opboard.records import FAILING

# A backend or suite was renamed if this share of its tests is there under the new name.
RENAMED_SHARE = 0.8


_IS_NEW = pl.col("old_source").is_null()


def follow_renames(
    present: pl.DataFrame, absent: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """Both frames as if nothing had been renamed, and `key` and `old_key` in renamed backends.

    A renamed test leaves `absent`, and has its old place in `present`. What is left of a renamed
    backend or suite has the new name. A test whose failure went with its old name stays absent.
    """
    added = present.filter(_IS_NEW).with_columns(OWN_CLASS, fails=IS_FAILING)
    if added.is_empty():
        return present, absent, pl.DataFrame()
    absent = absent.with_columns(OWN_CLASS, failed=pl.col("seen_status").is_in(FAILING))
    absent = _with_new_backends(absent, added, present)
    found = []
    for kept in ("own_class", "suite"):
        same = [*BACKEND_CONFIG, "name", kept]
        # One new test stands for only one old test.
        old, new = (t.with_columns(nth=pl.int_range(pl.len()).over(same)) for t in (absent, added))
        twins = old.join(new, on=[*same, "nth"], suffix="_new", coalesce=False)
        found.append(twins := twins.filter(pl.col("fails") | ~pl.col("failed")))
        absent = absent.join(twins, on="key", how="anti", maintain_order="left")
        added = added.join(twins, left_on="key", right_on="key_new", how="anti")
    twins = pl.concat(found)
    places = twins.select(key="key_new", old_source="source", old_position="position", age="age")
    same_id = (pl.col(part) == pl.col(f"{part}_new") for part in ("suite", "classname"))
    keys = twins.filter(same_id).select(key="key_new", old_key="key")
    return present.update(places, on="key"), _with_new_suites(absent, twins), keys


def has_backend_in(tests: pl.DataFrame) -> pl.Expr:
    """Whether one of `tests` has a row's backend and configuration."""
    return pl.struct(BACKEND_CONFIG).is_in(
        tests.select(BACKEND_CONFIG).unique().to_struct().implode()
    )


def _with_new_backends(
    absent: pl.DataFrame, added: pl.DataFrame, present: pl.DataFrame
) -> pl.DataFrame:
    """The absent tests, those of a backend that left as its copy came under the copy's name."""
    gone = absent.filter(~has_backend_in(present), age=0)
    if gone.is_empty():
        return absent
    seen = present.filter(~_IS_NEW)
    known = {*seen["backend"].unique(), *absent["backend"].unique()}
    new_tests = added.remove(has_backend_in(seen))
    new = new_tests.sort(BACKEND_CONFIG).partition_by(BACKEND_CONFIG, as_dict=True)
    for old, tests in gone.sort(BACKEND_CONFIG).partition_by(BACKEND_CONFIG, as_dict=True).items():
        names = (name for name in new if _may_be_renamed(old, name, known))
        if copy := next((name for name in names if _is_copy(new[name], tests)), None):
            del new[copy]
            is_old = (pl.col("backend") == old[0]) & (pl.col("config") == old[1])
            absent = absent.with_columns(
                pl.when(is_old).then(pl.lit(name)).otherwise(column).alias(column)
                for column, name in zip(BACKEND_CONFIG, copy, strict=True)
            )
    return absent


def _may_be_renamed(old: tuple[str, ...], new: tuple[str, ...], known: set[str]) -> bool:
    """Whether two backends, each with its configuration, can be one by their names.

    Another of the `known` backends cannot, and `inductor` is never `eager`.
    """
    before, after = map(_well_known_names, (old, new))
    return (new[0] == old[0] or new[0] not in known) and (before <= after or after <= before)


def _well_known_names(backend: tuple[str, ...]) -> set[str]:
    names = (name for part in WELL_KNOWN.read("/".join(backend)) for name in part.names)
    return {fold(name.text) for name in names if name.kind in {"engine", "device"}}


def _is_copy(new: pl.DataFrame, old: pl.DataFrame) -> bool:
    """Whether `new` has nearly all the tests of `old`, and at least half of its failures.

    The ids must be the same: `test_add_cpu` in place of `test_add_cuda` means a lost GPU.
    """
    both = old.join(new, on=["suite", "classname", "name"])
    still_failing = both.filter("failed", "fails").height
    return both.height >= RENAMED_SHARE * old.height and 2 * still_failing >= old["failed"].sum()


def _with_new_suites(absent: pl.DataFrame, twins: pl.DataFrame) -> pl.DataFrame:
    """The absent tests, those of a suite that was otherwise renamed under its new name."""
    suite = [*BACKEND_CONFIG, "suite"]
    moves = twins.group_by(suite).agg(pl.col("suite_new").min(), moved=pl.len())
    share = pl.col("moved") / (pl.col("moved") + pl.len().over(suite))
    renamed = pl.when(share >= RENAMED_SHARE).then("suite_new").otherwise("suite")
    moved = absent.join(moves, on=suite, how="left", maintain_order="left")
    return moved.with_columns(suite=renamed).select(absent.columns)
