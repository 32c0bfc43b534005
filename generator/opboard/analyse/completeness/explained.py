"""Match absent tests with the problem of the run itself that explains them, such as a lost job."""

from collections import defaultdict
from collections.abc import Hashable, Iterator

import polars as pl
from msgspec.structs import replace

from opboard.analyse.model import Run
from opboard.analyse.node_ids import IS_WHOLE_SUITE
from opboard.analyse.run.same_names import stem
from opboard.problems import WHOLE_SESSION
from opboard.records import Problem

_GROUP = ("backend", "config", "suite", "source", "job", "shard")


def tests_by_problem(head: Run, absent: pl.DataFrame) -> dict[Problem, pl.Series]:
    """Each problem of the run, with the keys of the absent tests that it explains."""
    if not head.problems:
        return {}
    results = head.tests.select("backend", "config", "source", IS_WHOLE_SUITE.alias("stands_in"))
    with_results = results.remove("stands_in").unique()
    known: dict[Hashable, Problem] = {}
    for problem in head.problems:
        for place in _places_of(problem, with_results):
            known.setdefault(place, problem)

    keys: dict[Problem | None, list[pl.Series]] = defaultdict(list)
    suites: dict[Problem | None, set[str]] = defaultdict(set)
    groups = absent.group_by(_GROUP).agg("key").sort(_GROUP)
    for group, tests in zip(groups.drop("key").to_dicts(), groups["key"], strict=True):
        cause = next((known[place] for place in _places_in(**group) if place in known), None)
        keys[cause].append(tests)
        suites[cause].add(group["suite"])
    return {
        _widened(p, suites[p]): pl.concat([absent["key"].clear(), *keys[p]]) for p in head.problems
    }


def _widened(problem: Problem, suites: set[str]) -> Problem:
    """The problem, marked if it is a failure to load that took other suites with it."""
    took_others = problem.code == "load-failure" and problem.suite and suites - {problem.suite}
    return replace(problem, reason=WHOLE_SESSION) if took_others else problem


def _places_of(problem: Problem, with_results: pl.DataFrame) -> Iterator[Hashable]:
    """The ways in which a problem says where its tests were."""
    origin = problem.origin
    if problem.suite:
        yield "suite", origin.backend, problem.suite
        # pytest runs nothing at all when one module fails to load.
        if problem.kind != "load" or problem.source in with_results["source"]:
            return
    yield "file", _below_top(problem.source)
    if origin.job:
        yield "job", origin.job
    if origin.shard is not None:
        yield "shard", origin.backend, origin.shard
    is_whole = problem.kind == "load" or problem.code == "lost-backend"
    if is_whole and origin.backend not in with_results["backend"]:
        yield "backend", origin.backend


def _places_in(**group: str) -> Iterator[Hashable]:
    """Where some absent tests were, the narrowest place first."""
    for backend in (group["backend"], ""):
        yield "suite", backend, group["suite"]
        yield "shard", backend, group["shard"]
    yield "job", group["job"]
    yield "file", _below_top(group["source"])
    yield "backend", group["backend"]


def _below_top(path: str) -> str:
    """A file's name from night to night, whatever each night's own folder is called."""
    top, _, below = stem(path).partition("/")
    return below if "/" in below else f"{top}/{below}"
