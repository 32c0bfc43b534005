"""Node ids and verdict words, as pytest prints them."""

import re
from functools import lru_cache

from opboard.read.naming import module_of_file, split_node_id
from opboard.read.report import Case
from opboard.records import Status

# A file and its classes, then a function; the parameters that follow may hold any text.
_FILE = r"[^ \t\n:./]{0,500}+[./][^ \t\n:]{0,500}+|(?=::[Tt]est)"  # empty outside the root
OWNER = rf"(?:{_FILE})(?:::[^ \t\n:\[]{{1,500}}+(?=::)){{0,20}}+"
FUNCTION = r"[^ \t\n\[]++"
PAIRED = r"(?:[^\[\]\n]++|\[(?:[^\[\]\n]++|\[[^\[\]\n]*+\])*+\])*+"  # text whose brackets pair up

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


def new_case(owner: str, name: str, status: Status) -> Case:
    file, suite, classname, stem = _place(owner)
    if stem:
        if name.startswith("test"):  # a class whose name starts like a function's
            classname = f"{classname}.{stem}".lstrip(".")
        else:
            name = f"{stem}.{name}"
    return Case(suite, classname, name, status, file=file)


def case_of(node_id: str, status: Status) -> Case:
    """The case for a whole node id, which for a module that failed to load is only a path."""
    path, bracket, parameters = node_id.partition("[")
    owner, found, function = path.rpartition("::")
    if found and function:
        return new_case(owner, function + bracket + parameters, status)
    file, suite, _, _ = _place(node_id)
    suite = suite or node_id
    return Case(suite, "", suite, status, file=file)


def heading_of(case: Case) -> str:
    """How the heading above a trace names a test."""
    name = case.name
    if name.rfind("@") > name.rfind("]"):  # xdist's group
        name = name.rpartition("@")[0]
    return f"{case.classname.removeprefix(case.suite)}.{name}".lstrip(".")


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
