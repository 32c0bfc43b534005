"""The lines that `unittest -v` and absltest print for each test, and the names in them."""

import re
from collections.abc import Collection
from functools import lru_cache

from opboard.read.formats.logs.model import Session
from opboard.read.formats.logs.tracebacks import find_death
from opboard.read.naming import module_of_classname, module_of_file
from opboard.read.report import Case, Key, key_of
from opboard.records import Status

# A generated name may hold any text, as absltest's `testAdd0 (dtype='int8')` does.
TEST = (
    r"(?P<name>\w[^ \n(]{0,2000}+|test(?:(?! \.\.\. ).){0,500}?)"
    r" \((?P<owner>[A-Za-z_][^ \n().=]{0,500}+"
    r"(?:\.[^ \n()]{0,2000}+|\.[\w.]{1,500}?\.(?P=name)|))\)(?! \(__main__\.)"
)
FIXTURES = ("setUpClass", "setUpModule", "tearDownClass", "tearDownModule")
USUAL_NAMES = ("test", "runTest", *FIXTURES)

# Where several follow one test, the first of these is its verdict.
VERDICTS: dict[str, Status] = {
    "FAIL": "failed",
    "ok": "passed",
    "OK": "passed",
    "expected failure": "xfailed",
    "unexpected success": "failed",
    "UNEXPECTED SUCCESS": "failed",
    "ERROR": "error",
    "skipped": "skipped",
    "skip": "skipped",
}
_MESSAGES = dict.fromkeys(("unexpected success", "UNEXPECTED SUCCESS"), "Unexpected success")

_COMMANDS = (
    re.compile(r"python[\d.]*+(?:',)? (?:'?-\w++(?:',)? ){0,4}'?([\w./-]{1,300}\.py)\b"),
    re.compile(r"\nPRINTING LOG FILE of ([\w./-]++)"),
    re.compile(r"\nRunning ([\w./-]++) (?:\d++/\d++ )?\.\.\. \["),
)

# A subtest's parameters or a docstring's first line may stand between a test and its dots.
_TEST_LINE = re.compile(
    rf"\n *+{TEST}(?: [\[(].{{0,2000}}?|)"
    r"(?:|\n++(?! *+\w++ \(\S++ \.\.\.).{1,2000}?) \.\.\.(?!\S)"
)
# Before Python 3.11, a test whose subtests failed gave no verdict and did not end its line.
_RUN_ON = re.compile(r" \.\.\. (?=test\w*+ \([\w.]++\))")
_VERDICT = (
    rf"(?P<word>{'|'.join(VERDICTS)})"
    r"(?:(?<=skipped) (?P<reason>['\"].*)|(?: \((?P<seconds>\d{1,9}\.\d++)s\))?$)"
)
_WHOLE_VERDICT = re.compile(rf"(?:\A |\n){_VERDICT}", re.MULTILINE)
_RUN_ON_VERDICT = re.compile(rf"{_VERDICT}\Z", re.MULTILINE)
_END_OF_TESTS = re.compile(r"\n(?:={70}\s*+[A-Z ]*+(?:[:\[]|\Z)|-{70}\s*+\Z)")
_RANK = {word: rank for rank, word in enumerate(VERDICTS)}
_ABSL_LINE = re.compile(
    r"\[ ++(?P<word>RUN|OK|FAILED|SKIPPED) ++\] (?P<owner>(?:\w++\.)+?)(?P<name>test.*|runTest)"
)
_ABSL_VERDICTS = {"OK": "ok", "FAILED": "FAIL", "SKIPPED": "skipped"}

Line = tuple[str, str, str]  # name, owner, and all that follows the dots up to the next test


def find_lines(text: str) -> tuple[str, list[Line]]:
    """The text before the first test, and the tests' lines."""
    head, *parts = _TEST_LINE.split(_RUN_ON.sub(" ... \n", text))
    lines = zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    return head, [
        line for line in lines if line[0].startswith(USUAL_NAMES) or _WHOLE_VERDICT.search(line[2])
    ]


