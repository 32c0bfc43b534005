"""What pytest's reports tell only by the order and number of their testcases."""

from collections import Counter

from opboard.read.formats import xdist
from opboard.read.report import Case, key_of
from opboard.records import Problem


def early_end(cases: list[Case], source: str) -> Problem | None:
    """The problem of a run that seems to have ended before its tests did, if it does."""
    has_crashed = any(c.status == "error" and xdist.crashed_worker(c) is not None for c in cases)
    # A test that never ended has no name. xdist's retry of a crash leaves such a testcase too.
    if any(not c.name and c.status == "passed" for c in (cases[-1:] if has_crashed else cases)):
        return Problem(code="process-died", reason="interrupted", source=source)
    return xdist.early_end(cases, source) if has_crashed else None


def number_retries(cases: list[Case], claimed: int | None) -> None:
    """Number each test's tries. One that was retried is written without a verdict, like a pass.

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
    xdist.number_crash_retries(cases)
