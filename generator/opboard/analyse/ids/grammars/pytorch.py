"""`TestCommonCUDA.test_<check>_<op>_<device>_<dtype>`, as in PyTorch, its forks and onnxscript."""

import re
from collections import defaultdict

import polars as pl

from opboard.analyse.ids.dtypes import PLAIN_DTYPE
from opboard.analyse.ids.grammars.stems import Group, Listed, Trust, split_stems
from opboard.analyse.ids.parts import per_distinct, without_test
from opboard.analyse.ids.vocabulary import Vocabulary, pytorch_checks

_DTYPE = rf"_(?:torch[._])?({PLAIN_DTYPE}|half|c?float|c?double|long)"
_OP_SUITE = re.compile(r"Ops(?![a-z])|Operators|ModuleInfo")
_DEVICE_CLASS = r"[CG]PU|[CG]pu|Device"
_USUAL_DEVICES = frozenset({"cpu", "cuda", "gpu", "xpu", "mps", "npu"})
# `test_is_cuda` and `test_copy_to_cpu` are about a device, and run on none.
_ABOUT_DEVICE = (
    r"(?:^|_)(?:is|no|not|non|has|to|from|of|or|and|vs|uses?|with|without|requires|multi|multiple"
    r"|single|one|two|per|same|mixed)$"
)


def split(ids: pl.DataFrame, vocabulary: Vocabulary) -> pl.DataFrame:
    ids = _with_device_and_dtype(ids, vocabulary)
    if ids.is_empty():
        return ids
    names = {key: _class_name(*key) for key in ids.select("classname", "device").unique().rows()}
    trusts = {
        (name, typed): _trust(name, typed=typed)
        for name in names.values()
        for typed in (False, True)
    }
    stems: dict[str, dict[str, Trust]] = defaultdict(dict)
    distinct = ids.group_by("classname", "device", "stem").agg(pl.col("typed").any())
    for classname, device, stem, typed in distinct.sort("typed").iter_rows():
        name = names[classname, device]
        stems[name][stem] = trusts[name, typed]
    checks = pytorch_checks()
    parts = split_stems(
        {name: Group(stems[name], checks.get(name, frozenset())) for name in stems},
        Listed(vocabulary.ops, frozenset[str]().union(*checks.values()), vocabulary),
    )
    return per_distinct(
        ids,
        ("classname", "device", "stem"),
        lambda classname, device, stem: parts[names[classname, device]][stem],
        ("check", "op", "executor"),
    ).with_columns(is_final=pl.col("generated") | (pl.col("op") != ""))


def _with_device_and_dtype(ids: pl.DataFrame, vocabulary: Vocabulary) -> pl.DataFrame:
    name, head, stem, dtypes = map(pl.col, ("name", "head", "stem", "dtypes"))
    # Inductor's sweeps put the device first: `SweepInputsCpuTest.test_cpu_dense_dense`.
    leads = pl.col("classname").str.contains("SweepInputs", literal=True)
    device_last = name.str.replace(r"^(cpu|cuda|xpu|mps)_(.*)", "${2}_$1")
    # A quick test, which spares ordinary names the slow patterns.
    may_have_device = name.str.contains_any([f"_{device}" for device in vocabulary.devices])
    may_have_device |= pl.col("classname").str.contains(r"[A-Z]\d*$")
    ids = (
        ids.lazy()
        .filter(name.str.starts_with("test_"), ~name.str.ends_with("]"))
        .filter(may_have_device)
        .with_columns(name=without_test(name))
        .with_columns(name=pl.when(leads).then(device_last).otherwise(name))
        .with_columns(head=name.str.replace(rf"(?:{_DTYPE})+$", ""))
        .with_columns(stem=head.str.replace(r"_[a-z][a-z\d]*(?::\d+)?$", ""))
        .with_columns(
            device=head.str.strip_prefix(stem).str.slice(1), dtypes=name.str.strip_prefix(head)
        )
        .filter(stem != "", pl.col("device") != "")
        .with_columns(typed=dtypes != "")
        .collect()
    )
    ids = ids.join(_devices(ids, vocabulary), on=("classname", "device")).filter(
        pl.any_horizontal("generated", "typed") | ~stem.str.contains(_ABOUT_DEVICE)
    )
    spelled = {
        tail: ",".join(re.findall(rf"{_DTYPE}(?=_|$)", tail)) for tail in ids["dtypes"].unique()
    }
    return ids.with_columns(dtype=dtypes.replace_strict(spelled, return_dtype=pl.String))


def _devices(ids: pl.DataFrame, vocabulary: Vocabulary) -> pl.DataFrame:
    """The last words that are devices, by class, and whether the class was made for a device.

    A device that no list has is one that the class ends in, as `TestCommonMYCHIP`. It takes a
    second sign, or `TestURL.test_parse_url` would have one.
    """
    classname, device = pl.col("classname"), pl.col("device").str.replace(r":\d+$", "")
    is_known = device.is_in(vocabulary.devices)
    is_usual = device.is_in(_USUAL_DEVICES | vocabulary.own_devices)
    ends_in_it = classname.str.ends_with(device.str.to_uppercase())
    is_private = classname.str.ends_with("PRIVATEUSE1")
    generic = classname.str.strip_suffix(device.str.to_uppercase()).str.replace(r"^.*\.", "")
    second_sign = (
        (pl.col("typed") & ends_in_it).any().over("device")
        | generic.is_in(list(pytorch_checks()))
        | device.str.ends_with("pu")
    )
    generated = pl.any_horizontal(
        is_private,
        ends_in_it & (is_known | second_sign),
        is_known & classname.str.contains(_DEVICE_CLASS),
    )
    return (
        ids.group_by("classname", "device")
        .agg(pl.col("typed").any())
        .with_columns(generated=generated)
        .filter(pl.col("generated") | is_usual | (is_known & pl.col("typed")))
        .drop("typed")
    )


def _class_name(classname: str, device: str) -> str:
    """The class as its source spells it, before a device or a parameter was added."""
    name = re.sub(r"^(?:[a-z_][\w-]*(?:\.|::))*", "", classname)
    name = name.removesuffix("PRIVATEUSE1").removesuffix(device.partition(":")[0].upper())
    return name.partition("_")[0] if name.partition("_")[0] in pytorch_checks() else name


def _trust(name: str, *, typed: bool) -> Trust:
    is_listed = name in pytorch_checks()
    if "OpInfo" in name or (typed and (is_listed or _OP_SUITE.search(name))):
        return Trust.OP_SUITE
    return Trust.TYPED if typed or is_listed else Trust.DEVICE
