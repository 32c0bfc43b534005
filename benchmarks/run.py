"""Reproduce the figures of the manual, as Markdown: `python benchmarks/run.py [SECTION]...`.

Needs the `test` extra, git and an idle machine; Java and Node for the peers, and Chromium for the
pages. Every build's counts are checked against the right answers.
"""

import compileall
import inspect
import os
import platform
import re
import sys
import tempfile
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import builds
import click
import commands
import measuring
import psutil
from inputs import Inputs
from measuring import HERE, OPBOARD, BenchmarkError, execute, say

# A section yields rows. Its docstring is printed as its method.
SECTIONS = {
    "targets": builds.targets,
    "commands": commands.commands,
    "pages": commands.pages,
    "peers": builds.peers,
    "shapes": builds.shapes,
    "collect": commands.collect,
    "durability": commands.durability,
}


def machine():
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", info.read_text()) if info.exists() else None
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    libraries = ", ".join(f"{name} {version(name)}" for name in ("opboard", "polars", "mkdocs"))
    return (
        f"Measured on {cores} cores of {model[1] if model else platform.machine()} with "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB of memory: {platform.system()}, "
        f"Python {platform.python_version()}, {libraries}. "
        f"The load average at the start was {os.getloadavg()[0]:.1f}."
    )


def compile_bytecode(scratch):
    """Of opboard, as a wheel has it, and through one build, of the libraries that it uses."""
    compileall.compile_dir(Path(find_spec("opboard").origin).parent, quiet=1)
    execute([OPBOARD, "build", HERE.parent / "examples" / "onnx" / "run-1"], scratch)


def report(name, inputs, scratch):
    """Print one section's table as it is measured, and return whether all of it could be."""
    method = " ".join(inspect.getdoc(SECTIONS[name]).split())
    print(f"\n## {name.capitalize()}\n\n{method}\n")
    print("| Figure | Measured | Target | Result |\n|---|---|---|---|", flush=True)
    try:
        for row in SECTIONS[name](inputs, scratch):
            print(f"| {' | '.join(row)} |", flush=True)
    except BenchmarkError as error:
        say(f"\nError: {error}")
        return False
    return True


@click.command(context_settings={"show_default": True})
@click.argument("sections", nargs=-1, type=click.Choice(list(SECTIONS)))
@click.option(
    "--work",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    default=Path(tempfile.gettempdir(), "opboard-bench"),
    help="Where inputs are kept between runs, about 4 GB. Delete one to have it made again.",
)
@click.option(
    "--scale",
    type=click.FloatRange(0, 1, min_open=True),
    default=1.0,
    help="Shrink the inputs and repeats for a trial, as with 0.01.",
)
def main(sections, work, scale):
    """Measure the sections named, or all, and print Markdown tables.

    The exit status is 1 if a command fails or gives a wrong count. A missed target is only marked.
    """
    work.mkdir(parents=True, exist_ok=True)
    print(machine())
    if scale < 1:
        measuring.ENOUGH_SECONDS *= scale
        print(f"\n**A trial at {scale:g} of full size: the targets are for full size.**")
    with tempfile.TemporaryDirectory(prefix="scratch-", dir=work) as folder:
        compile_bytecode(Path(folder))
        done = [report(name, Inputs(work, scale), Path(folder)) for name in sections or SECTIONS]
    sys.exit(not all(done))


if __name__ == "__main__":
    main()
