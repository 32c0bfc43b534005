"""`test_<check>_<op>_<executor>_<device>_thunder.dtypes.<dtype>`, as in Lightning Thunder."""

import re
from collections import defaultdict

import polars as pl

from opboard.analyse.ids.grammars.stems import Group, Listed, Trust, split_stems
from opboard.analyse.ids.parts import Parts, cuts, per_distinct
from opboard.analyse.ids.vocabulary import Vocabulary, pytorch_ops, word_set

_DTYPE = r"thunder(?:\.|::)dtypes(?:\.|::)"
_DEVICE = r"(?i:cpu|cuda|meta|[a-z]pu)"
_EXECUTORS = ("torch", "nvfuser", "nvFuser", "torchcompile")
_COMPOUND_EXECUTORS = ("torchcompile_[a-z]+", "torch_compile", "transformer_engine")
_MANUAL = re.compile(r"(vjp_correctness_.+?_manual)_(.+)")
_OP_MODULE = re.compile(r"test_op(?:s|infos?)$")


def split(ids: pl.DataFrame, vocabulary: Vocabulary) -> pl.DataFrame:
    ids = _with_executor(ids, vocabulary)
    if ids.is_empty():
        return ids
    stems: dict[str, dict[str, Trust]] = defaultdict(dict)
    for module, stem in ids.select("classname", "stem").unique().iter_rows():
        stems[module][stem] = Trust.OP_SUITE if _OP_MODULE.search(module) else Trust.DEVICE
    checks = word_set("thunder_checks")
    # Thunder drops PyTorch's namespaces from the names of ops.
    bare = (name.rpartition(".")[2] for name in pytorch_ops().values())
    parts = split_stems(
        {module: Group(stems[module], checks) for module in stems},
        Listed(vocabulary.ops.union(bare, word_set("thunder_ops")), checks, vocabulary),
    )

    def split_stem(module: str, stem: str) -> Parts:
        if manual := _MANUAL.fullmatch(stem):
            return Parts(*manual.groups())
        found = parts[module][stem]
        return found if found.op else _repeats_its_op(stem, vocabulary) or found

    return per_distinct(ids, ("classname", "stem"), split_stem, ("check", "op"))


def _with_executor(ids: pl.DataFrame, vocabulary: Vocabulary) -> pl.DataFrame:
    name = pl.col("name")
    usual = "|".join([*_EXECUTORS, *_COMPOUND_EXECUTORS])
    in_thunder = pl.col("classname").str.contains("thunder", literal=True)
    ids = ids.filter(in_thunder | name.str.contains("thunder|_None")).filter(
        name.str.contains(rf"_{_DTYPE}|_(?:{usual})_{_DEVICE}_None(?:\[|$)")
        # Early releases wrote a bare dtype.
        | (in_thunder & name.str.contains(rf"_(?:{usual})_{_DEVICE}_|_{_DEVICE}_None$"))
    )
    if ids.is_empty():
        return ids
    own = [pl.escape_regex(backend.name) for backend in vocabulary.settings.backends]
    executor = "|".join([*own, *_COMPOUND_EXECUTORS, r"[A-Za-z][A-Za-z\d]*"])
    groups = name.str.extract_groups(
        rf"^test_(?<stem>.+?)_(?<executor>{executor})_(?<device>{_DEVICE})"
        rf"_(?:None|(?:{_DTYPE})?(?<dtype>\w+))(?:\[.*\])?$"
    )
    return ids.with_columns(groups.struct.unnest()).drop_nulls("stem")


def _repeats_its_op(stem: str, vocabulary: Vocabulary) -> Parts | None:
    """The parts of a check that was written for one op, as in `where_dtypes_where`."""
    for check, op in cuts(stem):
        if f"_{op}_" in f"_{check}_" and vocabulary.is_op(op):
            return Parts(check, op)
    return None
