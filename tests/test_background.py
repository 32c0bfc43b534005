"""Worker processes change no result, and never outlive their command."""

import json
import os
import subprocess
import sys

import psutil
import pytest

from opboard.background import FEWEST_BYTES
from support.commands import command

pytestmark = pytest.mark.skipif(
    len(psutil.Process().cpu_affinity()) < 2 if sys.platform == "linux" else os.cpu_count() < 2,
    reason="one core gets no workers",
)

SHOW = """
import multiprocessing, sys
from opboard.cli import main
multiprocessing.set_start_method(sys.argv[1])
main(["show", "night", "--format", "json"], standalone_mode=False)
"""
WORKERS = """
import os, sys
from opboard.background import FEWEST_BYTES, in_processes
{first}
results = in_processes(eval, iter(["__import__('os').getpid()"] * 2), lambda _: FEWEST_BYTES)
print(next(results)[1] != os.getpid(), flush=True)
sys.stdin.read()
"""


def report(name):
    cases = f'<testcase name="{name}"><failure message="boom"/></testcase><testcase name="fine"/>'
    return f"<testsuite>{cases}<!--{' ' * (FEWEST_BYTES // 2)}--></testsuite>"


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_read_what_one_process_reads(tmp_path, monkeypatch, method):
    files = {
        "cpu/a.xml": report("test_a"),
        "cpu/cut.xml": report("test_b")[:-20],
        "cuda/a.xml": report("test_c"),
        "cuda/empty.xml": "",
        "cuda/environment.txt": "torch==2.9",
        "cuda/run.log": "FAILED test_x.py::test_d - boom\n=== 1 failed in 1.00s ===\n",
    }
    for name, text in files.items():
        (tmp_path / "night" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "night" / name).write_text(text)
    monkeypatch.chdir(tmp_path)

    with_workers = json.loads(subprocess.check_output([sys.executable, "-c", SHOW, method]))

    assert with_workers == json.loads(command("show", "night", "--format", "json").stdout)
    assert with_workers["counts"]["failed"] == 4


@pytest.mark.parametrize(("first", "has_workers"), [("", True), ("import opboard.api", False)])
def test_only_a_command_gets_workers_and_they_end_when_it_is_killed(first, has_workers):
    line = [sys.executable, "-c", WORKERS.format(first=first)]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as parent:
        assert parent.stdout.readline() == f"{has_workers}\n"
        parent.kill()
        # Workers share the pipe, so it closes only when the last of them has ended.
        assert parent.communicate(timeout=30)[0] == ""


def test_a_worker_that_dies_is_a_plain_error():
    dying = (
        "import os, opboard.background as b; list(b.in_processes(os._exit, iter([2**30] * 2), int))"
    )
    done = subprocess.run(
        [sys.executable, "-c", dying], capture_output=True, text=True, check=False
    )
    assert "OpboardError: A worker was killed" in done.stderr
