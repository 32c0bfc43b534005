"""Read a YAML file as a typed value, and name the line of any mistake.

The wanted type decides what a scalar means, so `3.10`, `no` and `007` stay as typed where text is
meant. Besides the full spelling:

- an empty file or key takes its default, unless its type has a `min_length`;
- one item stands for a list of one, and `a, b` for `[a, b]`;
- a Struct with a `shorthand = (first, second)` can be written as its first field alone, and a
  list of them as a mapping from the first field to the second;
- `Annotated[T, Meta(extra={"check": f})]` and `__post_init__` refuse a value with a ValueError.
"""

import difflib
import json
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from math import inf
from pathlib import Path
from typing import Any, TypeVar, cast

import yaml
from msgspec import inspect
from yaml import MappingNode, Node, ScalarNode, SequenceNode
from yaml.constructor import SafeConstructor

from opboard.errors import SettingsError
from opboard.settings.times import parse_date

T = TypeVar("T")

_NOTHING = ScalarNode("tag:yaml.org,2002:null", "", yaml.Mark("", 0, 0, 0, None, 0))
_MERGE = "tag:yaml.org,2002:merge"
# Text copied from a web page has no-break spaces where YAML needs plain ones.
_PASTED_SPACES = re.compile(r"(?:^|(?<=[:,-]))[ \xa0]+", re.MULTILINE)
_NAMES = re.compile(r"[\w.*-]+(?:, *[\w.*-]+)+")
_LARGEST_FILE = 8 << 20
_MOST_VALUES = 500_000  # aliases let a small file stand for far more


class _MistakeError(Exception):
    def __init__(self, node: Node, message: str) -> None:
        super().__init__(message)
        self.line = node.start_mark.line + 1


def read_text(path: Path | None) -> str:
    """The text of a file that someone typed, or with no path that of the standard input."""
    name = path or "the standard input"
    try:
        with path.open("rb") if path else sys.stdin.buffer as file:
            data = file.read(_LARGEST_FILE + 1)
        if len(data) > _LARGEST_FILE:
            raise SettingsError(f"{name} is larger than {_LARGEST_FILE >> 20} MB.")
        return data.decode(json.detect_encoding(data))
    except OSError as error:
        raise SettingsError(f"Cannot read {name}: {error.strerror}") from error
    except UnicodeError as error:
        raise SettingsError(f"{name} is not UTF-8 text.") from error


def load_yaml(path: Path, wanted: type[T], name: str = "The file") -> T:
    """The file's content as a `wanted`. Messages call that value, or an item of it, `name`."""
    text = _PASTED_SPACES.sub(lambda gap: " " * len(gap[0]), read_text(path))
    try:
        root = yaml.compose(text, yaml.SafeLoader) or _NOTHING
        return cast("T", _Reader().value(root, inspect.type_info(wanted), name))
    except _MistakeError as error:
        raise SettingsError(f"{path}, line {error.line}: {error}") from error
    except yaml.MarkedYAMLError as error:
        raise SettingsError(f"{path}, {_explain(error)}") from error
    except yaml.YAMLError as error:
        raise SettingsError(f"{path} is not plain text: {str(error).splitlines()[0]}") from error
    except RecursionError as error:
        raise SettingsError(f"{path} is nested too deeply.") from error


def _explain(error: yaml.MarkedYAMLError) -> str:
    line = error.problem_mark.line + 1 if error.problem_mark else 1
    start = error.context_mark.line + 1 if error.context_mark else line
    context = f" ({error.context} from line {start})" if start != line else ""
    advice = (
        "Indent with spaces, not tabs."
        if "'\\t'" in str(error.problem)
        else "Check the indentation, and put text with punctuation in single quotes."
    )
    return f"line {line}: not valid YAML: {error.problem}{context}. {advice}"


