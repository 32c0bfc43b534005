"""Run a command, measure it, and hold the figure against its target."""

import contextlib
import operator
import os
import resource
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import NamedTuple

import psutil

HERE = Path(__file__).resolve().parent
OPBOARD = Path(sys.executable).with_name("opboard")
# A CI service would lend its run's id to ours, and an installed package has its bytecode.
ENV = {
    name: value
    for name, value in os.environ.items()
    if name not in {"CI", "PYTHONDONTWRITEBYTECODE"}
    and not name.startswith(("CI_", "GITHUB_", "GITLAB_"))
}
REPEATS = 5
ENOUGH_SECONDS = 15  # no further repeat starts after this long
MB, MIB = 10**6, 2**20
BOUNDS = {"under": operator.lt, "at most": operator.le, "at least": operator.ge}


class BenchmarkError(Exception):
    """A command failed, gave a wrong answer or could not be run. A missed target is not one."""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    mebibytes: float
    runs: int = 1

    def __str__(self):
        runs = f"median of {self.runs}" if self.runs > 1 else "one run"
        cpu = f"{self.cpu_seconds:,.2f} s of CPU"
        return f"{self.seconds:,.2f} s, {cpu}, {self.mebibytes:,.0f} MiB ({runs})"


class Row(NamedTuple):
    figure: str
    measured: str
    target: str = ""
    result: str = ""


def judged(figure, value, unit, bound, limit):
    measured = f"{value:,.{2 if value < 10 else 1 if value < 100 else 0}f}{unit}"
    if limit is None:
        return Row(figure, measured)
    met = BOUNDS[bound](value, limit)
    return Row(figure, measured, f"{bound} {limit:,g}{unit}", "met" if met else "**missed**")


def say(text):
    print(text, file=sys.stderr, flush=True)


def execute(command, folder=None, *, allowed=(0,), env=None):
    """The cost of a command and what it printed."""
    command = [str(word) for word in command]
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=ENV | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=errors,
        )
        with _memory_samples(process.pid) as samples:
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        errors.seek(0)
        printed, complaints = out.read(), errors.read()
    # Python exits with 1 on a crash, as a command does that has a verdict to give.
    if process.returncode not in allowed or (process.returncode and "Traceback" in complaints):
        ending = (complaints or printed)[-2000:]
        raise BenchmarkError(f"{shlex.join(command)} exited with {process.returncode}:\n{ending}")
    # The kernel knows the exact peak, but only of the largest single process.
    largest = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    if samples and usage.ru_maxrss <= resource.getrusage(resource.RUSAGE_SELF).ru_maxrss:
        largest = 0  # a child starts with its parent's peak
    return Cost(seconds, usage.ru_utime + usage.ru_stime, max([largest, *samples]) / MIB), printed


@contextlib.contextmanager
def _memory_samples(pid):
    samples, done = [], threading.Event()

    def watch():
        while not done.wait(0.1):
            with contextlib.suppress(psutil.Error):  # a process may end while it is read
                root = psutil.Process(pid)
                tree = [root, *root.children(recursive=True)]
                samples.append(sum(process.memory_info().rss for process in tree))

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield samples
    finally:
        done.set()


def typical(once):
    """The median times and the highest memory of `once`, repeated unless it is slow."""
    costs = []
    while len(costs) < REPEATS and sum(cost.seconds for cost in costs) < ENOUGH_SECONDS:
        costs.append(once())
    seconds, cpu_seconds, mebibytes, _ = zip(*costs, strict=True)
    medians = map(statistics.median, (seconds, cpu_seconds))
    return Cost(*medians, max(mebibytes), len(costs))


def emptied(folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    return folder


def megabytes(folder):
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / MB


def expect(what, found, right):
    if found != right:
        raise BenchmarkError(f"Wrong {what}: found {found}, but the truth is {right}.")
