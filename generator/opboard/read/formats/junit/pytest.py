"""What pytest's reports tell only by the order and number of their testcases."""

import re
from collections import Counter
from functools import partial

from opboard.read.report import Case, key_of
from opboard.records import Problem

_CRASH = re.compile(r"failed on setup with \"worker '?gw(\d{1,6})'? crashed")
_RESTARTS_PER_WORKER = 4  # xdist's default


def early_end(cases: list[Case], source: str) -> Problem | None:
    """Why the run seems to have ended before its tests did, if it does."""
    died = partial(Problem, code="process-died", source=source)
    errors = [case for case in cases if case.status == "error"]
    crashed = sorted(int(found[1]) for c in errors if (found := _CRASH.match(c.message or "")))
    # A test that never ended has no name. xdist's retry of a crash leaves such a testcase too.
    if any(not c.name and c.status == "passed" for c in (cases[-1:] if crashed else cases)):
        return died(reason="interrupted")
    if not crashed:
        return None
    # Each replacement takes the next number, which shows how many workers there were at first.
    workers = max(number - earlier + 1 for earlier, number in enumerate(crashed))
    if len(crashed) > _RESTARTS_PER_WORKER * workers:
        return died(reason="workers", found=len(crashed))
    if _CRASH.match(cases[-1].message or ""):
        return died(reason="last-worker")
    return None


def number_retries(cases: list[Case], claimed: int | None) -> None:
    """A try that pytest retried is written as a testcase without a verdict, like a pass.

    `claimed` is the header's number of tests, which leaves such tries out.
    """
    names = Counter([case.name for case in cases])
    if len(names) == len(cases):
        return
    keys = {
        index: (*key_of(case), case.backend, case.config)
        for index, case in enumerate(cases)
        if names[case.name] > 1
    }
    listings = Counter(keys.values())
    all_repeat = len(keys) == len(cases) and len(listings) > 1 and min(listings.values()) > 1
    if all_repeat and (claimed or 0) >= 2 * len(listings):
        return  # every test was run several times on purpose, as with `--dist each`
    latest: dict[tuple[str | None, ...], int] = {}
    for index, key in keys.items():
        before = latest.get(key)
        latest[key] = index
        if before is None:
            continue
        case, earlier = cases[index], cases[before]
        case.attempt = earlier.attempt
        # Where the header counts every testcase, only neighbours are taken for tries of one test.
        if earlier.status == "passed" and (claimed != len(cases) or before == index - 1):
            case.attempt += 1
            earlier.status = "failed"
            earlier.attempts = max(earlier.attempts - 1, 1)  # its <rerun> was this very try
