"""Local servers that answer as the documentation of GitHub's and GitLab's REST APIs says."""

import hashlib
import io
import json
import re
import threading
import time
import zipfile
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl, urlencode, urlsplit
from xml.sax.saxutils import quoteattr

import pytest

TOKEN = "the-test-token"
FIRST_NIGHT = datetime(2026, 3, 1, 2, tzinfo=UTC)


def junit(passed=(), failed=(), message="AssertionError: Tensor-likes are not close!"):
    def case(name, inside=""):
        return f'<testcase classname="test_ops.TestOps" name={quoteattr(name)}>{inside}</testcase>'

    cases = [
        *(case(n, f"<failure message={quoteattr(message)}/>") for n in failed),
        *map(case, passed),
    ]
    return f'<testsuite name="pytest" tests="{len(cases)}">{"".join(cases)}</testsuite>'.encode()


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


def report(*args, **kwargs):
    return zipped({"junit.xml": junit(*args, **kwargs)})


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes
    time: float = field(default_factory=time.monotonic)


@dataclass
class Reply:
    status: int = 200
    body: object = b""  # JSON, unless it is bytes
    headers: dict = field(default_factory=dict)
    cut: bool = False  # the connection closes halfway


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        url = urlsplit(self.path)
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = self.rfile.read(int(headers.get("content-length", 0)))
        request = Request(self.command, url.path, dict(parse_qsl(url.query)), headers, body)
        reply = self.server.answer(request)
        data = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        for name, value in {"content-length": len(data), **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data[: len(data) // 2] if reply.cut else data)
        self.close_connection = reply.cut

    do_GET = do_POST = do_PATCH = do_PUT = answer  # noqa: N815 - the base class's names

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, route, latency):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.most_at_once = [], 0
        self._route, self._latency, self._faults, self._busy = route, latency, [], 0
        self._lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def fail(self, pattern, reply, times=1):
        """Answer the next matching requests with `reply`. A function may return None instead."""
        self._faults += [(pattern, reply)] * times

    def recover(self):
        self._faults.clear()

    def asked(self, pattern):
        return [request for request in self.requests if re.search(pattern, request.path)]

    def answer(self, request):
        with self._lock:
            self.requests.append(request)
            self._busy += 1
            self.most_at_once = max(self.most_at_once, self._busy)
            fault = next((f for f in self._faults if re.search(f[0], request.path)), None)
            if fault:
                self._faults.remove(fault)
        time.sleep(self._latency)
        reply = fault and (fault[1]() if callable(fault[1]) else fault[1])
        with self._lock:
            self._busy -= 1
            return reply or self._route(request)


class _Service:
    """An API, and the storage on another host to which it redirects downloads."""

    def __init__(self, latency=0.0):
        self.api, self.storage = Server(self._route, latency), Server(self._serve_file, latency)
        self.runs, self.jobs, self.files = {}, {}, {}
        self.servers = [self.api, self.storage]
        self.more_routes = {}  # by "METHOD path" pattern, functions of the request
        self._ids = count(7_000_001)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for server in self.servers:
            server.shutdown()
            server.server_close()

    def _serve_file(self, request):
        if request.headers.keys() & {"authorization", "private-token", "job-token"}:
            return Reply(400, b"Storage takes no credentials.")
        return Reply(body=self.files[request.path[1:]])

    def _redirect(self, name):
        if name not in self.files:
            return Reply(404, {"message": "Not Found"})
        return Reply(302, headers={"location": f"{self.storage.url}/{name}?signature=secret"})

    def _dispatch(self, request, routes):
        more = {pattern: partial(answer, request) for pattern, answer in self.more_routes.items()}
        for pattern, answer in (routes | more).items():
            if match := re.fullmatch(pattern, f"{request.method} {request.path}"):
                try:
                    return answer(*map(int, match.groups()))
                except KeyError:
                    break
        return Reply(404, {"message": "Not Found"})

    def _page(self, request, items, key=None, default=30):
        size = min(int(request.query.get("per_page", default)), 100)
        page = int(request.query.get("page", 1))
        part = items[(page - 1) * size : page * size]
        reply = Reply(body={"total_count": len(items), key: part} if key else part)
        if page * size < len(items):
            reply.headers = self._next(request, page + 1)
        return reply


class FakeGitHub(_Service):
    """GitHub Enterprise Server's addresses, for the repository acme/ops."""

    def __init__(self, latency=0.0):
        super().__init__(latency)
        self.url = f"{self.api.url}/api/v3"
        self.artifacts, self.pulls, self.comments = {}, {}, {}
        self.issues = {}
        self.remaining = 1000
        self.unindexed, self.unlisted = set(), set()  # runs that filtered lists, or all, lack
        self.left_out = set()  # optional fields of a job
        self.env = {
            "GITHUB_API_URL": self.url,
            "GITHUB_REPOSITORY": "acme/ops",
            "GITHUB_TOKEN": TOKEN,
            "NO_PROXY": "127.0.0.1",
        }

    def add_run(self, run_id, **fields):
        self.runs[run_id] = {
            "id": run_id,
            "name": f"Run {run_id}",
            "workflow_id": 5,
            "path": ".github/workflows/tests.yml",
            "run_attempt": 1,
            "head_sha": hashlib.sha1(str(run_id).encode()).hexdigest(),
            "head_branch": "main",
            "head_repository": {"id": 1, "full_name": "acme/ops"},
            "event": "schedule",
            "status": "completed",
            "conclusion": "success",
            "created_at": (FIRST_NIGHT + timedelta(days=len(self.runs))).isoformat(),
            "html_url": f"https://git.example/acme/ops/actions/runs/{run_id}",
            "pull_requests": [],
        } | fields
        self.jobs[run_id], self.artifacts[run_id] = [], []
        return self.runs[run_id]

    def add_job(self, run_id, name, conclusion="success", uploads=None, log="", **fields):
        """A job of the run's current attempt. `uploads` maps artifacts' names to their bytes."""
        run = self.runs[run_id]
        start = datetime.fromisoformat(run["created_at"]) + timedelta(hours=run["run_attempt"])
        job = {
            "id": next(self._ids),
            "name": name,
            "run_attempt": run["run_attempt"],
            "status": "completed" if conclusion else "in_progress",
            "conclusion": conclusion,
            "started_at": start.isoformat(),
            "completed_at": conclusion and (start + timedelta(minutes=10)).isoformat(),
            "runner_name": "runner",
            "labels": ["ubuntu-latest"],
            "steps": [],
        } | fields
        if conclusion in {"failure", "timed_out"}:
            run["conclusion"] = "failure"
        job["html_url"] = f"{run['html_url']}/job/{job['id']}"
        self.jobs[run_id].append(job)
        lines = log.splitlines()
        for artifact_name, data in (uploads or {}).items():
            made = self.add_artifact(run_id, artifact_name, data, start + timedelta(minutes=9))
            lines.append(
                f"Artifact {artifact_name} successfully finalized. Artifact ID {made['id']}"
            )
        stamped = "".join(f"{start:%Y-%m-%dT%H:%M:%S}.0000000Z {line}\n" for line in lines)
        self.files[f"log-{job['id']}"] = stamped.encode("utf-8-sig")
        return job

    def add_check_run(self, run_id, name, conclusion):
        """What a reporter action creates. It is listed as a job, but does not fail the run."""
        job = self.add_job(run_id, name, runner_name=None, labels=[])
        job["conclusion"] = conclusion
        del self.files[f"log-{job['id']}"]

    def add_artifact(self, run_id, name, data, created):
        artifact = {
            "id": next(self._ids),
            "name": name,
            "size_in_bytes": len(data),
            "expired": False,
            "created_at": created.isoformat(),
            "digest": f"sha256:{hashlib.sha256(data).hexdigest()}",
            "workflow_run": {"id": run_id},
        }
        self.artifacts[run_id].append(artifact)
        self.files[f"artifact-{artifact['id']}"] = data
        return artifact

    def artifact(self, run_id, name):
        return next(found for found in self.artifacts[run_id] if found["name"] == name)

    def rerun(self, run_id, *names):
        """Begin a new attempt. The jobs that are not named are listed in it again, as they were."""
        run = self.runs[run_id]
        kept = [job for job in self.jobs[run_id] if job["run_attempt"] == run["run_attempt"]]
        run["run_attempt"] += 1
        self.jobs[run_id] += [
            job | {"id": next(self._ids), "run_attempt": run["run_attempt"]}
            for job in kept
            if job["name"] not in names
        ]

    def add_pull(self, number, run):
        self.pulls[number] = {
            "number": number,
            "state": "open",
            "head": {
                "ref": run["head_branch"],
                "sha": run["head_sha"],
                "repo": run["head_repository"],
            },
            "base": {"ref": "main", "sha": "0" * 40, "repo": {"id": 1, "full_name": "acme/ops"}},
        }
        self.comments[number] = []

    def add_comment(self, number, body, login="github-actions[bot]"):
        user = {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"}
        self.comments[number].append({"id": next(self._ids), "body": body, "user": user})
        return self.comments[number][-1]

    def add_issue(self, title, body, labels=(), login="github-actions[bot]"):
        number = max(self.issues, default=0) + 1
        self.issues[number] = {
            "number": number,
            "html_url": f"https://git.example/acme/ops/issues/{number}",
            "title": title,
            "body": body,
            "labels": [{"name": name} for name in labels],
            "user": {"login": login},
            "state": "open",
            "state_reason": None,
            "closed_at": None,
        }
        return self.issues[number]

    def edit_issue(self, number, **fields):
        if "state" in fields:
            is_closed = fields["state"] == "closed"
            self.issues[number]["closed_at"] = datetime.now(UTC).isoformat() if is_closed else None
        self.issues[number] |= fields
        return self.issues[number]

    def _route(self, request):
        if request.headers.get("authorization") != f"Bearer {TOKEN}":
            return Reply(401, {"message": "Bad credentials"})
        repo = "/api/v3/repos/acme/ops"
        routes = {
            "GET /api/v3/user": lambda: Reply(403, {"message": "Resource not accessible"}),
            f"GET {repo}": lambda: Reply(body={"full_name": "acme/ops", "default_branch": "main"}),
            f"GET {repo}/actions/workflows/tests.yml/runs": lambda: self._list_runs(request),
            f"GET {repo}/actions/workflows/5": lambda: Reply(body={"name": "Tests"}),
            f"GET {repo}/actions/artifacts": lambda: self._list_artifacts(request),
            rf"GET {repo}/actions/runs/(\d+)": lambda run: Reply(body=self.runs[run]),
            rf"GET {repo}/actions/runs/(\d+)/jobs": partial(self._list_jobs, request),
            rf"GET {repo}/actions/runs/(\d+)/attempts/(\d+)/jobs": partial(
                self._list_jobs, request
            ),
            rf"GET {repo}/actions/runs/(\d+)/artifacts": lambda run: self._page(
                request, self.artifacts[run], "artifacts"
            ),
            rf"GET {repo}/actions/artifacts/(\d+)/zip": self._download,
            rf"GET {repo}/actions/jobs/(\d+)/logs": lambda job: self._redirect(f"log-{job}"),
            f"GET {repo}/pulls": lambda: self._list_pulls(request),
            rf"GET {repo}/pulls/(\d+)": lambda number: Reply(body=self.pulls[number]),
            f"GET {repo}/issues": lambda: self._list_issues(request),
            f"POST {repo}/issues": lambda: self._write_issue(request),
            rf"GET {repo}/issues/(\d+)": lambda number: Reply(body=self.issues[number]),
            rf"PATCH {repo}/issues/(\d+)": partial(self._write_issue, request),
            rf"GET {repo}/issues/(\d+)/comments": lambda n: self._page(request, self.comments[n]),
            rf"POST {repo}/issues/(\d+)/comments": lambda number: self._write(request, number),
            rf"PATCH {repo}/issues/comments/(\d+)": lambda found: self._write(request, None, found),
        }
        self.remaining -= 1
        reply = self._dispatch(request, routes)
        reply.headers["x-ratelimit-remaining"] = max(self.remaining, 0)
        return reply

    def _list_issues(self, request):
        labels = set(filter(None, request.query.get("labels", "").split(",")))
        found = [
            issue
            for issue in reversed(self.issues.values())
            if request.query.get("state", "open") in {"all", issue["state"]}
            and labels <= {label["name"] for label in issue["labels"]}
        ]
        return self._page(request, found)

    def _write_issue(self, request, number=None):
        fields = json.loads(request.body)
        if len(fields.get("body", "")) > 65_536 or len(fields.get("title", "")) > 256:
            return Reply(422, {"message": "Validation Failed"})
        if number:
            return Reply(body=self.edit_issue(number, **fields))
        return Reply(201, self.add_issue(**fields))

    def _list_artifacts(self, request):
        every = [artifact for run in self.artifacts.values() for artifact in run]
        named = [one for one in reversed(every) if one["name"] == request.query["name"]]
        return self._page(request, named, "artifacts")

    def _list_runs(self, request):
        is_filtered = request.query.keys() - {"page", "per_page"}
        absent = self.unlisted | (self.unindexed if is_filtered else set())
        runs = [
            run
            for run in reversed(self.runs.values())
            if run["path"].endswith("/tests.yml")
            and run["id"] not in absent
            and request.query.get("event") in {None, run["event"]}
            and request.query.get("branch") in {None, run["head_branch"]}
            and request.query.get("status") in {None, run["status"], run["conclusion"]}
        ]
        return self._page(request, runs, "workflow_runs")

    def _list_jobs(self, request, run, attempt=None):
        attempt = attempt or self.runs[run]["run_attempt"]
        jobs = [
            {key: value for key, value in job.items() if key not in self.left_out}
            for job in self.jobs[run]
            if request.query.get("filter") == "all" or job["run_attempt"] == attempt
        ]
        return self._page(request, jobs, "jobs")

    def _download(self, number):
        found = {one["id"]: one for run in self.artifacts.values() for one in run}[number]
        if found["expired"]:
            return Reply(410, {"message": "Artifact has expired"})
        return self._redirect(f"artifact-{number}")

    def _list_pulls(self, request):
        def label(head):
            return f"{head['repo']['full_name'].split('/')[0]}:{head['ref']}"

        pulls = [
            pull
            for pull in self.pulls.values()
            if request.query.get("head") in {None, label(pull["head"])}
            and request.query.get("state", "open") in {"all", pull["state"]}
        ]
        return self._page(request, pulls)

    def _write(self, request, number, comment_id=None):
        body = json.loads(request.body)["body"]
        if len(body) > 65_536:
            return Reply(422, {"message": "Body is too long (maximum is 65536 characters)"})
        if number:
            return Reply(201, self.add_comment(number, body))
        comment = {c["id"]: c for thread in self.comments.values() for c in thread}[comment_id]
        comment["body"] = body
        return Reply(body=comment)

    def _next(self, request, page):
        query = urlencode(request.query | {"page": page})
        return {"link": f'<{self.api.url}{request.path}?{query}>; rel="next"'}


class FakeGitLab(_Service):
    """The project acme/ops, whose number is 42."""

    def __init__(self):
        super().__init__()
        self.url = f"{self.api.url}/api/v4"
        self.bridges, self.merge_requests, self.notes = {}, {}, {}
        self.env = {
            "CI_API_V4_URL": self.url,
            "CI_PROJECT_ID": "42",
            "GITLAB_TOKEN": TOKEN,
            "NO_PROXY": "127.0.0.1",
        }

    def add_pipeline(self, number, **fields):
        self.runs[number] = {
            "id": number,
            "project_id": 42,
            "status": "failed",
            "source": "schedule",
            "ref": "main",
            "sha": hashlib.sha1(str(number).encode()).hexdigest(),
            "web_url": f"https://git.example/acme/ops/-/pipelines/{number}",
            "created_at": (FIRST_NIGHT + timedelta(days=len(self.runs))).isoformat(),
        } | fields
        self.jobs[number], self.bridges[number] = [], []
        return self.runs[number]

    def add_job(self, pipeline, name, status="success", archive=None, log="", **fields):
        job = {"id": next(self._ids), "name": name, "status": status}
        job["web_url"] = f"https://git.example/acme/ops/-/jobs/{job['id']}"
        job["artifacts"] = [{"file_type": "trace", "size": len(log)}]
        if archive:
            job["artifacts"].append({"file_type": "archive", "size": len(archive)})
            job["artifacts_file"] = {"filename": "artifacts.zip", "size": len(archive)}
            self.files[f"artifact-{job['id']}"] = archive
        self.files[f"log-{job['id']}"] = log.encode()
        self.jobs[pipeline].insert(0, job | fields)
        return self.jobs[pipeline][0]

    def add_merge_request(self, number, pipeline, ref="refs/merge-requests/{}/merge"):
        """A merge request whose latest pipeline is the given one."""
        pipeline["ref"] = ref.format(number)
        is_merged_result = ref.endswith("/merge")
        self.merge_requests[number] = {
            "iid": number,
            "state": "opened",
            "sha": "a" * 40 if is_merged_result else pipeline["sha"],
            "source_branch": "fix",
            "source_project_id": 42,
            "target_branch": "main",
            "diff_refs": {"start_sha": "0" * 40},
            "head_pipeline": pipeline,
        }
        self.notes.setdefault(number, [])

    def add_note(self, number, body, author=1):
        self.notes[number].append({"id": next(self._ids), "body": body, "author": {"id": author}})
        return self.notes[number][-1]

    def _route(self, request):
        if request.headers.get("private-token") != TOKEN:
            return Reply(401, {"message": "401 Unauthorized"})
        project = "/api/v4/projects/(?:42|acme%2Fops)"
        root, notes = f"GET {project}", rf"{project}/merge_requests/(\d+)/notes"
        routes = {
            "GET /api/v4/user": lambda: Reply(body={"id": 1, "username": "project_42_bot"}),
            f"{root}/merge_requests": lambda: self._list_merge_requests(request),
            rf"{root}/merge_requests/(\d+)": lambda number: Reply(body=self.merge_requests[number]),
            f"GET {notes}": lambda number: self._page(request, self.notes[number], default=20),
            f"POST {notes}": partial(self._write, request),
            rf"PUT {notes}/(\d+)": partial(self._write, request),
            root: lambda: Reply(body={"id": 42, "default_branch": "main"}),
            f"{root}/pipelines": lambda: self._list_pipelines(request),
            rf"{root}/pipelines/(\d+)": lambda number: Reply(body=self.runs[number]),
            rf"{root}/pipelines/(\d+)/jobs": lambda number: self._list_jobs(request, number),
            rf"{root}/pipelines/(\d+)/bridges": lambda n: self._page(request, self.bridges[n]),
            rf"{root}/jobs/(\d+)/artifacts": lambda job: self._redirect(f"artifact-{job}"),
            rf"{root}/jobs/(\d+)/trace": lambda job: Reply(body=self.files[f"log-{job}"]),
        }
        return self._dispatch(request, routes)

    def _list_merge_requests(self, request):
        found = [
            {key: value for key, value in one.items() if key not in {"head_pipeline", "diff_refs"}}
            for one in self.merge_requests.values()
            if all(request.query.get(key) in {None, one[key]} for key in ("state", "source_branch"))
        ]
        return self._page(request, found, default=20)

    def _write(self, request, number, note_id=None):
        body = json.loads(request.body)["body"].strip()
        if re.search("(?m)^/close", body):
            self.merge_requests[number]["state"] = "closed"
        if not note_id:
            return Reply(201, self.add_note(number, body))
        note = {note["id"]: note for note in self.notes[number]}[note_id]
        note["body"] = body
        return Reply(body=note)

    def _list_pipelines(self, request):
        runs = [
            run
            for run in reversed(self.runs.values())
            if all(request.query.get(key) in {None, run[key]} for key in ("ref", "source"))
            and run["source"] != "parent_pipeline"
        ]
        return self._page(request, runs, default=20)

    def _list_jobs(self, request, number):
        jobs = self.jobs[number]
        if request.query.get("include_retried") != "true":
            jobs = list({job["name"]: job for job in reversed(jobs)}.values())
        return self._page(request, jobs, default=20)

    def _next(self, _request, page):
        return {"x-next-page": page}


class FakeChat(_Service):
    """An incoming webhook, which answers as Slack's does and has Discord's limit."""

    SECRET = "T000/B000/the-secret"

    def __init__(self):
        super().__init__()
        self.url, self.posts = f"{self.api.url}/services/{self.SECRET}", []
        self.env = {"OPBOARD_WEBHOOK_URL": self.url, "NO_PROXY": "127.0.0.1"}

    def _route(self, request):
        if (request.method, request.path) != ("POST", f"/services/{self.SECRET}"):
            return Reply(404, b"no_service")
        text = json.loads(request.body).get("text", "")
        if request.headers["content-type"] != "application/json" or not 0 < len(text) <= 2_000:
            return Reply(400, b"invalid_payload")
        self.posts.append(text)
        return Reply(body=b"ok")


@pytest.fixture(name="chat")
def chat_fixture():
    with FakeChat() as service:
        yield service


@pytest.fixture(name="github")
def github_fixture():
    with FakeGitHub() as service:
        yield service


@pytest.fixture(name="gitlab")
def gitlab_fixture():
    with FakeGitLab() as service:
        yield service
