"""A run as JUnit XML. What the format cannot say goes into properties that opboard reads back."""

# junitparser's methods have no annotations.
# mypy: allow-untyped-calls

import io
from collections.abc import Mapping
from typing import Any

import msgspec
import polars as pl
from junitparser import (
    Attr,
    Error,
    Failure,
    JUnitXml,
    Properties,
    Property,
    Skipped,
    TestCase,
    TestSuite,
)
from junitparser.xunit2 import FlakyFailure

from opboard.analyse.counting import count
from opboard.analyse.model import Counts
from opboard.render.exports.characters import spell_controls, spell_controls_in
from opboard.render.exports.selection import Selection

_SUITE = ("backend", "config", "suite")
_VERDICTS = {"failed": Failure, "error": Error, "skipped": Skipped, "xfailed": Skipped}
_TEXTS = (*_SUITE, "classname", "name", "file", "op", "dtype", "message", "trace")


class _Case(TestCase):
    file = Attr("file")
    line = Attr("line")


def report(selection: Selection) -> str:
    run = selection.shown
    root = JUnitXml("opboard")
    _set_counts(root, run.counts)
    if list((about := _about(selection)).properties()):
        root.append(about)
    tests = run.tests.select(
        spell_controls(pl.col(_TEXTS)), "status", "flaky", "attempts", "seconds", "line"
    )
    for (backend, config, name), rows in tests.group_by(_SUITE, maintain_order=True):
        suite = TestSuite(name or backend)
        if run.info.time:
            suite.timestamp = run.info.time.isoformat()
        _set_counts(suite, count(rows))
        for key, value in {"backend": backend, "config": config, "opboard.suite": name}.items():
            suite.add_property(key, value)
        for test in rows.iter_rows(named=True):
            suite.append(_case(test))
        root.append(suite)
    file = io.BytesIO()
    root.write(file)
    return file.getvalue().decode() + "\n"


def _about(selection: Selection) -> TestSuite:
    """A suite of no tests that holds what is known of the whole run."""
    run, suite = selection.run, TestSuite("opboard")
    _set_counts(suite, Counts())
    records = {"problem": selection.problems, "job": run.jobs, "total": run.totals}
    pairs = [(f"environment.{key}", value) for key, value in sorted(run.environment.items())]
    pairs += [
        (kind, msgspec.json.encode(one).decode()) for kind, all_ in records.items() for one in all_
    ]
    for name, value in pairs:
        suite.add_property(spell_controls_in(f"opboard.{name}"), spell_controls_in(value))
    return suite


def _case(test: Mapping[str, Any]) -> TestCase:
    status, flaky = test["status"], test["flaky"]
    case = _Case(test["name"], test["classname"], test["seconds"])
    case.file = test["file"]
    case.line = test["line"] and str(test["line"] - 1)  # from zero, as in pytest's reports
    stated = {
        "op": test["op"],
        "dtype": test["dtype"],
        "opboard.status": status == "xpassed" and status,
        "opboard.flaky": flaky and "true",
        "opboard.attempts": (flaky or test["attempts"] > 1) and str(test["attempts"]),
    }
    has_retry_error = flaky and (test["message"] or test["trace"])
    kind = FlakyFailure if has_retry_error else _VERDICTS.get(status)
    if not kind:
        stated |= {"opboard.message": test["message"], "opboard.trace": test["trace"]}
    if any(stated.values()):
        case.append(properties := Properties())
        for name in filter(stated.get, stated):
            properties.add_property(Property(name, stated[name]))
    if kind:
        case.append(
            result := kind(test["message"], "pytest.xfail" if status == "xfailed" else None)
        )
        result.text = test["trace"]
    return case


def _set_counts(element: JUnitXml | TestSuite, counts: Counts) -> None:
    element.tests, element.failures, element.errors = counts.tests, counts.failed, counts.error
    element.skipped, element.time = counts.skipped + counts.xfailed, counts.seconds
