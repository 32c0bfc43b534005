"""Report on a pull request's run. The service says which pull request that is, never its files."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import polars as pl

from opboard.analyse.completeness.within_run import lost_backend
from opboard.analyse.gate.decision import Decision
from opboard.analyse.model import Run
from opboard.collect.choice import Choice
from opboard.collect.model import EmptyRunError, Forge, PullRequest, RefusedError
from opboard.errors import OutputError, SettingsError
from opboard.history import History
from opboard.load.followed import Followed
from opboard.load.gate import load_decision
from opboard.load.runs import find_runs
from opboard.progress import Progress
from opboard.publish.data_branch import pulled_branch
from opboard.publish.sync import Note, collect
from opboard.render.github.actions import annotation
from opboard.render.github.markdown import clip, code
from opboard.render.github.report import pull_request_report
from opboard.render.text.problems import message
from opboard.settings import Settings

MARKER = "<!-- opboard -->"
ANNOTATIONS = 10  # GitHub shows no more of one level from one step
_PLACE = ("backend", "config")


@dataclass(frozen=True, kw_only=True)
class Reporter:
    service: Forge
    settings: Settings
    history_location: str
    data_branch: str
    note: Note
    progress: Progress

    def report(self, inputs: Sequence[str], choice: Choice, number: int, base: str) -> list[str]:
        """Write the comment and the job summary, and return the annotations."""
        run_id = choice.run_id or self.service.run_at_hand()
        if not inputs and not run_id:
            raise SettingsError("Give the reports as INPUT, or the run that made them with --run.")
        service = self.service
        pulls = [service.pull_request(number)] if number else service.open_pull_requests(run_id)
        pulled_branch(self.data_branch, self.history_location)

        with tempfile.TemporaryDirectory() as scratch:
            try:
                inputs = inputs or self._fetch(replace(choice, run_id=run_id), Path(scratch))
            except EmptyRunError:  # such as one that made way for a newer push
                self.note(f"Run {run_id} ended before any job began, so no comment.")
                return []
            # One branch can be proposed to several bases.
            bases = [base or self._base_of(pull, inputs) for pull in pulls] or [base]
            decisions, reports = zip(*(self._judge(inputs, name) for name in bases), strict=True)
        _add_to_summary(reports[0])
        for pull, report in zip(pulls, reports, strict=False):
            self._comment(pull, report)
        if not pulls:
            self.note("No open pull request has this run's commit as its head, so no comment.")
        return list(_annotations(decisions[0]))

    def _fetch(self, choice: Choice, out: Path) -> list[str]:
        runs = collect(
            self.service,
            choice,
            out,
            history_location=self.history_location,
            note=self.note,
            progress=self.progress,
        )
        return list(map(str, runs))

    def _base_of(self, pull: PullRequest, inputs: Sequence[str]) -> str:
        """The id of the stored run to compare with: the base commit's, else its branch's latest.

        It is of the series that the pull request's run is most like.
        """
        followed = Followed(History(self.history_location), self.settings)
        runs = [
            run.info
            for run in followed.stored
            if run.sources
            and run.info.branch in {pull.base_branch, ""}
            and not run.info.pull_request
        ]
        if len(followed.series) > 1:
            (head,) = find_runs([inputs], self.history_location, self.settings)
            series = followed.fitting(head, head.info)
            runs = [run for run in runs if series and series.has(run.id)] or runs
        runs = [run for run in runs if run.commit and run.commit == pull.base_commit] or runs
        return runs[-1].id if runs else ""

    def _judge(self, inputs: Sequence[str], base_name: str) -> tuple[Decision, str]:
        names = [inputs, base_name] if base_name else [inputs]
        head, *bases = find_runs(names, self.history_location, self.settings)
        head, base, left_out = _in_common(head, bases[0]) if bases else (head, None, [])
        decision = load_decision(head, base, self.history_location, self.settings)
        report = pull_request_report(decision, self.settings)
        # These fit in the margin that the report leaves.
        if left_out:
            listed = code(clip(", ".join(left_out), 90))
            report += f"\n**Not run here**, as this run has no job for them: {listed}.\n"
        if head.info.commit:  # the comment outlives a push whose run never finishes
            report += f"\nThis is about commit {code(head.info.commit[:12])}.\n"
        return decision, report

    def _comment(self, pull: PullRequest, report: str) -> None:
        body = f"{MARKER}\n{report}"
        try:
            own = self.service.own_comment(pull.number, MARKER)
            if not own or own.body.strip() != body.strip():
                self.service.save_comment(pull.number, body, own)
        except RefusedError:
            if not pull.may_be_read_only:
                raise
            self.note("A fork's own run may not comment. Run this from workflow_run instead.")
        else:
            self.note(f"The comment on pull request {pull.number} is up to date.")


def _in_common(head: Run, base: Run) -> tuple[Run, Run, list[str]]:
    """Both runs without the backends that no job was started for, and the names of those.

    Only a job list can show that. Where a job was lost, it may have held the others up.
    """
    started = [job.name for job in head.jobs if job.url and job.status != "skipped"]
    if not started or any(problem.origin.job for problem in head.problems):
        return head, base, []
    left_out = (
        base.tests.group_by(_PLACE)
        .agg(started=pl.col("job").is_in(started).fill_null(value=True).any())
        .remove("started")
        .join(head.tests.select(_PLACE).unique(), on=_PLACE, how="anti")
        .sort(_PLACE)
    )
    excused = set(map(lost_backend, left_out["backend"]))
    return (
        replace(head, problems=tuple(p for p in head.problems if p not in excused)),
        replace(base, tests=base.tests.join(left_out, _PLACE, "anti", maintain_order="left")),
        [" ".join(filter(None, place)) for place in left_out.select(_PLACE).iter_rows()],
    )


def _add_to_summary(report: str) -> None:
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            with Path(path).open("a", encoding="utf-8") as summary:
                summary.write(f"{report}\n")
        except OSError as error:
            raise OutputError(f"Cannot write the job summary: {error.strerror}.") from error


def _annotations(decision: Decision) -> Iterator[str]:
    for problem in decision.problems[:ANNOTATIONS]:
        yield annotation("warning", "The run is incomplete", clip(message(problem)))
    yield from islice(_errors(decision), ANNOTATIONS)


def _errors(decision: Decision) -> Iterator[str]:
    """An annotation for each new failure, with one test of each cause before a second of any."""
    tests = decision.tests("new")
    tests = tests.sort(tests["cause"].is_first_distinct(), descending=True, maintain_order=True)
    for test in tests.head(ANNOTATIONS).iter_rows(named=True):
        title = clip(f"{test['name']} fails on {test['backend']}", 200)
        message = clip(test["message"] or "The report gives no message.")
        yield annotation("error", title, message, test["file"] or "", test["line"] or 0)
    for job in decision.new_jobs:
        yield annotation("error", clip(f"{job.name} failed", 200), clip(job.message or job.name))
