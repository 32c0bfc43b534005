"""The tests of a run that someone asked to see."""

import difflib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import polars as pl

from opboard.analyse.counting import IS_FAILING, count
from opboard.analyse.ids import dtype_column
from opboard.analyse.known.matching import op_as_in_ids
from opboard.analyse.model import Run
from opboard.errors import SettingsError
from opboard.records import STATUSES, Problem
from opboard.render.text.worded import worded

_BY_STATUS = {str(status): pl.col("status") == status for status in STATUSES} | {
    "failing": IS_FAILING,
    "retried": pl.col("flaky"),
    "flaky": pl.col("flaky"),  # as the JSON key is called
}


@dataclass(frozen=True)
class Selection:
    """A run at three widths, as a verdict needs all of it and a rate needs every status."""

    run: Run
    scope: Run  # narrowed by backend, op and dtype
    shown: Run  # and then by status
    is_filtered: bool = False

    @property
    def problems(self) -> tuple[Problem, ...]:
        """The problems for an export, with one more if a filter left out some statuses."""
        if self.shown.counts.tests == self.scope.counts.tests:
            return worded(self.run.problems)
        return worded(
            (*self.run.problems, Problem(code="failures-only", reason="export", source=""))
        )


def select(
    run: Run,
    *,
    backends: Sequence[str] = (),
    ops: Sequence[str] = (),
    dtypes: Sequence[str] = (),
    statuses: Sequence[str] = (),
) -> Selection:
    """The run, narrowed to the tests that match one value of every filter that has any."""
    filters = [
        _one_of(run.tests[column], wanted, noun, spell)
        for column, wanted, noun, spell in (
            ("backend", backends, "backend", str),
            ("op", ops, "op", op_as_in_ids),
            ("dtype_column", dtypes, "dtype", _dtype),
        )
        if wanted
    ]
    scope = _narrowed(run, pl.all_horizontal(filters)) if filters else run
    shown = _narrowed(scope, pl.any_horizontal(map(_has_status, statuses))) if statuses else scope
    return Selection(run, scope, shown, is_filtered=bool(filters or statuses))


def unsplit_names(tests: pl.DataFrame) -> pl.Series:
    """The names of the tests in which no rule found an op."""
    return tests["name"].filter(tests["op"].is_null())


def _narrowed(run: Run, keep: pl.Expr) -> Run:
    tests = run.tests.filter(keep)
    backends = tuple(filter(set(tests["backend"].unique()).__contains__, run.backends))
    return replace(run, tests=tests, counts=count(tests), backends=backends)


def _one_of(
    column: pl.Series, wanted: Sequence[str], noun: str, spell: Callable[[str], str]
) -> pl.Expr:
    """Whether the column has one of the `wanted` values. One that no test has is refused."""
    present = {value: spell(value) for value in column.drop_nulls().unique().sort()}
    chosen: list[str] = []
    for text in wanted:
        # The exact spelling comes first, as T and t are two ops.
        exact = spell(text)
        loose = {exact.lower(), f"nn_functional_{exact.lower()}"}
        # A test of two dtypes has both in one value.
        found = [value for value, name in present.items() if exact in {name, *name.split(",")}]
        found = found or [value for value, name in present.items() if name.lower() in loose]
        if not found:
            names = sorted({name for value in present for name in value.split(",")})
            near = difflib.get_close_matches(text, names) or names[:8]
            advice = f" It has {', '.join(map(repr, near))}." if near else ""
            raise SettingsError(f"The run has no test with the {noun} {text!r}.{advice}")
        chosen += found
    return pl.col(column.name).is_in(chosen)


def _has_status(text: str) -> pl.Expr:
    if text.lower() not in _BY_STATUS:
        raise SettingsError(f"{text!r} is not a status. Use {', '.join(_BY_STATUS)}.")
    return _BY_STATUS[text.lower()]


def _dtype(text: str) -> str:
    return dtype_column(text.lower())
