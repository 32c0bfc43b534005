"""The summary that EasyBuild prints after testing PyTorch."""

import re
from collections import Counter
from itertools import accumulate

from opboard.read.formats.logs.model import Log, Session, with_bodies
from opboard.read.naming import module_of_file
from opboard.read.report import Case
from opboard.records import Job, Status

_SUMMARY = re.compile(
    r" test errors? \(out of (?P<tests>\d{1,9})\):"
    r"| tests? \(out of (?P<all_tests>\d{1,9})\) failed:|Failed tests \(suites/files\):"
)
_FAILURES = re.compile(r"(\d{1,9}) test failures?, (\d{1,9})\Z")
_SUITE_LINE = re.compile(
    r"[ \t]*+(?:[+*] )?(?=\S*?test)(?P<suite>[\w./-]++)(?P<shard> \d++/\d++)?"
    r"(?: \((?!at )(?P<summary>(?:[^()]|\(s\)){0,300}+)\))?(?: \(at .*)?"
)
_SUBHEADINGS = ("Could not count failed", "Counted failures of")
_NAMES = re.compile(
    r"Found \d++ individual tests (?:(?P<error>that exited with an error)|with failed assertions)"
    r": (?P<tests>.*)"
)
_COUNT = re.compile(r"(\d{1,9}) ([a-z]++)|(?<![a-z])([a-z]++(?: [a-z]++)?)=(\d{1,9})")
_WORDS = {
    "total": "tests",
    "failed": "failed",
    "failures": "failed",
    "unit": "failed",
    "unexpected successes": "failed",
    "error": "error",
    "errors": "error",
    "passed": "passed",
    "skipped": "skipped",
    "xfailed": "xfailed",
    "expected failures": "xfailed",
    "xpassed": "xpassed",
}


def read(log: Log) -> None:
    if not any(sign in log.text for sign in (" (out of ", "(suites/files)", " individual tests ")):
        return
    total, summaries = _read_summaries(log.text)
    names = {bool(line["error"]): line for line in _NAMES.finditer(log.text)}
    if not (total or summaries or names):
        return

    named = sum(len(session.cases) for session in log.sessions)
    if "tests" not in total:
        log.problem("failures-only")
    elif named < total["tests"]:
        log.problem("unlisted-tests", reason="some", subject="EasyBuild", expected=total["tests"])
    if total:
        log.total("All suites, as EasyBuild counts them", total)
    suites = _report_suites(log, summaries)
    for is_error, line in names.items():
        _read_names(log, line, "error" if is_error else "failed", suites)


def _read_summaries(text: str) -> tuple[dict[str, int], dict[tuple[str, str], str]]:
    """The counts of all suites, and what is said of each failed one, by suite and shard."""
    total: dict[str, int] = {}
    summaries: dict[tuple[str, str], str] = {}
    # The summary is printed several times, and once only its first characters.
    for line, body in with_bodies(_SUMMARY, text):
        before = text[max(line.start() - 400, 0) : line.start()]
        if tests := line["tests"] or line["all_tests"]:
            total["tests"] = int(tests)
        if failures := _FAILURES.search(before):
            total |= {"failed": int(failures[1]), "error": int(failures[2])}
        if "(first 300 chars)" not in before:
            summaries |= _suite_lines(body)
    return total, summaries


def _suite_lines(body: str) -> dict[tuple[str, str], str]:
    summaries = {}
    for text in body.split("\n"):
        if line := _SUITE_LINE.fullmatch(text):
            summaries[line["suite"], line["shard"] or ""] = line["summary"] or ""
        elif text.strip() and not text.startswith(_SUBHEADINGS):
            break
    return summaries


def _report_suites(log: Log, summaries: dict[tuple[str, str], str]) -> dict[str, Counter[str]]:
    """Add a job for each failed suite, and return the counts of those that have any."""
    suites: dict[str, Counter[str]] = {}
    for (suite, shard), summary in summaries.items():
        name = suite + shard.removesuffix(" 1/1")
        if counts := _counts(summary):
            tests = counts.pop("tests", 0) or (counts.total() if "passed" in counts else 0)
            log.total(name, ({"tests": tests} if tests else {}) | counts)
            suites[suite] = suites.get(suite, Counter()) + counts
        else:
            module = module_of_file(suite)
            log.problem("lost-suite", reason="failed", subject=name, detail=summary, suite=module)
        # Counts are the suite's total, and no cause.
        job = (
            Job(name=name, status="failed")
            if counts
            else Job(name=name, status="error", message=summary)
        )
        log.report.jobs.append(job)
    return suites


def _counts(summary: str) -> Counter[str]:
    counts = Counter[str]()
    for number, word, key, value in _COUNT.findall(summary):
        if status := _WORDS.get(word or key):
            counts[status] += int(number or value)
    return counts


def _read_names(
    log: Log, line: re.Match[str], status: Status, suites: dict[str, Counter[str]]
) -> None:
    names = line["tests"].strip().split(", ")
    tests = [
        name.split(".", 1) if name[:1].isupper() and "." in name else ["", name] for name in names
    ]
    known = {
        (owner, case.name)
        for case in log.failures()
        for owner in ("", case.classname.rpartition(".")[2])
    }
    session = Session("EasyBuild", line.start(), line.end(), listed=True)
    for (owner, name), suite in zip(tests, _suites_of(tests, status, suites), strict=True):
        if name and (owner, name) not in known:
            module = module_of_file(suite)
            classname = ".".join(filter(None, (module, owner)))
            file = f"{suite}.py" if suite else None
            session.cases.append(Case(module, classname, name, status, file=file))
    log.sessions.append(session)


def _suites_of(
    tests: list[list[str]], status: Status, suites: dict[str, Counter[str]]
) -> list[str]:
    """Each test's suite, where the order of the names and the suites' counts leave no doubt."""
    sizes = {suite: counts[status] for suite, counts in suites.items() if counts[status]}
    if sum(sizes.values()) == len(tests):
        borders = list(accumulate(sizes.values()))[:-1]
        # Names that were sorted have lost the order of their suites.
        if not borders or (
            tests != sorted(tests) and all(tests[i - 1][0] != tests[i][0] for i in borders)
        ):
            return [suite for suite, size in sizes.items() for _ in range(size)]
    return [""] * len(tests)
