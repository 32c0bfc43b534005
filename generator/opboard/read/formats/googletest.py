"""What googletest's XML and its console have in common."""

import re

from opboard.read.report import Case

_PLAIN_TYPE = re.compile(r"[\w: ]{1,200}|[\w:]{0,200}Device<\w+>")
_NUMBER_TYPE = re.compile(
    r"\b(?:(?:unsigned |long )*(?:char|short|int|long|double)|u?int\d+_t|(?:__)?half|bool|float"
    r"|af_c(?:float|double))\b"
)


def dtype_of(type_name: str) -> str | None:
    """The number type of a typed test. A container of numbers has none."""
    found = _NUMBER_TYPE.search(type_name) if _PLAIN_TYPE.fullmatch(type_name) else None
    return found[0] if found else None


def outside_tests(suite: str) -> Case:
    """The error that stands for a failed set-up or tear-down of `suite`, or of the program."""
    name = suite or "Global test environment"
    return Case(name, "", name, "error")
