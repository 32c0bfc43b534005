"""Node ids and verdict words, as pytest prints them."""

import re
from functools import lru_cache

from opboard.read.naming import module_of_file, split_node_id
from opboard.read.report import Case
from opboard.records import Status


def _enclosed(opening: str, closing: str) -> str:
    """The pattern of text in one kind of brackets, up to three deep."""
    pattern = "(?!)"
    for _ in range(3):
        pattern = rf"\{opening}(?:[^\{opening}\{closing}\n]++|{pattern})*+\{closing}"
    return pattern


# A file, then classes and a function. Generated names may hold any text, so where an id ends
# depends on what follows it; but a space in brackets of any kind never ends one.
FILE = r"(?:[^ \t\n:./]{0,500}+[./][^ \t\n:]{0,500}+|(?=::[Tt]est))::"  # empty outside the root
_BRACKETS = "|".join(_enclosed(*pair) for pair in ("[]", "()", "{}", "<>"))
UP_TO_SPACE = rf"(?:[^\s\[({{<]++|{_BRACKETS}|\[.{{0,2000}}?\](?![^\s@])|[\[({{<])++"
NODE_ID = FILE + UP_TO_SPACE
# xdist's group, and the bracket that pytest 9.2 puts at the end of a name that holds one.
_ADDED = re.compile(r"\]?(?:@[^@\]]*+\]?)?\Z")

VERDICTS: dict[str, Status] = {
    "PASSED": "passed",
    "FAILED": "failed",
    "ERROR": "error",
    "SKIPPED": "skipped",
    "XFAIL": "xfailed",
    "XPASS": "xpassed",
    "RERUN": "failed",
    "SUBFAILED": "failed",
    "SUBFAIL": "failed",
}
# The closing line counts these subtests among the tests, but they are no test's result.
SUBTEST_VERDICTS = {
    "SUBPASSED": "subtests",
    "SUBPASS": "subtests",
    "SUBSKIPPED": "skipped",
    "SUBSKIP": "skipped",
    "SUBXFAIL": "xfailed",
    "SUBXPASS": "xpassed",
}
WORD = "|".join([*VERDICTS, *SUBTEST_VERDICTS])


def case_of(node_id: str, status: Status) -> Case:
    """The case for a whole node id, which for a module that failed to load is only a path."""
    path, bracket, parameters = node_id.partition("[")
    owner, found, function = path.rpartition("::")
    if found and (function or bracket):
        file, suite, classname, stem = _place(owner)
        name = function + bracket + parameters
        if stem and name.startswith("test"):  # a class whose name starts like a function's
            classname = f"{classname}.{stem}".lstrip(".")
        elif stem:
            name = f"{stem}.{name}"
        return Case(suite, classname, name, status, file=file)
    file, suite, _, _ = _place(node_id)
    suite = suite or node_id
    return Case(suite, "", suite, status, file=file)


def heading_of(case: Case) -> str:
    """The heading above a test's trace, as `plain` gives it."""
    return plain(f"{case.classname.removeprefix(case.suite)}.{case.name}".lstrip("."))


def plain(name: str) -> str:
    """A name without what differs between the places where pytest prints it."""
    return _ADDED.sub("", name).replace("::", ".")


@lru_cache(maxsize=4096)
def _place(owner: str) -> tuple[str | None, str, str, str]:
    """File, suite, classname, and the start of a function's name that has dots in it."""
    # Paths are printed from the working directory, and XML has them from the root above it.
    owner = re.sub(r"^(?:\.\./)++", "", owner.replace("\\", "/"))
    # Progress lines, unlike summaries and XML, print such dots as `::`.
    owner, found, stem = owner.partition("::test")
    file, classname, _ = split_node_id(f"{owner}::_")
    stem = "test" + stem.replace("::", ".") if found else ""
    return file or None, module_of_file(file), classname.lstrip("."), stem
