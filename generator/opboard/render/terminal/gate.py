"""The gate's decision, and its reasons, for a terminal and as JSON."""

from collections.abc import Iterator
from shlex import quote

import msgspec

from opboard.analyse.gate.accounts import count_accounts
from opboard.analyse.gate.decision import Decision
from opboard.problems import WHOLE_SESSION
from opboard.render.exports.json import indented, test_objects
from opboard.render.terminal.blocks import MOST_EACH, failure_lines, problem_lines
from opboard.render.terminal.layout import join_blocks, more
from opboard.render.text.gate import describe_job, objections
from opboard.render.text.lines import printable
from opboard.render.text.phrases import plural
from opboard.render.text.verdict import verdict
from opboard.render.text.worded import worded
from opboard.settings import Settings


def gate_json(decision: Decision) -> str:
    failures = decision.failures
    jobs = {"new": decision.new_jobs, "base": decision.base_jobs}
    document = {
        "passes": decision.passes(),
        "objections": decision.objections(),
        "problems": worded(decision.problems),
        "accounts": count_accounts(failures),
        "failures": test_objects(failures, "account", "note"),
        "jobs": [
            msgspec.structs.asdict(job) | {"account": account}
            for account, members in jobs.items()
            for job in members
        ],
    }
    return indented(document)


def gate_text(decision: Decision, settings: Settings) -> str:
    head = decision.head
    waived = [problem for problem in head.problems if problem not in decision.problems]
    blocks = [
        [printable(verdict(head))],
        list(problem_lines("Incomplete", decision.problems)),
        list(problem_lines("Allowed by name", waived)),
        list(failure_lines("New failures", decision.tests("new"), head, settings)),
        list(_job_lines(decision)),
        list(_excuses(decision)),
        list(_outcome(decision)),
    ]
    return join_blocks(blocks)


def _job_lines(decision: Decision) -> Iterator[str]:
    if decision.new_jobs:
        yield f"Failed jobs ({len(decision.new_jobs):,}):"
    for cause, jobs in decision.jobs_by_cause(decision.new_jobs):
        title = printable(decision.head.causes[cause].title) if cause else "no message"
        yield f"  {plural(len(jobs), 'job')}: {title}"
        yield from (f"    {printable(describe_job(job))}" for job in jobs[:MOST_EACH])
        yield from more(len(jobs) - MOST_EACH, "    ")


def _excuses(decision: Decision) -> Iterator[str]:
    """The lines that count the excused failures, and the tests that did not run."""
    sizes = {
        "known": len(decision.tests("known")),
        "failing the same way in the base": len(decision.tests("base")) + len(decision.base_jobs),
        "flaky": len(decision.tests("flaky")),
    }
    if any(sizes.values()):
        yield f"Accounted for: {', '.join(f'{n:,} {words}' for words, n in sizes.items() if n)}."
    comparison = decision.comparison
    absent = {
        "missing since the base": len(comparison.tests("missing")) if comparison else 0,
        "newly skipped or expected to fail": len(decision.newly_skipped),
        "silenced": len(comparison.tests("silenced")) if comparison else 0,
        "deselected as known failures": decision.deselected,
    }
    if any(absent.values()):
        yield f"Not run: {', '.join(f'{n:,} {words}' for words, n in absent.items() if n)}."


def _outcome(decision: Decision) -> Iterator[str]:
    if not decision.passes():
        yield f"The gate fails: {objections(decision)}."
    elif new := decision.new_count():
        allowed = decision.allowed.failures
        yield f"The gate passes: {plural(new, 'new failure')}, of {allowed:,} allowed."
    else:
        yield "The gate passes: no new failures."
    if suites := sorted({p.suite for p in decision.problems if p.reason != WHOLE_SESSION} - {""}):
        option = printable(f"--allow-missing {quote(suites[0])}")
        yield f"A suite that is missing or failed to load passes only if named, as with {option}."
