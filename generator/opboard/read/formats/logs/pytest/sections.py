"""What pytest prints after the tests: the short summary, traces and durations."""

import re
from collections import defaultdict
from functools import cached_property
from itertools import chain

from opboard.read.formats.logs.model import Log, Session, queues, with_bodies
from opboard.read.formats.logs.pytest.progress import TEST_LINE
from opboard.read.formats.logs.pytest.spans import SECTION
from opboard.read.formats.logs.tracebacks import final_error
from opboard.read.formats.pytest_ids import (
    FILE,
    UP_TO_SPACE,
    VERDICTS,
    case_of,
    heading_of,
    plain,
)
from opboard.read.report import Case, Key, key_of
from opboard.records import FAILING, Status

_SUBTEST = r"[\[(].{0,300}?[\])]"
# An id runs up to the dash before a message. It ends with its parameters, unless a stray closing
# bracket shows that it goes on.
_ID = (
    rf"{FILE}{UP_TO_SPACE}"
    rf"(?:(?<=\])(?! [^\[\n]*\])|(?= [\[#])|(?: ++(?!- ){UP_TO_SPACE})*+)"
)
_SUMMARY_LINE = re.compile(
    rf"\n(?:{_SUBTEST} (?=SUBFAIL))?(?P<word>{'|'.join(VERDICTS)})(?: ?{_SUBTEST})?"
    rf" (?:at \w++ of )?(?P<id>{_ID}|(?<=ERROR )[\w./\\-]++(?= - |$))",
    re.MULTILINE,
)
_WORD_END = re.compile(r"(?<=\S)(?!\S)")
_AFTER_MESSAGE = re.compile(r"\n(?:[=!]{2}|SKIPPED |SUB[A-Z]{4}|\d++ \w++(?:, | in \d))")
_HEADING = re.compile(r"\n_++ (?!_ )(\S.*) _++$", re.MULTILINE)
_PHASE = re.compile(r"ERROR (?:at \w++ of|(collecting)) ")
_AFTER_TRACE = re.compile(
    r"\n(?:-++ (?:Captured |generated xml|coverage:)|!!|=++ .{1,500} =++$)", re.MULTILINE
)
_WORKER = re.compile(r"\A\s*+\[gw\d++\] .*")
_CRASH = re.compile(r"worker '?gw\d++'? crashed while running ['\"](.*)['\"]")
_TEST_FILE = re.compile(r"\n((?:\w[\w./\\-]{0,300}[/\\])?(?:test\w*+|\w{1,99}_test)\.py):\d")
_TEST_NAME = re.compile(r"(?:\w++\.)*?test[\w.]*+(?:[\[({<=].*)?")
_FIRST_NAME = re.compile(UP_TO_SPACE)
_SUBTEST_START = re.compile(r" [\[(]")
_ONE_LINE_TRACE = re.compile(r"\n\S[^:\n]*+:\d++: (.*)")
_DURATION = re.compile(rf"\n(\d{{1,9}}\.\d++)s (?:setup|call|teardown) ++({_ID})", re.MULTILINE)


def read_sections(log: Log, session: Session, progress: str, text: str, *, begun: bool) -> None:
    """Add the sections in `text` to the session. It has `begun` if it is more than a list."""
    bodies = defaultdict[str, str](str)
    for title, body in with_bodies(SECTION, text):
        bodies[title[1]] += body
    reader = _Reader(session)
    if summary := bodies["short test summary"]:
        # The last line of a cut log may hold half an id.
        cut = begun and not session.closed
        reader.read_summary(summary.rpartition("\n")[0] if cut else summary, whole=True)
    elif not begun:
        reader.read_summary(progress, whole=False)
    # Traces stand among the progress lines with --instafail, and in a pasted excerpt.
    reader.read_traces(progress, among_tests=True)
    reader.read_traces(bodies["ERRORS"] + bodies["FAILURES"], among_tests=False)
    reader.read_one_line_traces(bodies["FAILURES"])
    reader.read_rerun_traces(bodies["RERUNS"] + bodies["rerun test summary"])
    reader.read_durations(bodies["slowest"])
    for case in reader.failures:
        if case.name == case.suite and case.status == "error":
            log.load_failure(case.suite, case.suite)


