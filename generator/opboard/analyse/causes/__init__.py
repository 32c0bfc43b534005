"""Group failures by what went wrong."""

from opboard.analyse.causes.families import count_causes, family_title, find_families, with_family
from opboard.analyse.causes.grouping import NO_MESSAGE, find_causes, is_distinctive

__all__ = [
    "NO_MESSAGE",
    "count_causes",
    "family_title",
    "find_causes",
    "find_families",
    "is_distinctive",
    "with_family",
]
