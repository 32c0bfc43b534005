"""Find the op that each test function is about, in its own name, its class or its module.

A class or module names the op of all its tests, unless they name ops of their own. A name that no
list has is an op where most of its siblings are: the functions of a class, the classes of a
module, the modules of a folder.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

import polars as pl

from opboard.analyse.ids.general.names import HolderName, Names, Span, Words, without_affixes
from opboard.analyse.ids.general.pieces import Function
from opboard.analyse.ids.vocabulary import Vocabulary, is_plumbing, reads_as_op, squash, word_set

_SEVERAL = 3
_LONGEST_LEARNT = 4  # in words
_KINDS_OF_TEST = frozenset({"accuracy", "correctness", "perf"})


class Sureness(IntEnum):
    """What speaks for an op, the weakest first. Of a name and a parameter, the surer stands."""

    EVERYDAY_PARAMETER = 1  # `[max]`
    GUESSED = 2  # somewhere in the function's name
    PARAMETER = 3  # `[cumsum]`
    LEARNT = 4  # from its siblings, or the name of a module
    SWEPT = 5  # a parameter that runs over many ops
    KNOWN = 6  # the function or class is named for a known op
    KEYED = 7  # `[op=cumsum]`
    LISTED = 8  # in the settings


class Subject(NamedTuple):
    op: str
    rest: str | None  # the function's name without the op, where it has that
    sureness: Sureness


def find_subjects(
    functions: pl.DataFrame, chosen: pl.DataFrame, vocabulary: Vocabulary
) -> Iterator[tuple[object, ...]]:
    """The id and `Subject` of each function that has one. Only `chosen` ones get an unlisted op."""
    found = _Finder([Function(*row) for row in chosen.iter_rows()], vocabulary).find()
    if vocabulary.own_keys:
        for function in map(Function._make, functions.iter_rows()):
            if subject := _listed(function, vocabulary):
                found[function.function_id] = subject
    return ((function_id, *subject) for function_id, subject in found.items())


def _listed(function: Function, vocabulary: Vocabulary) -> Subject | None:
    """An op of the settings, in any of the function's names."""
    for name in (function.name, function.own_class, function.module.rpartition(".")[2]):
        if op := Words(name).first_op(vocabulary.own_keys):
            return Subject(op.text, op.rest if name is function.name else None, Sureness.LISTED)
    return None


def _grouped(
    functions: Iterable[Function], key: Callable[[Function], str]
) -> dict[str, list[Function]]:
    groups = defaultdict(list)
    for function in functions:
        groups[key(function)].append(function)
    return groups


def _most(votes: Iterable[bool]) -> bool:
    counted = list(votes)
    return sum(counted) >= max(_SEVERAL, len(counted) / 2)


def _prefixes(functions: Iterable[Function], vocabulary: Vocabulary) -> set[str]:
    """Words that stand before several ops, as `ttnn` in `test_ttnn_add`."""
    names = Names(vocabulary)
    followers = defaultdict(set)
    for words, start, leading in map(names.of_function, {function.name for function in functions}):
        if not leading and (op := words.op_at(start + 1, vocabulary.op_keys)):
            followers[words.words[start]].add(op.key)
    return {
        word for word, ops in followers.items() if len(ops) > _SEVERAL and not reads_as_op(word)
    }


