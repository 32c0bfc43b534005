"""Split test ids into check, op, device, dtype and executor."""

import polars as pl

from opboard.analyse.ids import general
from opboard.analyse.ids.dtypes import (
    dtype_classes,
    dtype_column,
    dtype_order,
    dtype_spellings,
    per_dtype,
)
from opboard.analyse.ids.grammars import onnx, pytorch, thunder
from opboard.analyse.ids.parts import PARTS, without_test
from opboard.analyse.ids.patterns import apply_patterns
from opboard.analyse.ids.vocabulary import Vocabulary, op_spellings
from opboard.settings.schema import Settings

__all__ = [
    "dtype_classes",
    "dtype_column",
    "dtype_order",
    "dtype_spellings",
    "op_spellings",
    "per_dtype",
    "split_ids",
]

# Each takes the ids that those before it left, and returns the rows that it understands.
GRAMMARS = (thunder.split, onnx.split, pytorch.split)

_EVERYDAY_DEVICES = frozenset({"cpu", "gpu", "metal", "hip"})
_DEVICE_SUITE = r"[CG](?:PU|pu)(?:Tests?)?$|Device|Backend"
_MANY = 8


def split_ids(tests: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """Add the columns `PARTS` to distinct rows of `suite`, `classname` and `name`.

    Names that no list has are learnt from the other ids, so pass a whole run where possible.
    """
    vocabulary = Vocabulary(settings)
    ids = tests.select(pl.col("suite", "classname", "name").cast(pl.String).fill_null(""))
    parts = _built_in_parts(ids.with_row_index("row"), vocabulary)
    parts = _without_loose_devices(ids, parts.select(pl.col(PARTS).replace("", None)), vocabulary)
    if settings.id_patterns:
        parts = apply_patterns(ids, parts, settings.id_patterns).select(pl.all().replace("", None))
    if aliases := vocabulary.device_aliases:
        device = pl.col("device")
        parts = parts.with_columns(
            device.str.to_lowercase().replace_strict(aliases, default=device)
        )
    return tests.with_columns(parts.get_columns())


def _built_in_parts(ids: pl.DataFrame, vocabulary: Vocabulary) -> pl.DataFrame:
    """The parts of each id, in their order: by a grammar, or else by the general rules."""
    found = [pl.DataFrame(schema={"row": pl.UInt32} | dict.fromkeys(PARTS, pl.String))]
    left = ids
    for grammar in GRAMMARS:
        understood = grammar(left, vocabulary)
        if understood.height:
            found.append(understood.select("row", *(p for p in PARTS if p in understood.columns)))
            final = understood.filter("is_final") if "is_final" in understood else understood
            left = left.filter(~pl.col("row").is_in(final["row"].implode()))
    parts = pl.concat(found, how="diagonal")
    if left.is_empty():
        return parts.sort("row")
    # A hand-written `test_add_cuda` has its device from PyTorch's grammar, and may yet get an op.
    others = general.split(left, vocabulary)
    check = pl.col("check").str.strip_suffix(pl.col("device")).str.strip_suffix("_")
    better = others.select("row", "op", "check").drop_nulls("op")
    better = better.join(parts.select("row", "device"), on="row").with_columns(check)
    others = others.join(parts, on="row", how="anti")
    return pl.concat([parts.update(better, on="row"), others], how="diagonal").sort("row")


def _without_loose_devices(
    tests: pl.DataFrame, parts: pl.DataFrame, vocabulary: Vocabulary
) -> pl.DataFrame:
    """The parts, without the devices of `test_usage_cpu` and the like if no test runs on one."""
    device, ids = pl.col("device"), tests.select("classname", "name").cast(pl.String).hstack(parts)
    is_plain = pl.any_horizontal(
        ~device.str.to_lowercase().is_in(_EVERYDAY_DEVICES - vocabulary.own_devices),
        pl.col("op", "dtype", "executor").is_not_null(),
        pl.col("classname").str.contains(_DEVICE_SUITE),
    )
    with_device = ids.filter(device.is_not_null())
    is_usual = with_device.height >= max(_MANY, ids.height / 2)
    if is_usual or with_device.select(is_plain.any()).item():
        return parts
    function = without_test(pl.col("name")).str.replace(r"\[.*", "")
    check = pl.when(device.is_null()).then("check").otherwise(function)
    return ids.with_columns(check=check, device=pl.lit(None, pl.String)).select(PARTS)
