"""Numerical errors in words."""

from collections.abc import Mapping, Sequence
from math import isfinite, log10
from typing import Any, NamedTuple

from opboard.analyse.numerics.groups import SizeGroup
from opboard.analyse.numerics.sizes import Size
from opboard.render.text.phrases import plural

Mismatch = Mapping[str, Any]  # with the fields of `sizes.MISMATCH`


class SizeWords(NamedTuple):
    symbol: str  # it carries the meaning, and colour only repeats it
    label: str
    meaning: str
    of_one: str
    of_many: str


SIZE_WORDS: dict[Size, SizeWords] = {
    "non-finite": SizeWords(
        "∞",
        "NaN or infinity",
        "One side has no finite value.",
        "gives NaN or infinity",
        "give NaN or infinity",
    ),
    "wrong": SizeWords("≠", "wrong", "Too far off to be rounding.", "is wrong", "are wrong"),
    "imprecise": SizeWords(
        "±", "imprecise", "The right answer, with digits lost.", "is imprecise", "are imprecise"
    ),
    "near": SizeWords(
        "≈", "near miss", "Ten times the tolerance would pass.", "is a near miss", "are near misses"
    ),
}
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def labelled_error(mismatch: Mismatch) -> str:
    """`near miss: 3 of 50 elements, 4 times the tolerance`."""
    label = SIZE_WORDS[mismatch["size"]].label
    return label if mismatch["size"] == "non-finite" else f"{label}: {error(mismatch)}"


def error(mismatch: Mismatch) -> str:
    """`3 of 50 elements, 4 times the tolerance`."""
    parts = [amount(mismatch, " times the tolerance")]
    if mismatch["differing"] is not None and (mismatch["elements"] or 0) > 1:
        parts.insert(0, f"{mismatch['differing']:,} of {plural(mismatch['elements'], 'element')}")
    return ", ".join(parts)


def amount(mismatch: Mismatch, unit: str = "×") -> str:
    """The multiple of the tolerance, or the difference itself if the test has none."""
    if mismatch["size"] == "non-finite":
        return SIZE_WORDS["non-finite"].label
    if mismatch["times"] is not None:
        return factor(mismatch["times"]) + unit
    if mismatch["abs"] is not None:
        return f"off by {figure(mismatch['abs'])}"
    return f"off by {figure(mismatch['rel'])} of the value"


def differences(mismatch: Mismatch) -> list[str]:
    """`absolute 4e-5 (1e-5 allowed)`, and the same for the relative difference."""
    return [
        f"{label} {figure(value)}" + (f" ({figure(allowed)} allowed)" if allowed else "")
        for label, value, allowed in (
            ("absolute", mismatch["abs"], mismatch["atol"]),
            ("relative", mismatch["rel"], mismatch["rtol"]),
        )
        if value is not None and isfinite(value)
    ]


def factor(times: float) -> str:
    """`1.3`, `6,600` or `10⁷`. A miss never reads as once the tolerance."""
    rounded = float(f"{max(times, 1.1):.2g}")
    return f"{rounded:,g}" if rounded < 1e6 else power(round(log10(times)))


def power(exponent: int) -> str:
    return f"10{str(exponent).translate(_RAISED)}"


def figure(number: float, digits: int = 2) -> str:
    """The number rounded, and written as in code: `0.02`, `130` or `1.3e-6`."""
    rounded = float(f"{number:.{digits}g}")
    if not isfinite(rounded) or rounded == 0 or 0.01 <= rounded < 1e4:
        return f"{rounded:g}"
    mantissa, exponent = f"{rounded:e}".split("e")
    return f"{float(mantissa):g}e{int(exponent)}"


def split(groups: Sequence[SizeGroup], total: int = 0, *, with_ops: bool = True) -> str:
    """`21 give NaN or infinity, all in as_strided ops; 32 are near misses`, of `total` tests."""
    clauses = []
    for group in groups:
        words = SIZE_WORDS[group.size]
        some = ("it" if total == 1 else "all") if group.count == total else f"{group.count:,}"
        clause = f"{some} {words.of_one if group.count == 1 else words.of_many}"
        is_serious = group.size in {"wrong", "non-finite"}
        ops = where(group) if with_ops and is_serious and group.count != total else ""
        clauses.append(f"{clause}, {ops}" if ops else clause)
    return "; ".join(clauses)


def where(group: SizeGroup) -> str:
    """`in add`, `all in as_strided ops` or `in 6 ops`; nothing if some tests have no op."""
    if group.ops == 1:
        return f"{'all ' * (group.count > 1)}in {group.stem}"
    if group.stem:
        return f"all in {group.stem} ops"
    return f"in {plural(group.ops, 'op')}" if group.ops else ""
