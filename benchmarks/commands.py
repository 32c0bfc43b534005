"""Every interface but the build."""

import json
import shutil
import socket
import statistics
import subprocess
import sys
import time
from functools import cache
from http.client import HTTPConnection, HTTPException

from inputs import REAL_NIGHTS
from measuring import (
    ENV,
    HERE,
    OPBOARD,
    REPEATS,
    BenchmarkError,
    Row,
    emptied,
    execute,
    expect,
    judged,
    typical,
)

PATIENCE_SECONDS = 120


ON_A_WEEK = (
    "history list",
    "gate night-7",
    "diff night-2 night-3",
    "known list",
    "tolerances",
    "support",
    "notify --dry-run",
    "render",
)


def commands(inputs, scratch):
    """The other commands, each from a cold process, and the reading of logs within one.

    On files, `diff` and `gate` compare synthetic nights 2 and 3. The stored week has large nights,
    and its cache. A refresh lasts from saving a page of the demo until the server sends it.
    """
    project = emptied(scratch / "project")
    yield judged("`--help`", timed(project, "--help").seconds, " s", "under", 0.15)
    for name, night in (
        ("night 1's XML", inputs.real(logs=False)),
        ("night 1 with its logs", inputs.real(logs=True)),
        (f"{inputs.large:,} tests", inputs.synthetic(inputs.large)),
    ):
        night.check_counts(answer(project, "show", night.reports)["counts"])
        yield Row(f"`show` on {name}", str(timed(project, "show", night.reports)))
    for tests in (1_000, inputs.large):
        yield from compare(inputs, tests, emptied(project))
    for line in ON_A_WEEK:
        yield Row(f"`{line}` on a stored week", str(timed(week(inputs, scratch), *line.split())))
    yield judged("`mkdocs serve` refresh", refresh(emptied(project)), " s", "under", 2)
    _, printed = execute([sys.executable, HERE / "logs.py", inputs.real(logs=True).reports])
    for name, speed in json.loads(printed).items():
        yield judged(name, speed, " MB/s", "at least", 20)


def pages(inputs, scratch):
    """The site of a week of large nights in Chromium, with an empty cache and no compression."""
    return script("browser.py", week(inputs, scratch) / "site", "--repeat", inputs.scaled(3, 1))


def collect(inputs, _scratch):
    """Collecting a run from a local server that answers as GitHub does, after 100 ms."""
    return script("collect.py", "--artifacts", inputs.scaled(600, 16))


def durability(inputs, _scratch):
    """Killing commands at random moments, and starving them of room. Any loss is an error."""
    return script("durability.py", "--kills", inputs.scaled(200, 2))


def script(name, *arguments):
    """The rows of a script that prints lines of `figure: value`."""
    for line in execute([sys.executable, HERE / name, *arguments])[1].splitlines():
        yield Row(*(part.strip() for part in line.partition(":")[::2]))


@cache
def week(inputs, scratch):
    """A project with seven large nights and their site."""
    project = emptied(scratch / "week")
    for number in range(1, 8):
        night = inputs.synthetic(inputs.large, number)
        execute([OPBOARD, "ingest", night.reports, "--run", f"night-{number}"], project)
    execute([OPBOARD, "build"], project)
    night.check_site(project / "site", runs=7)
    return project


def timed(project, *arguments):
    return typical(lambda: execute([OPBOARD, *arguments], project, allowed=(0, 1))[0])


def answer(project, *arguments):
    return json.loads(execute([OPBOARD, *arguments, "--format", "json"], project)[1])


def compare(inputs, tests, project):
    base, head = (inputs.synthetic(tests, night) for night in (2, 3))
    changes = answer(project, "diff", base.reports, head.reports)
    for kind, right in head.truth["since_previous_night"].items():
        found = {(test["backend"], test["name"]) for test in changes[kind]}
        expect(f"number of differences in `{kind}`", len(found ^ set(map(tuple, right))), 0)
    for name, cost in (
        ("`diff`", timed(project, "diff", base.reports, head.reports)),
        ("`gate`", timed(project, "gate", head.reports, "--base", base.reports)),
    ):
        yield judged(f"{name} on two nights of {tests:,} tests", cost.seconds, " s", "under", 3)


def refresh(project):
    for name in ("mkdocs.yml", "opboard.yml"):
        shutil.copy(HERE.parent / name, project)
    shutil.copytree(HERE.parent / "content", project / "content")
    for night in REAL_NIGHTS:
        execute([OPBOARD, "ingest", night, "--run", night.name.partition(".")[0]], project)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [OPBOARD.with_name("mkdocs"), "serve", "--dev-addr", f"127.0.0.1:{port}"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=project, env=ENV, **quiet) as server:
        try:
            wait_for("</html>", server, port)
            times = []
            for number in range(REPEATS):
                time.sleep(1 + number / 10)  # the watcher polls, so vary the moment
                with (project / "content" / "about.md").open("a", encoding="utf-8") as page:
                    page.write(f"\nEdit {number}.\n")
                times.append(wait_for(f"Edit {number}.", server, port))
            return statistics.median(times)
        finally:
            server.terminate()


def wait_for(text, server, port):
    start = time.perf_counter()
    while server.poll() is None and time.perf_counter() - start < PATIENCE_SECONDS:
        connection = HTTPConnection("127.0.0.1", port, timeout=PATIENCE_SECONDS)
        try:
            connection.request("GET", "/about.html")
            response = connection.getresponse()
            if response.status == 200 and text.encode() in response.read():
                return time.perf_counter() - start
        except (OSError, HTTPException):
            pass  # not listening yet
        finally:
            connection.close()
        time.sleep(0.05)
    raise BenchmarkError(f"`mkdocs serve` never sent about.html with {text!r} in it.")
