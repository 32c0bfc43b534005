"""Numbers and lists of names, as they stand in a sentence."""

from collections.abc import Sequence


def percent(part: int, whole: int) -> str:
    """A share to one decimal, which reads 0% or 100% only when it is exactly that."""
    if not whole:
        return "–"
    if part in {0, whole}:
        return f"{part // whole:.0%}"
    return f"{min(max(part / whole, 0.001), 0.999):.1%}"


def plural(number: int, noun: str) -> str:
    """`1 test`, or `1,200 tests`."""
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def listing(names: Sequence[str], most: int = 3) -> str:
    """`a, b and c`, or `a, b, c and 4 more`."""
    shown = (
        list(names) if len(names) <= most + 1 else [*names[:most], f"{len(names) - most:,} more"]
    )
    return " and ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))
