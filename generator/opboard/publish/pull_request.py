"""Report on a pull request's run. GitHub says which pull request that is; its files never do."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from opboard.analyse.gate.decision import Accounts
from opboard.collect.choice import Choice
from opboard.collect.github import GitHub, PullRequest
from opboard.collect.http import RefusedError
from opboard.errors import OutputError, SettingsError
from opboard.history import History
from opboard.load.gate import load_accounts
from opboard.load.runs import find_runs
from opboard.progress import Progress
from opboard.publish.actions import annotation
from opboard.publish.branch import DataBranch
from opboard.publish.comment import put_comment
from opboard.publish.event import read_event
from opboard.publish.scope import in_common
from opboard.publish.sync import Note, collect
from opboard.render.github.markdown import clip, code
from opboard.render.github.report import pull_request_report
from opboard.render.text.problems import message
from opboard.settings import Settings

ANNOTATIONS = 10  # GitHub shows no more of one level from one step


@dataclass(frozen=True, kw_only=True)
class Reporter:
    github: GitHub
    settings: Settings
    history_location: str
    data_branch: str
    note: Note
    progress: Progress

    def report(self, inputs: Sequence[str], choice: Choice, number: int, base: str) -> list[str]:
        """Write the comment and the job summary, and return the annotations."""
        event = read_event()
        run_id = choice.run_id or (str(event.workflow_run.id) if event.workflow_run else "")
        if not inputs and not run_id:
            raise SettingsError("Give the reports as INPUT, or the run that made them with --run.")
        if number:
            pulls = [self.github.api.get(f"{self.github.root}/pulls/{number}", PullRequest)]
        elif event.pull_request:
            pulls = [event.pull_request]
        else:
            pulls = self.github.open_pull_requests(run_id) if run_id else []
        if self.data_branch:
            DataBranch(self.data_branch, self.history_location).pull()

        with tempfile.TemporaryDirectory() as scratch:
            inputs = inputs or self._fetch(replace(choice, run_id=run_id), Path(scratch))
            # One branch can be proposed to several bases.
            bases = [base or self._base_of(pull) for pull in pulls] or [base]
            accounts, reports = zip(*(self._judge(inputs, name) for name in bases), strict=True)
        _add_to_summary(reports[0])
        for pull, report in zip(pulls, reports, strict=False):
            self._comment(pull, report, may_be_refused=pull is event.pull_request)
        if not pulls:
            self.note("No open pull request has this run's commit as its head, so no comment.")
        return list(_annotations(accounts[0]))

    def _fetch(self, choice: Choice, out: Path) -> list[str]:
        runs = collect(
            self.github,
            choice,
            out,
            history_location=self.history_location,
            note=self.note,
            progress=self.progress,
        )
        return list(map(str, runs))

    def _base_of(self, pull: PullRequest) -> str:
        """Of the runs with results, that of the base commit, else the base branch's latest."""
        stored = [
            run.info
            for run in History(self.history_location).runs()
            if any(part.facts.sources for part in run.parts)
        ]
        runs = [run for run in stored if run.branch in {pull.base.ref, ""} and not run.pull_request]
        runs = [run for run in runs if run.commit and run.commit == pull.base.sha] or runs
        return runs[-1].id if runs else ""

    def _judge(self, inputs: Sequence[str], base_name: str) -> tuple[Accounts, str]:
        names = [inputs, base_name] if base_name else [inputs]
        head, *bases = find_runs(names, self.history_location, self.settings)
        head, base, left_out = in_common(head, bases[0]) if bases else (head, None, [])
        accounts = load_accounts(head, base, self.history_location, self.settings)
        report = pull_request_report(accounts, self.settings)
        # These fit in the margin that the report leaves.
        if left_out:
            listed = code(clip(", ".join(left_out), 90))
            report += f"\n**Not run here**, as this run has no job for them: {listed}.\n"
        if head.info.commit:  # the comment outlives a push whose run never finishes
            report += f"\nThis is about commit {code(head.info.commit[:12])}.\n"
        return accounts, report

    def _comment(self, pull: PullRequest, report: str, *, may_be_refused: bool) -> None:
        try:
            put_comment(self.github, pull.number, report)
        except RefusedError:
            if not may_be_refused or pull.head.repo == pull.base.repo:
                raise
            self.note("A fork's own run may not comment. Run this from workflow_run instead.")
        else:
            self.note(f"The comment on pull request {pull.number} is up to date.")


def _add_to_summary(report: str) -> None:
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            with Path(path).open("a", encoding="utf-8") as summary:
                summary.write(f"{report}\n")
        except OSError as error:
            raise OutputError(f"Cannot write the job summary: {error.strerror}.") from error


def _annotations(accounts: Accounts) -> Iterator[str]:
    for problem in accounts.problems[:ANNOTATIONS]:
        yield annotation("warning", "The run is incomplete", clip(message(problem)))
    yield from islice(_errors(accounts), ANNOTATIONS)


def _errors(accounts: Accounts) -> Iterator[str]:
    """One test of each cause comes before a second of any."""
    tests = accounts.tests("new")
    tests = tests.sort(tests["cause"].is_first_distinct(), descending=True, maintain_order=True)
    for test in tests.head(ANNOTATIONS).iter_rows(named=True):
        title = clip(f"{test['name']} fails on {test['backend']}", 200)
        message = clip(test["message"] or "The report gives no message.")
        yield annotation("error", title, message, test["file"] or "", test["line"] or 0)
    for job in accounts.new_jobs:
        yield annotation("error", clip(f"{job.name} failed", 200), clip(job.message or job.name))
