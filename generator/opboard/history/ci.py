"""What GitHub Actions and GitLab CI tell a job about the run that it is part of."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from opboard.read.values import count, moment
from opboard.records import UNNUMBERED, Origin, RunInfo, series_name
from opboard.watched import watch


def describe_ci(env: Mapping[str, str]) -> tuple[RunInfo, Origin]:
    """The run and the job that a CI service's variables describe; empty outside CI."""
    if env.get("CI_PIPELINE_ID") or env.get("CI_COMMIT_SHA"):
        return _gitlab(env)
    event = _event(env) if env.get("GITHUB_EVENT_NAME") == "workflow_run" else {}
    if run := event.get("workflow_run"):
        return _triggering_run(run, event.get("workflow") or run)
    return _github(env)


def _github(env: Mapping[str, str]) -> tuple[RunInfo, Origin]:
    run_id, repository = env.get("GITHUB_RUN_ID", ""), env.get("GITHUB_REPOSITORY", "")
    server = env.get("GITHUB_SERVER_URL", "https://github.com")
    ref = env.get("GITHUB_REF", "")
    numbered = re.match(r"refs/(?:pull/|heads/gh-readonly-queue/.*/pr-)(\d+)", ref)
    pull_request = numbered[1] if numbered else ""
    if not pull_request and env.get("GITHUB_HEAD_REF"):
        pull_request = str(_event(env).get("number") or UNNUMBERED)
    branch = env.get("GITHUB_HEAD_REF") or env.get("GITHUB_REF_NAME") or ref
    is_tag = ref.startswith("refs/tags/") or env.get("GITHUB_REF_TYPE") == "tag"
    info = RunInfo(
        id=run_id,
        commit=env.get("GITHUB_SHA", ""),
        branch="" if is_tag else branch.removeprefix("refs/heads/"),
        url=f"{server}/{repository}/actions/runs/{run_id}" if run_id and repository else "",
        pull_request=pull_request,
        series=series_name(env.get("GITHUB_WORKFLOW", ""), env.get("GITHUB_EVENT_NAME", "")),
    )
    # GITHUB_JOB is the same for every job of a matrix, so it cannot name one.
    return info, Origin(attempt=count(env.get("GITHUB_RUN_ATTEMPT")) or 1)


def _triggering_run(run: dict[str, Any], workflow: dict[str, Any]) -> tuple[RunInfo, Origin]:
    """The run whose end started this workflow, which has its reports but not its variables."""
    numbers = [str(pull["number"]) for pull in run.get("pull_requests") or ()]
    # A fork's pull request comes without its number, but must stay out of the trends too.
    is_pull = str(run.get("event")).startswith(("pull_request", "merge_group"))
    info = RunInfo(
        id=str(run.get("id") or ""),
        time=moment(run.get("created_at")),
        commit=run.get("head_sha") or "",
        branch=run.get("head_branch") or "",
        url=run.get("html_url") or "",
        pull_request=next(iter(numbers), UNNUMBERED) if is_pull else "",
        series=series_name(workflow.get("name") or "", str(run.get("event"))),
    )
    return info, Origin(attempt=run.get("run_attempt") or 1)


def _gitlab(env: Mapping[str, str]) -> tuple[RunInfo, Origin]:
    branch = (
        env.get("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME")
        or env.get("CI_COMMIT_BRANCH")
        or ("" if env.get("CI_COMMIT_TAG") else env.get("CI_COMMIT_REF_NAME", ""))
    )
    info = RunInfo(
        id=env.get("CI_PIPELINE_ID", ""),
        time=moment(env.get("CI_PIPELINE_CREATED_AT")),
        commit=env.get("CI_COMMIT_SHA", ""),
        branch=branch,
        url=env.get("CI_PIPELINE_URL", ""),
        pull_request=env.get("CI_MERGE_REQUEST_IID") or env.get("CI_EXTERNAL_PULL_REQUEST_IID", ""),
        series=series_name("pipeline", env.get("CI_PIPELINE_SOURCE", "")),
    )
    return info, Origin(job=env.get("CI_JOB_NAME", ""), url=env.get("CI_JOB_URL", ""))


def _event(env: Mapping[str, str]) -> dict[str, Any]:
    try:
        return dict(json.loads(watch(Path(env["GITHUB_EVENT_PATH"])).read_bytes()))
    except (KeyError, OSError, ValueError):  # a container may get the variable without the file
        return {}
