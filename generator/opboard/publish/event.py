"""What started this GitHub Actions job."""

import os
from pathlib import Path

import msgspec

from opboard.collect.github import PullRequest
from opboard.errors import SettingsError


class _Run(msgspec.Struct):
    id: int


class Event(msgspec.Struct):
    workflow_run: _Run | None = None
    pull_request: PullRequest | None = None


def read_event() -> Event:
    path = os.environ.get("GITHUB_EVENT_PATH")
    try:
        return msgspec.json.decode(Path(path).read_bytes(), type=Event) if path else Event()
    except (OSError, msgspec.DecodeError) as error:
        raise SettingsError(f"GITHUB_EVENT_PATH names no event: {error}") from error
