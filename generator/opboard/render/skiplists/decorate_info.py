"""`DecorateInfo` entries for the `skips` of PyTorch's OpInfos."""

import polars as pl

from opboard.analyse.known.skipping import Skips
from opboard.analyse.model import GENERIC_CLASS
from opboard.analyse.node_ids import dotted_name
from opboard.render.skiplists.common import SkipList, keywords_of, literal

_HEADING = """import unittest

import torch
from torch.testing._internal.opinfo.core import DecorateInfo

# By op, as test names spell it. Add each tuple to the `skips` of that op's OpInfo.
skips = {"""
# All that a DecorateInfo can tell apart.
_FILTERS = ("op", "generic_class", "check", "device", "dtype")


def write(skips: Skips) -> SkipList:
    tests, spared = (rows.with_columns(GENERIC_CLASS) for rows in (skips.tests, skips.spared))
    tests = tests.with_row_index("row")
    exact = (
        tests.drop_nulls(["op", "check"])
        .filter(pl.col("dtype").str.contains("^[a-z][a-z0-9_]*$").fill_null(value=True))
        .join(spared, on=_FILTERS, how="anti", nulls_equal=True)
    )
    # A filter that is left out matches everything.
    for omitted in (["dtype"], ["device"], ["dtype", "device"]):
        given = [name for name in _FILTERS if name not in omitted]
        open_ended = exact.filter(pl.all_horizontal(pl.col(omitted).is_null()))
        exact = exact.join(open_ended.join(spared, on=given, how="semi"), on="row", how="anti")
    keys = ["op", "generic_class", "check", "device", "reason"]
    groups = exact.group_by(keys).agg(pl.col("dtype").unique().sort()).sort(keys)

    lines = [_HEADING]
    for (op,), entries in groups.group_by("op", maintain_order=True):
        lines.append(f"    {literal(op)}: (")
        lines += (f"        {_entry(*row)}," for row in entries.drop("op").iter_rows())
        lines.append("    ),")
    left_out = map(
        dotted_name, tests.join(exact, on="row", how="anti").sort("row").iter_rows(named=True)
    )
    return SkipList("\n".join([*lines, "}\n"]), [*left_out, *keywords_of(skips.keywords)])


def _entry(
    generic_class: str, check: str, device: str | None, reason: str, dtypes: list[str | None]
) -> str:
    arguments = [
        f"unittest.skip({literal(reason)})",
        literal(generic_class) if generic_class else "None",
        literal(f"test_{check}"),
    ]
    if device:
        arguments.append(f"device_type={literal(device)}")
    if None not in dtypes:
        arguments.append(f"dtypes=[{', '.join(f'torch.{dtype}' for dtype in dtypes)}]")
    return f"DecorateInfo({', '.join(arguments)})"
