"""The shell command that runs one test again."""

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from shlex import quote
from typing import Any

import polars as pl

from opboard.analyse.model import DEFAULT_BACKEND, Run, RunSummary
from opboard.analyse.node_ids import IS_WHOLE_SUITE, is_whole_suite, locate
from opboard.analyse.run.environments import environment_of
from opboard.settings import Settings

_NATIVE = frozenset({".c", ".cc", ".cpp", ".cxx", ".cu", ".h", ".hpp", ".mm"})
_TOKEN = re.compile(r"""(?<!\$)\{(\w+|(?:\w+=)?env\.[^{}]+)\}|\\.|.""", re.DOTALL)
_QUOTED_PLACEHOLDER = re.compile(r"""(['"])(\{(?:\w+|env\.[^{}]+)\})\1""")
_LEADING_VARIABLES = re.compile(r"(?:^|(?<=[&;(]))\s*(?:\w+=\S* +)+")
_RECORDED_VARIABLE = re.compile(r"(?<!\S)(\w+=)\{(env\.[^{}]+)\}(?= )")

# Tests that agree in all of these have the same `rerun_pieces`.
RERUN_GROUP = (
    pl.col("backend", "config", "suite", "classname", "file"),
    IS_WHOLE_SUITE.alias("is_whole_suite"),
    pl.col("name").str.starts_with("test").alias("is_named_test"),
)


def rerun_command(test: Mapping[str, Any], settings: Settings, run: Run | RunSummary) -> str:
    """The command for a row of the run's tests; empty for a test that we cannot run."""
    return join_pieces(
        rerun_pieces(test, settings), test, recorded_slots(settings, run, test["backend"])
    )


def rerun_pieces(test: Mapping[str, Any], settings: Settings) -> list[str]:
    """The command as text and slots in turn. A slot is `name`, or one of `recorded_slots`."""
    file, classes = locate(test)
    inside = [quote("::".join([file, *classes, ""])), "name", ""]
    values = {
        key: [quote(test.get(key) or "")] for key in ("backend", "config", "suite", "classname")
    }
    values |= {
        "name": ["", "name", ""],
        "class": [quote(".".join(classes))],
        "file": [quote(file)],
        "node_id": [quote(file)] if is_whole_suite(test) else inside,
        "stem": [quote(PurePosixPath(file).stem)],
    }
    return _fill(_template(test["backend"], settings) or _default_template(test, file), values)


def recorded_slots(settings: Settings, run: Run | RunSummary, backend: str) -> dict[str, str]:
    """The quoted text of each `{env.KEY}` in the backend's template, as the run recorded it.

    A variable that the run did not record stays unset, as an empty one may mean something else.
    """
    recorded, slots = environment_of(run, backend), {}
    for slot in _TOKEN.findall(_template(backend, settings)):
        if parts := re.fullmatch(r"(\w+=|)env\.(.+)", slot):
            variable, key = parts.groups()
            is_unset = variable and key not in recorded
            slots[slot] = "" if is_unset else variable + quote(recorded.get(key, ""))
    return slots


def join_pieces(pieces: Sequence[str], test: Mapping[str, Any], slots: Mapping[str, str]) -> str:
    """The command that `rerun_pieces` make with this test's name and these slots."""
    texts = {**slots, "name": quote(test["name"])}
    return "".join(texts[p] if index % 2 else p for index, p in enumerate(pieces)).strip()


def _template(backend: str, settings: Settings) -> str:
    """The user's template for the backend, on one line, with `{V=env.KEY}` for a variable."""
    templates = (
        settings.rerun if isinstance(settings.rerun, dict) else {DEFAULT_BACKEND: settings.rerun}
    )
    templates = {name.lower(): template for name, template in templates.items()}
    template = templates.get(backend.lower()) or templates.get(DEFAULT_BACKEND, "")
    continued = re.sub(r"(?:\s*\\|(?<=[&|;]))\s*\n\s*", " ", template.strip())
    line = _QUOTED_PLACEHOLDER.sub(r"\2", re.sub(r"\s*\n\s*", " && ", continued))
    return _LEADING_VARIABLES.sub(lambda all_: _RECORDED_VARIABLE.sub(r"{\1\2}", all_[0]), line)


def _default_template(test: Mapping[str, Any], file: str) -> str:
    suffix = PurePosixPath(file).suffix
    if suffix == ".py":
        return "pytest {node_id}"
    if suffix in _NATIVE:
        return "./{stem} --gtest_filter={classname}.{name}"
    if file:
        return ""
    if test["name"].startswith("test") or not test["classname"]:
        return "pytest -k {name}"
    return '"$TEST_BINARY" --gtest_filter={classname}.{name}'


def _fill(template: str, values: dict[str, list[str]]) -> list[str]:
    """The template as text and slots in turn, with the `values` put in."""
    pieces, open_quote = [""], ""
    for token in _TOKEN.finditer(template):
        if not token[1]:
            pieces[-1] += token[0]
            if token[0] in {"'", '"'} and open_quote in {"", token[0]}:
                open_quote = "" if open_quote else token[0]
            continue
        # A value brings its own quotes, which work only outside the template's.
        first, *rest = values.get(token[1], ["", token[1], ""])
        pieces[-1] += open_quote + first
        pieces += rest
        pieces[-1] += open_quote
    return pieces
