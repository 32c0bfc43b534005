"""Cut stems, such as `non_contig_index_add`, into a check and an op."""

import re
from collections.abc import Mapping
from collections.abc import Set as AbstractSet
from enum import IntEnum
from typing import NamedTuple

from opboard.analyse.ids.grammars import variants
from opboard.analyse.ids.grammars.checks import checks_before_known_ops, checks_of_grid
from opboard.analyse.ids.parts import Cut, Parts, cuts
from opboard.analyse.ids.vocabulary import Vocabulary, reads_as_check, reads_as_op, word_set

# Only generated names hold these, so they show both that there is an op and where it starts.
_NAMESPACE = re.compile(
    r"_refs_|_foreach_|nn_functional_|nn_[A-Z]|(?:torch_)?ops_aten_|signal_windows_|__[a-z]+__$"
    r"|[A-Z][A-Za-z]+(?:AutogradFunction|CustomOp)$"
)
_SUBMODULES = ("linalg_", "special_", "fft_")
_ENDS_IN_ARGUMENT = re.compile(r"(?:^|_)(?:reduce|reduction|mode)$")


class Trust(IntEnum):
    """How surely an id belongs to a suite that runs over ops."""

    DEVICE = 0  # it ends in a device
    TYPED = 1  # and in a dtype, or its class is a listed one
    OP_SUITE = 2  # its class or module is known to run over ops


class Group(NamedTuple):
    """The stems of one class or module, and the checks that it is known to have."""

    stems: Mapping[str, Trust]
    checks: AbstractSet[str]


class Listed(NamedTuple):
    """The names known for a whole family of ids."""

    ops: AbstractSet[str]
    checks: AbstractSet[str]
    vocabulary: Vocabulary


def split_stems(groups: Mapping[str, Group], listed: Listed) -> dict[str, dict[str, Parts]]:
    """By group and stem: the check, op and executor."""
    parts = {name: _split_group(group, listed) for name, group in groups.items()}
    # An op that one check has revealed is known to all the others.
    ops = {one.op for found in parts.values() for one in found.values()} - listed.ops
    if learnt := {op for op in ops if op and not reads_as_check(op)}:
        listed = listed._replace(ops=learnt.union(listed.ops))
        parts = {name: _split_group(group, listed) for name, group in groups.items()}
    return parts


def _split_group(group: Group, listed: Listed) -> dict[str, Parts]:
    bare = {stem: variants.without_trailing(stem, listed.ops) for stem in group.stems}
    stems: dict[str, Trust] = {}
    for stem, trust in group.stems.items():
        stems[bare[stem][0]] = max(trust, stems.get(bare[stem][0], trust))
    found = _Splitter(Group(stems, group.checks), listed).split()
    found = variants.without_shared_endings(found, listed.ops)
    checks = {check: variants.bare_check(check) for check in {cut[0] for cut in found.values()}}
    return {
        stem: Parts(checks[cut[0]], cut[1], "", "", executor)
        if (cut := found.get(short))
        else Parts(stem)
        for stem, (short, executor) in bare.items()
    }


