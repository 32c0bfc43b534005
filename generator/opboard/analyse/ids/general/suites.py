"""Decide which tests belong to a suite of operators. Only those get an op.

Every project has a `test_add` and a `test_sort`. What marks an operator suite is the share of its
functions that name ops, above all distinctive ones such as `cumsum`, or that run over dtypes.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import polars as pl

from opboard.analyse.ids.general.names import Names
from opboard.analyse.ids.general.pieces import Function, functions_of
from opboard.analyse.ids.vocabulary import Vocabulary, squash

_FEWEST_OPS = 6
_SAMPLE = 2_000  # functions, which keeps a large ordinary run quick


class _Evidence(NamedTuple):
    """What one test function shows."""

    function: Function
    ops: set[str]
    distinctive: set[str]


def operator_modules(ids: pl.DataFrame, vocabulary: Vocabulary) -> list[str]:
    """Every module if the run tests operators, else those that do, or whose folder does."""
    step = ids["function_id"].n_unique() // _SAMPLE + 1
    sample = functions_of(ids.filter(pl.col("function_id") % step == 0))
    names = Names(vocabulary).with_affixes((f.name for f in sample), vocabulary.distinctive_keys)
    run, parts = [], defaultdict(list)
    for function in sample:
        ops, marked = _known_ops(function, names), _marked_ops(function, names)
        run.append(_Evidence(function, ops | marked, marked | (ops & vocabulary.distinctive_keys)))
        for part in accumulate(f"{name}." for name in function.module.split(".")):
            parts[part].append(_Evidence(function, ops, ops & vocabulary.distinctive_keys))
    modules = ids["module"].unique().to_list()
    if _is_operator_run(run):
        return modules
    chosen = tuple(part for part, found in parts.items() if _has_distinctive_ops(found, share=0.5))
    return [name for name in modules if f"{name}.".startswith(chosen)]


def _is_operator_run(run: Sequence[_Evidence]) -> bool:
    with_sign = sum(bool(found or one.has_dtype or one.has_device) for one, _, found in run)
    if 2 * with_sign >= len(run) or _has_distinctive_ops(run, share=0.15):
        return True
    # A suite that runs on several backends tests their operations, in everyday words.
    share = 0.2 if 2 * sum(one.function.has_backend for one in run) >= len(run) else 0.4
    return (
        sum(bool(one.ops) for one in run) >= share * len(run)
        and len({op for one in run for op in one.ops}) >= max(_FEWEST_OPS, len(run) / 20)
        and len({op for one in run for op in one.distinctive}) > 1
    )


def _has_distinctive_ops(functions: Sequence[_Evidence], share: float) -> bool:
    """Whether this share of the functions name a distinctive op, and there are several such ops."""
    found = [one.distinctive for one in functions if one.distinctive]
    return len(found) >= share * len(functions) and len(set().union(*found)) >= _FEWEST_OPS


def _known_ops(function: Function, names: Names) -> set[str]:
    """The known ops that a function, its class, its module or its parameters name."""
    words, start, leading = names.of_function(function.name)
    groups = (names.of_class(function.own_class), names.of_module(function.module))
    ops = {group.key for group in groups if group.is_known}
    # A few may be options, unless the function, as `test_unary`, has nothing else to be about.
    if len(function.parameter_ops) > _FEWEST_OPS or start == len(words.words):
        ops.update(map(squash, function.parameter_ops))
    return ops | {leading.key} if leading else ops


def _marked_ops(function: Function, names: Names) -> set[str]:
    """The names that are ops by their form, as `BlitOpTest`, `[__add__]` and `MUL(type=f16)`."""
    groups = (names.of_class(function.own_class), names.of_module(function.module))
    marked = {group.key for group in groups if group.is_marked}
    marked.update(op for op in function.parameter_ops if op.startswith("__"))
    is_named = function.is_call or function.own_class.endswith("OpTest")
    return marked or ({function.name} if is_named else set())
