"""Split a run's ids together with those of the runs before it.

An op or backend is partly learnt from other ids. A night that lost a shard, or ran a subset, would
learn less on its own, and its tests would change their op or even their identity.
"""

import polars as pl

from opboard.analyse.ids import split_ids
from opboard.analyse.ids.dtypes import dtype_columns
from opboard.analyse.ids.vocabulary import pytorch_ops
from opboard.analyse.node_ids import with_own_names
from opboard.settings.schema import Settings

ID = ("suite", "classname", "name")
# Readers differ in whether the class carries its module, and in where the module ends.
_QUALIFIED_CLASS = (
    pl.when((pl.col("classname") + ".").str.starts_with(pl.col("suite") + "."))
    .then("classname")
    .otherwise((pl.col("suite") + "." + pl.col("classname")).str.strip_chars("."))
)
# pytest's XML may add a closing bracket to a name, and not every such one can be recognised.
TEST = pl.struct(_QUALIFIED_CLASS, pl.col("name").str.strip_suffix("]")).hash()

_MOST_ABSENCES = 10  # runs in a row, so that a weekly full run is remembered


def with_raw_id(results: pl.DataFrame) -> pl.DataFrame:
    """The results under their own names, with `raw_id`: a number for each id."""
    results = with_own_names(results)
    return results.with_columns(raw_id=results.select(ID).hash_rows())


def split_with_earlier(
    results: pl.DataFrame, settings: Settings, earlier: pl.DataFrame | None = None
) -> pl.DataFrame:
    """The parts of each `raw_id` of `results` and of recent runs. `earlier` is the last answer."""
    ids = results.select("raw_id", *ID, absences=pl.lit(0, pl.UInt8))
    if earlier is None:
        return _split(ids, settings)
    is_present = pl.col("raw_id").is_in(ids["raw_id"].implode())
    absences = pl.when(is_present).then(0).otherwise(pl.col("absences") + 1)
    earlier = earlier.with_columns(absences=absences).filter(pl.col("absences") <= _MOST_ABSENCES)
    new = ids.filter(~pl.col("raw_id").is_in(earlier["raw_id"].implode()))
    if new.is_empty():
        return earlier
    found = _split(pl.concat([earlier.select(ids.columns), new]), settings)
    # New ids may show more, but take nothing away.
    for columns in (("id_op", "op_in_id", "check"), ("executor",)):
        lacking = found.filter(pl.col(columns[0]).is_null()).select("raw_id")
        kept = lacking.join(earlier.select("raw_id", *columns).drop_nulls(columns[0]), on="raw_id")
        found = found.update(kept, on="raw_id", include_nulls=True) if kept.height else found
    return found


def _split(ids: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    parts = split_ids(ids.unique("raw_id").sort(ID), settings)
    parts = parts.with_columns(test=TEST, id_dtype_column=dtype_columns(parts["dtype"]))
    return _with_one_spelling(parts).rename({"op": "id_op", "dtype": "id_dtype"})


def _with_one_spelling(parts: pl.DataFrame) -> pl.DataFrame:
    """`LogExpit` as `log_expit` where another test writes that, so that one op has one page.

    The id's own spelling is then in `op_in_id`. PyTorch's names all stay, since `T` is not `t`.
    """
    op, lower = pl.col("op"), pl.col("op").str.to_lowercase()
    is_pytorchs = op.is_in(list(pytorch_ops()))
    best = op.sort_by(is_pytorchs, op == lower, op.str.len_bytes(), op).last()
    spellings = parts.select(op.drop_nulls().unique())
    spellings = spellings.with_columns(best=best.over(lower.str.replace_all(r"\B_\B", "")))
    others = dict(spellings.filter(op != pl.col("best"), ~is_pytorchs).rows())
    return parts.with_columns(op.replace(others), op_in_id=pl.when(op.is_in(list(others))).then(op))
