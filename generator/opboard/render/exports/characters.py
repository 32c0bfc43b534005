"""Characters that XML forbids or a terminal would obey."""

import polars as pl

_CODES = (*range(9), 11, 12, *range(14, 32), *range(0x7F, 0xA0), 0xFFFE, 0xFFFF)
# Spelled as pytest's JUnit XML spells them.
_SPELLINGS = {chr(code): f"#x{code:02X}" for code in _CODES}


def spell_controls(text: pl.Expr) -> pl.Expr:
    """The column with each such character written out, as in `#x1B`."""
    return text.str.replace_many(_SPELLINGS)


def spell_controls_in(text: str) -> str:
    """The text with each such character written out."""
    return text.translate(str.maketrans(_SPELLINGS))
