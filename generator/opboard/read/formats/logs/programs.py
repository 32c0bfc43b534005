"""Test programs, as ctest and Bazel run them: each is one test, unless its output names its own."""

from opboard.read.formats.logs.model import Log
from opboard.read.report import Case, key_of
from opboard.records import FAILING


def tests_of(log: Log, program: Case, outputs: list[str], death: str) -> list[Case]:
    """The results of one program, given all that the log shows of its output.

    `death` says how the program ended, if it failed. Its problems and totals are added to `log`.
    """
    output = "\n".join(outputs).strip()
    reports = [
        report for text in outputs if output and (report := log.read_output(text, death=death))
    ]
    cases = [case for report in reports for case in report.cases]
    failures = [case for case in cases if case.status in FAILING]
    if not cases or _is_one_test(program, cases):
        _explain(program, failures, output)
        return [program]
    if program.flaky:  # its last try passed, whether or not the log shows that one
        for case in failures:
            case.status, case.flaky, case.attempts = "passed", True, program.attempts
        return cases
    for report in reports:
        log.report.problems += report.problems
        log.report.totals += report.totals
        log.report.environment |= report.environment
    if program.status in FAILING and not failures:  # as when a sanitizer objects at the exit
        _explain(program, [], output)
        return [*cases, program]
    return cases


def unfinished_tests(log: Log, outputs: list[str]) -> list[Case]:
    """The results in the output of a program whose own verdict the log lacks."""
    reports = filter(None, map(log.read_output, outputs))
    return [case for report in reports for case in report.cases]


def _is_one_test(program: Case, cases: list[Case]) -> bool:
    """Whether it was run for one test and is named after it, as `gtest_discover_tests` has it."""
    ran = {key_of(case): case for case in cases if not case.name.startswith("DISABLED_")}
    return len(ran) == 1 and ran.popitem()[1].name.partition("/")[0] in program.name


def _explain(program: Case, failures: list[Case], output: str) -> None:
    if program.status in FAILING or program.flaky:
        stated = failures[0].message if failures else program.message
        program.message = stated or output.rpartition("\n")[2] or None
        program.trace = output or None
