"""Fold causes whose titles share a template into one family.

    max_unpool_out does not have a deterministic implementation, but you set …
    median CUDA with indices does not have a deterministic implementation, but you set …

Titles are aligned word by word. Where they differ is a slot, and the rest is the template.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import groupby, islice
from typing import NamedTuple

import polars as pl
from msgspec.structs import replace

from opboard.analyse.causes.grouping import NO_MESSAGE
from opboard.analyse.model import Cause, CauseCount

# A slot that holds more than a name could hold another error, so it needs a longer template.
WORDS_AROUND_NAME = 5
WORDS_AROUND_PHRASE = 12
# Of those, in the phrase's own clause. Otherwise they are a wrapper or advice around any error.
WORDS_IN_CLAUSE = 4
MOST_SLOTS = 3
LONGEST_PHRASE = 6

# These bound the cost of a run in which every failure has its own message.
MOST_CAUSES = 2_000
MOST_TRIED = 8

_TYPE = re.compile(r"^[A-Z]\w*: ")
_PLAIN_WORD = re.compile(r"\(?([A-Z]?[a-z]+(?:[-'][a-z]+)*|[A-Z]+)[.,:;!?)]*")
_NAME = re.compile(r"<\w+>|[A-Za-z]\w*[_.:]+[\w#]|[a-z][A-Z\d]|^\W?['\"`]|\w\(")
# An error's code or type, or a denial: titles that differ in one say different things.
_DECISIVE = re.compile(
    r"^\W*(?:\d+|0x\w+|no|not|cannot)\W*$|[A-Z]{2}_[A-Z]{2}|[a-z](?:Error|Exception)"
)
# Two missing attributes are two faults, and so are two wrong values.
_NAME_IS_THE_ERROR = re.compile(
    r"no (?:attribute|module|member|such)|cannot (?:import|open shared)|is not defined|undefined"
    r"|(?:keyword|positional|keyword-only) argument|missing|must be installed|^KeyError"
    r"|^AssertionError.*\b(?:expected|should|got)\b",
    re.IGNORECASE,
)
_TEST_ID = re.compile(r"(\S+?)::\S+")


class Slot(NamedTuple):
    start: int  # in the first title
    ours: Sequence[str]
    theirs: Sequence[str]


def find_families(causes: dict[str, Cause], earlier: dict[str, Cause]) -> dict[str, Cause]:
    """`causes`, each with its `family`. One that `earlier` runs had keeps the family it had."""
    families = {id_: earlier[id_].family for id_ in causes if id_ in earlier}
    unseen = (cause for cause in causes.values() if cause.id not in earlier)
    new = list(islice(filter(_may_fold, unseen), MOST_CAUSES))
    founders: defaultdict[object, list[Cause]] = defaultdict(list)
    old = (cause for cause in reversed(earlier.values()) if cause.family == cause.id)
    for cause in islice(filter(_may_fold, old), MOST_CAUSES if new else 0):
        for key in _index_keys(cause):
            founders[key].append(cause)
    # The most general title founds a family, as it is the likeliest to be there on any night.
    for cause in sorted(new, key=lambda c: (not _is_general(c), c.id)):
        keys = _index_keys(cause)
        rarest_first = sorted((founders[key] for key in keys), key=len)
        alike = dict.fromkeys(one for some in rarest_first for one in some[:MOST_TRIED])
        tried = islice(alike, MOST_TRIED)
        if founder := next((one for one in tried if _share_template(one, cause)), None):
            families[cause.id] = founder.id
        else:
            for key in keys:
                founders[key].append(cause)
    return causes | {
        id_: replace(cause, family=family)
        for id_, cause in causes.items()
        if (family := families.get(id_, id_)) != cause.family
    }


def with_family(tests: pl.DataFrame, causes: Mapping[str, Cause]) -> pl.DataFrame:
    """The tests with the `family` of their `cause`."""
    folded = {cause.id: cause.family for cause in causes.values() if cause.family != cause.id}
    return tests.with_columns(family=pl.col("cause").replace(folded))


def family_title(causes: Sequence[Cause]) -> str:
    """The first cause's title, with `<name>` wherever another of its family differs."""
    first, *others = causes
    if not others:
        return first.title
    if test_id := _TEST_ID.fullmatch(first.title):
        return f"{test_id[1]}::<test>"
    words = _words(first)
    varying = {
        index
        for other in others[:MOST_TRIED]
        for slot in _slots(words, _words(other))
        for index in range(slot.start, slot.start + len(slot.ours))
    }
    stretches = groupby(enumerate(words), lambda word: word[0] in varying)
    parts = ("<name>" if varies else " ".join(w for _, w in some) for varies, some in stretches)
    return first.title.removesuffix(_TYPE.sub("", first.title)) + " ".join(parts)


