"""Test names and verdict words, as unittest prints them."""

import re
from functools import lru_cache

from opboard.read.naming import module_of_classname, module_of_file
from opboard.read.report import Case
from opboard.records import Status

TEST = r"(?P<name>\w[^ \n(]{0,2000}+) \((?P<owner>[A-Za-z_][^ \n()]{0,2000}+)\)"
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
