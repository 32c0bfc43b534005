"""The sentence for each pattern of finding."""

from collections.abc import Callable
from typing import Any

from opboard.analyse.findings.patterns import (
    changes,
    dtype,
    fallout,
    interrupted,
    jobs,
    lost,
    op,
    scattered,
)
from opboard.analyse.model import DEFAULT_BACKEND, CauseCount, Finding, Names
from opboard.analyse.run.environments import is_central
from opboard.render.text import problems
from opboard.render.text.mismatches import split
from opboard.render.text.phrases import listing, plural
from opboard.render.text.wording import PATTERNS, setting


def summary(finding: Finding) -> str:
    """The finding as one sentence."""
    sentence = SENTENCES[finding.pattern](finding, finding.fields)
    if finding.sizes:
        sentence += f" ({split(finding.sizes, finding.count, with_ops=not finding.op)})"
    return f"{sentence}; {_changed(finding)}." if finding.environment else f"{sentence}."


def unquoted_error(finding: Finding) -> str:
    """The error to show beside the sentence; empty if the sentence quotes it already."""
    return "" if finding.pattern in {"jobs", "lost"} else finding.error


def with_error(finding: Finding) -> str:
    """The sentence, followed by the error if the finding has just one, and by its owners."""
    error = unquoted_error(finding)
    owners = f"(for {listing(finding.owners)})" if finding.owners else ""
    return " ".join(filter(None, (summary(finding), error and f"“{error}”", owners)))


def label(finding: Finding) -> str:
    """The pattern in a word or two."""
    if finding.fields.get("is_one_event"):
        return "One error"
    return PATTERNS.get(finding.pattern) or finding.pattern.capitalize()


def with_causes(count: CauseCount) -> str:
    """A phrase such as `with one cause`, or `with 3 causes, and some with no message`."""
    if not count.causes:
        return "with no message"
    causes = f"with {causes_in_families(count)}"
    return f"{causes}, and some with no message" if count.some_unstated else causes


def causes_in_families(count: CauseCount) -> str:
    """A phrase such as `3 causes`, or `9 causes in 6 families`."""
    if count.families == count.causes:
        return "one cause" if count.causes == 1 else f"{count.causes:,} causes"
    if count.families == 1:
        return "one family of causes"
    return f"{count.causes:,} causes in {count.families:,} families"


def _interrupted(finding: Finding, fields: interrupted.Fields) -> str:
    why = f" ({fields['why'].rstrip('.')})" if fields["why"] else ""
    if fields["processes"] == 1:
        event = f"The test process{_on(finding)} stopped early{why}"
    else:
        event = f"{fields['processes']:,} test processes{_on(finding)} stopped early{why}"
    cost = f", and {plural(finding.count, 'test')} left no result" if finding.count else ""
    is_explained = fields["why"] and not interrupted.is_from_outside(fields["why"])
    return f"{event}{'' if is_explained else ', as at a time limit'}{cost}"


def _fallout(finding: Finding, fields: fallout.Fields) -> str:
    tests, later = listing(fields["first_tests"], 2), plural(fields["victims"], "later test")
    number, place = fields["processes"], _on(finding)
    if fields["event"] == "sticky":
        shards = "its shard" if number == 1 else f"{number:,} shards"
        return f"{tests} left a device error{place} that failed {later} in {shards}"
    if fields["event"] == "died":
        event = "The process died" if number == 1 else f"{number:,} processes died"
    else:
        event = "The process or its log" if number == 1 else f"{number:,} processes or their logs"
        event += " ended"
    cost = f", and {later} left no result" if fields["victims"] else ""
    return f"{event} in {tests}{place}{cost}"


def _lost(finding: Finding, fields: lost.Fields) -> str:
    first, others = finding.problems[0], fields["parts"] - 1
    missing = "1 test is" if finding.count == 1 else f"{finding.count:,} tests are"
    if not fields["are_alike"]:
        event = f"{fields['parts']:,} more parts of the run left no whole result"
    elif fields["unloaded"]:
        error = f"“{finding.error}”" if finding.error else "An error"
        names = Names(tuple(fields["unloaded"]), fields["unloaded_count"])
        event = f"{error} kept {_few(names, 'module')} from loading{_on(finding)}"
    else:
        event = problems.sentence(first).removesuffix(".")
        event += f" (and {others:,} more like it)" if others else ""
        if first.expected > first.found and not others:  # the problem gives its own count
            return event
    return f"{event}; {missing} missing" if finding.count else event


def _op(finding: Finding, fields: op.Fields) -> str:
    tried, failing = fields["dtypes_tried"], fields["dtypes_failing"]
    dtypes = ", in every dtype" if failing == tried else f", in {failing} of {tried} dtypes"
    return _shaped(finding, f"in {fields['subject']}{dtypes if tried > 1 else ''}")


def _dtype(finding: Finding, fields: dtype.Fields) -> str:
    names = (
        f"{fields['dtype_class']} dtypes" if fields["dtype_class"] else listing(fields["dtypes"])
    )
    subjects = _subjects(finding)
    return _shaped(finding, f"in {names}, over {subjects}" if subjects else f"in {names}")


def _backend(finding: Finding, _: object) -> str:
    place = f"{_extent(finding)} on {finding.backend}, in tests that other backends mostly pass"
    return f"{_failed(finding)}{_in(finding)}, {place}, {with_causes(finding.causes)}"


