"""Every pattern. Each module here lists its own in `PATTERNS`, and is found by being here.

A pattern's sentence is in `render/text/findings.py`.
"""

from importlib import import_module
from pkgutil import iter_modules

from opboard.analyse.findings.pattern import Pattern, Rule, Shape

_ALL: list[Pattern] = [
    pattern
    for module in iter_modules(__path__)
    for pattern in import_module(f"{__name__}.{module.name}").PATTERNS
]

PATTERNS = {pattern.name: pattern for pattern in _ALL}
RULES = sorted((p for p in _ALL if isinstance(p, Rule)), key=lambda rule: rule.turn)
# Of two that fit equally well, the earlier stands.
SHAPES = sorted((p for p in _ALL if isinstance(p, Shape)), key=lambda shape: -shape.narrowness)
