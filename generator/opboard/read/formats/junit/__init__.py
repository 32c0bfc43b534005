"""JUnit XML, in the dialects of its many producers."""

from collections import defaultdict
from xml.etree.ElementTree import Element

from msgspec.structs import replace

from opboard.read import values
from opboard.read.files.file import File, FileError
from opboard.read.formats import googletest
from opboard.read.formats.junit import absences, pytest, xml_tree
from opboard.read.formats.junit.cases import read_cases
from opboard.read.formats.junit.suite import Suite, properties_of
from opboard.read.report import RECORDS, Case, Key, Report, add_record, key_of
from opboard.records import FAILING, Problem

_ROOTS = frozenset({"testsuites", "testsuite", "testrun"})


def read(file: File, source: str) -> Report | None:
    has_lost_its_start = not file.root and file.suffix == "xml" and "<testsuite" in file.head
    if file.root not in _ROOTS and not has_lost_its_start:
        return None
    report = read_junit(file.data, source)
    if not file.data[-100:].rstrip().endswith(b">"):  # a log may follow the XML
        report.unread = values.decode(file.data.rpartition(b"</testsuite")[2])
    return report


def read_junit(data: bytes, source: str) -> Report:
    top, error = xml_tree.parse(data)
    document = _Document(source, whole=error is None)
    try:
        document.read(top, Suite(), skips=0)
    except RecursionError:
        error = FileError("refused-file", "nesting")
    if error:
        document.report.problems.append(replace(error.problem(source), test=document.running))
    document.name_suites_apart()
    return document.report


class _Document:
    def __init__(self, source: str, *, whole: bool) -> None:
        self.source = source
        self.whole = whole
        self.report = Report()
        self.running = ""  # the testcase that was open at a cut
        self._by_title: dict[str, list[Case]] = defaultdict(list)
        self._nameless = 0

    def read(self, element: Element, around: Suite, skips: int) -> None:
        suite = around.inner(element)
        self._read_header(element)
        skips = max(skips, absences.claimed_skips(element))
        first, problems = len(self.report.cases), len(self.report.problems)
        self._read_own_cases(element, suite)
        for child in element:
            if child.tag == "testcase":
                continue
            if child.tag in _ROOTS or child.find(".//testcase") is not None:
                self.read(child, suite, skips)
            elif child.tag in {"error", "failure"}:
                error = (child.get("message") or child.text or "").strip()
                self.report.problems.append(
                    Problem(
                        code="load-failure",
                        reason="suite",
                        source=self.source,
                        subject=suite.title,
                        detail=error,
                    )
                )
        if self.whole and len(self.report.problems) == problems and element.attrib:
            cases = self.report.cases[first:]
            if problem := absences.unlisted(element, cases, suite, skips, self.source):
                self.report.problems.append(problem)

    def _read_header(self, element: Element) -> None:
        report = self.report
        if started := values.moment(element.get("timestamp")):
            report.started = min(report.started or started, started)
        for name, value in properties_of(element):
            ours = name.partition("opboard.")[2]
            if ours in RECORDS:
                add_record(report, ours, value, self.source)
            elif ours.startswith("environment."):
                report.environment[ours.removeprefix("environment.")] = value
            elif name in {"commit", "git.commit", "git_commit"}:
                report.commit = value
            elif name in {"branch", "git.branch", "git_branch"}:
                report.branch = value

    def _read_own_cases(self, element: Element, suite: Suite) -> None:
        elements = element.findall("testcase")
        if elements and xml_tree.UNCLOSED in elements[-1].attrib:
            self.running = elements.pop().get("name", "")
        if not elements:
            return
        cases = read_cases(elements, suite)
        if suite.is_pytest:
            if problem := pytest.early_end(cases, self.source):
                self.report.problems.append(problem)
            cases = [case for case in cases if case.name or case.status != "passed"]
            pytest.number_retries(cases, values.count(element.get("tests")))
        elif "opboard.suite" not in suite.properties:
            self._by_title[suite.title] += cases
        if "opboard.suite" not in suite.properties:  # an export states its problems
            self.report.problems += absences.load_problems(cases, suite, self.source)
            self._read_failed_fixtures(cases, suite)
        for case in cases:
            if not case.name:
                self._nameless += 1
                case.name = f"(unnamed {self._nameless})"
        self.report.cases += cases

    def _read_failed_fixtures(self, cases: list[Case], suite: Suite) -> None:
        """Name googletest's case for a failure outside any test. A failed set-up runs nothing."""
        last = cases[-1]
        if last.name or last.classname or last.status not in FAILING or not suite.is_googletest:
            return
        is_global = suite.title == "NonTestSuiteFailure"
        cases[-1] = case = googletest.outside_tests("" if is_global else suite.title)
        case.message, case.trace = last.message, last.trace
        if all(c.status == "skipped" for c in (self.report.cases if is_global else cases[:-1])):
            self.report.problems.append(
                Problem(
                    code="load-failure", source=self.source, subject=case.name, suite=case.suite
                )
            )

    def name_suites_apart(self) -> None:
        """Add the suite's title where tests of one file, class and name are in several suites."""
        if len(self._by_title) < 2:
            return
        by_key: dict[Key, list[tuple[str, Case]]] = defaultdict(list)
        for title, cases in self._by_title.items():
            for case in cases:
                by_key[key_of(case)].append((title, case))
        for group in by_key.values():
            if group[0][0] != group[-1][0]:
                for title, case in group:
                    case.suite = f"{case.suite} / {title}"
