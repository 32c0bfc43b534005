"""Group failures by what went wrong.

`grouping` gives each its cause: `unwrap` and `traces` find the real error, `masks` and `ops` take
out what varies, and `kinds` classifies it. `families` then folds causes that are alike.
"""

from opboard.analyse.causes.families import count_causes, family_title, find_families, with_family
from opboard.analyse.causes.grouping import (
    NO_MESSAGE,
    causes_among,
    find_causes,
    is_distinctive,
    title_column,
)

__all__ = [
    "NO_MESSAGE",
    "causes_among",
    "count_causes",
    "family_title",
    "find_causes",
    "find_families",
    "is_distinctive",
    "title_column",
    "with_family",
]
