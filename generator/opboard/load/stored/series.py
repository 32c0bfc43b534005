"""Sort the stored runs into the series that the site follows.

A run is compared only with earlier runs of its series. A series goes on through a new name: after
`master` becomes `main`, after a workflow is renamed, and after the upgrade from 0.1.0.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import pairwise, permutations
from operator import itemgetter
from statistics import median_low

from opboard.history import StoredRun
from opboard.records import BY_HAND, DISABLED_TESTS, SCHEDULED
from opboard.settings import Settings

USUAL_BRANCHES = ("main", "master", "trunk")

# A series is due again after this share of its usual pause, as schedules start early and late.
DUE_SHARE = 0.8
# Series with this share of the fullest one's tests count as equally full.
AS_FULL = 0.9
# A series has ended once it has missed this many of its turns.
MISSED_TURNS = 3
_RECENT_RUNS = 30

# How many tests the first of some runs have in common with the last of some earlier runs,
# or 0 if they are other tests.
SharedTests = Callable[[Sequence[StoredRun], Sequence[StoredRun]], int]


@dataclass(frozen=True)
class Series:
    name: str  # empty for runs that name none
    runs: tuple[StoredRun, ...]  # oldest first
    is_from_0_1_0: bool = False  # which stored no series

    @property
    def is_scheduled(self) -> bool:
        return self.name.endswith(SCHEDULED)

    @property
    def is_of_disabled_tests(self) -> bool:
        return self.name.startswith(DISABLED_TESTS)

    @property
    def pause(self) -> timedelta:
        """The usual time between its recent runs; a day, if nothing shows."""
        pauses = [later.time - run.time for run, later in pairwise(self.runs[-10:])]
        return median_low(pauses) if pauses else timedelta(days=1)

    def has_ended(self, now: datetime) -> bool:
        """Whether it has missed its turns. After a single run, those may be a week apart."""
        turn = max(self.pause, timedelta(days=1 if len(self.runs) > 1 else 7))
        return now - self.runs[-1].time > MISSED_TURNS * turn

    def has(self, run_id: str) -> bool:
        return any(run.info.id == run_id for run in self.runs)


def followed_runs(runs: Sequence[StoredRun], settings: Settings) -> list[StoredRun]:
    """The runs of one branch, and those that name none. Never a pull request's."""
    named = [(run, _branch(run.info.branch)) for run in runs if not run.info.pull_request]
    seen = [name for _, name in named if name]
    usual = [name for name in seen if name in USUAL_BRANCHES]
    busiest = next((name for name, _ in Counter(seen).most_common(1)), "")
    branch = _branch(settings.branch) or (usual[-1] if usual else busiest)
    first = next((index for index, (_, name) in enumerate(named) if name == branch), len(named))
    former = USUAL_BRANCHES if branch in USUAL_BRANCHES else ()
    return [
        run
        for index, (run, name) in enumerate(named)
        if name in {branch, ""} or (index < first and name in former)
    ]


def _branch(name: str) -> str:
    """`main`, also where a CI service calls it `refs/heads/main` or `origin/main`."""
    return name.removeprefix("refs/heads/").removeprefix("origin/")


def split_into_series(runs: Sequence[StoredRun], shared_tests: SharedTests) -> list[Series]:
    """The series of `runs`. A run that is too damaged to tell its own is a gap in all of them."""
    placeless = {run.info.id for run in runs if not run.parts and not run.info.series}
    names = {run.info.series for run in runs}
    upgraded = max((run.time for run in runs if run.predates_series), default=None)
    groups: dict[tuple[str, bool], list[StoredRun]] = {}
    for run in runs:
        if run.info.id not in placeless:
            is_old = bool(upgraded and run.time <= upgraded and not run.info.series)
            groups.setdefault((home_of(run.info.series, names), is_old), []).append(run)

    found = [Series(name, tuple(own), is_old) for (name, is_old), own in groups.items()]
    while renaming := _likeliest_renaming(found, shared_tests):
        old, new = renaming
        found = [series for series in found if series is not old and series is not new]
        found.append(Series(new.name, (*old.runs, *new.runs)))

    def with_gaps(series: Series) -> Series:
        own = placeless | {run.info.id for run in series.runs}
        return replace(series, runs=tuple(run for run in runs if run.info.id in own))

    return list(map(with_gaps, found or ([Series("", ())] if runs else [])))


def home_of(name: str, names: set[str]) -> str:
    """The series that a run joins: if it was started by hand, its workflow's, if there is one."""
    if not name.endswith(BY_HAND):
        return name
    workflow = name.removesuffix(BY_HAND)
    return next((home for home in (workflow + SCHEDULED, workflow) if home in names), name)


def leading(sizes: Sequence[tuple[Series, int]]) -> Series:
    """The series that the site opens with, given how many tests each has had in one run."""
    sizes = [pair for pair in sizes if not pair[0].is_of_disabled_tests] or sizes
    most = max(size for _, size in sizes)
    fullest = [(series, size) for series, size in sizes if size >= AS_FULL * most]
    newest = max(series.runs[-1].time for series, _ in fullest)

    def rank(series: Series, size: int) -> tuple[bool, bool, int]:
        return not series.has_ended(newest), series.is_scheduled, size

    return max(fullest, key=lambda pair: rank(*pair))[0]


def fullest_run(runs: Sequence[StoredRun]) -> StoredRun:
    """Of the recent runs, the newest with the most files."""
    return max(reversed(runs[-_RECENT_RUNS:]), key=lambda run: len(run.sources))


def _likeliest_renaming(
    found: Sequence[Series], shared_tests: SharedTests
) -> tuple[Series, Series] | None:
    """A series, and the one that goes on in its place with most of its tests."""
    ranked = [
        ((shared, old.is_scheduled, new.is_scheduled, not new.name, -_gap(old, new)), (old, new))
        for old, new in permutations(found, 2)
        if _may_continue(old, new, shared_tests)
        # What 0.1.0 stored has ended for certain, so some series must take it over.
        and ((shared := shared_tests(old.runs, new.runs)) or old.is_from_0_1_0)
    ]
    return max(ranked, key=itemgetter(0))[1] if ranked else None


def _may_continue(old: Series, new: Series, shared_tests: SharedTests) -> bool:
    """Whether `new` began after the last run of `old`, and was started as `old` would have been."""
    if _gap(old, new) < timedelta(0) or new.is_from_0_1_0:
        return False
    if old.is_of_disabled_tests != new.is_of_disabled_tests:
        return False
    if not new.name or (old.is_from_0_1_0 and new.name.endswith((SCHEDULED, BY_HAND))):
        return True
    now = new.runs[-1].time
    is_due = now - old.runs[-1].time >= DUE_SHARE * old.pause

    def has_all_of(run: StoredRun) -> bool:
        return shared_tests([run], new.runs) >= AS_FULL * shared_tests([run], [run])

    if not old.name:  # it may be a mix of several workflows
        return is_due or (old.is_from_0_1_0 and has_all_of(fullest_run(old.runs)))
    is_by_hand = old.name.endswith(BY_HAND) or new.name.endswith(BY_HAND)
    is_alike = is_by_hand or new.is_scheduled == old.is_scheduled
    # With fewer tests it is another workflow, until the old one turns out to have ended.
    return is_alike and (old.has_ended(now) or (is_due and has_all_of(old.runs[-1])))


def _gap(old: Series, new: Series) -> timedelta:
    return new.runs[0].time - old.runs[-1].time
