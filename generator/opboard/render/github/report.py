"""The pull request report, in GitHub's Markdown."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from opboard.analyse.gate.decision import Decision
from opboard.analyse.model import Run
from opboard.analyse.node_ids import dotted_name
from opboard.records import Job, Problem
from opboard.render.failures import by_cause, sizes_in, where
from opboard.render.github.markdown import code, code_block, one_line, prose
from opboard.render.rerun import rerun_command
from opboard.render.site import urls
from opboard.render.site.views.listing import fair_share
from opboard.render.text.findings import with_error
from opboard.render.text.gate import describe_job, note_on, objections
from opboard.render.text.mismatches import SIZE_WORDS
from opboard.render.text.phrases import plural
from opboard.render.text.problems import message
from opboard.render.text.troubleshooting import explain_command
from opboard.render.text.verdict import verdict
from opboard.render.text.wording import setting
from opboard.settings import Settings

# GitHub's limit, less room for what a caller puts around the report, such as a comment's marker.
_MOST_BYTES = 65_536 - 500
_MOST_LINES = 6_000
_LONGEST_COMMAND = 1_000


@dataclass(frozen=True)
class _Group:
    """Tests or jobs with one cause or reason."""

    heading: str
    size: int
    tests: pl.DataFrame | None = None
    jobs: Sequence[Job] = ()


@dataclass(frozen=True)
class _Section:
    title: str
    groups: list[_Group]
    is_new: bool = False


def pull_request_report(decision: Decision, settings: Settings) -> str:
    """The report, with its lists shortened to fit in a comment, new failures least."""
    sections = [section for section in _sections(decision) if section.groups]
    writer = _Writer(settings, decision.head)
    opening = f"## {_headline(decision)}\n\n{prose(verdict(decision.head))}"
    notes = list(_notes(decision, settings))
    room = _MOST_LINES
    while True:
        parts = [
            opening,
            *(_bullets(title, items, min(most, room)) for title, items, most in notes if items),
            *(
                writer.section(section, room if section.is_new else room // 4)
                for section in sections
            ),
        ]
        text = "\n\n".join(parts) + "\n"
        size = len(text.encode())
        if size <= _MOST_BYTES or not room:
            return text
        room = int(room * max(0.5, min(0.9, _MOST_BYTES / size)))


def comment_footer(head: Run, not_started: Sequence[str]) -> str:
    """What a comment adds to the report. It fits in the margin that the report leaves."""
    footer = ""
    if not_started:
        listed = code(one_line(", ".join(not_started), 90))
        footer += f"\n**Not run here**, as this run has no job for them: {listed}.\n"
    if head.info.commit:  # the comment outlives a push whose run never finishes
        footer += f"\nThis is about commit {code(head.info.commit[:12])}.\n"
    return footer


def _headline(decision: Decision) -> str:
    if not decision.passes():
        return f"❌ The gate fails: {objections(decision)}"
    return "✅ No new failures" if not decision.new_count() else "✅ Within the allowed failures"


def _notes(decision: Decision, settings: Settings) -> Iterator[tuple[str, list[str], int]]:
    """Each list's title, its items in Markdown, and how many of them to show."""
    yield "Incomplete", [_problem(problem, settings) for problem in decision.head.problems], 50
    yield "Findings", [prose(with_error(f)) for f in decision.findings()], 8
    if comparison := decision.comparison:
        changes = [
            f"{setting(change)} changed from {change.old or 'nothing'} to {change.new}."
            for change in comparison.environment
        ]
        yield "Environment", list(map(prose, changes)), 15


def _problem(problem: Problem, settings: Settings) -> str:
    entry = code(explain_command([problem]))
    if page := urls.published(settings.site_url, urls.TROUBLESHOOTING):
        entry = f"[What to do](<{page}#{problem.code}>)"
    return f"{prose(message(problem))} {entry}"


def _bullets(title: str, items: Sequence[str], most: int) -> str:
    lines = [f"- {item}" for item in items[:most]]
    if len(items) > most:
        lines.append(f"- _{len(items) - most:,} more left out._")
    return f"**{title}**\n\n" + "\n".join(lines)


