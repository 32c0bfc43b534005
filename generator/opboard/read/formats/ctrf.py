"""CTRF, the Common Test Report Format. Reporters stray from its schema, so we read loosely."""

import json
import re
from typing import Any

from opboard.read import values
from opboard.read.files.file import File, FileError
from opboard.read.naming import module_of_file, split_node_id
from opboard.read.report import RECORDS, Case, Report, add_record
from opboard.records import FAILING, PASSING, Problem, Status

Fields = dict[str, Any]

_JSON = re.compile(r'\s*(?:\{\s*(?:"|\}|$)|\[\s*[{"\]])')
_SIGN = re.compile(r'"reportFormat"\s*:\s*"CTRF"|"results"\s*:\s*\{\s*"(?:tool|summary|tests)"')
_TESTS = re.compile(r'"tests"\s*:\s*\[\s*')
_COMMA = re.compile(r"\s*,?\s*")
_STATUSES: dict[str, Status] = {
    "passed": "passed",
    "failed": "failed",
    "skipped": "skipped",
    "pending": "skipped",
}
# A raw status refines the status, and never overrules it.
_REFINED: dict[tuple[str, str], Status] = {
    ("failed", "error"): "error",
    ("failed", "broken"): "error",
    ("failed", "setup_failed"): "error",
    ("failed", "teardown_failed"): "error",
    ("passed", "xpassed"): "xpassed",
    ("passed", "xpass"): "xpassed",
    **{(s, raw): "xfailed" for s in ("skipped", "other") for raw in ("xfail", "xfailed")},
    **{("other", raw): "skipped" for raw in ("skipped", "disabled", "notrun", "todo")},
}
_ENVIRONMENT = ("appName", "appVersion", "osPlatform", "osRelease", "osVersion", "testEnvironment")


def read(file: File, source: str) -> Report | None:
    is_json = _JSON.match(file.head) or (file.suffix == "json" and file.is_data)
    return read_ctrf(file.text, source) if is_json else None


def read_ctrf(text: str, source: str) -> Report | None:
    """The report in the text; None for JSON of another kind."""
    try:
        document = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        if _SIGN.search(text):
            return _read_cut(text, source)
        is_cut = not text.rstrip().endswith(("}", "]"))
        if is_cut and (len(text) < 1000 or "ctrf" in source.lower()):
            raise FileError("cut-file") from error
        return None
    document = _fields(document)
    results = _fields(document.get("results"))
    tests = results.get("tests")
    if document.get("reportFormat") != "CTRF" and not {"tool", "tests"} <= results.keys():
        return None
    if not isinstance(tests, list):
        raise FileError("damaged-file", "no-tests")
    summary, environment = _fields(results.get("summary")), _fields(results.get("environment"))
    own = _own(results)
    settings = {key: environment.get(key) for key in _ENVIRONMENT} | _fields(own.get("environment"))
    report = Report(
        cases=_cases(tests),
        environment={_text(key): _text(value) for key, value in settings.items() if _text(value)},
        started=values.moment(_text(summary.get("start")).partition(".")[0])
        or values.moment(_text(document.get("timestamp"))),
        commit=_text(environment.get("commit")),
        branch=_text(environment.get("branchName")),
    )
    for kind in RECORDS:
        for record in _list(own.get(f"{kind}s")):
            add_record(report, kind, record, source)
    failing = sum(case.status in FAILING or case.flaky for case in report.cases)
    for key, reason, listed in (("tests", "", len(tests)), ("failed", "failures", failing)):
        claimed = _count(summary.get(key)) or 0
        if claimed > listed:
            report.problems.append(
                Problem(
                    code="unlisted-tests",
                    reason=reason,
                    source=source,
                    expected=claimed,
                    found=listed,
                )
            )
    return report


def _read_cut(text: str, source: str) -> Report:
    """The report of a cut file, with the tests that are whole."""
    tests = []
    decoder = json.JSONDecoder(strict=False)
    gap = _TESTS.search(text)
    while gap:
        try:
            test, end = decoder.raw_decode(text, gap.end())
        except (ValueError, RecursionError):
            break
        tests.append(test)
        gap = _COMMA.match(text, end)
    return Report(cases=_cases(tests), problems=[Problem(code="cut-file", source=source)])


def _cases(tests: list[object]) -> list[Case]:
    return [_case(_fields(test), number) for number, test in enumerate(tests, 1)]


def _case(test: Fields, number: int) -> Case:
    word = _word(test.get("status"))
    # "other" is a test that was interrupted or has no known end, which must not look harmless.
    status = _REFINED.get((word, _word(test.get("rawStatus"))), _STATUSES.get(word, "error"))
    unknown = f"Status “{word}”" if status == "error" and word != "failed" else None
    own, duration = _own(test), test.get("duration")
    tries = map(_fields, _list(test.get("retryAttempts")))
    failed_tries = [fields for fields in tries if _word(fields.get("status")) == "failed"]
    retries = _count(test.get("retries")) or len(failed_tries)
    flaky = status in PASSING and bool(test.get("flaky", retries and not own))
    explained = failed_tries[-1] | test if flaky and failed_tries else test
    if status == "skipped" and failed_tries:  # a skip never replaces a result
        status, explained = "failed", failed_tries[-1]
    suite, classname, name = _identity(test)
    return Case(
        suite=_text(own.get("suite", suite)),
        classname=_text(own.get("classname", classname)),
        name=(_text(test.get("name")) if own else name) or f"(unnamed {number})",
        status=status,
        seconds=values.seconds(f"{duration}e-3") if _text(duration) else None,
        message=_text(explained.get("message")) or unknown,
        trace=_text(explained.get("trace")) or None,
        attempts=values.attempts(retries + 1),
        flaky=flaky,
        file=_text(test.get("filePath")) or None,
        line=_count(test.get("line")) or None,
        backend=_text(own.get("backend")) or None,
        config=_text(own.get("config") or test.get("browser")) or None,
        op=_text(own.get("op")) or None,
        dtype=_text(own.get("dtype")) or None,
    )


def _identity(test: Fields) -> tuple[str, str, str]:
    name, file, suites = _text(test.get("name")), _text(test.get("filePath")), test.get("suite")
    if ".py::" in name:
        file, classname, name = split_node_id(name)
        return module_of_file(file), classname, name
    title = " / ".join(map(_text, suites)) if isinstance(suites, list) else _text(suites)
    if file and not re.match(r"/|[A-Za-z]:", file):
        return module_of_file(file) if file.endswith(".py") else file, title, name
    return title or re.split(r"[/\\]", file)[-1], "", name


def _own(fields: Fields) -> Fields:
    """What opboard's export adds."""
    return _fields(_fields(fields.get("extra")).get("opboard"))


def _fields(value: object) -> Fields:
    return value if isinstance(value, dict) else {}


def _list(value: object) -> list[object]:
    return value if isinstance(value, list) else []


def _text(value: object) -> str:
    if isinstance(value, str):
        return value if value.isascii() else values.printable(value)
    return str(value) if isinstance(value, int | float) else ""


def _word(value: object) -> str:
    return _text(value).strip().lower()


def _count(value: object) -> int | None:
    return values.count(_text(value))
