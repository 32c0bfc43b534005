"""Helpers for the regular expressions that polars runs."""


def ascii_only(pattern: str) -> str:
    r"""`pattern` with ASCII word boundaries and classes, which run several times faster.

    `\w` and `\d` must stand outside brackets.
    """
    for escape in (r"\b", r"\B", r"\w", r"\d"):
        pattern = pattern.replace(escape, f"(?-u:{escape})")
    return pattern


def any_of(*patterns: str) -> str:
    return f"(?:{'|'.join(patterns)})"
