"""The lists of problems and failures that several commands print."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import polars as pl

from opboard.analyse.model import Run
from opboard.analyse.node_ids import dotted_name
from opboard.records import Problem
from opboard.render.failures import by_cause, sizes_in, where
from opboard.render.rerun import rerun_command
from opboard.render.terminal.layout import more
from opboard.render.text.gate import note_on
from opboard.render.text.lines import is_safe_as_is, printable
from opboard.render.text.mismatches import labelled_error
from opboard.render.text.phrases import plural
from opboard.render.text.problems import message
from opboard.render.text.troubleshooting import explain_command
from opboard.settings import Settings

MOST_EACH = 10
_MOST_CAUSES = 30
_MOST_PROBLEMS = 100


def problem_lines(title: str, problems: Sequence[Problem]) -> Iterator[str]:
    """The problems under a title, and the command that explains them; nothing if none."""
    if not problems:
        return
    yield f"{title}:"
    for problem in problems[:_MOST_PROBLEMS]:
        yield f"  {printable(message(problem))}"
    yield from more(len(problems) - _MOST_PROBLEMS, "  ")
    yield f"  What to do: {explain_command(problems)}"


def failure_lines(title: str, tests: pl.DataFrame, run: Run, settings: Settings) -> Iterator[str]:
    """Failures by cause, the largest first, each cause with the command for its first test."""
    if tests.is_empty():
        return
    yield f"{title} ({len(tests):,}):"
    groups = by_cause(tests, _MOST_CAUSES)
    for cause, size, members in groups:
        if members is None:
            break
        yield f"  {plural(size, 'test')}: {printable(run.causes[cause].title)}  [{cause}]"
        if size > 1 and (sizes := sizes_in(members)):
            yield f"    Of these, {printable(sizes)}."
        rows = members.head(MOST_EACH).to_dicts()
        yield from (f"    {line_of(test)}" for test in rows)
        yield from more(size - MOST_EACH, "    ")
        if (command := rerun_command(rows[0], settings, run)) and is_safe_as_is(command):
            yield f"    Rerun: {command}"
    if rest := [size for _, size, _ in groups[_MOST_CAUSES:]]:
        yield f"  … and {plural(sum(rest), 'test')} with {plural(len(rest), 'other cause')}"


def line_of(test: Mapping[str, Any], note: str = "") -> str:
    """One test as a line, with its error's size and its note."""
    note = note_on(test) or note
    line = ": ".join(filter(None, (where(test), dotted_name(test))))
    error = labelled_error(test["mismatch"]) if test["size"] else ""
    notes = "; ".join(filter(None, (error, note)))
    return printable(f"{line} ({notes})" if notes else line)
