"""Find the tests that entries cover, by their ids alone."""

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache

import polars as pl
from msgspec.structs import replace

from opboard.analyse.ids import dtype_column
from opboard.analyse.known.entry import WILDCARD, Entry, regex, unescape
from opboard.analyse.known.keywords import matches_any
from opboard.errors import SettingsError
from opboard.read.naming import module_of_classname, module_of_file, split_node_id


def op_as_in_ids(op: str) -> str:
    return op.removeprefix("torch.").removeprefix("aten::").replace(".", "_")


_SUITE, _CLASS = pl.col("suite"), pl.col("classname")
_IS_FUNCTION = _CLASS.eq(_SUITE) & _CLASS.str.contains(r"(?:^|\.)_*[a-z][^.]*$")
# A test's id in the spelling that entries are compared in.
SPELLED = {
    "backend": pl.col("backend").str.to_lowercase(),
    "config": pl.col("config").str.to_lowercase(),
    "suite": pl.col("suite"),
    "classname": pl.when(_IS_FUNCTION)
    .then(pl.lit(""))
    .otherwise(_CLASS.str.strip_prefix(_SUITE + ".")),
    "check": pl.col("check"),
    "op": pl.col("op").str.replace_all(".", "_", literal=True),
    "dtype": pl.col("dtype_column"),
    "name": pl.col("name"),
}
_SPELL: dict[str, Callable[[str], str]] = {
    "backend": str.lower,
    "config": str.lower,
    "suite": lambda suite: module_of_file(suite) if suite.endswith(".py") else suite,
    "check": lambda check: check.removeprefix("test_"),
    "op": op_as_in_ids,
    "dtype": dtype_column,
}
# As in pytest, a name without its parameters stands for the test with any.
_FUNCTION = pl.col("name").str.split("[").list.first()
# The names that pytest's -k looks in: folders, the file, classes and the test.
KEYWORDS = pl.concat_str(
    pl.col("suite").str.replace_all(".", " ", literal=True) + ".py",
    pl.col("classname").str.replace_all(".", " ", literal=True),
    "name",
    separator=" ",
).str.to_lowercase()

_PAIRS = pl.Schema({"entry": pl.UInt32, "row": pl.UInt32})
_MOST_COMBINATIONS = 50_000
# A name as it is pasted from a log: `a/test_b.py::TestC::test_d`, or `TestC.test_d`.
_NODE_ID = re.compile(r"[^\[\s]*\.py::")
_METHOD = re.compile(r"((?:\w+\.)*[A-Z]\w*)(?:\.|::)([\w*].*)")
_EXCEPTED = ("backend", "config", "classname", "check", "op", "dtype")
_NAMESPACES = ("nn.functional", "linalg", "fft", "special")  # that people leave off an op


def match(entries: Sequence[Entry], tests: pl.DataFrame) -> pl.DataFrame:
    """One row for each `entry` and `row` of `tests` that it covers, whatever the test's result."""
    found = [pl.DataFrame(schema=_PAIRS)]
    if not entries:
        return found[0]
    ids = with_single_dtypes(tests.select(**SPELLED).with_row_index("row"))
    present = ids["suite"].unique().to_list()
    suites_in = cache(lambda files: _suites_in(files, present))
    # Plain values are looked up in one join for all entries with the same fields.
    plain: dict[tuple[str, ...], list[tuple[object, ...]]] = defaultdict(list)
    by_file: dict[tuple[str, ...], list[tuple[int, Entry]]] = defaultdict(list)
    for index, typed in enumerate(entries):
        for entry in (typed, *taken_apart(typed)):
            values = {name: _spellings(name, given) for name, given in entry.matchers().items()}
            if values.pop("file", None):
                in_files = suites_in(entry.file)
                values["suite"] = values.get("suite", in_files) & in_files
            is_plain = not (entry.keyword or entry.exceptions or entry.has_wildcard())
            if is_plain and math.prod(map(len, values.values())) <= _MOST_COMBINATIONS:
                plain[tuple(values)] += itertools.product([index], *values.values())
            else:
                by_file[entry.file].append((index, entry))
    found += (_look_up(ids, fields, rows) for fields, rows in plain.items())
    for files, members in by_file.items():
        candidates = ids.filter(pl.col("suite").is_in(suites_in(files))) if files else ids
        if any(entry.keyword for _, entry in members):
            candidates = candidates.with_columns(keywords=KEYWORDS)
        for index, entry in members:
            covered = _filter(entry, candidates)
            found.append(covered.select(pl.lit(index, pl.UInt32).alias("entry"), "row"))
    return pl.concat(found).unique().sort("entry", "row")


def with_single_dtypes(ids: pl.DataFrame) -> pl.DataFrame:
    """`ids`, with a test of several dtypes once more for each: an entry for one of them fits it."""
    dtype = pl.col("dtype")
    several = ids.filter(dtype.str.contains(",", literal=True))
    singles = several.with_columns(dtype.str.split(",")).explode("dtype")
    return pl.concat([ids, singles]) if several.height else ids