def count_causes(causes: Iterable[Cause]) -> CauseCount:
    """How many causes and families these are. Failures with no message count as neither."""
    families = [cause.family for cause in causes]
    unstated = families.count(NO_MESSAGE.id)
    distinct = len(set(families)) - bool(unstated)
    return CauseCount(len(families) - unstated, distinct, some_unstated=bool(unstated))


def _may_fold(cause: Cause) -> bool:
    """Whether the cause may join a family, or found one."""
    has_words = cause.grouped_by == "words" and cause.kind != "wrong-result"
    return has_words and cause.id != NO_MESSAGE.id and not _NAME_IS_THE_ERROR.search(cause.title)


def _is_general(cause: Cause) -> bool:
    return "<op>" in cause.title


def _words(cause: Cause) -> list[str]:
    """The words of a title, without the error's type, which a wrapper may hide."""
    return _TYPE.sub("", cause.title).split()


def _index_keys(cause: Cause) -> list[object]:
    """Keys of which two causes of one family share at least one."""
    if test_id := _TEST_ID.fullmatch(cause.title):  # a job that names the test it failed in
        return [test_id[1]]
    plain = [word for word in _words(cause) if _PLAIN_WORD.fullmatch(word)]
    triples = dict.fromkeys(zip(plain, plain[1:], plain[2:], strict=False))
    return [(cause.kind, cause.sticky, triple) for triple in triples]


def _share_template(one: Cause, other: Cause) -> bool:
    if _TEST_ID.fullmatch(one.title):
        return True
    words = _words(one)
    slots = list(_slots(words, _words(other)))
    varying = [word for slot in slots for word in (*slot.ours, *slot.theirs)]
    if len(slots) > MOST_SLOTS or any(map(_DECISIVE.search, varying)):
        return False
    fixed = _count_plain(words) - sum(_count_plain(slot.ours) for slot in slots)
    phrases = [slot for slot in slots if not _holds_name(slot)]
    return fixed >= (WORDS_AROUND_PHRASE if phrases else WORDS_AROUND_NAME) and all(
        max(len(slot.ours), len(slot.theirs)) <= LONGEST_PHRASE
        and _count_plain(_rest_of_clause(words, slot)) >= WORDS_IN_CLAUSE
        for slot in phrases
    )


def _slots(ours: Sequence[str], theirs: Sequence[str]) -> Iterator[Slot]:
    is_cut = "…" in {*ours[-1:], *theirs[-1:]}
    for change, i, j, k, m in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
        # Long titles are cut at different words.
        at_the_end = j >= len(ours) - 1 and m >= len(theirs) - 1 and i > WORDS_AROUND_PHRASE
        if change != "equal" and not (is_cut and at_the_end):
            yield Slot(i, ours[i:j], theirs[k:m])


def _holds_name(slot: Slot) -> bool:
    """Whether one title has a name here, and the other a word or two."""
    sides = (slot.ours, slot.theirs)
    is_short = all(1 <= len(side) <= 2 for side in sides)
    return is_short and any(all(map(_NAME.search, side)) for side in sides)


def _rest_of_clause(words: Sequence[str], slot: Slot) -> list[str]:
    ends = [index + 1 for index, word in enumerate(words) if word.endswith(tuple(".:;!?"))]
    after = slot.start + len(slot.ours)
    start = max((end for end in ends if end <= slot.start), default=0)
    stop = min((end for end in ends if end >= max(after, slot.start + 1)), default=len(words))
    return [*words[start : slot.start], *words[after:stop]]


def _count_plain(words: Sequence[str]) -> int:
    return sum(bool(_PLAIN_WORD.fullmatch(word)) for word in words)