class _Reader:
    def __init__(self) -> None:
        self._values = 0

    def value(self, node: Node, wanted: inspect.Type, name: str) -> object:
        self._count(node)
        if isinstance(wanted, inspect.Metadata):
            value = self.value(node, wanted.type, name)
            if check := (wanted.extra or {}).get("check"):
                with _blaming(node, name):
                    check(value)
            return value
        if isinstance(wanted, inspect.UnionType):
            return self._one_of(node, wanted, name)
        if isinstance(wanted, inspect.StructType):
            return self._struct(node, wanted, name)
        if isinstance(wanted, inspect.CollectionType):
            return self._items(node, wanted, name)
        if isinstance(wanted, inspect.DictType):
            return {
                self.value(key, wanted.key_type, name): self.value(item, wanted.value_type, text)
                for text, (key, item) in self._pairs(node, name).items()
                if not _is_empty(item)
            }
        return _scalar(node, wanted, name)

    def _one_of(self, node: Node, wanted: inspect.UnionType, name: str) -> object:
        if wanted.includes_none and _is_empty(node):
            return None
        options = [option for option in wanted.types if not isinstance(option, inspect.NoneType)]
        fitting = (option for option in options if isinstance(node, _node_for(option)))
        return self.value(node, next(fitting, options[0]), name)

    def _struct(self, node: Node, wanted: inspect.StructType, name: str) -> object:
        fields = {field.encode_name: field for field in wanted.fields}
        if isinstance(node, ScalarNode) and not _is_empty(node) and (short := _shorthand(wanted)):
            node = _mapping(node, {short[0]: node})
        values: dict[str, object] = {}
        for text, (key, item) in self._pairs(node, name).items():
            if text not in fields:
                raise _MistakeError(key, f"unknown key {text!r}. {_suggest(text, fields)}")
            if not _is_empty(item) or getattr(fields[text].type, "min_length", None):
                values[fields[text].name] = self.value(item, fields[text].type, text)
        for text, field in fields.items():
            if field.required and field.name not in values:
                raise _MistakeError(node, f"{name} needs a value for {text!r}.")
        with _blaming(node, name):
            return wanted.cls(**values)

    def _items(self, node: Node, whole: inspect.CollectionType, name: str) -> tuple[object, ...]:
        if isinstance(node, ScalarNode) and not node.style and _NAMES.fullmatch(node.value):
            words = node.value.replace(",", " ").split()
            node = SequenceNode("", [ScalarNode("", word, node.start_mark) for word in words])
        items, wanted = [], whole.item_type
        for item in node.value if isinstance(node, SequenceNode) else [node]:
            if not _is_empty(item):
                items += [self.value(one, wanted, name) for one in self._unfold(item, wanted, name)]
        if whole.min_length and not items:
            raise _MistakeError(node, f"{name} is empty. Give it a value, or delete the key.")
        return tuple(items)

    def _unfold(self, node: Node, wanted: inspect.Type, name: str) -> list[Node]:
        """`{eager: Eager mode}` as `[{name: eager, title: Eager mode}]`."""
        short = _shorthand(wanted)
        if not short or not isinstance(node, MappingNode):
            return [node]
        pairs = self._pairs(node, name)
        fields = cast("inspect.StructType", wanted).cls.__struct_fields__
        if pairs.keys() & set(fields) or difflib.get_close_matches(short[0], pairs, cutoff=0.75):
            return [node]  # written in full, perhaps with a slip
        return [
            _mapping(key, {short[0]: key}, *item.value)
            if isinstance(item, MappingNode)
            else _mapping(key, {short[0]: key, short[1]: item})
            for key, item in pairs.values()
        ]

    def _pairs(self, node: Node, name: str) -> dict[str, tuple[Node, Node]]:
        if _is_empty(node):
            return {}
        if not isinstance(node, MappingNode):
            raise _MistakeError(
                node, f"{name} must hold `key: value` lines, not {_describe(node)}."
            )
        merged: dict[str, tuple[Node, Node]] = {}
        pairs: dict[str, tuple[Node, Node]] = {}
        for key, item in node.value:
            self._count(key)
            if key.tag == _MERGE:
                for other in item.value if isinstance(item, SequenceNode) else [item]:
                    merged = self._pairs(other, "<<") | merged
            elif not isinstance(key, ScalarNode):
                raise _MistakeError(key, f"a key must be text, not {_describe(key)}.")
            elif key.value in pairs:
                first = pairs[key.value][0].start_mark.line + 1
                raise _MistakeError(key, f"{key.value!r} is already set on line {first}.")
            else:
                pairs[key.value] = key, item
        return merged | pairs

    def _count(self, node: Node) -> None:
        self._values += 1
        if self._values > _MOST_VALUES:
            raise _MistakeError(node, f"the file stands for more than {_MOST_VALUES:,} values.")


