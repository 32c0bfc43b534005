"""The parameters that PyTorch writes into a name, which belong to neither check nor op."""

import re
from collections import defaultdict
from collections.abc import Set as AbstractSet

from opboard.analyse.ids.parts import Cut, cuts

_LAYOUT = r"Sparse(?:COO|CS[RC]|BS[RC])|Strided|Jagged"
_TRAILING = re.compile(
    rf"_(?:(?:train|eval)_mode|(?:fast|slow)path_(?:in|out)place|grad_op_(?:jvp|vjp)|{_LAYOUT}"
    r"|(?:executor|backend)_(?P<executor>(?:aten|nvfuser|eager|aot|inductor).*))(?=_|$)"
)
_LEADING = re.compile(
    r"(?:(?:_(?:is|use|w)_\w{1,40}?|_[^_]+)_(?:True|False|None)"
    rf"|_(?:{_LAYOUT}|sparse_(?:coo|cs[rc]|bs[rc]))|(?<=mask_layout)_strided)(?:_.*)?$"
)
_VALUE = re.compile(
    r"_(?:True|False|None|(?:shape|size|dim|d?type|kernel|device|format|value|batch|stride|len"
    r"|length|rank|seed|axis)s?_?\d+|\d+_[a-z]+_\d+)(?=_|$)"
)
# Modules and foreach ops have no variants.
_WITHOUT_VARIANTS = re.compile(r"nn_[A-Z][^_]*|_foreach_.+?(?=_(?:in|out)place)")


def has_values(name: str) -> bool:
    return bool(_VALUE.search(f"_{name}"))


def without_trailing(stem: str, ops: AbstractSet[str]) -> tuple[str, str]:
    """The stem without the well-known parameters after its op, and the executor among them."""
    match = _TRAILING.search(stem)
    if match is None or stem[match.end() + 1 :] in ops:
        return stem, ""
    return stem[: match.start()], match["executor"] or ""


def bare_check(check: str) -> str:
    return _LEADING.sub("", check)


def bare_op(op: str, ops: AbstractSet[str]) -> str:
    """An unlisted op without its parameters. Any other words are its variant, and stay."""
    if has_values(op) and (heads := [head for head, _ in cuts(op) if head in ops]):
        return heads[-1]
    match = _WITHOUT_VARIANTS.match(op)
    return match[0] if match else bare_check(op)


def without_shared_endings(found: dict[str, Cut], ops: AbstractSet[str]) -> dict[str, Cut]:
    """The cuts without endings that vary behind most of a check's ops: its parameters."""
    heads: dict[str, set[str]] = defaultdict(set)
    endings: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    shorter: dict[str, Cut] = {}
    for stem, (check, op) in found.items():
        options = [] if op in ops else [cut for cut in cuts(op) if cut[0] in ops]
        head, ending = options[-1] if options else (op, "")
        heads[check].add(head)
        if ending:
            endings[check][ending].add(head)
            shorter[stem] = check, head
    common = {
        check: sum(len(some) >= max(3, len(heads[check]) / 2) for some in by_ending.values())
        for check, by_ending in endings.items()
    }
    return found | {stem: cut for stem, cut in shorter.items() if common[cut[0]] > 1}
