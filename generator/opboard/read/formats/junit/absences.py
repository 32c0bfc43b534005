"""Notice what a report lacks: cases that its header counts, and tests that never loaded."""

import re
from collections.abc import Iterator
from functools import partial
from xml.etree.ElementTree import Element

from opboard.read.formats.junit.cases import RETRIES
from opboard.read.formats.junit.suite import Suite
from opboard.read.naming import module_of_classname
from opboard.read.report import Case
from opboard.read.values import count
from opboard.records import FAILING, Problem

_FIXTURE = re.compile(r"(setUp|tearDown)(Class|Module) \((.+)\)")
# What Go, JUnit, Jest and Mocha call the case that stands in for tests that could not start.
_STAND_IN = re.compile(
    r"\[(?:build|setup) failed\]|initializationError|classMethod"
    r'|.*(?:Test suite failed to run|"before all" hook).*'
)


def load_problems(cases: list[Case], suite: Suite, source: str) -> Iterator[Problem]:
    """A problem for each case that stands for tests that never loaded, now named as in a log."""
    for case in cases:
        is_usual = case.status == "failed" and case.name.startswith("test_")  # spares the patterns
        if case.classname and (is_usual or case.status not in FAILING):
            continue
        subject = _failed_to_load(case, suite)
        if subject and case.status in FAILING:
            yield Problem(code="load-failure", source=source, subject=subject, suite=case.suite)
        elif (case.classname, case.name) == ("pytest", "internal"):
            yield Problem(code="process-died", reason="internal", source=source)


def _failed_to_load(case: Case, suite: Suite) -> str:
    """The module or class that the case stands for; empty for an ordinary test."""
    is_collection = (case.message or "").startswith(("collection failure", "collection skipped"))
    if is_collection or case.classname.endswith("_FailedTest"):
        if not case.classname or not is_collection:
            case.suite = case.name
        return f"{case.classname}.{case.name}" if case.classname and is_collection else case.name
    if case.classname and _FIXTURE.fullmatch(name := f"{case.name} ({case.classname})"):  # absltest
        case.classname, case.name = "", name
    if fixture := _FIXTURE.fullmatch(case.name):
        phase, scope, owner = fixture.groups()
        module = owner if scope == "Module" else module_of_classname(owner)
        case.suite = suite.suite_of(f"{module}.Class", case.file) if module else case.suite
        return owner if phase == "setUp" else ""
    if _STAND_IN.fullmatch(case.name) or (not case.name and case.classname):
        return case.classname or case.suite
    return ""


def claimed_failures(header: Element) -> int:
    return (count(header.get("failures")) or 0) + (count(header.get("errors")) or 0)


def claimed_skips(header: Element) -> int:
    return sum(count(header.get(key)) or 0 for key in ("skipped", "skips", "disabled"))


def unlisted(
    header: Element, cases: list[Case], suite: Suite, skips: int, source: str
) -> Problem | None:
    """The problem of a header that counts more than `cases`, if it does.

    Surefire counts tries. pytest counts subtests, which leave no element when they pass. Catch2
    counts assertions. Mocha counts the pending tests that it leaves out, at most `skips`.
    """
    lacking = partial(Problem, code="unlisted-tests", source=source)
    claimed = count(header.get("tests")) or 0
    if claimed and not cases and (suite.is_pytest or claimed > skips):
        return lacking(expected=claimed, never_ran=claimed)
    if failures := claimed_failures(header):
        listed = sum(case.status in FAILING for case in cases)
        # PyTorch's reports, known by their bare class names, fold failed subtests into one.
        folded = listed and suite.is_pytest and cases[0].file and "." not in cases[0].classname
        if failures > listed and not folded and failures > _failed_tries(header):
            return lacking(reason="failures", expected=failures, found=listed)
    # The root's count is out of step with its suites in too many complete reports.
    counts_tests = header.tag == "testsuite" and not (suite.is_pytest or suite.is_catch2)
    if claimed > len(cases) and counts_tests:
        left_out = max(skips - sum(case.status == "skipped" for case in cases), 0)
        if claimed > sum(case.attempts for case in cases) + left_out:
            return lacking(expected=claimed, found=len(cases), never_ran=claimed - len(cases))
    return None


def _failed_tries(header: Element) -> int:
    return sum(item.tag in RETRIES or item.tag in {"failure", "error"} for item in header.iter())