def read_lines(session: Session, lines: list[Line], script: str) -> None:
    if lines and not (session.closed or _END_OF_TESTS.search(lines[-1][2])):
        name, owner, output = lines[-1]
        session.death, session.died_in = find_death(output)
        if not _WHOLE_VERDICT.search(output):
            session.running.append(new_case(name, owner, "ERROR", script))
            lines = lines[:-1]
    verdicts = {output: _find_verdict(output) for output in {line[2] for line in lines}}
    for name, owner, output in lines:
        if verdict := verdicts[output]:
            word, reason, seconds = verdict
            case = new_case(name, owner, word, script)
            if seconds:
                case.seconds = float(seconds)
            if reason:
                case.message = reason[1:-1]
            session.cases.append(case)


def read_absltest_lines(session: Session, text: str, script: str, errors: Collection[Key]) -> None:
    """Read `[ RUN ]` lines and their verdicts. These say FAILED of the `errors` too."""
    running, position = None, 0
    for line in _ABSL_LINE.finditer(text):
        word, name, reason = line["word"], line["name"], ""
        if running and name.startswith(running.name):
            name, reason = running.name, name.removeprefix(running.name).removeprefix(" - ")
        elif word == "SKIPPED":
            name, _, reason = name.partition(" - ")
        elif word != "RUN" and line.end() == len(text):
            break  # the log may be cut inside the name
        owner = line["owner"].removesuffix(".")
        owner = owner if "." in owner else f"__main__.{owner}"
        position = line.end()
        if word == "RUN":
            running = new_case(line["name"], owner, "ERROR", script)
            continue
        case, running = new_case(name, owner, _ABSL_VERDICTS[word], script), None
        if word == "FAILED" and key_of(case) in errors:
            case.status = "error"
        case.message = reason or None
        session.cases.append(case)
    if position and not session.closed:
        session.running += [running] if running else []
        session.death, session.died_in = find_death(text[position:])


def new_case(name: str, owner: str, word: str, script: str) -> Case:
    # Since Python 3.11 the owner ends with the test's name.
    suite, classname, file = _place(owner.removesuffix(f".{name}"), script)
    if name in FIXTURES:
        classname, name = "", f"{name} ({owner})"
    elif suite == "unittest.loader":  # stands in for a module
        suite = name
    return Case(suite, classname, name, VERDICTS[word], message=_MESSAGES.get(word), file=file)


def find_script(text: str) -> str:
    """The test file that the last command in `text` ran."""
    commands = [match for pattern in _COMMANDS for match in pattern.finditer(text)]
    for command in sorted(commands, key=re.Match.start, reverse=True):
        script = command[1].removesuffix(".py")
        name = script.rpartition("/")[2]
        if "test" in name and not name.startswith("run"):
            return f"{name if script.startswith(('/', '..')) else script.removeprefix('./')}.py"
    return ""


@lru_cache(maxsize=4096)
def _place(classname: str, script: str) -> tuple[str, str, str | None]:
    """Suite, classname and file. A script that was run directly calls itself `__main__`."""
    if classname.partition(".")[0] != "__main__":
        return module_of_classname(classname), classname, None
    module = module_of_file(script)
    return module, f"{module}{classname.removeprefix('__main__')}".lstrip("."), script or None


def _find_verdict(output: str) -> tuple[str, ...] | None:
    """The word, reason and seconds of the verdict, which warnings may push to a later line."""
    output = _END_OF_TESTS.split(output, maxsplit=1)[0]
    found = min(_WHOLE_VERDICT.finditer(output), key=lambda v: _RANK[v["word"]], default=None)
    if not found or (found.start() and found["word"] == "ERROR"):
        found = _RUN_ON_VERDICT.search(output.rstrip()[-300:]) or found
    return found.groups("") if found else None
