"""Read and edit `known-failures.yml`.

An edit changes only the characters that it must, so comments and layout stay as they were typed.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import UTC, date, datetime
from pathlib import Path
from typing import cast

import msgspec
import yaml

from opboard.analyse.known import Entry
from opboard.analyse.known.staleness import listed_field
from opboard.errors import SettingsError
from opboard.load.known.editing import line_end_of, read_exactly, replacing
from opboard.settings import Settings
from opboard.settings.yaml_file import load_yaml
from opboard.watched import watch

_HEADING = "# Failures that `opboard gate` accepts. See `opboard known --help`.\n"


def today() -> date:
    return datetime.now(UTC).date()


def load_known(settings: Settings) -> tuple[Entry, ...]:
    """The entries of the file; none if there is no file."""
    path = watch(Path(settings.known_failures))
    return load_yaml(path, tuple[Entry, ...], "This entry") if path.exists() else ()


def add_entries(settings: Settings, entries: Sequence[Entry]) -> None:
    path, before = Path(settings.known_failures), load_known(settings)
    text = read_exactly(path) if path.exists() else _HEADING
    ending = line_end_of(text)
    root = _compose(text, path)
    if root and not before:  # an empty list, as `[]`
        text = text[: root.start_mark.index] + text[root.end_mark.index :]
    indent = " " * root.start_mark.column if root and before else ""
    added = "".join(
        ending + "".join(indent + line + ending for line in _dump(entry).splitlines())
        for entry in entries
    )
    _write(path, text + ("" if text.endswith("\n") else ending) + added, (*before, *entries))


def remove_entries(
    settings: Settings, whole: Collection[int], parts: Mapping[int, Collection[str]]
) -> None:
    """Remove some entries, and from others some values of their `listed_field`."""
    path, entries = Path(settings.known_failures), load_known(settings)
    text = read_exactly(path)
    root = _compose(text, path)
    if not isinstance(root, yaml.SequenceNode):
        raise _unusual(path)
    items = [item for item in root.value if isinstance(item, yaml.MappingNode)]
    spans = list(_spans(text, root, [items[index] for index in whole]))
    kept, rewritten = [], {}
    for index, (entry, item) in enumerate(zip(entries, items, strict=True)):
        if index in whole:
            continue
        field, stale = listed_field(entry), parts.get(index, ())
        left = tuple(value for value in getattr(entry, field) if value not in stale)
        for key, values in item.value:
            if not stale or key.value != field.replace("classname", "class"):
                continue
            if isinstance(values, yaml.ScalarNode):  # a list without its brackets
                rewritten[_end(values) - len(values.value), _end(values)] = ", ".join(left)
            else:
                spans += _spans(text, values, [v for v in values.value if v.value in stale])
        kept.append(msgspec.structs.replace(entry, **{field: left}))
    _write(path, _cut(text, spans, rewritten), tuple(kept))


def _compose(text: str, path: Path) -> yaml.Node | None:
    """The YAML tree of the text, which unlike loading refuses slips such as a no-break space."""
    try:
        return yaml.compose(text, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise SettingsError(
            f"{path} is unchanged: look for a tab or no-break space at or above line {line}."
        ) from None


class _Dumper(yaml.SafeDumper):
    """Spells out line ends of every kind, so that each value stays on one line."""

    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, style if value.isprintable() else '"')


def _dump(entry: Entry) -> str:
    fields = msgspec.to_builtins(entry, builtin_types=[date])
    for key, value in fields.items():
        if isinstance(value, tuple):  # alone, `a,b` would read as two values
            fields[key] = list(value) if len(value) > 1 or "," in value[0] else value[0]
    return yaml.dump([fields], Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1 << 30)


def _spans(text: str, parent: yaml.Node, items: Sequence[yaml.Node]) -> Iterator[range]:
    """Where some items of a list stand, each with its dash or its comma."""
    for item in items:
        start, end = _start(item), _end(item)
        if isinstance(parent, yaml.SequenceNode) and parent.flow_style:
            comma = re.compile(r"\s*, *").match(text, end)
            yield range(start, comma.end() if comma else end)
        else:
            yield range(_dash_before(text, start), end)


def _dash_before(text: str, start: int) -> int:
    """Where an item's dash is. Comments, with dashes of their own, may stand between the two."""
    line = text.rfind("\n", 0, start) + 1
    dash = text.find("-", line, start)
    is_comment = "#" in text[line:dash]
    return _dash_before(text, line - 1) if line and (dash < 0 or is_comment) else dash


def _start(node: yaml.Node | yaml.Token) -> int:
    return cast("yaml.Mark", node.start_mark).index


def _end(node: yaml.Node | yaml.Token) -> int:
    """Where the node's last value ends. PyYAML's own end is past the comments after a block."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return cast("yaml.Mark", node.end_mark).index


def _cut(text: str, spans: Sequence[range], rewritten: Mapping[tuple[int, int], str]) -> str:
    """`text` without the tokens in `spans`, and without the lines that this leaves empty."""
    doomed = bytearray(len(text))
    for span in spans:
        doomed[span.start : span.stop] = b"\1" * len(span)
    letters = list(text)
    for token in yaml.scan(text, yaml.SafeLoader):
        start, end = _start(token), _end(token)
        if start < end and doomed[start]:
            # NUL is not allowed in YAML, so it can stand for what is gone.
            letters[start:end] = [c if c in "\r\n" else "\0" for c in text[start:end]]
            if comment := re.match(r"[|>]\S* +(#[^\r\n]*)", text[start:end]):
                letters[start + comment.start(1) : start + comment.end(1)] = comment[1]
    for (start, end), new in rewritten.items():
        letters[start:end] = [new, *[""] * (end - start - 1)]
    marked = "".join(letters)
    marked = re.sub(r"(?m)^(?:\r?\n(?= *\0))?(?: *\0[\0 \t]*(?:\r?\n|\Z))+", "", marked)
    return re.sub(r"(?:, *)?\0[\0 ]*(?=\])|\0[\0 \t]*", "", marked)


def _write(path: Path, text: str, expected: tuple[Entry, ...]) -> None:
    """Replace the file in one step, and only if the new text reads back as intended."""
    with replacing(path) as draft:
        draft.write_bytes(text.encode())
        try:
            written = load_yaml(draft, tuple[Entry, ...])
        except SettingsError as error:
            raise _unusual(path) from error
        if written != expected:
            raise _unusual(path)


def _unusual(path: Path) -> SettingsError:
    return SettingsError(
        f"{path} is unchanged: it can be edited only as a list with a dash before each entry, "
        "without anchors on what is removed, and up to 8 MB."
    )