def _scalar(node: Node, wanted: inspect.Type, name: str) -> object:
    if not isinstance(node, ScalarNode):
        advice = " Quote text that starts with a bracket or holds a colon."
        raise _MistakeError(node, f"{name} must be one value, not {_describe(node)}.{advice}")
    text: str = node.value
    word = text.strip().lower()
    with _blaming(node, name):
        match wanted:
            case inspect.StrType(min_length=least):
                if least and not word:
                    raise ValueError("it is empty. Put text that starts with # in quotes.")
                text.encode()  # an escape can spell half of a character
                return text
            case inspect.LiteralType(values=choices):
                return _choice(text, {str(choice): choice for choice in choices})
            case inspect.BoolType():
                return _choice(text, SafeConstructor.bool_values)
            case inspect.DateType():
                return parse_date(text)
            case inspect.FloatType(ge=least):
                return _number(text, least or 0)
            case inspect.IntType(ge=least):
                return _whole_number(text, least or 0)
    raise TypeError(f"YAML cannot be read as {wanted}")


def _number(text: str, least: float) -> float:
    with suppress(ValueError):
        if least <= float(text) < inf:
            return float(text)
    raise ValueError(f"{text!r} is not a number from {least} up, such as 0.5 or 1e-4.")


def _whole_number(text: str, least: int) -> int:
    digits = text.strip().removesuffix(".0")
    if not digits.isdecimal() or float(digits) < least:
        raise ValueError(f"{text!r} is not a whole number from {least} up.")
    return int(digits)


def _choice(text: str, choices: dict[Any, T]) -> T:
    if text.strip().lower() not in choices:
        raise ValueError(f"{text!r} is not one of {', '.join(choices)}.")
    return choices[text.strip().lower()]


def _suggest(text: str, fields: Mapping[str, inspect.Field]) -> str:
    """The nearest key, which may be one level further in."""
    hints = {
        spelling: f"{inner.encode_name!r}, indented under {key!r}"
        for key, field in fields.items()
        for inner in getattr(field.type, "fields", ())
        for spelling in (inner.encode_name, f"{key}.{inner.encode_name}")
    } | {key: repr(key) for key in fields}
    if near := difflib.get_close_matches(text.lower(), hints, n=1, cutoff=0.55):
        return f"Did you mean {hints[near[0]]}?"
    return f"The keys here are {', '.join(fields)}."


@contextmanager
def _blaming(node: Node, name: str) -> Iterator[None]:
    """Turn a ValueError into a mistake at the node's line."""
    try:
        yield
    except ValueError as error:
        raise _MistakeError(node, f"{name}: {error}") from error


def _shorthand(wanted: inspect.Type) -> tuple[str, ...]:
    return getattr(wanted.cls, "shorthand", ()) if isinstance(wanted, inspect.StructType) else ()


def _mapping(at: Node, items: dict[str, Node], *more: tuple[Node, Node]) -> MappingNode:
    pairs = [(ScalarNode("", key, at.start_mark), item) for key, item in items.items()]
    return MappingNode("", [*pairs, *more], at.start_mark)


def _node_for(wanted: inspect.Type) -> type[Node]:
    """The kind of YAML node in which a type is written in full."""
    if isinstance(wanted, inspect.Metadata):
        return _node_for(wanted.type)
    if isinstance(wanted, inspect.StructType | inspect.DictType):
        return MappingNode
    return SequenceNode if isinstance(wanted, inspect.CollectionType) else ScalarNode


def _is_empty(node: Node) -> bool:
    return node.tag == _NOTHING.tag


def _describe(node: Node) -> str:
    if isinstance(node, ScalarNode):
        return repr(node.value[:60])
    return "a list" if isinstance(node, SequenceNode) else "a mapping"
