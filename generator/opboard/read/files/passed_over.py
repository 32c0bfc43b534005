"""Decide which of the files that gave no results make a run incomplete.

Such a file may stand for a job that left none, or list failures in a form that is not read.
"""

import re
from collections.abc import Iterator, Sequence
from posixpath import basename, dirname, splitext

import polars as pl

from opboard.read.files.file import is_source_code
from opboard.records import FAILING, Problem, Source

_NAME = r'"(?:nodeid|name|title|fullName|test)"\s*:\s*"(?:[^"\\]|\\.)*"'
_FAILED = r'"(?:status|outcome|action|result|state)"\s*:\s*"(?:fail(?:ed|ure)?|error|broken)"'
_FAILED_ATTRIBUTE = r"""(?:result|status|outcome)=["']fail"""
_FIELDS = r'(?:[^{}"]|"(?:[^"\\]|\\.)*")*?'  # others of the same JSON object
_CELL = r'(?:^|[,;\t|])[ "*`]*(?i:fail|failed)[ "*`\r]*(?:[,;\t|]|$)'
_TEST = r"\btest[_A-Z]"
# Each matches all that a file says of one failed test, with its name.
_NAMED_FAILURES = (
    r"(?i)<testcase\s[^<>]*name=[^<>]*>\s*<(?:failure|error)\b",
    # NUnit, xUnit.net, TRX, TestNG and CTest.
    rf"(?i)<(?:unit)?test[\w-]* [^<>]*\b{_FAILED_ATTRIBUTE}[^<>]*>\s*(?:<name>[^<]*)?",
    r"(?:\[  FAILED  \] \S+\.|--- FAIL: ).*",  # googletest and Go
    r"(?m)^(?:test \S+ \.\.\. FAILED|not ok \d+[^#\n]*$)",  # Cargo and TAP
    r"(?m)^(?:\S+ > .+ FAILED\r?$|FAIL: \S+ :: .*)",  # Gradle and lit
    # pytest's and unittest's lines, in a wrapping that their readers do not take off.
    r"\b(?:FAILED|Failed)(?:\s|<[^<>]*>)+\S+\.py::.*|\.py::\S+(?:[ \t]|<[^<>]*>)+FAILED",
    r"FAIL:\s+test\w+\s+\(",
    # A row of a spreadsheet or of a Markdown table.
    rf"(?m)^.*{_TEST}.*{_CELL}.*|^.*{_CELL}.*{_TEST}.*",
)
_JSON_TESTS = r'(?i)"(?:tests?|testsuites?|testResults|nodeid)"\s*:'
_JSON_FAILURE = rf'{_FAILED}|"failures"\s*:\s*\[\s*\{{'
_NAMED_IN_JSON = rf"(?i){_NAME}{_FIELDS}(?:{_JSON_FAILURE})|{_FAILED}{_FIELDS}{_NAME}"
# Each is all the patterns that one kind of file holds if some test has failed.
_SIGNS = (
    (r"(?i)<testcase\s[^<>]*name=", r'(?i)<(?:failure|error)\b|<OverallResult success="false"'),
    (_JSON_TESTS, f"(?i){_JSON_FAILURE}"),
    (r"test cases: .*\| +[1-9]\d* failed(?m:\r?$| \|)",),  # Catch2 and doctest
    (r"\nTests: +[1-9]\d* failed",),  # Jest
    (r"Tests run: \d+, Failures: (?:[1-9]|0, Errors: [1-9])",),  # Maven
    (r"\*\*\* \d+ failures? (?:is|are) detected",),  # Boost.Test
)
_HINTS = ("fail", "<error", '"error"', '"broken"', "not ok", 'success="false"')  # one is in each
_WORD = re.compile(r"[^\W\d]\w*")


def failures_in(path: str, text: str) -> list[str]:
    """What the text says of each failed test; or all of it, if it only shows that one failed."""
    lowered = "" if is_source_code(path) else text.lower()
    if not any(word in lowered for word in _HINTS):  # spares the patterns, as most files do
        return []
    whole = pl.Series([text]).str
    patterns = (*_NAMED_FAILURES, *([_NAMED_IN_JSON] if whole.contains(_JSON_TESTS).item() else []))
    failures = [found for pattern in patterns for found in whole.extract_all(pattern)[0]]
    if not failures and any(all(whole.contains(p).item() for p in sign) for sign in _SIGNS):
        return [text]
    return failures


def unread_failures(
    files: Sequence[tuple[Problem, list[str]]], results: pl.DataFrame
) -> Iterator[Problem]:
    """The problems of the files that tell of a failure which `results` lacks."""
    if not files:
        return
    failed = results.filter(pl.col("status").is_in(FAILING) | pl.col("flaky"))["name"]
    # Formats spell a test's class and parameters differently, but keep its longest word.
    names = {max(_WORD.findall(name.partition("[")[0]), key=len, default="") for name in failed}
    for problem, failures in files:
        if any(names.isdisjoint(_WORD.findall(failure)) for failure in failures):
            yield problem


def empty_reports(sources: Sequence[Source], empty: set[str]) -> Iterator[Problem]:
    """A problem for each of the `empty` reports that no other file makes up for."""
    others = [source.path for source in sources if source.path not in empty]
    stems, folders = set(map(_stem, others)), set(map(dirname, others))
    for source in sources:
        # PyTorch writes a report for each process, and Java's runners one for each class.
        is_one_of_many = source.retries or basename(source.path).startswith("TEST-")
        is_covered = _stem(source.path) in stems or (
            is_one_of_many and dirname(source.path) in folders
        )
        if not is_covered:
            yield Problem(code="no-results", source=source.path, origin=source.origin)


def lost_logs(sources: Sequence[Source], logs: Sequence[Problem]) -> Iterator[Problem]:
    """The problems of those logs without tests that stand for a lost job.

    An empty log does unless a report has its name. Other text does only in a folder with no
    report, under the name that a test log has in another folder.
    """
    stems = {_stem(source.path) for source in sources}
    folders = {dirname(source.path) for source in sources}
    names = {basename(source.path) for source in sources if source.format == "log"}
    for log in logs:
        is_alone = dirname(log.source) not in folders and basename(log.source) in names
        if _stem(log.source) not in stems and (log.code == "empty-file" or is_alone):
            yield log


def _stem(path: str) -> str:
    return splitext(path)[0]
