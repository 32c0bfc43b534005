"""The gate's decision, in words."""

from collections.abc import Mapping
from typing import Any

from opboard.analyse.gate.accounts import Note
from opboard.analyse.gate.decision import Decision
from opboard.records import Job
from opboard.render.text.phrases import listing, plural

NOTES: dict[Note, str] = {
    "may-be-a-stop": "its report ends with it, as after pytest -x; add the log to show otherwise",
    "known-expired": "its known-failure entry has expired",
    "known-worse": "known, but with a far smaller error",
    "known-other-cause": "known, but with another cause",
    "flaky-other-cause": "flaky, but failing in a new way",
    "flaky-too-long": "flaky, but failing more often in a row than chance explains",
    "flaky-in-step": "flaky, but in step with more tests than chance explains",
    "base-fallout": "was only fallout on the base",
    "base-other-cause": "fails on the base with another cause",
    "base-worse": "fails on the base with a far smaller error",
}


def note_on(test: Mapping[str, Any]) -> str:
    """What to say beside a failure: that it is fallout, or why its excuse does not hold."""
    if test["victim"]:
        return "fallout"
    return NOTES[test["note"]] if test.get("note") else ""


def describe_job(job: Job) -> str:
    """The job's name, and its failed steps where they are known."""
    return f"{job.name}, at {listing(job.failed_steps)}" if job.failed_steps else job.name


def objections(decision: Decision) -> str:
    """Why the gate fails, as clauses between semicolons."""
    allowed = decision.allowed.failures
    sizes = {"new failure": decision.tests("new").height, "failed job": len(decision.new_jobs)}
    new = " and ".join(plural(size, noun) for noun, size in sizes.items() if size)
    clauses = {
        "incomplete": "the run is incomplete",
        "no-results": "no test passed or failed" if decision.head.counts.xfailed else "no test ran",
        "failures": f"{new}, more than the {allowed:,} allowed" if allowed else new,
    }
    return "; ".join(clauses[objection] for objection in decision.objections())
