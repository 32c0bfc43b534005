"""A comparison of two runs, for a terminal and as JSON."""

from collections.abc import Iterator
from typing import Any

from opboard.analyse.model import CHANGES, Change, Comparison, Run
from opboard.render.exports.json import cause_object, finding_objects, indented, test_objects
from opboard.render.terminal.blocks import MOST_EACH, failure_lines, line_of, problem_lines
from opboard.render.terminal.layout import join_blocks, more
from opboard.render.text.findings import with_error
from opboard.render.text.lines import printable
from opboard.render.text.verdict import verdict
from opboard.render.text.worded import worded
from opboard.render.text.wording import rate_reasons, setting
from opboard.settings import Settings

_TITLES: dict[Change, str] = {
    "broke": "Broke",
    "worse": "Still failing, with a far worse error",
    "different": "Still failing, with a different error",
    "flaky": "Flaked",
    "fixed": "Fixed",
    "silenced": "Silenced",
    "missing": "Missing",
    "added": "Added",
    "slower": "Markedly slower",
}


def diff_json(base: Run, comparison: Comparison) -> str:
    head = comparison.head
    document: dict[str, object] = {
        "complete": head.complete and base.complete,
        "problems": worded(head.problems),
        "base": _run_object(base),
        "head": _run_object(head),
        "findings": finding_objects(comparison.findings),
        "environment": comparison.environment,
        "rate_move": comparison.rate_move,
        "causes": list(map(cause_object, (base.causes | head.causes).values())),
        **{
            str(change): test_objects(comparison.tests(change), "old_status", "old_cause")
            for change in CHANGES
        },
    }
    return indented(document)


def diff_table(base: Run, comparison: Comparison, settings: Settings) -> str:
    head = comparison.head
    sizes = [f"{len(comparison.tests(change)):,} {change}" for change in CHANGES]
    findings = [
        f"  {number}. {printable(with_error(finding))}"
        for number, finding in enumerate(comparison.findings, 1)
    ]
    environment = [
        "  " + printable(f"{setting(change)}: {change.old or '(none)'} -> {change.new or '(none)'}")
        for change in comparison.environment
    ]
    moves = [f"{why.lower()} {points}" for why, points in rate_reasons(comparison.rate_move)]
    blocks = [
        [f"Base: {printable(verdict(base))}", f"Head: {printable(verdict(head))}"],
        list(problem_lines("The base is incomplete", base.problems)),
        list(problem_lines("The head is incomplete", head.problems)),
        findings and ["Findings:", *findings],
        environment and ["Environment:", *environment],
        *(list(_change_lines(comparison, change, settings)) for change in _TITLES),
        [f"Changes: {', '.join(sizes)}.", *(moves and [f"Pass rate: {', '.join(moves)}."])],
    ]
    return join_blocks(blocks)


def _run_object(run: Run) -> dict[str, Any]:
    return {
        "run": run.info,
        "complete": run.complete,
        "problems": worded(run.problems),
        "counts": run.counts,
    }


def _change_lines(comparison: Comparison, change: Change, settings: Settings) -> Iterator[str]:
    tests = comparison.tests(change)
    if change in {"broke", "worse", "different", "flaky"}:
        yield from failure_lines(_TITLES[change], tests, comparison.head, settings)
    elif len(tests):
        yield f"{_TITLES[change]} ({len(tests):,}):"
        # A new test that fails matters most.
        first = tests.sort(tests["cause"].is_null(), maintain_order=True).head(MOST_EACH)
        for test in first.iter_rows(named=True):
            yield "  " + line_of(test, test["status"] if change == "added" else "")
        yield from more(len(tests) - MOST_EACH, "  ")
