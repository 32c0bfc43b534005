import subprocess
import sys

import pytest

from opboard.history import History
from opboard.settings import Settings
from opboard.settings.schema import Links
from support.nights import WRONG, case, name_of, store, write_report

# Results by night; a test that is absent here passes every night, and None leaves it out.
STORY = {
    ("eager", "add", "float16"): ("pass", WRONG, WRONG),
    ("eager", "mul", "float32"): ("pass", "pass", "flaky"),
    ("inductor", "mul", "float16"): ("KeyError: 'mul'", "KeyError: 'mul'", "pass"),
    ("inductor", "mul", "float32"): ("pass", "pass", "RuntimeError: no kernel"),
    ("inductor", "add", "float16"): ("pass", "pass", "pass"),
    ("inductor", "sin", "float16"): ("skip", "skip", "skip"),
    ("inductor", "sin", "float32"): ("skip", "skip", "skip"),
    ("eager", "cos", "float32"): ("pass", "pass", None),
}


@pytest.fixture(autouse=True)
def _away_from_the_demo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def story(tmp_path_factory):
    """A folder with a history of three small nights, of which the first two are releases."""
    folder = tmp_path_factory.mktemp("story")
    for night in range(3):
        reports = folder / f"night-{night + 1}"
        for backend in ("eager", "inductor"):
            ops = ("add", "mul", "sin", "cos") if backend == "eager" else ("add", "mul", "sin")
            results = {
                name_of(op, dtype): STORY.get((backend, op, dtype), ["pass"] * 3)[night]
                for op in ops
                for dtype in (("float32",) if op == "cos" else ("float16", "float32"))
            }
            cases = [case(name, result) for name, result in results.items() if result]
            cases.append(case("test_starts", "pass", "test_cli.TestMain"))
            write_report(reports / backend / "report.xml", cases)
        (reports / "environment.txt").write_text(f"driver={550 + night // 2}\n")
        store(folder / "history", reports, night + 1, commit=f"c0ffee{night + 1}", branch="main")
    History(str(folder / "history")).label("night-1", "v1")
    History(str(folder / "history")).label("night-2", "v2")
    (folder / "known-failures.yml").write_text(
        "- op: add\n  reason: loses precision\n- op: sin\n  backend: eager\n  reason: was slow\n"
    )
    return folder


@pytest.fixture(scope="session")
def story_config(story):
    return Settings(
        links=Links(compare="https://example.org/compare/{base}...{head}"),
        known_failures=str(story / "known-failures.yml"),
    )


@pytest.fixture(scope="session")
def run_builder():
    def run(builder, project):
        result = subprocess.run(
            [sys.executable, "-m", builder, "build", "--strict"],
            cwd=project,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        assert result.returncode == 0, result.stdout + result.stderr
        return project / "site"

    return run
