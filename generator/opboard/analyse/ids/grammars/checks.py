"""Learn a class's checks from its stems: a check is a prefix that many ops share.

A stem is a name without `test_`, device and dtype, such as `non_contig_index_add`.
"""

from collections import Counter, defaultdict
from collections.abc import Collection
from collections.abc import Set as AbstractSet

from opboard.analyse.ids.grammars.variants import has_values
from opboard.analyse.ids.parts import Cut, cuts
from opboard.analyse.ids.vocabulary import Vocabulary, reads_as_check, reads_as_op

_SEVERAL = 3
_MANY = 8


def checks_before_known_ops(
    stems: dict[str, list[Cut]], ops: AbstractSet[str], listed: AbstractSet[str]
) -> set[str]:
    """Prefixes that several known ops follow. `stems` holds the cuts of each."""
    followers: Counter[str] = Counter()
    for stem, options in stems.items():
        for prefix, tail in options:
            if tail in ops and stem not in ops:
                followers[prefix] += 1
                break
    checks: set[str] = set()
    for prefix in sorted(followers, key=len):
        if followers[prefix] >= _SEVERAL and not _runs_into_op(prefix, checks, listed, followers):
            checks.add(prefix)
    # Among hand-written tests, `test_sparse_add` and two like it do not make a check.
    covered = sum(any(prefix in checks for prefix, _ in options) for options in stems.values())
    if 2 * covered >= len(stems):
        return checks
    return {check for check in checks if followers[check] >= _MANY or check in listed}


def _runs_into_op(
    prefix: str, checks: AbstractSet[str], listed: AbstractSet[str], followers: Counter[str]
) -> bool:
    """Whether a prefix is a check and the start of ops, as a rare `out_fused` beside `out`."""
    parents = [cut for cut in cuts(prefix) if cut[0] in checks or cut[0] in listed]
    if not parents:
        return reads_as_op(prefix.rpartition("_")[2]) and "_" in prefix
    parent, more = parents[-1]
    is_rare = 2 * followers[prefix] < followers[parent]
    return reads_as_op(more) or (is_rare and not reads_as_check(more))


def checks_of_grid(stems: Collection[str], vocabulary: Vocabulary) -> set[str]:
    """The checks of stems that are mostly a grid of checks by ops, with neither known."""
    options = [_likely_cuts(stem, vocabulary) for stem in stems]
    prefixes = Counter(prefix for found in options for prefix, _ in found)
    tails = Counter(tail for found in options for _, tail in found)
    # Each stem votes for the cut that puts it in the largest grid.
    votes: dict[str, list[bool]] = defaultdict(list)
    for found in options:
        weights = {
            (prefix, tail): (tails[tail] > 1, tails[tail] * prefixes[prefix])
            for prefix, tail in found
            if prefixes[prefix] >= _SEVERAL
        }
        if weights:
            best = max(weights.values())
            tied = [cut for cut in weights if weights[cut] == best]
            votes[_settle(tied, is_shared=best[0])].append(best[0])

    def coverage(checks: set[str]) -> float:
        return sum(any(cut[0] in checks for cut in found) for found in options) / len(stems)

    sharing = {check for check in votes if sum(votes[check]) >= _SEVERAL}
    if len(sharing) > 1 and coverage(sharing) >= 0.6:
        return sharing
    # With no op in two checks, only a class that is nearly all one check speaks for itself.
    alone = {check for check in votes if len(votes[check]) >= _MANY}
    return alone if alone and max(coverage({check}) for check in alone) >= 0.9 else set()


def _likely_cuts(stem: str, vocabulary: Vocabulary) -> list[Cut]:
    """The cuts that could give an op: none for `conv2d_empty`, or a name with parameters."""
    options = cuts(stem)
    if has_values(stem) or any(vocabulary.is_plainly_op(start) for start, _ in options):
        return []
    return [cut for cut in options if not reads_as_check(cut[1]) and not cut[1][0].isdigit()]


def _settle(tied: list[Cut], *, is_shared: bool) -> str:
    """The check among equally good cuts: disputed words go to the side that they read like."""
    for check, op in tied:
        if reads_as_op(op) or (is_shared and not reads_as_check(op.partition("_")[0])):
            return check
    return tied[-1][0]