def _look_up(
    ids: pl.DataFrame, fields: Sequence[str], rows: Sequence[tuple[object, ...]]
) -> pl.DataFrame:
    """The pairs for rows that each hold an entry's index and a value for every field."""
    schema = {"entry": pl.UInt32} | dict.fromkeys(fields, pl.String)
    wanted = pl.DataFrame(rows, schema, orient="row").unique()
    if "name" in fields:
        with_parameters = ids.filter(pl.col("name").str.contains("[", literal=True))
        ids = pl.concat([ids, with_parameters.with_columns(name=_FUNCTION)])
    return wanted.join(ids, on=fields).select(_PAIRS.names())


def taken_apart(entry: Entry) -> Iterator[Entry]:
    """Further entries for ids that were pasted whole, with file, class and name set apart."""
    owners = [(owner, entry.name) for owner in entry.classname if module_of_classname(owner)]
    if not entry.classname:
        names = defaultdict(list)
        for owner, name in map(_owner_and_name, entry.name):
            names[owner].append(name)
        owners = [(owner, tuple(group)) for owner, group in names.items() if owner]
    for owner, names_in_it in owners:
        module = module_of_classname(owner)
        own_class = owner.removeprefix(module).lstrip(".")
        part = replace(entry, classname=(own_class,), name=names_in_it)
        if module in {"", "__main__"} or entry.file or entry.suite:
            yield part
        else:
            yield replace(part, file=(module.replace(".", "/") + ".py",))


def _owner_and_name(text: str) -> tuple[str, str]:
    if _NODE_ID.match(text):
        return split_node_id(text)[1:]
    method = _METHOD.fullmatch(text)
    return (method[1], method[2]) if method else ("", text)


def is_on_backend(backend: str, names: Collection[str]) -> pl.Expr:
    """Whether a test is on the backend that the user chose among `names`, in any letter case."""
    if names and backend.lower() not in map(str.lower, names):
        raise SettingsError(f"There is no backend {backend}, only {', '.join(sorted(names))}.")
    return SPELLED["backend"] == backend.lower()


def has_suite(entry: Entry, tests: pl.DataFrame) -> bool:
    """Whether some test is in a suite or file that the entry is for."""
    suites = tests.filter(_fits("suite", entry.suite))["suite"] if entry.suite else tests["suite"]
    return bool(_suites_in(entry.file, suites.unique().to_list()) if entry.file else len(suites))


def _spellings(field: str, patterns: Iterable[str]) -> set[str]:
    """Values as they were typed, and as ids spell them."""
    typed = set(map(unescape, patterns))
    return typed | {_SPELL.get(field, str)(value) or value for value in typed}


def _suites_in(files: Sequence[str], present: Sequence[str]) -> set[str]:
    """The suites of these files, which a list and a report may name from different folders."""
    suites: set[str] = set()
    for module in ("." + module_of_file(file).lstrip(".") for file in files):
        ending = re.compile(f"{regex(module)}$")
        fitting = [suite for suite in present if ending.search(f".{suite}")]
        suites.update(fitting or (suite for suite in present if module.endswith(f".{suite}")))
    return suites


def _filter(entry: Entry, ids: pl.DataFrame) -> pl.DataFrame:
    for field, patterns in entry.matchers().items():
        if field == "keyword":
            ids = ids.filter(matches_any(patterns, pl.col("keywords")))
        elif field not in {"file", "dtype"}:
            ids = ids.filter(_fits(field, patterns))
    if entry.exceptions:  # before the dtype, so that an exception sees all of a test's dtypes
        ids = ids.remove(_is_excepted(entry.exceptions).any().over("row"))
    return ids.filter(_fits("dtype", entry.dtype)) if entry.dtype else ids


def _is_excepted(exceptions: Sequence[str]) -> pl.Expr:
    """Whether an exception names the test, in any field and any spelling.

    An exception that missed its test would excuse it.
    """
    names = [*exceptions, *(_owner_and_name(name)[1] for name in exceptions)]
    words = [*exceptions]
    words += [word for text in exceptions if "[" not in text for word in text.split()]
    words += [word.lower() for word in words if word.isupper() and len(word) > 2]
    in_full = [f"{space}.{word}" for space in _NAMESPACES for word in words]
    parts = (_fits("op", in_full), *(_fits(field, words) for field in _EXCEPTED))
    return pl.any_horizontal(_fits("name", names), *parts)


def _fits(field: str, patterns: Sequence[str]) -> pl.Expr:
    """Whether the field matches one of the patterns."""
    wild = [pattern for pattern in patterns if WILDCARD.search(pattern)]
    exact = list(_spellings(field, set(patterns).difference(wild)))
    if field in {"backend", "config", "op", "suite", "check"}:
        wild = [_SPELL[field](pattern) for pattern in wild]
    column = pl.col(field)
    is_named = column.is_in(exact) | (_FUNCTION.is_in(exact) if field == "name" else False)
    return pl.any_horizontal(is_named, *(column.str.contains(f"(?s)^{regex(p)}$") for p in wild))
