"""The shell command that runs one test again."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from shlex import quote
from typing import Any

import polars as pl

from opboard.analyse.model import DEFAULT_BACKEND
from opboard.analyse.node_ids import IS_WHOLE_SUITE, is_whole_suite, locate
from opboard.settings import Settings

_NATIVE = frozenset({".c", ".cc", ".cpp", ".cxx", ".cu", ".h", ".hpp", ".mm"})
_TOKEN = re.compile(r"""(?<!\$)\{(\w+)\}|\\.|.""", re.DOTALL)

# Tests that agree in all of these have the same `rerun_pieces`.
RERUN_GROUP = (
    pl.col("backend", "config", "suite", "classname", "file"),
    IS_WHOLE_SUITE.alias("is_whole_suite"),
    pl.col("name").str.starts_with("test").alias("is_named_test"),
)


def rerun_command(test: Mapping[str, Any], settings: Settings) -> str:
    """The command for a row of `Run.tests`; empty for a test in a language that we cannot run."""
    return quote(test["name"]).join(rerun_pieces(test, settings))


def rerun_pieces(test: Mapping[str, Any], settings: Settings) -> list[str]:
    """The command, cut wherever the test's quoted name goes."""
    file, classes = locate(test)
    node = [quote(file)] if is_whole_suite(test) else [quote("::".join([file, *classes, ""])), ""]
    values = {
        key: [quote(test.get(key) or "")] for key in ("backend", "config", "suite", "classname")
    }
    values |= {
        "name": ["", ""],
        "class": [quote(".".join(classes))],
        "file": [quote(file)],
        "node_id": node,
        "stem": [quote(PurePosixPath(file).stem)],
    }
    return _fill(_template(test, settings) or _default_template(test, file), values)


def _template(test: Mapping[str, Any], settings: Settings) -> str:
    """The user's template for the test's backend, on one line."""
    templates = (
        settings.rerun if isinstance(settings.rerun, dict) else {DEFAULT_BACKEND: settings.rerun}
    )
    templates = {backend.lower(): template for backend, template in templates.items()}
    template = templates.get(test["backend"].lower()) or templates.get(DEFAULT_BACKEND, "")
    continued = re.sub(r"(?:\s*\\|(?<=[&|;]))\s*\n\s*", " ", template.strip())
    return re.sub(r"\s*\n\s*", " && ", continued)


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
    pieces, open_quote = [""], ""
    for token in _TOKEN.finditer(re.sub(r"""(['"])(\{\w+\})\1""", r"\2", template)):
        if not token[1]:
            pieces[-1] += token[0]
            if token[0] in {"'", '"'} and open_quote in {"", token[0]}:
                open_quote = "" if open_quote else token[0]
            continue
        # A value brings its own quotes, which work only outside the template's.
        first, *rest = values[token[1]]
        pieces[-1] += open_quote + first
        pieces += rest
        pieces[-1] += open_quote
    return pieces
