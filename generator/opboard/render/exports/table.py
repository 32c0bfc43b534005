"""A run as a summary to read in a terminal."""

from collections import defaultdict
from collections.abc import Sequence

import polars as pl

from opboard.analyse.causes import family_title, with_family
from opboard.analyse.counting import IS_FAILING, count_by, largest_first, most_common
from opboard.analyse.findings.ranking import describe_failures
from opboard.analyse.ids.advice import advise
from opboard.analyse.model import Counts, Run
from opboard.analyse.numerics.groups import by_size_within
from opboard.analyse.numerics.sizes import worst_first
from opboard.records import FAILING, STATUSES
from opboard.render.exports.selection import Selection
from opboard.render.terminal.blocks import problem_lines
from opboard.render.terminal.layout import join_blocks, table
from opboard.render.text.findings import with_error
from opboard.render.text.lines import printable
from opboard.render.text.mismatches import labelled_error, split
from opboard.render.text.phrases import percent, plural
from opboard.render.text.verdict import verdict

_MOST_LINES = 20
_MOST_TESTS = 200
_MOST_ADVISED = 8


def report(selection: Selection) -> str:
    run, scope = selection.run, selection.scope
    findings = () if selection.is_filtered else describe_failures(run)
    sections = [
        [printable(verdict(run))],
        list(problem_lines("Problems", run.problems)),
        _matches(selection),
        _backends(scope),
        _section("Findings", [with_error(finding) for finding in findings]),
        _section("Causes", _causes(scope), most=10),
        _section("Totals that the input states without naming the tests", _totals(run)),
        _section(_jobs_title(run), _jobs(run)),
        _tests(selection.shown.tests) if selection.is_filtered else [],
        _not_understood(scope.tests),
    ]
    return join_blocks(sections)


def _section(title: str, items: Sequence[str], most: int = _MOST_LINES) -> list[str]:
    lines = [f"  - {printable(item)}" for item in items[:most]]
    return [f"{title}:", *lines, *_rest(len(items) - most)] if items else []


def _rest(number: int) -> list[str]:
    return [f"  … and {number:,} more; --format json lists them all."] if number > 0 else []


def _matches(selection: Selection) -> list[str]:
    shown, whole = selection.shown.counts.tests, plural(selection.run.counts.tests, "test")
    return [f"The filters match {shown:,} of its {whole}."] if selection.is_filtered else []


def _backends(run: Run) -> list[str]:
    if not run.counts.tests:
        return []
    by_backend = count_by(run.tests, "backend")
    rows = [(name, by_backend[name]) for name in run.backends]
    if len(rows) > 1:
        rows.append(("(all)", run.counts))
    columns = ["tests", *STATUSES, "flaky"]
    header = [
        "backend",
        *columns[:-1],
        "retried",
        *(["pass rate", "not run"] if run.has_rate else []),
    ]
    cells = [
        [name, *(getattr(counts, column) for column in columns), *_rate(run, name, counts)]
        for name, counts in rows
    ]
    return table(header, cells, right=range(1, len(header)))


def _rate(run: Run, backend: str, counts: Counts) -> list[str]:
    """The cells for the pass rate and the tests not run, with `+` if those may be more."""
    if not run.has_rate:
        return []
    mine = [p for p in run.problems if backend == "(all)" or p.origin.backend in {"", backend}]
    placed = [p for p in mine if p.origin.backend or backend == "(all)" or len(run.backends) == 1]
    not_run = counts.skipped + sum(problem.never_ran for problem in placed)
    is_exact = all(problem.never_ran and problem in placed for problem in mine)
    return [percent(counts.passing, counts.decided), f"{not_run:,}{'' if is_exact else '+'}"]


def _causes(run: Run) -> list[str]:
    """A line for each family."""
    failures = with_family(run.tests.filter(IS_FAILING), run.causes)
    groups = by_size_within(failures, pl.col("family"))
    members = defaultdict(list)
    for cause in most_common(failures["cause"]):
        members[run.causes[cause].family].append(run.causes[cause])
    return [
        f"{plural(count, 'test')}: {family_title(members[family])}"
        + (f" ({split(groups[family])})" if family in groups else "")
        for family, count in largest_first(failures["family"]).iter_rows()
    ]


def _totals(run: Run) -> list[str]:
    return [
        f"{total.label}: " + ", ".join(f"{number:,} {key}" for key, number in total.counts.items())
        for total in run.totals
    ]


def _jobs_title(run: Run) -> str:
    return f"Jobs ({len(run.failed_jobs):,} of {len(run.jobs):,} failed)"


def _jobs(run: Run) -> list[str]:
    return [
        ": ".join(filter(None, (job.status, job.name, job.message[:120])))
        for job in sorted(run.jobs, key=lambda job: job.status not in FAILING)
    ]


def _tests(tests: pl.DataFrame) -> list[str]:
    if tests.is_empty():
        return []
    failing_first = worst_first(tests).sort(~IS_FAILING, maintain_order=True)
    rows = [
        (
            "retried" if test["flaky"] else test["status"],
            "/".join(filter(None, (test["backend"], test["config"]))),
            ".".join(filter(None, (test["classname"].rpartition(".")[2], test["name"]))),
            labelled_error(test["mismatch"])
            if test["mismatch"]
            else (test["message"] or "").strip().partition("\n")[0][:100],
        )
        for test in failing_first.head(_MOST_TESTS).iter_rows(named=True)
    ]
    return table(("status", "backend", "test", "message"), rows) + _rest(len(tests) - _MOST_TESTS)


def _not_understood(tests: pl.DataFrame) -> list[str]:
    without_op = tests.filter(pl.col("op").is_null())
    if without_op.is_empty():
        return ["Every id was understood."] if tests.height else []
    lines = ["No test names an op."]
    if without_op.height < tests.height:
        names = without_op["name"].unique(maintain_order=True)
        share = f"{len(without_op):,} of {len(tests):,}"
        lines = [
            f"Ids not understood, so with no op: {share}. For example:",
            *(f"  {printable(name)}" for name in names.gather_every(len(names) // 3 or 1).head(3)),
        ]
    advice = advise(without_op)
    if advice is None:
        return lines
    # A pattern would also change the ids that were understood.
    setting = (
        f"ops: [{', '.join(map(repr, advice.ops[:_MOST_ADVISED]))}]"
        if without_op.height < tests.height
        else f"id_patterns: ['{advice.pattern}']"
    )
    question = f"If {advice.ops[0]} is the op of {advice.name}, add this to opboard.yml:"
    return [*lines, printable(question), f"  {setting}"]