def _sections(decision: Decision) -> Iterator[_Section]:
    head, comparison = decision.head, decision.comparison
    yield _Section("New failures", _by_cause(decision.tests("new"), decision), is_new=True)
    yield _Section("Failed jobs", _jobs_by_cause(decision.new_jobs, decision), is_new=True)
    yield _Section(
        "Already broken on the base",
        _by_cause(decision.tests("base"), decision) + _jobs_by_cause(decision.base_jobs, decision),
    )
    yield _Section("Flaky", _by_cause(decision.tests("flaky"), decision))
    yield _Section("Retried", _groups({"passed on a retry": head.tests.filter("flaky")}))
    known = decision.tests("known").partition_by("known", as_dict=True)
    yield _Section(
        "Known failures",
        [
            _Group(code(decision.entries[i].why()), len(tests), tests)
            for (i,), tests in known.items()
        ],
    )
    absent = {}
    if comparison:
        absent = {
            "missing from this run": comparison.tests("missing"),
            "failing on the base, now skipped or expected to fail": comparison.tests("silenced"),
            "passing on the base, now skipped or expected to fail": decision.newly_skipped,
        }
    deselected = [_Group("deselected as known failures", decision.deselected)]
    yield _Section("Not run", _groups(absent) + (deselected if decision.deselected else []))
    if comparison:
        yield _Section("Fixed", _groups({"passing again": comparison.tests("fixed")}))


def _groups(tests: Mapping[str, pl.DataFrame]) -> list[_Group]:
    return [_Group(heading, len(rows), rows) for heading, rows in tests.items() if len(rows)]


def _by_cause(tests: pl.DataFrame, decision: Decision) -> list[_Group]:
    return [
        _Group("" if rows is None else _cause(decision, cause), size, rows)
        for cause, size, rows in by_cause(tests, _MOST_LINES)
    ]


def _jobs_by_cause(jobs: Sequence[Job], decision: Decision) -> list[_Group]:
    return [
        _Group(_cause(decision, cause), len(members), jobs=members)
        for cause, members in decision.jobs_by_cause(jobs)
    ]


def _cause(decision: Decision, id_: str | None) -> str:
    if id_ is None:
        return "with no message"
    cause = decision.head.causes[id_]
    kind = "" if cause.kind == "other" else f"{cause.kind.replace('-', ' ')}, "
    return f"{code(cause.title)} ({kind}cause `{cause.id}`)"


class _Writer:
    """Writes sections again and again, ever shorter, spelling each test only once."""

    def __init__(self, settings: Settings, run: Run) -> None:
        self._settings, self._run = settings, run
        self._lines: dict[int, tuple[str, str]] = {}

    def section(self, section: _Section, room: int) -> str:
        shown = section.groups[: max(room // 4, 1) if room else 0]
        each = fair_share([group.size for group in shown], room)
        parts = [self._group(group, each) for group in shown]
        if rest := section.groups[len(shown) :]:
            left_out = sum(group.size for group in rest)
            parts.append(f"_{left_out:,} more, in {plural(len(rest), 'group')}, left out to fit._")
        title = f"{section.title} ({sum(group.size for group in section.groups):,})"
        body = "\n\n".join(parts)
        if section.is_new:
            return f"### {title}\n\n{body}"
        return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"

    def _group(self, group: _Group, most: int) -> str:
        heading = f"**{plural(group.size, 'job' if group.jobs else 'test')}**: {group.heading}"
        if group.jobs:
            body = "\n".join(f"- {code(describe_job(job))}" for job in group.jobs[:most])
        elif group.tests is not None:
            if group.size > 1 and (sizes := sizes_in(group.tests)):
                heading += f"\n\nOf these, {prose(sizes)}."
            body = code_block(list(self._commands(group.tests.head(most))))
        else:
            return heading
        more = f"\n\n_{group.size - most:,} more left out to fit._" if group.size > most else ""
        return f"{heading}\n\n{body}{more}"

    def _commands(self, tests: pl.DataFrame) -> Iterator[str]:
        last = ""
        for test in tests.iter_rows(named=True):
            if test["key"] not in self._lines:
                self._lines[test["key"]] = _context(test), self._command(test)
            context, command = self._lines[test["key"]]
            if context != last:
                yield f"# {context}".rstrip()
            last = context
            yield command

    def _command(self, test: Mapping[str, Any]) -> str:
        command = rerun_command(test, self._settings, self._run)
        label = f"# {one_line(dotted_name(test))}"
        if not command or len(command) > _LONGEST_COMMAND or not command.isprintable():
            return label
        return command if test["name"] in command else f"{label}\n{command}"


def _context(test: Mapping[str, Any]) -> str:
    place = one_line(where(test), 100)
    size = test["size"] and SIZE_WORDS[test["size"]].label
    return ", ".join(filter(None, (place and f"on {place}", size, note_on(test))))
