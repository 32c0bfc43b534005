"""What the name of one function, class or module says by itself, before its siblings are asked."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from collections.abc import Set as AbstractSet
from enum import IntEnum
from functools import cache, cached_property
from itertools import accumulate
from typing import NamedTuple

from opboard.analyse.ids.dtypes import DTYPE_SPELLINGS, PLAIN_DTYPE
from opboard.analyse.ids.vocabulary import (
    WORD,
    Vocabulary,
    is_plumbing,
    reads_as_op,
    squash,
    word_set,
)

_LONGEST_OP = 6  # in words
_OPS_PER_AFFIX = 4
_LONGEST_NAME = 200
_TEST_AFFIX = re.compile(
    r"^_?(?:Test(?!ing|s|able|er)|[Tt]ests?(?![a-z]))_?|(?:Operator|_)?(?:Tests?(?:Case)?|(?<=_)tests?|Operator)$"
)
# `Flatten` in `FlattenLayerTest`, `TestFlattenOp_2d` or `flatten_op_test`.
_MARKED = re.compile(r"(.+?)(?:(?:Op|OP)(?![a-z]).*|(?:Layer(?:[CG]PU)?|Kernel|_op)$)")
_NUMBER = re.compile(r"(?<=[a-z])(?:\d+d?|v\d)$|(?<=\dd)\d\w*$")
_LAST_DTYPE = re.compile(rf"(?i)(?<=.)_?{PLAIN_DTYPE}$")
_LABEL = re.compile(r"[a-ce-z]|v?\d+|[a-z]*\d{3,}")  # of a case, as `F`, `2` or `gh2158`


def without_affixes(name: str) -> str:
    """A class's or module's name without `Test`."""
    return _TEST_AFFIX.sub("", name)


def is_kind(name: str) -> bool:
    """Whether a word of the name is a kind of op, as `unary` is."""
    return not word_set("kind_words").isdisjoint(Words(name).words)


class Span(NamedTuple):
    """Some words of a name that stand for an op."""

    text: str  # as the name spells them
    key: str
    rest: str  # the name without them
    first: int  # the index of the first word
    end: int


class Sureness(IntEnum):
    """What speaks for an op, the weakest first. Of a name and a parameter, the surer stands."""

    EVERYDAY_PARAMETER = 1  # `[max]`
    GUESSED = 2  # somewhere in the function's name
    PARAMETER = 3  # `[cumsum]`
    LEARNT = 4  # from its siblings, or the name of a module
    MANY_PARAMETERS = 5  # a parameter that runs over many ops
    KNOWN = 6  # the function or class is named for a known op
    KEYED = 7  # `[op=cumsum]`
    LISTED = 8  # in the settings


class Subject(NamedTuple):
    """The op that a test function is about."""

    op: str
    rest: str | None  # the function's name without the op, where it has that
    sureness: Sureness

    @classmethod
    def of(cls, op: Span, sureness: Sureness) -> "Subject":
        return cls(op.text, op.rest, sureness)


class Words:
    """A name in words, whatever its letter case and separators."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.words = list(map(str.lower, WORD.findall(name, 0, _LONGEST_NAME)))

    @cached_property
    def _found(self) -> list[re.Match[str]]:
        return list(WORD.finditer(self.name, 0, _LONGEST_NAME))

    def span(self, first: int, end: int, *, cut: int = 0) -> Span:
        """The words from `first` up to `end`, less the last `cut` characters."""
        start, stop = self._found[first].start(), self._found[end - 1].end() - cut
        text = self.name[start:stop]
        rest = "_".join(part.strip("_ ") for part in (self.name[:start], self.name[stop:]))
        return Span(text, squash(text), rest.strip("_"), first, end)

    def op_at(self, first: int, keys: AbstractSet[str]) -> Span | None:
        """The longest op that starts at a word. It may have the number of a case after it."""
        starts = list(accumulate(self.words[first : first + _LONGEST_OP]))
        for count in range(len(starts), 0, -1):
            key = starts[count - 1]
            if key in keys:
                return self.span(first, first + count)
            number = self._case_number(first + count - 1) if not key.isalpha() else ""
            if number and key.removesuffix(number) in keys:
                return self.span(first, first + count, cut=len(number))
        return None

    def _case_number(self, at: int) -> str:
        """The end of a word that numbers a case: in `add3` and `Pad3dInt8`, but not `dot3d`."""
        found = _NUMBER.search(self.words[at])
        if not found or self.words[at + 1 : at + 2] == ["d"]:  # `Filter2D`
            return ""
        is_case = "d" not in found[0] or self.name[self._found[at].end() :][:1].isupper()
        return found[0] if is_case else ""

    def first_op(self, keys: AbstractSet[str]) -> Span | None:
        return next(filter(None, (self.op_at(at, keys) for at in range(len(self.words)))), None)

    def holds(self, key: str) -> bool:
        """Whether some of the words in a row spell `key`."""
        return key in "".join(self.words) and self.first_op({key}) is not None


