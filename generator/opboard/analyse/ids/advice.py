"""Suggest the settings for ids in which no rule found an op."""

import re
from collections import Counter
from typing import NamedTuple

import polars as pl

from opboard.analyse.ids.general.names import Names
from opboard.analyse.ids.vocabulary import Vocabulary
from opboard.settings.schema import Settings

# Where an op may stand. A pattern is tried on the name, and then on `classname.name`.
_PLACES = (
    r"\[(?P<op>[A-Za-z_][\w.]*)[-\]]",
    r"\[[^-]*-(?P<op>[A-Za-z_][\w.]*)[-\]]",
    r"\bTest_?(?P<op>[A-Z]\w*)\.",
    r"\b(?P<op>[A-Z]\w*?)Tests?\.",
    r"^test_?(?P<op>[A-Za-z]+)",
    r"^test_[a-z\d]+_(?P<op>[a-z]\w*)",
    r"\btest_(?P<op>\w+)\.\w",
    r"\b(?P<op>\w+)_test\.",
    r"^(?!test)(?P<op>[A-Za-z]\w*)",
)
_SAMPLE = 500


class Advice(NamedTuple):
    pattern: str
    name: str  # of a test that it matches
    ops: list[str]  # what it finds, the most frequent first, and that one in `name`


def advise(tests: pl.DataFrame) -> Advice | None:
    """The pattern that gives most of `tests` an op that several share, and best a known one."""
    ids = tests.select("classname", "name").unique().sort("classname", "name")
    rows = ids.gather_every(ids.height // _SAMPLE + 1).rows()
    vocabulary = Vocabulary(Settings())
    names = Names(vocabulary)
    best, best_score = None, 0.0
    for pattern in map(re.compile, _PLACES):
        found = [
            (name, match["op"])
            for classname, name in rows
            if (match := pattern.search(name) or pattern.search(f"{classname}.{name}"))
            and names.may_be_op(match["op"])
        ]
        ops = [op for op, _ in Counter(op for _, op in found).most_common()]
        known = sum(vocabulary.is_op(op) for _, op in found)
        # One value for all is no op, and one for each test is probably none.
        weight = 0.1 if len(ops) == 1 else 0.7 if len(ops) == len(found) else 1
        score = weight * (len(found) + known)
        if score > best_score:
            example = next(name for name, op in found if op == ops[0])
            best, best_score = Advice(pattern.pattern, example, ops), score
    return best
