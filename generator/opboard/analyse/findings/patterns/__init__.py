"""Every pattern. Each module here lists its own in `PATTERNS`, and is found by being here.

A pattern's sentence is in `render/text/findings.py`.
"""

from importlib import import_module
from pkgutil import iter_modules

from opboard.analyse.findings.pattern import Pattern, Shape

_ALL: list[Pattern | Shape] = [
    pattern
    for module in iter_modules(__path__)
    for pattern in import_module(f"{__name__}.{module.name}").PATTERNS
]

NAMES = [pattern.name for pattern in _ALL]
PATTERNS = {pattern.name: pattern for pattern in _ALL if isinstance(pattern, Pattern)}
# Of two that fit equally well, the earlier stands.
SHAPES = sorted((s for s in _ALL if isinstance(s, Shape)), key=lambda shape: -shape.narrowness)
