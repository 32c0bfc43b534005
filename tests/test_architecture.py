"""Data flows one way: a module imports only from its own stage and those before it."""

import ast
from pathlib import Path

import pytest

import opboard

PACKAGE = Path(opboard.__file__).parent
STAGES = (
    ("errors", "columns", "problems", "records", "names", "progress", "background", "watched"),
    ("settings", "buckets"),
    ("collect",),
    ("read",),
    ("history",),
    ("analyse",),
    ("load",),
    ("render",),
    ("api", "plugin", "publish", "scaffold"),
    ("cli", "__main__", "__init__"),
)
RANK = {name: rank for rank, names in enumerate(STAGES) for name in names}
IO_MODULES = {"os", "shutil", "subprocess", "httpx", "obstore", "opboard.history"}


def imports(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize(
    "stage",
    sorted(
        {f.stem for f in PACKAGE.glob("*.py")}
        | {f.parent.name for f in PACKAGE.glob("*/__init__.py")}
    ),
)
def test_a_stage_imports_nothing_from_a_later_one(stage):
    files = [*PACKAGE.glob(f"{stage}.py"), *PACKAGE.glob(f"{stage}/**/*.py")]
    later = [
        (file.name, name)
        for file in files
        for name in imports(file)
        if name.startswith("opboard.") and RANK[name.split(".")[1]] > RANK[stage]
    ]
    assert stage in RANK
    assert later == []


def test_analysis_does_no_io():
    names = {name for file in PACKAGE.glob("analyse/**/*.py") for name in imports(file)}
    assert not {name for name in names for io in IO_MODULES if f"{name}.".startswith(f"{io}.")}


def test_only_a_log_loads_the_log_readers():
    """Their patterns take long to compile, which every build would pay for."""
    files = set(PACKAGE.rglob("*.py")) - set(PACKAGE.glob("read/formats/**/*.py"))
    names = {name for file in files for name in imports(file)}
    assert not {name for name in names if name.startswith("opboard.read.formats.logs")}
