"""Find the op in a function's name, with the help of the other functions of its class.

Beside `test_cumsum` and `test_argmax`, `test_take` is about the op `take`, and `test_blit` about
one that no list has.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

from opboard.analyse.ids.general.names import Names, Span, Subject, Sureness, Words, is_kind
from opboard.analyse.ids.general.pieces import Function
from opboard.analyse.ids.vocabulary import Vocabulary, is_plumbing, reads_as_op, squash

SEVERAL = 3
_LONGEST_LEARNT = 4  # in words
_KINDS_OF_TEST = frozenset({"accuracy", "correctness", "perf"})


def are_most(votes: Iterable[bool]) -> bool:
    """Whether several votes, and half of them or more, are yes."""
    counted = list(votes)
    return sum(counted) >= max(SEVERAL, len(counted) / 2)


def is_about_the_library(module: str) -> bool:
    """Whether a folder or the module is named for plumbing. The top folder is the project."""
    *folders, file = module.split(".")[1:] or [module]
    return "core" in folders or any(map(is_plumbing, (*folders, file)))


class Siblings:
    """The functions of a class or module that names no op itself."""

    def __init__(self, functions: Sequence[Function], names: Names, vocabulary: Vocabulary) -> None:
        self._names, self._vocabulary = names, vocabulary
        # Numbered cases, as `testOp84`, count once.
        distinct = {function.name.rstrip("0123456789"): function for function in functions}
        read = [names.of_function(function.name) for function in distinct.values()]
        self._leading = Counter(one.leading.key for one in read if one.leading)
        self._whole = set(map(squash, distinct))
        self._some_are_ops = self._leading.total() >= max(SEVERAL, len(read) / 4)
        self._most_are_ops = len(self._leading) >= SEVERAL and are_most(
            bool(n.leading) for n in read
        )
        either = sum(
            bool(one.leading or function.has_dtype)
            for one, function in zip(read, distinct.values(), strict=True)
        )
        first = functions[0]
        is_free = not first.own_class and not is_about_the_library(first.module)
        of_ops = is_kind(first.own_class)
        self._is_plumbing = is_plumbing(first.own_class) and not self._some_are_ops
        self._is_open = of_ops or not first.own_class or self._some_are_ops
        self._run_over_dtypes = (is_free or of_ops) and 2 * either >= len(read)

    def subject(self, function: Function) -> Subject | None:
        """The known op that the name starts with, else one further in, else an unlisted one."""
        words, start, op = self._names.of_function(function.name)
        if op and self._stands_alone(words, op):
            return Subject.of(op, Sureness.KNOWN if self._is_plain(op) else Sureness.LEARNT)
        if self._is_plumbing:
            return None
        may_learn = self._most_are_ops or (self._run_over_dtypes and function.has_dtype)
        learnt = self._learnt(words, start) if may_learn else None
        inner = self._inner_op(words)
        if inner and not (learnt and reads_as_op(words.words[start])):  # as `fused_add_norm`
            return Subject.of(inner, Sureness.GUESSED)
        if learnt and not (op and learnt.end > op.end + 1):
            is_sure = function.has_dtype and not is_kind(learnt.text)
            return Subject.of(learnt, Sureness.LEARNT if is_sure else Sureness.GUESSED)
        return Subject.of(op, Sureness.GUESSED) if op and (learnt or self._some_are_ops) else None

    def _inner_op(self, words: Words) -> Span | None:
        """The first known op after other words, unless those are plumbing."""
        vocabulary = self._vocabulary
        op = words.first_op(vocabulary.inner_keys if self._is_open else vocabulary.distinctive_keys)
        return None if op and is_plumbing("_".join(words.words[: op.first])) else op

    def _is_plain(self, op: Span) -> bool:
        return self._vocabulary.is_plainly_op(op.key)

    def _stands_alone(self, words: Words, op: Span) -> bool:
        """Whether a known op is all of it: `chunk` in `test_chunk_empty`, not `test_chunk_kda`."""
        if self._is_plain(op):
            return True
        if not (self._some_are_ops if op.first else self._is_open):
            return False
        is_ended = op.end == len(words.words) or self._names.is_filler(words.words[op.end])
        return is_ended or op.key in self._whole or self._leading[op.key] >= SEVERAL

    def _learnt(self, words: Words, start: int) -> Span | None:
        """The words that an unlisted op's name would be."""
        end = self._names.end_of_name(words.words, start)
        is_sentence = not all(map(self._names.is_filler, words.words[end:]))
        # `test_blit_twice` beside `test_blit` is about `blit`.
        ends = (at for at in range(start + 1, end) if "".join(words.words[:at]) in self._whole)
        end = next(ends, start if is_sentence else end)
        # After `invalid` or `large`, an unknown word is only more of the case.
        is_case = not _KINDS_OF_TEST.issuperset(
            self._vocabulary.case_words & {*words.words[:start]}
        )
        if is_case or not 0 < end - start <= _LONGEST_LEARNT:
            return None
        span = words.span(start, end)
        return None if is_plumbing(span.text) else span
