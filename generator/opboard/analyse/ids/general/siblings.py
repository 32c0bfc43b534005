"""Find the op in a function's name, with the help of the other functions of its class.

Beside `test_cumsum` and `test_argmax`, `test_take` is about the op `take`, and `test_blit` about
one that no list has.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

from opboard.analyse.ids.general.names import Names, Span, Subject, Sureness, Words, is_kind
from opboard.analyse.ids.general.pieces import Function
from opboard.analyse.ids.vocabulary import is_plumbing, reads_as_op, squash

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

    def __init__(self, functions: Sequence[Function], names: Names) -> None:
        self._names, self._vocabulary = names, names.vocabulary
        own_class, module = functions[0].own_class, functions[0].module
        # Numbered cases, as `testOp84`, count once.
        distinct = {function.name.rstrip("0123456789"): function for function in functions}
        ops = [names.of_function(function.name).leading for function in distinct.values()]
        self._function_keys = set(map(squash, distinct))
        self._op_counts = Counter(op.key for op in ops if op)

        self._some_are_ops = self._op_counts.total() >= max(SEVERAL, len(ops) / 4)
        self._most_are_ops = len(self._op_counts) >= SEVERAL and are_most(map(bool, ops))
        self._is_plumbing = is_plumbing(own_class) and not self._some_are_ops
        self._expects_ops = is_kind(own_class) or not own_class or self._some_are_ops
        may_hold_ops = is_kind(own_class) if own_class else not is_about_the_library(module)
        signs = (op or one.has_dtype for op, one in zip(ops, distinct.values(), strict=True))
        self._run_over_dtypes = may_hold_ops and 2 * sum(map(bool, signs)) >= len(ops)

    def subject(self, function: Function) -> Subject | None:
        """The known op that the name starts with, else one further in, else an unlisted one."""
        words, start, op = self._names.of_function(function.name)
        if op and self._vocabulary.is_plainly_op(op.key):
            return Subject.of(op, Sureness.KNOWN)
        if op and self._is_whole_op(words, op):
            return Subject.of(op, Sureness.LEARNT)
        if self._is_plumbing:
            return None
        may_learn = self._most_are_ops or (self._run_over_dtypes and function.has_dtype)
        learnt = self._unlisted_op(words, start) if may_learn else None
        inner = self._inner_op(words)
        if op and inner and inner.first < op.end:  # `add` in `add_prefix`
            inner = None
        if inner and not (learnt and reads_as_op(words.words[start])):  # as `fused_add_norm`
            return Subject.of(inner, Sureness.GUESSED)
        if learnt and (not op or op.end <= learnt.end <= op.end + 1):  # as `chunk_kda`
            is_sure = function.has_dtype and not is_kind(learnt.text)
            return Subject.of(learnt, Sureness.LEARNT if is_sure else Sureness.GUESSED)
        return Subject.of(op, Sureness.GUESSED) if op and (learnt or self._some_are_ops) else None

    def _is_whole_op(self, words: Words, op: Span) -> bool:
        """Whether an everyday word is the op: in `test_chunk_empty`, but not `test_chunk_kda`."""
        if not (self._some_are_ops if op.first else self._expects_ops):
            return False
        is_ended = op.end == len(words.words) or self._names.is_filler(words.words[op.end])
        return is_ended or self._op_counts[op.key] >= SEVERAL

    def _inner_op(self, words: Words) -> Span | None:
        """The first known op after other words, unless those are plumbing."""
        known = self._vocabulary
        op = words.first_op(known.inner_keys if self._expects_ops else known.distinctive_keys)
        return None if op and is_plumbing("_".join(words.words[: op.first])) else op

    def _unlisted_op(self, words: Words, start: int) -> Span | None:
        """The words that an unlisted op's name would be."""
        # After `invalid` or `large`, an unknown word is only more of the case.
        if self._vocabulary.case_words.intersection(words.words[:start]) - _KINDS_OF_TEST:
            return None
        end = self._names.end_of_name(words.words, start)
        is_sentence = not all(map(self._names.is_filler, words.words[end:]))
        # `test_blit_twice` beside `test_blit` is about `blit`.
        shorter = (
            at for at in range(start + 1, end) if "".join(words.words[:at]) in self._function_keys
        )
        end = next(shorter, start if is_sentence else end)
        span = words.span(start, end) if 0 < end - start <= _LONGEST_LEARNT else None
        return None if span and is_plumbing(span.text) else span
