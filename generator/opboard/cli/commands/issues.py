"""`opboard issues`."""

from pathlib import Path

import click

from opboard.cli.options import data_branch_option, history_option, settings_option
from opboard.cli.output import note, progress, say
from opboard.cli.services import repository_options


@click.command()
@click.option("--yes", is_flag=True, help="Carry out the plan. Without this, it is only printed.")
@repository_options(required=True)
@history_option
@data_branch_option
@settings_option
def issues(
    repository: str,
    api_url: str,
    history_location: str,
    data_branch: str,
    settings_file: Path | None,
    *,
    yes: bool,
) -> None:
    """Keep one GitHub issue for each new family of causes that has lasted two runs.

    The token is in GITHUB_TOKEN or GH_TOKEN.
    """
    from opboard.collect.services.github import GitHub, connect
    from opboard.history.notes import IssuesNote, read_note
    from opboard.publish.data_branch import keep_note, pulled_branch
    from opboard.publish.issues.plan import MOST_OPENED, plan_issues
    from opboard.publish.issues.tracker import Tracker
    from opboard.render.site.site import load_site
    from opboard.render.text.lines import masked_line
    from opboard.render.text.phrases import plural
    from opboard.settings import load_settings

    github = GitHub(connect(api_url, note), repository)
    branch = pulled_branch(data_branch, history_location)
    site = load_site(history_location, load_settings(settings_file), progress)
    tracker = Tracker(github, read_note(history_location, IssuesNote))
    plan = list(plan_issues(site, list(tracker.issues.values())))
    steps = [step for step in plan if step.action != "wait"]
    try:
        for step in steps:
            number = tracker.carry_out(step) if yes else step.number
            target = f"#{number}" if number else "an issue"
            size = plural(step.failing, "failing test")
            say(masked_line(f"{step.action.capitalize()} {target} ({size}): {step.title}"))
    finally:
        if yes:
            keep_note(tracker.note(), history_location, branch)
    if waiting := len(plan) - len(steps):
        say(f"{waiting:,} more must wait, as each run opens at most {MOST_OPENED}.")
    if not steps:
        say("No issue needs a change.")
    elif not yes:
        say("Nothing was changed. Add --yes to do this.")
