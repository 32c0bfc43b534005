"""Report on a pull request's run. The service says which pull request that is, never its files."""

import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from opboard.analyse.completeness.not_started import without_unstarted
from opboard.analyse.gate.decision import Decision
from opboard.collect.choice import Choice
from opboard.collect.model import EmptyRunError, PullRequest, PullRequestService, RefusedError
from opboard.errors import OutputError, SettingsError
from opboard.history import History
from opboard.load.gate import load_decision
from opboard.load.runs import find_run, find_runs
from opboard.load.stored.followed import Followed
from opboard.progress import Note, Progress
from opboard.publish.data_branch import pulled_branch
from opboard.publish.sync import Fetcher
from opboard.render.github.annotations import annotations
from opboard.render.github.report import comment_footer, pull_request_report
from opboard.settings import Settings

MARKER = "<!-- opboard -->"


@dataclass(frozen=True, kw_only=True)
class Reporter:
    """Judges a pull request's run and keeps its comment up to date."""

    service: PullRequestService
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
        return list(annotations(decisions[0]))

    def _fetch(self, choice: Choice, out: Path) -> list[str]:
        fetcher = Fetcher(self.service, self.history_location, self.note, self.progress)
        return list(map(str, fetcher.collect(choice, out)))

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
            head = find_run(inputs, self.history_location, self.settings)
            series = followed.fitting(head, head.info)
            runs = [run for run in runs if series and series.has(run.id)] or runs
        runs = [run for run in runs if run.commit and run.commit == pull.base_commit] or runs
        return runs[-1].id if runs else ""

    def _judge(self, inputs: Sequence[str], base_name: str) -> tuple[Decision, str]:
        """The gate's decision against the named base, if any, and the comment's text."""
        names = [inputs, base_name] if base_name else [inputs]
        head, *bases = find_runs(names, self.history_location, self.settings)
        head, base, left_out = without_unstarted(head, bases[0]) if bases else (head, None, [])
        decision = load_decision(head, base, self.history_location, self.settings)
        report = pull_request_report(decision, self.settings)
        return decision, report + comment_footer(head, left_out)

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


def _add_to_summary(report: str) -> None:
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            with Path(path).open("a", encoding="utf-8") as summary:
                summary.write(f"{report}\n")
        except OSError as error:
            raise OutputError(f"Cannot write the job summary: {error.strerror}.") from error
