"""Built sites for the browser tests."""

import subprocess
import sys
import threading
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from xml.sax.saxutils import escape, quoteattr

import yaml

from opboard.history import History
from opboard.history.ingest import ingest
from opboard.records import Origin, RunInfo
from opboard.settings import Settings
from support.histories import FAR, OTHER
from support.nights import NEAR, WRONG, name_of, write_night

FIRST_NIGHT = datetime(2026, 3, 1, 2, tzinfo=UTC)

# If any of this is read as HTML, Markdown or a template, it no longer shows as typed.
HOSTILE = (
    "</script><img src=x onerror=alert(1)> **b** _i_ [l](u) `c` a|b "
    "{{ 7*7 }} {% raw %} \"q\" 'q' &amp; $& é😀"
)


# The message of the first names the second.
QUOTING, QUOTED = name_of("cos", "bool"), name_of("matmul", "complex128")

DIFFERENCE = "AssertionError: Lists differ\n- [1, 2]\n+ [1, 3]"

# The results of four nights, by backend, op and dtype. All other tests pass.
_SMALL = {
    ("eager", "add", "float32"): [DIFFERENCE] * 4,
    ("eager", "cos", "bool"): [f"KeyError: left over by TestCommonCUDA.{QUOTED}"] * 4,
    ("eager", "exp", "float16"): [NEAR, NEAR, FAR, FAR],
    ("eager", "mul", "int32"): [WRONG, "skip", OTHER, OTHER],
    ("eager", "sin", "float64"): [1, 1, 1, 30],
    ("eager", "sum", "int64"): ["ValueError: first", "pass", "pass", "pass"],
    ("eager", "tanh", "float32"): ["pass", "pass", "pass", "TypeError: here"],
    ("inductor", "log", "float32"): ["pass", "pass", "pass", "OSError: known"],
    ("inductor", "neg", "float32"): ["flaky", "pass", "flaky", "pass"],
    ("inductor", "tanh", "float32"): ["pass", "pass", "pass", "IndexError: there"],
}
_SMALL_ENVIRONMENTS = {
    "eager": [
        "torch=1\nseed=1\nnumpy=1",
        "torch=1\nnumpy=1",
        "torch=2\nseed=2",
        "torch=2\nnumpy=2",
    ],
    "inductor": ["torch=1\nnumpy=1", "", "torch=2\ninductor=5", "torch=3\ninductor=6\nnumpy=1"],
}


def hostile(what):
    return f"{what} {HOSTILE}"


def build_example(folder, examples):
    """The four PyTorch nights, two of them releases, with links and known failures."""
    for night in range(1, 5):
        archive = examples / "pytorch" / f"night-{night}.tar.xz"
        url = f"https://ci.example.org/{night}"
        _store(folder, archive, night, Origin(), id=f"night-{night}", commit=f"c{night}", url=url)
    links = {
        "source": "https://git.example.org/{commit}/{file}#L{line}",
        "compare": "https://git.example.org/{base}...{head}",
    }
    # An incomplete run proves an entry stale only if the entry names its tests.
    matmul = {"suite": "test_opinfo", "name": "test_matches_reference_matmul_cuda_float32"}
    known = [
        {"backend": "torchscript", **matmul, "reason": "TF32 is less precise"},
        {"backend": "inductor", "op": "item", "reason": "Depends on the data"},
    ]
    return _build(folder, {"night-1": "v1.0", "night-3": "v1.1"}, {"links": links}, known)


def build_small(folder):
    """Four nights of two backends, with each kind of change and environments that come and go."""
    for night in range(4):
        results = {test: nights[night] for test, nights in _SMALL.items()}
        reports = folder / f"files-{night}"
        write_night(reports, lambda *test, of=results: of.get(test, "pass"), _SMALL_ENVIRONMENTS)
        for backend, stated in _SMALL_ENVIRONMENTS.items():
            (reports / backend / "environment.txt").write_text(stated[night])
        _store(folder, reports, night + 1, Origin(), id=f"night-{night + 1}")
    known = [
        {"op": "abs", "dtype": "bool", "reason": "Passes by now"},
        {"op": "log", "backend": "inductor", "dtype": "float32", "reason": "Not written yet"},
    ]
    return _build(folder, {"night-1": "v1", "night-3": "v2"}, {}, known)


def build_hostile(folder):
    """Two small runs in which every text that a user can choose is hostile."""
    for night in (1, 2):
        for backend in (hostile("backend"), "plain"):
            reports = folder / f"{night}-{len(backend)}"
            reports.mkdir()
            broken = night == 2 and backend != "plain"
            (reports / "junit.xml").write_text(_hostile_report(broken), encoding="utf-8")
            (reports / "environment.txt").write_text(f"driver={hostile(night)}\n", "utf-8")
            origin = Origin(backend=backend, job=backend[:5])
            _store(folder, reports, night, origin, id=hostile_run(night))
    releases = {hostile_run(1): "v1", hostile_run(2): hostile("release")}
    known = [{"op": "gone", "reason": hostile("reason")}]
    return _build(folder, releases, {"title": hostile("title")}, known)


def hostile_run(night):
    return f"{night} <b>*x*</b> {{{{a}}}} | \"'&"


def _hostile_report(broken):
    def case(name, result, **properties):
        listed = "".join(
            f'<property name="{key}" value={quoteattr(value)}/>'
            for key, value in properties.items()
        )
        return (
            f'<testcase classname={quoteattr(hostile("class"))} name={quoteattr(name)} time="1">'
            f"<properties>{listed}</properties>{result}</testcase>"
        )

    message = quoteattr(hostile("ValueError: message"))
    failure = f"<failure message={message}>{escape(hostile('trace'))}</failure>" * broken
    retried = f"<flakyFailure message={message}/>"
    cases = [
        case(f"test_op[{HOSTILE}]", failure, op=hostile("op"), dtype=hostile("dtype")),
        case(f"test_plain[{HOSTILE}]", failure),
        case(f"test_flaky[{HOSTILE}]", retried),
        case("=1+1", f"<skipped message={quoteattr(hostile('skip'))}/>", op="idle"),
    ]
    return f"<testsuite name={quoteattr(hostile('suite'))}>{''.join(cases)}</testsuite>"


def _store(folder, path, night, origin, **info):
    run = RunInfo(time=FIRST_NIGHT.replace(day=night), **info)
    ingest([str(path)], str(folder / "history"), Settings(), run=run, origin=origin)


def _build(folder, releases, settings, known):
    for run, label in releases.items():
        History(str(folder / "history")).label(run, label)
    (folder / "opboard.yml").write_text(yaml.safe_dump(settings, allow_unicode=True), "utf-8")
    (folder / "known-failures.yml").write_text(yaml.safe_dump(known, allow_unicode=True), "utf-8")
    subprocess.run([sys.executable, "-m", "opboard", "build"], cwd=folder, check=True)
    return folder / "site"


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def served(site):
    """The site's address on a local server, under a sub-path as on GitHub Pages."""
    handler = partial(_QuietHandler, directory=site.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{site.name}/"
        server.shutdown()
