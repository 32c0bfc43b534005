"""What pytest-xdist's crashed workers mean, in any of pytest's outputs."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from posixpath import dirname
from typing import TYPE_CHECKING

from opboard.read.report import Case, Key, key_of
from opboard.records import FAILING, Problem

if TYPE_CHECKING:
    import polars as pl

_CRASH = re.compile(r"(?:failed on setup with \")?worker '?gw(\d{1,6})'? crashed")
_RESTARTS_PER_WORKER = 4  # xdist's default


def crashed_worker(case: Case) -> int | None:
    """The number of the worker that crashed in this test, if one did."""
    found = _CRASH.match(case.message or "") if case.status in FAILING else None
    return int(found[1]) if found else None


def number_crash_retries(cases: list[Case]) -> None:
    """Make a later attempt of each test that a replacement worker ran again after a crash."""
    crashes = {id(case) for case in cases if case.message and crashed_worker(case) is not None}
    if not crashes:
        return
    passes = [(key_of(case), case.attempt) for case in cases if case.status == "passed"]
    if len(set(passes)) < len(passes):
        return  # every worker runs every test, as with `--dist each`
    earlier = Counter[Key]()
    for case in cases:
        case.attempt += earlier[key_of(case)]
        earlier[key_of(case)] += id(case) in crashes


def early_end(cases: list[Case], source: str) -> Problem | None:
    """The problem of a run in which xdist seems to have given up replacing its workers."""
    failures = [case for case in cases if case.status in FAILING]
    crashed = sorted(n for case in failures if (n := crashed_worker(case)) is not None)
    if not crashed:
        return None
    # Each replacement takes the next number, which shows how many workers there were at first.
    workers = max(number - earlier + 1 for earlier, number in enumerate(crashed))
    if len(crashed) > _RESTARTS_PER_WORKER * workers:
        return Problem(code="process-died", reason="workers", source=source, found=len(crashed))
    if crashed_worker(cases[-1]) is not None:
        return Problem(code="process-died", reason="last-worker", source=source)
    return None


def retried_crashes(problems: Collection[Problem], results: "pl.DataFrame") -> Iterator[Problem]:
    """The problems of reports in which a crash that passed on its retry looks like a Ctrl-C.

    A log of the same tests, with a retry and no problem of its own, shows which it was.
    """
    with_problems = {problem.source for problem in problems}
    for problem in (p for p in problems if p.reason == "interrupted"):
        names = set(results.filter(source=problem.source)["name"])
        for path in results.filter("flaky")["source"].unique():
            is_beside = path not in with_problems and dirname(path) == dirname(problem.source)
            if is_beside and names == set(results.filter(source=path)["name"]):
                yield problem
