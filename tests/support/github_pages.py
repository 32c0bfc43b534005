"""GitHub Pages for `FakeGitHub`, as its documentation and its users describe it."""

import io
import json
import tarfile
import zipfile
from urllib.parse import unquote

from support.repositories import archive_of, git
from support.services import TOKEN, Reply, Server

IDENTITY = "the-identity-token"


class FakePages:
    """It deploys each commit once, and knows only the commits of `remote`."""

    def __init__(self, github, remote):
        self.github, self.remote = github, remote
        self.host = Server(self._serve, 0)
        self.url = f"{self.host.url}/ops/"
        self.settings = {"html_url": self.url, "build_type": "workflow", "public": True}
        self.files, self.commits = {}, []
        self.is_stuck = False  # it reports success, and serves the old site
        self.env = {
            "ACTIONS_ID_TOKEN_REQUEST_URL": f"{github.api.url}/identity?api-version=2.0",
            "ACTIONS_ID_TOKEN_REQUEST_TOKEN": TOKEN,
        }
        github.servers.append(self.host)
        root = "/api/v3/repos/acme/ops/pages"
        github.more_routes |= {
            "GET /identity": lambda _: Reply(body={"value": IDENTITY}),
            f"GET {root}": lambda _: Reply(200 if self.settings else 404, self.settings),
            f"POST {root}/builds": self._build,
            f"POST {root}/deployments": self._create,
            rf"GET {root}/deployments/\w+": lambda _: Reply(body={"status": "succeed"}),
            rf"POST {root}/deployments/\w+/cancel": lambda _: Reply(204),
        }

    def serve_branch(self, branch, path="/"):
        self.settings |= {"build_type": "legacy", "source": {"branch": branch, "path": path}}

    def deploy(self, artifact_id, commit):
        if commit not in self.commits:
            self.commits.append(commit)
            bundle = zipfile.ZipFile(io.BytesIO(self.github.files[f"artifact-{artifact_id}"]))
            self._publish(bundle.read("artifact.tar"))

    def json(self, path):
        return json.loads(self.files[path])

    def _create(self, request):
        body = json.loads(request.body)
        commit = body["pages_build_version"]
        if body["oidc_token"] != IDENTITY:
            return Reply(400, {"message": "Invalid actions OIDC token"})
        if commit not in git(self.remote, "rev-list", "--all").split():
            return Reply(404, {"message": "Not Found"})
        self.deploy(body["artifact_id"], commit)
        return Reply(body={"id": commit, "page_url": self.url})

    def _build(self, _request):
        source = self.settings["source"]
        self._publish(archive_of(self.remote, f"{source['branch']}:{source['path'][1:]}"))
        return Reply(201, {"status": "queued"})

    def _publish(self, tar):
        if not self.is_stuck:
            with tarfile.open(fileobj=io.BytesIO(tar)) as archive:
                members = filter(tarfile.TarInfo.isfile, archive)
                self.files = {
                    member.name.removeprefix("./"): archive.extractfile(member).read()
                    for member in members
                }

    def _serve(self, request):
        assert "authorization" not in request.headers
        name = unquote(request.path.removeprefix("/ops/"))
        return Reply(body=self.files[name]) if name in self.files else Reply(404)
