"""A run as JSON."""

from collections.abc import Iterable
from typing import Any

import msgspec
import polars as pl

from opboard.analyse.findings.ranking import describe_failures
from opboard.analyse.model import Cause, Finding, Run
from opboard.render.exports.selection import Selection, unsplit_names
from opboard.render.text.verdict import verdict
from opboard.render.text.worded import worded

_FIELD = pl.col("mismatch").struct.field
_MISMATCH = pl.struct(
    *(pl.when(_FIELD(n).is_finite()).then(_FIELD(n)) for n in ("abs", "rel", "atol", "rtol")),
    share=_FIELD("differing") / _FIELD("elements"),
    size=pl.col("size").cast(pl.String),
)
FINDING_KEYS = (
    *("pattern", "summary", "count"),
    *("backend", "op", "dtype", "first_test", "cause", "family", "owners"),
)
TEST_KEYS = (
    *("backend", "config", "suite", "classname", "name"),
    *("status", "flaky", "attempts", "seconds", "message"),
    "check",
    pl.coalesce("op_in_id", "op").alias("op"),
    *("device", "dtype", "cause", "file", "line", "source"),
    pl.when(pl.col("size").is_not_null()).then(_MISMATCH).alias("mismatch"),
    "owners",
)


def test_objects(tests: pl.DataFrame, *more: str) -> list[dict[str, Any]]:
    """The published columns of each test, with `more` of them and whether it is `fallout`."""
    return test_table(tests).hstack(tests.select(*more, fallout="victim")).to_dicts()


def indented(document: object) -> str:
    """The document as JSON, with a line for each value."""
    return msgspec.json.format(msgspec.json.encode(document), indent=1).decode() + "\n"


def test_table(tests: pl.DataFrame) -> pl.DataFrame:
    """The published columns of `Run.tests`."""
    return tests.select(TEST_KEYS)


def finding_objects(findings: Iterable[Finding]) -> list[dict[str, Any]]:
    """The published fields of each finding."""
    return [
        {key: getattr(finding, key) for key in FINDING_KEYS}
        | {"sizes": {group.size: group.count for group in finding.sizes}}
        for finding in map(worded, findings)
    ]


def cause_object(cause: Cause) -> dict[str, Any]:
    """The published fields of a cause."""
    return {key: getattr(cause, key) for key in ("id", "title", "kind", "sticky", "family")}


def report(selection: Selection) -> str:
    """The run as JSON. `counts`, `causes` and `tests` follow the filters, and the rest does not."""
    run, shown = selection.run, selection.shown
    unsplit = unsplit_names(shown.tests)
    head = {
        "verdict": verdict(run),
        "complete": run.complete,
        "problems": [_in_full(problem) for problem in worded(run.problems)],
        "run": _in_full(run.info),
        "environment": dict(sorted(run.environment.items())),
        "environments": {b: dict(sorted(own.items())) for b, own in run.environments.items()},
        "counts": {key: n for key, n in _in_full(shown.counts).items() if key != "seconds"},
        "totals": run.totals,
        "findings": finding_objects(describe_failures(run)),
        "causes": _causes(shown),
        "jobs": [_in_full(job) | {"cause": run.job_causes.get(job.name)} for job in run.jobs],
        "ids_not_understood": {
            "count": len(unsplit),
            "examples": unsplit.unique(maintain_order=True)[:5].to_list(),
        },
    }
    # One test on each line, for grep; polars writes them many times faster than Python would.
    tests = test_table(shown.tests).write_ndjson().rstrip("\n").replace("\n", ",\n    ")
    opening = msgspec.json.format(msgspec.json.encode(head)).decode().removesuffix("\n}")
    return f'{opening},\n  "tests": [\n    {tests}\n  ]\n}}\n'


def _causes(run: Run) -> list[dict[str, Any]]:
    tests = dict(run.tests["cause"].drop_nulls().value_counts().iter_rows())
    of_jobs = set(run.job_causes.values())
    return [
        cause_object(cause) | {"tests": tests.get(cause.id, 0)}
        for cause in run.causes.values()
        if cause.id in tests or cause.id in of_jobs
    ]


def _in_full(record: msgspec.Struct) -> dict[str, Any]:
    """A record as a dict, with the defaults that its JSON would leave out."""
    return msgspec.structs.asdict(record)
