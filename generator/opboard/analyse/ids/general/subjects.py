"""Find the op that each test function is about, in its own name, its class or its module.

A class or module names the op of all its tests, unless they name ops of their own. One that no
list has is an op where most of its siblings are: the classes of a module, the modules of a folder.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from opboard.analyse.ids.general.names import (
    GroupName,
    Names,
    Subject,
    Sureness,
    Words,
    is_kind,
    without_affixes,
)
from opboard.analyse.ids.general.pieces import Function
from opboard.analyse.ids.general.siblings import SEVERAL, Siblings, are_most, is_about_the_library
from opboard.analyse.ids.vocabulary import Vocabulary, squash, word_set


def find_subjects(
    functions: Sequence[Function], modules: Iterable[str], vocabulary: Vocabulary
) -> Iterator[tuple[object, ...]]:
    """The id and `Subject` of each function that has one. Outside `modules`, only a listed op."""
    chosen = set(modules)
    found = _Finder([one for one in functions if one.module in chosen], vocabulary).find()
    if vocabulary.own_keys:
        for function in functions:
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


def _start_with(functions: Sequence[Function], *keys: str) -> bool:
    """Whether half of the functions' names, or more, start with one of the keys."""
    return 2 * sum(squash(one.name).startswith(keys) for one in functions) >= len(functions)


class _Finder:
    """Finds the ops of the functions of an operator suite, from the module inwards."""

    def __init__(self, functions: Sequence[Function], vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        names = (function.name for function in functions)
        self._names = Names(vocabulary).with_affixes(names, vocabulary.op_keys)
        self._modules = _grouped(functions, lambda function: function.module)

    def find(self) -> dict[int, Subject]:
        found: dict[int, Subject] = {}
        module_ops = self._module_ops()
        for module, functions in self._modules.items():
            classes = _grouped(functions, lambda function: function.own_class)
            groups = [self._names.of_class(name) for name in classes if name]
            votes = [group.is_known or group.is_marked for group in groups]
            among_ops = are_most(votes) or (any(votes) and is_kind(module.rpartition(".")[2]))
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
            if known >= SEVERAL and sum(bool(named[m]) for m in modules) >= 0.6 * len(modules):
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
        name = without_affixes(file)
        is_repeated = _start_with(self._modules[module], squash(name), squash(folder + name))
        return name if is_repeated and not is_kind(name) else ""

    def _named_for(self, module: str, repeated: str) -> str:
        """The op that a module's name and its own functions show it to be about, if any."""
        name, functions = self._names.of_module(module), self._modules[module]
        if self._names.may_be_op(repeated):
            return repeated
        checks = sum(
            not function.own_class and function.name.partition("_")[0] in word_set("class_checks")
            for function in functions
        )
        last_words = Words(name.text).words[-2:]  # as in `test_fused_linear_cross_entropy`
        endings = {"".join(last_words[at:]) for at in range(len(last_words))}
        ends_in_op = not endings.isdisjoint(self._vocabulary.distinctive_keys) or "loss" in endings
        is_op = name.is_known or name.is_marked or ends_in_op or 2 * checks >= len(functions)
        return name.text if is_op else ""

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
        if name.is_known:
            is_op = True
        elif name.is_marked:  # unless it is only a case of its module's op, as `TestBigBlitOp`
            is_op = not (module_op and Words(own_class).holds(squash(module_op.op)))
        else:
            is_op = not is_about_the_library(module) and self._runs_as_an_op(name, functions)
        if is_op:
            return Subject(name.text, None, Sureness.KNOWN)
        is_repeated = _start_with(functions, name.key)
        if is_repeated and not self._names.of_module(module).is_known:
            module_op = None  # `TestScaledExp1.test_scaled_exp1` in `test_exponential_integrals.py`
        is_learnt = among_ops or is_repeated or self._is_subject(functions)
        learnt = name.leading or (name.text if is_learnt else "")
        return module_op or (Subject(learnt, None, Sureness.LEARNT) if learnt else None)

    def _is_subject(self, functions: Sequence[Function]) -> bool:
        """Whether a class's functions name only cases, so that the class is what they are about."""
        with_op = sum(bool(self._names.of_function(one.name).leading) for one in functions)
        is_apart = is_about_the_library(functions[0].module)
        return len(functions) >= SEVERAL and 4 * with_op < len(functions) and not is_apart

    def _runs_as_an_op(self, name: GroupName, functions: Sequence[Function]) -> bool:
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
        # `TestCumsum` may well have `test_empty`, `test_identity` and `test_negative`.
        is_op = vocabulary.is_plainly_op if vocabulary.is_plainly_op(name) else vocabulary.is_op
        others = [
            op.key
            for words, _, op in (self._names.of_function(function.name) for function in functions)
            if op and is_op(op.key) and not words.holds(squash(name))
        ]
        return len(set(others)) >= SEVERAL and 2 * len(others) >= len(functions)

    def _function_ops(
        self, functions: Sequence[Function], shared: Subject | None
    ) -> dict[int, Subject]:
        """The op of each function of a class. `shared` is the class's own op, or its module's."""
        find = partial(self._own_or, shared) if shared else Siblings(functions, self._names).subject
        found = {}
        for one in functions:
            if subject := Subject(one.name, "", Sureness.KNOWN) if one.is_call else find(one):
                found[one.function_id] = subject
        return found

    def _own_or(self, shared: Subject, function: Function) -> Subject:
        """The op of the function's class or module, unless its own name clearly has another."""
        words, start, own = self._names.of_function(function.name)
        key = squash(shared.op)
        repeated = words.first_op({key}) if key in squash(function.name) else None
        if own and self._vocabulary.is_plainly_op(own.key):
            is_variant = key in own.key and key != own.key  # `ifft` in `TestFFT`
            is_other = start == 0 and not repeated
            if is_variant or (is_other and shared.sureness < Sureness.KNOWN):
                return Subject.of(own, Sureness.KNOWN)
        return shared._replace(rest=repeated.rest, sureness=Sureness.KNOWN) if repeated else shared
