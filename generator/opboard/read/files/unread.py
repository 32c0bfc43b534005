"""Notice failures in files that no reader understands."""

import re
from collections.abc import Iterator, Sequence

import polars as pl

from opboard.read.files.file import File
from opboard.read.values import decode
from opboard.records import FAILING, Problem

# Each is all the patterns that one kind of file holds when a test has failed.
_SIGNS = (
    (r"(?i)<testcase\s[^<>]*name=", r"(?i)<(?:failure|error)\b"),
    # NUnit, xUnit.net, TRX, TestNG and CTest.
    (r"""(?i)<(?:unit)?test[\w-]* [^<>]*\b(?:result|status|outcome)=["']fail""",),
    (
        r'"(?:tests|testsuites?|testResults|Test)"\s*:',
        r'(?i)"(?:status|outcome|action)"\s*:\s*"fail(?:ed)?"|"failures"\s*:\s*\[\s*\{',
    ),
    # The consoles of googletest, Go and Cargo, and TAP.
    (r"(?m)\[  FAILED  \] |--- FAIL: |^test \S+ \.\.\. FAILED|^not ok \d+[^#\n]*$",),
    # pytest's and unittest's lines, in a wrapping that their readers do not take off.
    (
        r"\b(?:FAILED|Failed)(?:\s|<[^<>]*>)+\S+\.py::|\.py::\S+(?:\s|<[^<>]*>)+FAILED|FAIL:\s+test\w+\s+\(",
    ),
)
_WORD = re.compile(r"[^\W\d]\w*")
_SOURCE_CODE = re.compile(r"\.(?:c|cc|cpp|cu|go|h|java|js|py|rs|sh|ts|xslt?|ya?ml)$")


def failures_in(file: File) -> str:
    """The file's text if it seems to tell of a failed test, else nothing."""
    text = pl.Series(["" if file.binary or _SOURCE_CODE.search(file.path) else decode(file.data)])
    is_sign = any(all(text.str.contains(pattern).item() for pattern in sign) for sign in _SIGNS)
    return text.item() if is_sign else ""


def untold(files: Sequence[tuple[Problem, str]], results: pl.DataFrame) -> Iterator[Problem]:
    """The problems of the files that name no failure of `results`; the others are mere twins."""
    if files:
        failed = results.filter(pl.col("status").is_in(FAILING) | pl.col("flaky"))["name"]
        # Formats spell a test's class and parameters differently, but keep its longest word.
        names = {max(_WORD.findall(name.partition("[")[0]), key=len, default="") for name in failed}
        yield from (problem for problem, text in files if names.isdisjoint(_WORD.findall(text)))