class FunctionName(NamedTuple):
    """A function's name, and the op that it starts with."""

    words: Words
    start: int  # the first word that is not about the kind of test
    leading: Span | None  # the known op there


class GroupName(NamedTuple):
    """A class's or module's name, less `Test` and the words for a case."""

    text: str = ""  # empty if it cannot be an op
    is_known: bool = False
    is_marked: bool = False  # called an op, a layer or a kernel
    leading: str = ""  # the known op that a longer name starts with

    @property
    def key(self) -> str:
        return squash(self.text)


class Names:
    """Reads each name once. `affixes` are words that this suite puts before or after its ops."""

    def __init__(self, vocabulary: Vocabulary, affixes: AbstractSet[str] = frozenset()) -> None:
        self.vocabulary = vocabulary
        self._kinds = word_set("kind_words")
        self._fillers = vocabulary.case_words | self._kinds | DTYPE_SPELLINGS | affixes
        self.of_function = cache(self._function)
        self.of_class = cache(self._group)

    def with_affixes(self, functions: Iterable[str], ops: AbstractSet[str]) -> "Names":
        """A reader that passes over words beside several `ops`, as `ttnn` in `test_ttnn_add`."""
        beside = defaultdict(set)
        for words, start, leading in map(self.of_function, set(functions)):
            op = leading or words.op_at(start + 1, ops)
            if op and op.key in ops:
                for word in words.words[start : op.first] + words.words[op.end : op.end + 1]:
                    beside[word].add(op.key)
        common = (word for word, found in beside.items() if len(found) >= _OPS_PER_AFFIX)
        affixes = {word for word in common if not reads_as_op(word)} - self.vocabulary.any_keys
        return Names(self.vocabulary, affixes) if affixes - self._fillers else self

    def of_module(self, module: str) -> GroupName:
        return self.of_class(module.rpartition(".")[2])

    def may_be_op(self, name: str) -> bool:
        """Whether a name is neither plumbing, nor a kind of op, nor all about the test."""
        is_case = all(map(self.is_filler, Words(name).words))
        return not (is_case or " " in name or is_plumbing(name) or is_kind(name))

    def is_filler(self, word: str) -> bool:
        """Whether a word is about the test rather than its op."""
        return (
            word.rstrip("0123456789") in self._fillers
            or word in self._fillers
            or _LABEL.fullmatch(word) is not None
        )

    def end_of_name(self, words: Sequence[str], first: int) -> int:
        """The index after the words from `first` that could be an unlisted op's name."""
        ends = (
            at
            for at in range(first + 1, len(words))
            if self.is_filler(words[at]) and words[at] not in self._kinds
        )
        return next(ends, len(words))

    def _function(self, name: str) -> FunctionName:
        words = Words(name)
        for at, word in enumerate(words.words):
            op = words.op_at(at, self.vocabulary.op_keys)
            is_filler = self.is_filler(word)
            # `empty` is an op in `test_empty` and `test_empty_like`, but not in `test_empty_sum`.
            if op and (not is_filler or op.end > at + 1 or len(words.words) == 1):
                return FunctionName(words, at, op)
            if not is_filler:
                return FunctionName(words, at, None)
        return FunctionName(words, len(words.words), None)

    def _group(self, name: str) -> GroupName:
        name = without_affixes(name)
        marked = _MARKED.fullmatch(name)
        words = Words(marked[1] if marked else name)
        keys = self.vocabulary.op_keys
        if not words.words or self._kinds.issuperset(words.words):
            return GroupName()
        if squash(words.name) in keys:
            return GroupName(words.name, is_known=True, is_marked=bool(marked))
        if marked:
            text = _LAST_DTYPE.sub("", words.name)
            return GroupName(text, squash(text) in keys, is_marked=True)
        words, first, op = self._function(re.sub(r"^(?:DataFrame|Series)", "", words.name))
        end = self.end_of_name(words.words, op.end - 1 if op else first)
        if op and (op.end == end or words.words[op.end] in self._kinds):
            is_plain = self.vocabulary.is_plainly_op(op.key)
            # `TestPadEmpty` is about `pad`; `TestWithPad` only if its module names no op.
            is_known = first == 0 and (is_plain or len(words.words) == end)
            return GroupName(op.text, is_known, leading=op.text if is_plain or not first else "")
        is_plural = not op and re.search(r"(?<![isu])s$", name)
        if first or not words.words or is_plural or not self.may_be_op(name):
            return GroupName()
        leading = op.text if op and self.vocabulary.is_plainly_op(op.key) else ""
        return GroupName(words.span(0, end).text, leading=leading)
