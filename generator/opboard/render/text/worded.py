"""Fill in the sentences of problems and findings, for JSON, templates and the Python API."""

import dataclasses
from collections.abc import Callable, Iterable
from typing import Any, TypeVar, cast

import msgspec

from opboard.analyse.model import Finding
from opboard.records import Problem
from opboard.render.text import findings, problems

T = TypeVar("T")

# For each type of record, the field that holds its sentence and the function that writes it.
_SENTENCES: dict[type, tuple[str, Callable[[Any], str]]] = {
    Problem: ("message", problems.message),
    Finding: ("summary", findings.summary),
}


def worded(value: T) -> T:
    """A copy of a record, or of a run, board or list that holds some, with every sentence."""
    copy: Any = value
    if isinstance(value, msgspec.Struct):
        copy = msgspec.structs.replace(value, **_worded_fields(value, value.__struct_fields__))
    elif dataclasses.is_dataclass(copy):
        names = [field.name for field in dataclasses.fields(copy)]
        copy = dataclasses.replace(cast("Any", value), **_worded_fields(value, names))
    elif type(copy) in {tuple, list}:
        copy = type(copy)(map(worded, copy))
    for kind, (field, write) in _SENTENCES.items():
        if isinstance(value, kind):
            copy = msgspec.structs.replace(copy, **{field: write(value)})
    return cast("T", copy)


def _worded_fields(record: object, names: Iterable[str]) -> dict[str, Any]:
    return {name: worded(getattr(record, name)) for name in names}
