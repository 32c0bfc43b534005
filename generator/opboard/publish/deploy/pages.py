"""Have GitHub Pages serve a built site, and check that it does."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from urllib.parse import quote
from uuid import uuid4

from msgspec import Struct

from opboard.collect.model import GoneError
from opboard.collect.services.github import GitHub
from opboard.collect.services.http import Api
from opboard.errors import InputError, ServiceError, SettingsError
from opboard.progress import Note
from opboard.publish.data_branch import push_empty_commit
from opboard.publish.git import Branch

LARGEST_SITE = 2**30
_SECONDS_BETWEEN_CHECKS = 10
_FAILURES = {
    "deployment_failed",
    "deployment_content_failed",
    "deployment_cancelled",
    "deployment_lost",
}


class _Source(Struct):
    branch: str = ""
    path: str = "/"


class _Site(Struct):
    html_url: str
    build_type: str | None = None  # "legacy" where Pages serves a branch
    source: _Source | None = None
    public: bool = True


class _Token(Struct):
    value: str


class _Deployment(Struct):
    id: int | str | None = None
    status: str = ""


@dataclass(frozen=True)
class Pages:
    github: GitHub
    site: Path  # the built site
    patience: float  # how many seconds each wait may take
    note: Note

    def deploy(self, artifact_id: int, branch: Branch) -> str:
        """Replace the repository's site with an uploaded one, and return its address."""
        if not self._settings or self._settings.build_type == "legacy":
            raise SettingsError(
                "In Settings > Pages, the source is not GitHub Actions. Set it so, or keep the "
                "site that is there by publishing into a folder of its branch."
            )
        api, path = self.github.api, f"{self.github.root}/pages/deployments"
        token = self._identity_token()
        if sum(file.stat().st_size for file in self.site.rglob("*")) > LARGEST_SITE:
            self.note("The site is larger than the 1 GB that Pages allows. Prune the history.")
        # Pages knows a deployment by its commit, and ignores a second one of the same.
        commit = push_empty_commit(branch, "Deploy the site")
        body = {"artifact_id": artifact_id, "pages_build_version": commit, "oidc_token": token}
        path += f"/{api.send('POST', path, body, _Deployment).id or commit}"

        def has_succeeded() -> bool:
            status = api.get(path, _Deployment).status
            if status in _FAILURES:
                raise ServiceError(f"Pages did not deploy the site: it reports {status}.")
            return status == "succeed"

        if not self._wait_until(has_succeeded):
            api.write("POST", f"{path}/cancel", {})  # or it would block the next
            raise ServiceError(f"Pages did not deploy the site within {self.patience:.0f} s.")
        return self._checked_address(self._settings, "")

    def serve_folder(self, branch: str, folder: str) -> str:
        """The address of a folder that has been pushed; empty if Pages serves something else."""
        settings = self._settings
        source = settings.source if settings and settings.build_type != "workflow" else None
        path = PurePosixPath("/", folder)
        if not (
            settings and source and source.branch == branch and path.is_relative_to(source.path)
        ):
            self.note(f"Pages does not serve {folder}/ of {branch}. See Settings > Pages.")
            return ""
        # A push with a workflow's token need not start a build.
        self.github.api.write("POST", f"{self.github.root}/pages/builds", {})
        return self._checked_address(settings, f"{quote(str(path.relative_to(source.path)))}/")

    @cached_property
    def _settings(self) -> _Site | None:
        try:
            return self.github.api.get(f"{self.github.root}/pages", _Site)
        except GoneError:  # Pages is off
            return None

    def _identity_token(self) -> str:
        url = os.environ.get("ACTIONS_ID_TOKEN_REQUEST_URL")
        if not url:
            raise SettingsError("Deploying needs a GitHub Actions job with `id-token: write`.")
        headers = {"authorization": f"Bearer {os.environ.get('ACTIONS_ID_TOKEN_REQUEST_TOKEN')}"}
        return Api(url, headers, note=self.note).get(url, _Token).value

    def _checked_address(self, settings: _Site, folder: str) -> str:
        """The site's address, once it serves what was just built."""
        address = f"{settings.html_url.rstrip('/')}/{folder}"
        if not settings.public:
            self.note("The site needs a login, so what it serves cannot be checked.")
            return address
        name = _file_to_compare(self.site)
        built = (self.site / name).read_bytes()
        visitor = Api(address, {}, note=self.note, pace=self.github.api.pace)

        def is_served() -> bool:
            try:
                return visitor.read(f"{quote(name)}?{uuid4().hex}") == built  # past any cache
            except ServiceError:
                return False

        if not self._wait_until(is_served):
            raise ServiceError(
                f"{address}{name} is not the file just built, so the published site is out of date."
            )
        return address

    def _wait_until(self, is_done: Callable[[], bool]) -> bool:
        pace = self.github.api.pace
        deadline = pace.clock() + self.patience
        while not is_done():
            if pace.clock() >= deadline:
                return False
            pace.sleep(_SECONDS_BETWEEN_CHECKS)
        return True


def _file_to_compare(site: Path) -> str:
    """`api/index.json`, which names the run. A site with no runs has only its front page."""
    for pattern in ("api/index.json", "**/api/index.json", "index.html"):
        if file := min(site.glob(pattern), default=None):
            return file.relative_to(site).as_posix()
    raise InputError(f"{site} holds no built site.")