class _Splitter:
    def __init__(self, group: Group, listed: Listed) -> None:
        self._trust = group.stems
        self._ops, self._listed_checks, self._vocabulary = listed
        self._cuts = {stem: cuts(stem) for stem in group.stems}
        self._checks = checks_before_known_ops(self._cuts, listed.ops, listed.checks)
        self._checks |= group.checks

    def split(self) -> dict[str, Cut]:
        """The stems that have an op, by the surest rule that gives one."""
        found: dict[str, Cut] = {}
        rest = [stem for stem in self._cuts if stem not in self._checks]
        for rule in (self._own_op, self._after_check, self._after_borrowed_check):
            found |= {stem: cut for stem in rest if (cut := rule(stem))}
            rest = [stem for stem in rest if stem not in found]
        typed = [stem for stem in rest if self._trust[stem] >= Trust.TYPED]
        self._checks |= checks_of_grid(typed, self._vocabulary)
        return found | {s: cut for s in rest if (cut := self._after_check(s) or self._alone(s))}

    def _own_op(self, stem: str) -> Cut | None:
        if own := self._vocabulary.own_ops:
            for cut in (("", stem), *self._cuts[stem]):
                if cut[1] in self._ops:
                    return cut if cut[1] in own else None
        return None

    def _after_check(self, stem: str) -> Cut | None:
        # onnxscript's checks end in an underscore, which leaves no doubt.
        if "match_opinfo__" in stem:
            start, marker, op = stem.partition("match_opinfo__")
            return start + marker[:-1], op
        longest = None
        for cut in reversed(self._cuts[stem]):
            if cut[0] in self._checks:
                if cut[1] in self._ops:
                    return cut
                longest = longest or cut
        return longest and self._unlisted(*longest)

    def _after_borrowed_check(self, stem: str) -> Cut | None:
        """The cut after a check of another class. `grad` or `out` alone proves little."""
        trust = self._trust[stem]
        options = [cut for cut in reversed(self._cuts[stem]) if cut[0] in self._listed_checks]
        if not options or stem in self._listed_checks or stem in self._ops:
            return None
        for check, op in options:
            if op in self._ops and (trust >= Trust.TYPED or "_" in check):
                return check, op
        check, rest = options[0]
        is_distinct = "_" in check or check == "comprehensive" or trust == Trust.OP_SUITE
        is_case = variants.has_values(rest) or reads_as_check(rest)
        if trust >= Trust.TYPED and is_distinct and not is_case:
            return self._unlisted(check, rest)
        return None

    def _unlisted(self, check: str, rest: str) -> Cut:
        """The check and the unlisted op after it, or a longer check and a known op."""
        if not _NAMESPACE.match(rest) and not self._vocabulary.is_op(rest):
            for more, op in cuts(rest):
                longer = f"{check}_{more}"
                is_marked = _NAMESPACE.match(op) and (op[0] == "_" or not reads_as_op(more))
                is_longer = _may_end_check(more) or variants.bare_check(longer) != longer
                if is_marked or (op in self._ops and is_longer):
                    return longer, self._bare(op)
                if op in self._ops:
                    break
        return check, self._bare(rest)

    def _alone(self, stem: str) -> Cut | None:
        """The cut before an op that is plain enough to count without a known check."""
        trust = self._trust[stem]
        if stem in self._ops:
            return ("", stem) if trust >= Trust.TYPED else None
        for check, op in self._cuts[stem]:
            if _NAMESPACE.match(op):
                return check, self._bare(op)
            if op in self._ops:
                is_sure = (
                    trust == Trust.OP_SUITE
                    or op.startswith(_SUBMODULES)
                    or (_is_plain(op) and reads_as_check(check))
                )
                if is_sure or (trust == Trust.TYPED and self._is_likely(check, op)):
                    return _with_op_words(check, op)
                break
        return None

    def _is_likely(self, check: str, op: str) -> bool:
        """Whether the last word is the op, unlike in `addmm_relu` or `loss_reduction_mean`."""
        first = check.partition("_")[0]
        if _ENDS_IN_ARGUMENT.search(check) or self._vocabulary.is_plainly_op(first):
            return False
        return _is_plain(op) or ("_" in check and reads_as_check(check))

    def _bare(self, op: str) -> str:
        return op if op in self._ops else variants.bare_op(op, self._ops)


def _may_end_check(words: str) -> bool:
    return not reads_as_op(words) and any(map(reads_as_check, words.split("_")))


def _is_plain(op: str) -> bool:
    return op not in word_set("everyday_ops")


def _with_op_words(check: str, op: str) -> Cut:
    """Move the cut between `parity_my_fused` and `add` back to where the op starts."""
    for shorter, more in cuts(check):
        if word_set("op_words").issuperset(more.strip("_").split("_")):
            return shorter, f"{more}_{op}"
    return check, op
