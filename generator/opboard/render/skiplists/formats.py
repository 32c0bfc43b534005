"""The formats of skip lists."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import NamedTuple

import polars as pl

from opboard.analyse.known.keywords import words_of
from opboard.analyse.node_ids import dotted_name, locate, node_ids, plain_id
from opboard.analyse.skiplists.exporting import Skips, starts_another
from opboard.analyse.tables import GENERIC_CLASS
from opboard.render.skiplists.expressions import exact_expressions, grouped
from opboard.render.skiplists.python import TORCH_DTYPE, decorate_info_call, literal
from opboard.render.text.lines import printable

_PLUGIN = '''"""Deselects known failures. Load it with `python -m pytest -p <this module>`."""

# An id that starts with :: stands for that test in any file, and one without parameters for all.
KNOWN_FAILURES = [
{ids}]


def pytest_collection_modifyitems(config, items):
    known = set(KNOWN_FAILURES)
    kept, deselected = [], []
    for item in items:
        spellings = [item.nodeid, "::" + item.nodeid.partition("::")[2], "::" + item.name]
        spellings += [spelling.partition("[")[0] for spelling in spellings]
        (kept if known.isdisjoint(spellings) else deselected).append(item)
    config.hook.pytest_deselected(items=deselected)
    items[:] = kept
'''
_DECORATE_HEADING = """import unittest

import torch
from torch.testing._internal.opinfo.core import DecorateInfo

# By op, as test names spell it. Add each tuple to the `skips` of that op's OpInfo.
skips = {"""
# All that a DecorateInfo can tell apart.
_FILTERS = ("op", "generic_class", "check", "device", "dtype")
_UNKNOWN_FILE = "NAME_THE_TEST_FILE.py"


class SkipList(NamedTuple):
    text: str
    left_out: list[str]  # what this format cannot express without skipping other tests too


def arguments(skips: Skips) -> SkipList:
    """One argument a line, for `pytest @FILE`."""
    ids = node_ids(skips.tests)
    is_usable = pl.Series([id_.isprintable() and id_[:2] != "::" for id_ in ids], dtype=pl.Boolean)
    exact = is_usable & ~starts_another(ids, node_ids(skips.spared))
    lines = [f"--deselect={id_}" for id_, fits in zip(ids, exact, strict=True) if fits]
    others = skips.tests.filter(~exact)
    expressions = exact_expressions(others, skips.spared, across_files=True)
    clauses = [expression for expression in expressions if expression]
    for entry in skips.keywords:
        clause = grouped(" or ".join(entry.keyword))
        files = [" and ".join(words_of(PurePosixPath(file).name)) for file in entry.file]
        clauses += [f"({file} and {clause})" for file in files] or [clause]
    if clauses:
        lines += ["-k", " and ".join(f"not {clause}" for clause in clauses)]
    pairs = zip(others.iter_rows(named=True), expressions, strict=True)
    left_out = [dotted_name(test) for test, expression in pairs if not expression]
    return SkipList("".join(f"{line}\n" for line in lines), left_out)


def plugin(skips: Skips) -> SkipList:
    """A module that compares whole ids, and so spares even tests that no run has shown."""
    ids = "".join(f"    {literal(id_)},\n" for id_ in node_ids(skips.tests))
    return SkipList(_PLUGIN.format(ids=ids), skips.expressions())


def id_list(skips: Skips) -> SkipList:
    """One id a line, under its reason as a comment."""
    groups: dict[str, list[str]] = defaultdict(list)
    left_out = skips.expressions()
    for test in skips.tests.iter_rows(named=True):
        id_ = plain_id(test)
        (groups[test["reason"]] if id_.isprintable() else left_out).append(id_)
    blocks = ("\n".join([f"# {printable(reason)}", *ids, ""]) for reason, ids in groups.items())
    return SkipList("\n".join(blocks), left_out)


def skip_dict(skips: Skips) -> SkipList:
    """The `skip_dict` of torch-xpu-ops, whose launcher joins the items into a negated `-k`."""
    files: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    left_out = []
    expressions = exact_expressions(skips.tests, skips.spared, across_files=False)
    for test, expression in zip(skips.tests.iter_rows(named=True), expressions, strict=True):
        if expression:
            files[locate(test)[0] or _UNKNOWN_FILE][test["reason"]].append(expression)
        else:
            left_out.append(dotted_name(test))
    for entry in skips.keywords:
        for file in entry.file or [_UNKNOWN_FILE]:
            files[file][entry.why()] += map(grouped, entry.keyword)

    lines = ["skip_dict = {"]
    for file, reasons in sorted(files.items()):
        lines.append(f"    {literal(file)}: (")
        for reason, items in reasons.items():
            lines.append(f"        # {printable(reason)}")
            lines += (f"        {literal(item)}," for item in dict.fromkeys(items))
        lines.append("    ),")
    return SkipList("\n".join([*lines, "}\n"]), left_out)


def decorate_info(skips: Skips) -> SkipList:
    """`DecorateInfo` entries for the `skips` of PyTorch's OpInfos."""
    tests, spared = (rows.with_columns(GENERIC_CLASS) for rows in (skips.tests, skips.spared))
    tests = tests.with_row_index("row")
    exact = (
        tests.drop_nulls(["op", "check"])
        .filter(pl.col("dtype").str.contains(f"^{TORCH_DTYPE}$").fill_null(value=True))
        .join(spared, on=_FILTERS, how="anti", nulls_equal=True)
    )
    # A filter that is left out matches everything.
    for omitted in (["dtype"], ["device"], ["dtype", "device"]):
        given = [name for name in _FILTERS if name not in omitted]
        open_ended = exact.filter(pl.all_horizontal(pl.col(omitted).is_null()))
        exact = exact.join(open_ended.join(spared, on=given, how="semi"), on="row", how="anti")
    keys = ["op", "generic_class", "check", "device", "reason"]
    groups = exact.group_by(keys).agg(pl.col("dtype").unique().sort()).sort(keys)

    lines = [_DECORATE_HEADING]
    for (op,), entries in groups.group_by("op", maintain_order=True):
        lines.append(f"    {literal(op)}: (")
        lines += (f"        {_decoration(*row)}," for row in entries.drop("op").iter_rows())
        lines.append("    ),")
    left_out = map(
        dotted_name, tests.join(exact, on="row", how="anti").sort("row").iter_rows(named=True)
    )
    return SkipList("\n".join([*lines, "}\n"]), [*left_out, *skips.expressions()])


def _decoration(
    generic_class: str, check: str, device: str | None, reason: str, dtypes: list[str]
) -> str:
    skip = f"unittest.skip({literal(reason)})"
    return decorate_info_call(skip, generic_class, check, device, [] if None in dtypes else dtypes)


WRITERS: dict[str, Callable[[Skips], SkipList]] = {
    "pytest": arguments,
    "pytest-plugin": plugin,
    "ids": id_list,
    "skip-dict": skip_dict,
    "decorate-info": decorate_info,
}