def _all_backends(finding: Finding, _: object) -> str:
    causes = with_causes(finding.causes)
    return f"{_failed(finding)}{_in(finding)}, the same ones on every backend, {causes}"


def _scattered(finding: Finding, fields: scattered.Fields) -> str:
    sentence = _failed(finding, "other test" if fields["is_rest"] else "test") + _where(finding)
    if fields["dtype"] or fields["dtype_class"]:
        sentence += f", all in {fields['dtype'] or fields['dtype_class'] + ' dtypes'}"
    return f"{sentence}, {with_causes(finding.causes)}" if finding.count > 1 else sentence


def _jobs(finding: Finding, fields: jobs.Fields) -> str:
    if fields["group"] in {"rest", "all"}:
        noun = "other job" if fields["group"] == "rest" else "job"
        names = f": {listing(fields['jobs'])}" if finding.count <= 3 else ""
        return f"{plural(finding.count, noun)} failed{names}"
    subject = f"Job {fields['jobs'][0]}" if finding.count == 1 else plural(finding.count, "job")
    if fields["group"] == "family":
        return f"{subject} failed with “{finding.error}”"
    names = ", ".join(fields["titles"])
    more = finding.causes.causes - len(fields["titles"])
    return f"{subject} failed and report only a name: {names}{f' and {more:,} more' * bool(more)}"


def _skipped(finding: Finding, fields: changes.SkippedFields) -> str:
    return f"{plural(finding.count, 'passing test')} became {fields['status']}{_where(finding)}"


def _missing(finding: Finding, fields: changes.MissingFields) -> str:
    added = f", where {plural(fields['added'], 'new test')} appeared" if fields["added"] else ""
    return f"{plural(finding.count, 'test')} vanished{_where(finding)}{added}"


def _changed_tests(noun: str, verb: str, remark: str = "") -> Callable[[Finding, object], str]:
    return lambda finding, _: f"{plural(finding.count, noun)} {verb}{_where(finding)}{remark}"


# By pattern. Each takes the finding and its fields, and leaves out the full stop.
SENTENCES: dict[str, Callable[[Finding, Any], str]] = {
    "interrupted": _interrupted,
    "fallout": _fallout,
    "lost": _lost,
    "op": _op,
    "suite": _op,
    "dtype": _dtype,
    "backend": _backend,
    "all-backends": _all_backends,
    "scattered": _scattered,
    "jobs": _jobs,
    "skipped": _skipped,
    "silenced": _changed_tests(
        "failing test", "stopped counting", ": skipped or expected to fail, not fixed"
    ),
    "added": _changed_tests("newly reported test", "failed"),
    "worse": _changed_tests("failing test", "got far worse"),
    "missing": _missing,
    "different": _changed_tests("failing test", "changed error"),
    "flaky": _changed_tests("flaky test", "failed again"),
    "fixed": _changed_tests("failing test", "recovered"),
    "slower": _changed_tests("test", "became markedly slower"),
}


def _failed(finding: Finding, noun: str = "test") -> str:
    return f"{plural(finding.count, noun)} {'broke' if finding.is_change else 'failed'}"


def _shaped(finding: Finding, shape: str) -> str:
    """The sentence for failures that have a shape, which is a phrase such as `in add`."""
    causes = with_causes(finding.causes)
    if finding.backend and len(finding.scope.backends) > 1:  # the strays are on another
        return f"{_failed(finding)}, nearly all on {finding.backend} and {shape}, {causes}"
    return f"{_failed(finding)}{_on(finding)}, {_extent(finding)} {shape}, {causes}"


def _extent(finding: Finding) -> str:
    return "nearly all" if finding.scope.strays else "all"


def _where(finding: Finding) -> str:
    """The backends, then the tests if there are one or two, and else their ops or suites."""
    if finding.count <= 2:
        return f"{_on(finding)} ({listing(finding.scope.tests.first)})"
    return _on(finding, "across all backends") + _in(finding)


def _on(finding: Finding, everywhere: str = "on every backend") -> str:
    backends = [name for name in finding.scope.backends if name != DEFAULT_BACKEND]
    if finding.scope.on_every_backend and len(backends) > 2:
        return f" {everywhere}"
    return f" on {listing(backends)}" if backends else ""


def _in(finding: Finding) -> str:
    subjects = _subjects(finding)
    return subjects and f" in {subjects}"


def _subjects(finding: Finding) -> str:
    scope = finding.scope
    return _few(scope.ops, "op") if scope.ops.count else _few(scope.suites, "suite")


def _few(names: Names, noun: str) -> str:
    """The names if they are few, and else their number."""
    is_few = names.count == len(names.first)
    return listing(names.first, names.count) if is_few else plural(names.count, noun)


def _changed(finding: Finding) -> str:
    """The clause on the changes of environment. Of many, only the central ones are spelled out."""
    changes, backends = finding.environment, finding.scope.backends
    central = [change for change in changes if is_central(change, backends)]
    spelled = changes if len(changes) <= 2 else central[:2]
    clauses = [
        f"{change.key if set(backends) <= set(change.backends) else setting(change)} "
        f"changed from {change.old or 'unset'} to {change.new}"
        for change in spelled
    ]
    # A key that is only now stated is the least likely to matter.
    rest = sorted((c for c in changes if c not in spelled), key=lambda change: change.old is None)
    if keys := list(dict.fromkeys(change.key for change in rest)):
        clauses.append(f"{plural(len(keys), 'other key') if spelled else listing(keys)} changed")
    return listing(clauses)