class _Finder:
    def __init__(self, functions: Sequence[Function], vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._names = Names(vocabulary, _prefixes(functions, vocabulary))
        self._modules = _grouped(functions, lambda function: function.module)

    def find(self) -> dict[int, Subject]:
        found: dict[int, Subject] = {}
        module_ops = self._module_ops()
        for module, functions in self._modules.items():
            classes = _grouped(functions, lambda function: function.own_class)
            holders = [self._names.of_class(name) for name in classes if name]
            among_ops = _most(holder.is_known or holder.is_marked for holder in holders)
            for members in classes.values():
                shared = self._class_op(members, module_ops.get(module), among_ops=among_ops)
                found |= self._function_ops(members, shared)
        return found

    def _module_ops(self) -> dict[str, Subject]:
        """The modules that are named for an op."""
        of_module = self._names.of_module
        repeated = {module: self._repeated_name(module) for module in self._modules}
        named = {module: self._named_for(module, repeated[module]) for module in self._modules}
        folders = defaultdict(list)
        for module in self._modules:
            folders[module.rpartition(".")[0]].append(module)
        for modules in folders.values():
            known = sum(of_module(module).is_known for module in modules)
            if known >= _SEVERAL and sum(bool(named[m]) for m in modules) >= 0.6 * len(modules):
                named |= {m: named[m] or repeated[m] or of_module(m).text for m in modules}
        return {
            module: Subject(op, None, Sureness.LEARNT)
            for module, op in named.items()
            if op and not self._holds_many(op, self._modules[module])
        }

    def _repeated_name(self, module: str) -> str:
        """The module's name if half its functions start with it, as in `str/pad_test.py`.

        The folder's name may stand first: `test_str_pad_twice`.
        """
        *_, folder, file = ("", *module.split("."))
        name, functions = without_affixes(file), self._modules[module]
        starts = (squash(name), squash(folder + name))
        repeats = sum(squash(function.name).startswith(starts) for function in functions)
        is_kind = word_set("kind_words").intersection(Words(name).words)
        return name if 2 * repeats >= len(functions) and not is_kind else ""

    def _named_for(self, module: str, repeated: str) -> str:
        """The op that a module's name and its own functions show it to be about, if any."""
        name, functions = self._names.of_module(module), self._modules[module]
        if self._names.may_be_op(repeated):
            return repeated
        checks = sum(
            not function.own_class and function.name.partition("_")[0] in word_set("class_checks")
            for function in functions
        )
        return name.text if name.is_known or name.is_marked or 2 * checks >= len(functions) else ""

    def _class_op(
        self, functions: Sequence[Function], module_op: Subject | None, *, among_ops: bool
    ) -> Subject | None:
        """The op that a class's tests share, which may be that of its module."""
        own_class, module = functions[0].own_class, functions[0].module
        name = self._names.of_class(own_class)
        if not name.text:
            return module_op
        if self._holds_many(name.text, functions):
            return None
        # `TestElementwiseAddOp_1` in `test_elementwise_add_op.py`, but not `TestBoxBlur`.
        module_key = squash(module_op.op) if module_op else ""
        is_modules = bool(module_key) and Words(own_class).holds(module_key)
        if name.is_known:
            is_op = not (is_modules and len(name.key) < len(module_key))
        elif name.is_marked:
            is_op = not is_modules
        else:
            is_op = not _is_about_the_library(module) and self._runs_as_an_op(name, functions)
        if is_op:
            return Subject(name.text, None, Sureness.KNOWN)
        learnt = name.leading or (name.text if among_ops else "")
        return module_op or (Subject(learnt, None, Sureness.LEARNT) if learnt else None)

    def _runs_as_an_op(self, name: HolderName, functions: Sequence[Function]) -> bool:
        """Whether a class runs on devices and in dtypes, or on one of them with a second sign."""
        signs = max(function.has_dtype + function.has_device for function in functions)
        own_class, module = functions[0].own_class, functions[0].module
        is_hinted = (
            own_class == name.text
            or self._names.of_module(module).key == name.key
            or any(function.name in word_set("class_checks") for function in functions)
        )
        return signs == 2 or (signs == 1 and is_hinted and not name.leading)

    def _holds_many(self, name: str, functions: Sequence[Function]) -> bool:
        """Whether the tests of a class or module mostly start with other ops than its name."""
        vocabulary = self._vocabulary
        is_op = vocabulary.is_plainly_op if vocabulary.is_op(name) else vocabulary.is_op
        others = [
            op.key
            for words, _, op in (self._names.of_function(function.name) for function in functions)
            if op and is_op(op.key) and not words.holds(squash(name))
        ]
        return len(set(others)) >= _SEVERAL and 2 * len(others) >= len(functions)

    def _function_ops(
        self, functions: Sequence[Function], shared: Subject | None
    ) -> dict[int, Subject]:
        found: list[Subject | None]
        if shared:
            found = [self._own_or_shared(function, shared) for function in functions]
        else:
            found = list(
                map(_Siblings(functions, self._names, self._vocabulary).subject, functions)
            )
        return {
            function.function_id: subject
            for function, named in zip(functions, found, strict=True)
            if (
                subject := Subject(function.name, "", Sureness.KNOWN) if function.is_call else named
            )
        }

    def _own_or_shared(self, function: Function, shared: Subject) -> Subject:
        words, start, own = self._names.of_function(function.name)
        key = squash(shared.op)
        repeated = words.first_op({key}) if key in squash(function.name) else None
        if own and self._vocabulary.is_plainly_op(own.key):
            is_variant = key in own.key and key != own.key  # `ifft` in `TestFFT`
            is_other = start == 0 and not repeated
            if is_variant or (is_other and shared.sureness < Sureness.KNOWN):
                return _subject(own, Sureness.KNOWN)
        return shared._replace(rest=repeated.rest, sureness=Sureness.KNOWN) if repeated else shared


class _Siblings:
    """The functions of a class or module that names no op itself."""

    def __init__(self, functions: Sequence[Function], names: Names, vocabulary: Vocabulary) -> None:
        self._names, self._vocabulary = names, vocabulary
        # Numbered cases, as `testOp84`, count once.
        distinct = {function.name.rstrip("0123456789"): function for function in functions}
        read = [names.of_function(function.name) for function in distinct.values()]
        self._leading = Counter(one.leading.key for one in read if one.leading)
        self._whole = set(map(squash, distinct))
        self._some_are_ops = self._leading.total() >= max(_SEVERAL, len(read) / 4)
        self._most_are_ops = len(self._leading) >= _SEVERAL and _most(bool(n.leading) for n in read)
        either = sum(
            bool(one.leading or function.has_dtype)
            for one, function in zip(read, distinct.values(), strict=True)
        )
        first = functions[0]
        is_free = not first.own_class and not _is_about_the_library(first.module)
        is_kind = not word_set("kind_words").isdisjoint(Words(first.own_class).words)
        self._is_plumbing = is_plumbing(first.own_class) and not self._some_are_ops
        self._is_open = is_kind or not first.own_class or self._some_are_ops
        self._run_over_dtypes = (is_free or is_kind) and 2 * either >= len(read)

    def subject(self, function: Function) -> Subject | None:
        words, start, op = self._names.of_function(function.name)
        if op and self._stands_alone(words, op):
            return _subject(op, Sureness.KNOWN if self._is_plain(op) else Sureness.LEARNT)
        if self._is_plumbing:
            return None
        may_learn = self._most_are_ops or (self._run_over_dtypes and function.has_dtype)
        learnt = self._learnt(words, start) if may_learn else None
        inner = words.first_op(self._vocabulary.distinctive_keys)
        if (
            inner
            and not is_plumbing(words.name[: words.name.find(inner.text)])
            and not (learnt and reads_as_op(words.words[start]))
        ):
            return _subject(inner, Sureness.GUESSED)
        if learnt and not (op and learnt.end > op.end + 1):
            return _subject(learnt, Sureness.LEARNT if function.has_dtype else Sureness.GUESSED)
        return _subject(op, Sureness.GUESSED) if op and (learnt or self._some_are_ops) else None

    def _is_plain(self, op: Span) -> bool:
        return self._vocabulary.is_plainly_op(op.key)

    def _stands_alone(self, words: Words, op: Span) -> bool:
        """Whether a known op is all of it: `chunk` in `test_chunk_empty`, not `test_chunk_kda`."""
        if self._is_plain(op):
            return True
        if not (self._some_are_ops if op.first else self._is_open):
            return False
        is_ended = op.end == len(words.words) or self._names.is_filler(words.words[op.end])
        return is_ended or op.key in self._whole or self._leading[op.key] >= _SEVERAL

    def _learnt(self, words: Words, start: int) -> Span | None:
        """The words that an unlisted op's name would be."""
        end = self._names.end_of_name(words.words, start)
        # `test_blit_twice` beside `test_blit` is about `blit`.
        ends = (at for at in range(start + 1, end) if "".join(words.words[:at]) in self._whole)
        end = next(ends, end)
        # After `invalid` or `large`, an unknown word is only more of the case.
        is_case = not _KINDS_OF_TEST.issuperset(
            self._vocabulary.case_words & {*words.words[:start]}
        )
        if is_case or not 0 < end - start <= _LONGEST_LEARNT:
            return None
        span = words.span(start, end)
        return None if is_plumbing(span.text) else span


def _subject(op: Span, sureness: Sureness) -> Subject:
    return Subject(op.text, op.rest, sureness)


def _is_about_the_library(module: str) -> bool:
    """Whether a folder or the module is named for plumbing. The top folder is the project."""
    *folders, file = module.split(".")[1:] or [module]
    return "core" in folders or any(map(is_plumbing, (*folders, file)))
