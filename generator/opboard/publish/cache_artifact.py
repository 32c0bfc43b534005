"""Restore the analysis cache that an earlier GitHub Actions run uploaded.

A forged cache could turn red into green. Any job on the default branch can write to
`actions/cache`, even one that runs a fork's code, but an artifact says which run made it.
"""

import io
import os
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from opboard.collect.services import github_shapes as shapes
from opboard.collect.services.github import GitHub
from opboard.errors import ServiceError
from opboard.history.layout import CACHE, CACHE_SUFFIX
from opboard.progress import Note

_SITE_WORKFLOW = "opboard-site.yml"
_TRUSTED_EVENTS = {"workflow_run", "schedule", "workflow_dispatch", "push"}
_MOST_CANDIDATES = 10  # each costs a request


def restore_cache(github: GitHub, name: str, history: Path, note: Note) -> None:
    """Unpack the newest trusted artifact of that name. Failing to costs only time."""
    try:
        path = f"{github.root}/actions/artifacts"
        listed = next(github.api.pages(path, shapes.Artifacts, {"name": name})).artifacts
        newest = sorted(listed, key=lambda artifact: -artifact.id)[:_MOST_CANDIDATES]
        if artifact := next((one for one in newest if _is_trusted(github, one)), None):
            with ZipFile(io.BytesIO(github.api.read(github.artifact_url(artifact)))) as archive:
                files = [file for file in archive.namelist() if file.endswith(CACHE_SUFFIX)]
                archive.extractall(history / CACHE, files)
            note(f"Restored the analysis cache from artifact {artifact.id}.")
    except (ServiceError, BadZipFile) as error:
        note(f"Going on without the analysis cache: {error}")


def _is_trusted(github: GitHub, artifact: shapes.Artifact) -> bool:
    """Whether this workflow or the site's made it, with the default branch's code."""
    if artifact.expired or not artifact.workflow_run:
        return False
    run = github.workflow_run(str(artifact.workflow_run.id))
    this_workflow = shapes.workflow_file(os.environ.get("GITHUB_WORKFLOW_REF", _SITE_WORKFLOW))
    return (
        run.workflow_file in {this_workflow, _SITE_WORKFLOW}
        and run.event in _TRUSTED_EVENTS
        and run.head_branch == github.default_branch
    )
