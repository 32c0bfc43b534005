"""Decide which tests belong to a suite of operators. Only those get an op.

Every project has a `test_add` and a `test_sort`. What marks an operator suite is the share of its
functions that name ops, above all distinctive ones such as `cumsum`, or that run over dtypes.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import accumulate

import polars as pl

from opboard.analyse.ids.general.names import Names
from opboard.analyse.ids.general.pieces import Function, functions_of
from opboard.analyse.ids.vocabulary import Vocabulary, squash

_FEWEST_OPS = 6
_SAMPLE = 2_000  # functions, which keeps a large ordinary run quick


@dataclass
class _Tally:
    """The evidence in a run, folder or module."""

    functions: int = 0
    with_op: int = 0
    with_distinctive_op: int = 0
    with_sign: int = 0  # a distinctive op, a dtype or a device
    with_backend: int = 0
    ops: set[str] = field(default_factory=set)
    distinctive_ops: set[str] = field(default_factory=set)

    def add(self, function: Function, ops: set[str], distinctive: set[str]) -> None:
        self.functions += 1
        self.with_op += bool(ops)
        self.with_distinctive_op += bool(distinctive)
        self.with_sign += bool(distinctive or function.has_dtype or function.has_device)
        self.with_backend += function.has_backend
        self.ops |= ops
        self.distinctive_ops |= distinctive

    def is_operator_run(self) -> bool:
        is_varied = len(self.ops) >= max(_FEWEST_OPS, self.functions / 20)
        has_everyday_ops = is_varied and len(self.distinctive_ops) > 1
        # A suite that runs on several backends tests their operations, in everyday words.
        share = 0.2 if 2 * self.with_backend >= self.functions else 0.4
        return (
            self.has_distinctive_ops(share=0.15)
            or self.with_sign >= 0.5 * self.functions
            or (has_everyday_ops and self.with_op >= share * self.functions)
        )

    def has_distinctive_ops(self, share: float) -> bool:
        is_varied = len(self.distinctive_ops) >= _FEWEST_OPS
        return is_varied and self.with_distinctive_op >= share * self.functions


def operator_modules(ids: pl.DataFrame, vocabulary: Vocabulary) -> list[str]:
    """Every module if the run tests operators, else those that do, or whose folder does."""
    step = ids["function_id"].n_unique() // _SAMPLE + 1
    sample = functions_of(ids.filter(pl.col("function_id") % step == 0))
    names = Names(vocabulary).with_affixes((f.name for f in sample), vocabulary.distinctive_keys)
    run = _Tally()
    parts: dict[str, _Tally] = defaultdict(_Tally)
    for function in sample:
        ops, marked = _known_ops(function, names), _marked_ops(function, names)
        distinctive = marked | (ops & vocabulary.distinctive_keys)
        run.add(function, ops | marked, distinctive)
        for part in accumulate(f"{name}." for name in function.module.split(".")):
            parts[part].add(function, ops, distinctive)
    modules = ids["module"].unique().to_list()
    if run.is_operator_run():
        return modules
    chosen = tuple(part for part, tally in parts.items() if tally.has_distinctive_ops(share=0.5))
    return [name for name in modules if f"{name}.".startswith(chosen)]


def _known_ops(function: Function, names: Names) -> set[str]:
    """The known ops that a function, its class, its module or its parameters name."""
    words, start, leading = names.of_function(function.name)
    holders = (names.of_class(function.own_class), names.of_module(function.module))
    ops = {holder.key for holder in holders if holder.is_known}
    # A few may be options, unless the function, as `test_unary`, has nothing else to be about.
    if len(function.swept) > _FEWEST_OPS or start == len(words.words):
        ops.update(map(squash, function.swept))
    return ops | {leading.key} if leading else ops


def _marked_ops(function: Function, names: Names) -> set[str]:
    """The names that are ops by their form, as `BlitOpTest`, `[__add__]` and `MUL(type=f16)`."""
    holders = (names.of_class(function.own_class), names.of_module(function.module))
    marked = {holder.key for holder in holders if holder.is_marked}
    marked.update(op for op in function.swept if op.startswith("__"))
    is_named = function.is_call or function.own_class.endswith("OpTest")
    return marked or ({function.name} if is_named else set())
