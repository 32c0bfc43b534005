"""Read the testcase elements of one suite."""

import re
from xml.etree.ElementTree import Element

from opboard.read import values
from opboard.read.formats import googletest
from opboard.read.formats.junit.suite import Suite, properties_of
from opboard.read.report import Case, declare
from opboard.records import FAILING, PASSING, Status

_STATUS_WORDS: dict[str, Status] = {
    **dict.fromkeys(("notrun", "disabled", "skipped", "skip", "ignored", "pending"), "skipped"),
    **dict.fromkeys(("suppressed", "undefined", "untested"), "skipped"),
    **dict.fromkeys(("fail", "failed", "failure", "timeout", "timedout"), "failed"),
    **dict.fromkeys(("error", "errored", "broken", "crashed", "aborted"), "error"),
}
# Worst first.
_VERDICTS: dict[str, Status] = {"failure": "failed", "error": "error", "skipped": "skipped"}
# A failed try: PyTorch's tag, then those of Surefire and nextest.
RETRIES = frozenset({"rerun", "rerunFailure", "rerunError", "flakyFailure", "flakyError"})
_EXCEPTION_LINE = re.compile(r"^(?:E +)?([\w.]{0,200}(?:Error|Exception)\b.*)", re.MULTILINE)


def read_cases(elements: list[Element], suite: Suite) -> list[Case]:
    """A case for each element. This loop is most of the cost of reading, so keep it short."""
    cases = []
    last_class, last_file, suite_name = "", None, suite.suite_of("", None)
    for element in elements:
        attributes = element.attrib
        classname = attributes.pop("classname", "") or attributes.get("class", "")
        file = attributes.pop("file", None) or None
        if classname != last_class or file != last_file:
            last_class, last_file, suite_name = classname, file, suite.suite_of(classname, file)
        name, seconds = attributes.pop("name", ""), values.seconds(attributes.pop("time", None))
        case = Case(suite_name, last_class, name, "passed", seconds)
        case.file = file
        if attributes:
            _read_rare_attributes(case, attributes, suite)
        if suite.properties:
            _declare(case, suite.properties)
        if len(element):
            _read_children(case, element)
            if suite.is_ctest and _is_ctest_failure(case):
                case.status = "error"
        else:
            element.clear()  # the next cases of a huge file reuse its memory
        cases.append(case)
    return cases


def _read_rare_attributes(case: Case, attributes: dict[str, str], suite: Suite) -> None:
    if case.file and (line := values.count(attributes.get("line"))) is not None:
        case.line = line + suite.counts_lines_from_zero or None
    for key in ("status", "result"):
        if word := attributes.get(key):
            case.status = _STATUS_WORDS.get(word.strip().lower(), case.status)
    if type_name := attributes.get("type_param"):
        case.dtype = googletest.dtype_of(type_name)


def _is_ctest_failure(case: Case) -> bool:
    """Whether ctest fails on a test that it lists as skipped, as when the program is missing."""
    return case.status == "skipped" and not (case.message or "SKIP").startswith(("SKIP", "Disab"))


def _read_children(case: Case, element: Element) -> None:
    if len(element) == 1 and element[0].tag in _VERDICTS:
        _judge(case, element[0])
        return
    for child in element:  # `<Failure>` or `<failed>` must not read as a pass
        if _STATUS_WORDS.get(child.tag.lower()) in FAILING:
            child.tag = "failure" if _STATUS_WORDS[child.tag.lower()] == "failed" else "error"
    verdicts = [child for tag in _VERDICTS for child in element.findall(tag)]
    if verdicts:
        _judge(case, verdicts[0])
        # Each subtest or assertion has its own element. A skip explains no failure.
        traces = map(_trace, [item for item in verdicts if item.tag != "skipped"] or verdicts)
        case.trace = "\n\n".join(filter(None, traces)) or None
    if retries := [child for child in element if child.tag in RETRIES]:
        case.attempts = values.attempts(len(retries) + 1)
        if case.status == "passed":
            case.flaky = True
            _explain(case, retries[-1])
    if properties := dict(properties_of(element)):
        _declare(case, properties)


def _judge(case: Case, verdict: Element) -> None:
    case.status, kind = _VERDICTS[verdict.tag], verdict.get("type")
    if kind == "UnexpectedSuccess":  # from unittest-xml-reporting
        case.status = "failed"
    elif kind and case.status == "skipped" and "xfail" in kind.lower():
        case.status = "xfailed"
    _explain(case, verdict)


def _explain(case: Case, element: Element) -> None:
    message, kind, trace = element.get("message", "").strip(), element.get("type"), _trace(element)
    if message in {"", "collection failure", "collection skipped"} and trace:
        message = ": ".join(filter(None, (message, _gist(trace))))
    elif kind and kind.endswith(("Error", "Exception")) and not message.startswith(kind):
        message = f"{kind}: {message}" if message else kind  # as a log would show it
    elif message.endswith("; full report in element text]"):  # pytest's note on a long message
        message = message.rpartition("\n")[0].removesuffix("...") + "\n…"
    case.message, case.trace = message or None, trace or None


def _trace(element: Element) -> str:
    return (element.findtext("stackTrace") or element.text or "").strip()


def _gist(trace: str) -> str:
    """The line that names the exception: the last in Python, the first in other languages."""
    lines = _EXCEPTION_LINE.findall(trace)
    if lines and "Traceback" in trace:
        return str(lines[-1])
    return str(lines[0]) if lines else trace.partition("\n")[0]


def _declare(case: Case, properties: dict[str, str]) -> None:
    case.suite = properties.get("opboard.suite", case.suite)
    declare(case, properties)
    if case.status == "passed" and properties.get("opboard.status") == "xpassed":
        case.status = "xpassed"
    if case.status in PASSING and properties.get("opboard.flaky") == "true":
        case.flaky = True
    case.message = properties.get("opboard.message", case.message)
    case.trace = properties.get("opboard.trace", case.trace)
    if "opboard.attempts" in properties:
        case.attempts = values.attempts(values.count(properties["opboard.attempts"]))
