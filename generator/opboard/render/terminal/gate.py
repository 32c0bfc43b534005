"""The gate's decision, and its reasons, for a terminal."""

from collections.abc import Iterator
from shlex import quote

from opboard.analyse.gate.decision import Accounts
from opboard.render.terminal import printable
from opboard.render.terminal.blocks import (
    MOST_EACH,
    failure_lines,
    join_blocks,
    more,
    problem_lines,
)
from opboard.render.text.gate import objections
from opboard.render.text.phrases import plural
from opboard.render.text.verdict import verdict
from opboard.settings import Settings


def gate_text(accounts: Accounts, settings: Settings) -> str:
    head = accounts.head
    waived = [problem for problem in head.problems if problem not in accounts.problems]
    blocks = [
        [printable(verdict(head))],
        list(problem_lines("Incomplete", accounts.problems)),
        list(problem_lines("Allowed by name", waived)),
        list(failure_lines("New failures", accounts.tests("new"), head, settings)),
        list(_job_lines(accounts)),
        list(_excuses(accounts)),
        list(_decision(accounts)),
    ]
    return join_blocks(blocks)


def _job_lines(accounts: Accounts) -> Iterator[str]:
    if accounts.new_jobs:
        yield f"Failed jobs ({len(accounts.new_jobs):,}):"
    for cause, jobs in accounts.jobs_by_cause(accounts.new_jobs):
        title = printable(accounts.head.causes[cause].title) if cause else "no message"
        yield f"  {plural(len(jobs), 'job')}: {title}"
        yield from (f"    {printable(job.name)}" for job in jobs[:MOST_EACH])
        yield from more(len(jobs) - MOST_EACH, "    ")


def _excuses(accounts: Accounts) -> Iterator[str]:
    sizes = {
        "known": len(accounts.tests("known")),
        "failing the same way in the base": len(accounts.tests("base")) + len(accounts.base_jobs),
        "flaky": len(accounts.tests("flaky")),
    }
    if any(sizes.values()):
        yield f"Accounted for: {', '.join(f'{n:,} {words}' for words, n in sizes.items() if n)}."
    comparison = accounts.comparison
    absent = {
        "missing since the base": len(comparison.tests("missing")) if comparison else 0,
        "newly skipped or expected to fail": len(accounts.newly_skipped),
        "silenced": len(comparison.tests("silenced")) if comparison else 0,
        "deselected as known failures": accounts.deselected,
    }
    if any(absent.values()):
        yield f"Not run: {', '.join(f'{n:,} {words}' for words, n in absent.items() if n)}."


def _decision(accounts: Accounts) -> Iterator[str]:
    if not accounts.passes():
        yield f"The gate fails: {objections(accounts)}."
    elif unaccounted := accounts.unaccounted():
        allowed = accounts.allowance.failures
        yield f"The gate passes: {plural(unaccounted, 'new failure')}, of {allowed:,} allowed."
    else:
        yield "The gate passes: no new failures."
    if suites := sorted({problem.suite for problem in accounts.problems} - {""}):
        option = printable(f"--allow-missing {quote(suites[0])}")
        yield f"A suite that is missing or failed to load passes only if named, as with {option}."