class _Reader:
    def __init__(self, session: Session) -> None:
        self.session = session
        self._names: dict[Status, dict[Key, str]] = {}
        retried = set(map(id, session.reruns))
        self.failures = [c for c in session.cases if c.status in FAILING and id(c) not in retried]

    def _names_with(self, status: Status) -> dict[Key, str]:
        """The names in the progress lines of that status, without regard to a last bracket."""
        if status not in self._names:
            cases = (case for case in self.session.cases if case.status == status)
            self._names[status] = {_loose_key(case): case.name for case in cases}
        return self._names[status]

    @cached_property
    def latest(self) -> dict[Key, Case]:
        return {key_of(case): case for case in self.session.cases}

    @cached_property
    def by_heading(self) -> dict[str, Case]:
        return {heading_of(case): case for case in self.latest.values()}

    def add(self, case: Case) -> Case:
        """Add a result that had no progress line."""
        if earlier := self.latest.get(key_of(case)):
            case.attempt = earlier.attempt
        self.latest[key_of(case)] = case
        self.session.cases.append(case)
        if case.status in FAILING:
            self.failures.append(case)
        return case

    def read_summary(self, text: str, *, whole: bool) -> None:
        """Read a summary section or, if not `whole`, such lines among other text."""
        waiting = queues(self.failures, key_of)
        for line, rest in with_bodies(_SUMMARY_LINE, text):
            if line["word"] == "RERUN" or not (whole or "::" in line[0] or line[0].endswith(".py")):
                continue
            case, after = self._named(line["id"], VERDICTS[line["word"]], rest)
            if case.status not in FAILING:
                case = self.latest.get(key_of(case)) or self.add(case)
            elif queue := waiting.get((key_of(case), case.status)):
                case = queue.popleft()
            else:
                self.add(case)
            if after.startswith(" - "):
                # On CI a message runs over several lines, up to what pytest prints next.
                bounded = whole and self.session.closed
                message = _AFTER_MESSAGE.split(after, 1)[0] if bounded else after.split("\n")[0]
                case.message = message[3:].strip()

    def _named(self, node_id: str, status: Status, rest: str) -> tuple[Case, str]:
        """The test that a summary line names, and the text after its id.

        A name may hold what looks like its end, so a test that had such a result is preferred.
        """
        line = node_id + rest.partition("\n")[0]
        names = self._names_with(status)
        ends = _WORD_END.finditer(line, 0, 2000) if names else ()
        for end in chain([len(node_id)], (found.start() for found in ends)):
            case = case_of(line[:end], status)
            if name := names.get(_loose_key(case)):
                case.name = name
                return case, (node_id + rest)[end:]
        return case_of(node_id, status), rest

    def read_traces(self, text: str, *, among_tests: bool) -> None:
        waiting = queues(self.failures, heading_of)
        for heading, body in with_bodies(_HEADING, text):
            trace = _trace(TEST_LINE.split(body, maxsplit=1)[0] if among_tests else body)
            phase = _PHASE.match(heading[1])
            title = heading[1][phase.end() :] if phase else heading[1]
            status: Status = "error" if phase else "failed"
            named = None
            if phase and phase[1]:
                named = case_of(title, status)
            elif crash := _CRASH.match(trace):
                named = case_of(crash[1], status)
            titles = [heading_of(named)] if named else _without_subtest(title)
            queue = next((q for each in titles if (q := waiting.get((plain(each), status)))), None)
            if queue:
                _attach(queue.popleft(), trace)
            elif case := named or self._unlisted(titles, status, trace):
                _attach(self.add(case), trace)

    def _unlisted(self, titles: list[str], status: Status, trace: str) -> Case | None:
        """The test for a trace that no line announced, if the heading is really pytest's."""
        if "\nE " not in "\n" + trace and not trace.startswith(("Traceback", "[XPASS", "Unexp")):
            return None
        if known := next(filter(None, map(self.by_heading.get, map(plain, titles))), None):
            return Case(known.suite, known.classname, known.name, status, file=known.file)
        if not _TEST_NAME.fullmatch(title := titles[-1]):
            return None
        file = _TEST_FILE.search("\n" + trace)
        path, bracket, parameters = title.partition("[")
        node_id = f"{file[1] if file else ''}::{path.replace('.', '::')}{bracket}{parameters}"
        return case_of(node_id, status)

    def read_one_line_traces(self, text: str) -> None:
        """Read what --tb=line prints. Only their order ties its lines to the tests."""
        failed = [case for case in self.failures if case.status == "failed"]
        lines = [] if _HEADING.search(text) else list(_ONE_LINE_TRACE.finditer(text))
        if len(lines) == len(failed):
            for case, line in zip(failed, lines, strict=True):
                case.trace = line[0].strip()
                if not case.message or case.message.endswith("..."):
                    case.message = line[1]

    def read_rerun_traces(self, text: str) -> None:
        waiting = queues(self.session.reruns, heading_of)
        for heading, body in with_bodies(_HEADING, text):
            if queue := waiting.get((plain(heading[1]), "failed")):
                _attach(queue.popleft(), _trace(body))

    def read_durations(self, text: str) -> None:
        seconds = defaultdict[Key, float](float)
        for duration, node_id in _DURATION.findall(text):
            seconds[key_of(case_of(node_id, "passed"))] += float(duration)
        for key, duration in seconds.items():
            # These ids start at the root directory, and the others at the working directory.
            case = self.latest.get(key) or self.by_heading.get(heading_of(Case(*key, "passed")))
            if case and case.seconds is None and key[0].endswith(case.suite):
                case.seconds = duration


def _loose_key(case: Case) -> Key:
    return case.suite, case.classname, case.name.removesuffix("]")


def _without_subtest(title: str) -> list[str]:
    """A heading, then what it would be if its end described a subtest."""
    title = title.removeprefix("[doctest] ")
    test = _FIRST_NAME.match(title)
    ends = (title[: end.start()] for end in _SUBTEST_START.finditer(title, 0, 1000))
    return [title, *reversed(list(ends)), test[0] if test else title]


def _trace(body: str) -> str:
    body = _AFTER_TRACE.split(body, maxsplit=1)[0]
    return _WORKER.sub("", body).strip()


def _attach(case: Case, trace: str) -> None:
    case.trace = trace or None
    error = final_error(trace)
    # A trace without an exception, such as a doctest's, says less than the summary may.
    if error != trace.strip() or not case.message or case.message.endswith("..."):
        case.message = error or case.message
