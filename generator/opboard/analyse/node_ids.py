"""Where pytest finds a test."""

import re
from collections.abc import Mapping
from typing import Any

import polars as pl

from opboard.read.naming import module_of_classname, module_of_file

_FIXTURE = r"^(?:setUp|tearDown)(?:Class|Module)\b"
# `test_add` in `test_add.py` is named as its module too, but has that module as its class.
_NO_CLASS = r"^$|^unittest\.loader\b"

IS_WHOLE_SUITE = pl.col("name").str.contains(_FIXTURE) | (
    (pl.col("name") == pl.col("suite")) & pl.col("classname").str.contains(_NO_CLASS)
)
_XDIST_GROUP = r"^([Tt]est.*)@[^\s@\])]+$"
_GOES_ON_AFTER_BRACKET = r"^(.*\](?:[_,:)}]|[^\[\]]*@)[^\[\]]*)\]$"


def with_own_names(rows: pl.DataFrame) -> pl.DataFrame:
    """The rows without what pytest adds to the names of tests.

    Since 9.2 its XML ends a name that holds `[` with `]`, as in `test_pad_[0, 1]_int8]`. xdist's
    `--dist loadgroup` adds `@group`; but an ending that tells apart two tests is no group.
    """
    name = pl.col("name")
    opened, closed = (name.str.count_matches(bracket, literal=True) for bracket in "[]")
    if rows["name"].str.contains(r"\][^\[\]]+\]$").any():
        mended = pl.when(closed > opened).then(name.str.extract(_GOES_ON_AFTER_BRACKET))
        rows = rows.with_columns(name=mended.fill_null(name))
    if rows["name"].str.contains("@", literal=True).any():
        bare = name.str.extract(_XDIST_GROUP).fill_null(name)
        is_group = (closed >= opened) & (name.n_unique().over("source", "classname", bare) == 1)
        rows = rows.with_columns(name=pl.when(is_group).then(bare).otherwise(name))
    return rows


def dotted_name(test: Mapping[str, Any]) -> str:
    return ".".join(filter(None, (test["classname"], test["name"])))


def node_id(test: Mapping[str, Any]) -> str:
    """The id under which pytest knows a test. It starts with `::` if the file is unknown."""
    file, classes = locate(test)
    return file if is_whole_suite(test) else "::".join([file, *classes, test["name"]])


def plain_id(test: Mapping[str, Any]) -> str:
    """The `node_id`, or the class and name where the file is unknown."""
    id_ = node_id(test)
    return dotted_name(test) if id_.startswith("::") else id_


def node_ids(tests: pl.DataFrame) -> pl.Series:
    """The `node_id` of each row, of which none may stand for a whole suite."""
    place = ["suite", "classname", "file"]
    places = tests.select(place).unique()
    starts = [node_id(row | {"name": "_"})[:-1] for row in places.iter_rows(named=True)]
    places = places.with_columns(start=pl.Series(starts, dtype=pl.String))
    found = tests.select(place).join(places, place, nulls_equal=True, maintain_order="left")
    return (found["start"] + tests["name"]).alias("id")


def is_whole_suite(test: Mapping[str, Any]) -> bool:
    """Whether this result stands for a module or class that failed outside any test."""
    is_module = test["name"] == test["suite"] and re.match(_NO_CLASS, test["classname"])
    return bool(is_module or re.match(_FIXTURE, test["name"]))


def locate(test: Mapping[str, Any]) -> tuple[str, list[str]]:
    """The test's file, or nothing, and the classes around the test."""
    suite, classname = test["suite"], test["classname"]
    file = (test.get("file") or "").replace("\\", "/")
    module = suite if is_whole_suite(test) else module_of_classname(classname)
    classes = [part for part in classname.removeprefix(module).split(".") if part]
    if module in {"", "__main__"}:
        module = "" if suite in {classname, "__main__"} else module_of_classname(suite)
    # An inherited or decorated test is reported with the file that defines it, not its own.
    is_elsewhere = file.endswith(".py") and module and not module_of_file(file).endswith(module)
    if is_elsewhere or not file:
        file = module and module.replace(".", "/") + ".py"
    return f"./{file}" if file.startswith(("-", "@")) else file, classes
