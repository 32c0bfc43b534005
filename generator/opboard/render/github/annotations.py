"""The gate's decision as annotations, which GitHub's runner reads from a job's log."""

from collections.abc import Iterator
from itertools import islice

from opboard.analyse.gate.decision import Decision
from opboard.render.github.markdown import one_line
from opboard.render.text.lines import masked_line
from opboard.render.text.problems import message

ANNOTATIONS = 10  # GitHub shows no more of one level from one step


def annotations(decision: Decision) -> Iterator[str]:
    """A warning for each problem and an error for each new failure, as many as GitHub shows."""
    for problem in decision.problems[:ANNOTATIONS]:
        yield _annotation("warning", "The run is incomplete", one_line(message(problem)))
    yield from islice(_errors(decision), ANNOTATIONS)


def _errors(decision: Decision) -> Iterator[str]:
    """An annotation for each new failure, with one test of each cause before a second of any."""
    tests = decision.tests("new")
    tests = tests.sort(tests["cause"].is_first_distinct(), descending=True, maintain_order=True)
    for test in tests.head(ANNOTATIONS).iter_rows(named=True):
        title = one_line(f"{test['name']} fails on {test['backend']}", 200)
        message = one_line(test["message"] or "The report gives no message.")
        yield _annotation("error", title, message, test["file"] or "", test["line"] or 0)
    for job in decision.new_jobs:
        yield _annotation(
            "error", one_line(f"{job.name} failed", 200), one_line(job.message or job.name)
        )


def _annotation(level: str, title: str, message: str, file: str = "", line: int = 0) -> str:
    properties = {"title": title, "file": file, "line": str(line or "") if file else ""}
    listed = ",".join(
        f"{key}={_data(value).replace(':', '%3A').replace(',', '%2C')}"
        for key, value in properties.items()
        if value
    )
    return f"::{level} {listed}::{_data(message)}"


def _data(text: str) -> str:
    return masked_line(text).replace("%", "%25")
