"""Inputs in the shape of public reports, with their right readings. Those are model-labelled."""

import json
from pathlib import Path

import pytest

from support.commands import command
from support.reports import shown

MISREAD = Path(__file__).parent / "misread"


@pytest.mark.parametrize(
    ("folder", "counts", "problems"),
    [
        ("xpu-case-list", {"failed": 5}, ["failures-only"]),
        ("ggml-backend-ops", {"passed": 4, "failed": 3, "skipped": 1}, []),
        ("ctest-gtest-console", {"passed": 4, "failed": 2, "skipped": 1}, []),
        ("nix-log-tail", {"failed": 3}, ["unlisted-tests"]),
        ("bazel-absltest-shards/log", {"passed": 3, "failed": 1, "error": 1, "skipped": 1}, []),
        (
            "bazel-absltest-shards/testlogs",
            {"passed": 3, "failed": 1, "error": 1, "skipped": 1},
            [],
        ),
        ("gtest-global-setup", {"error": 1, "skipped": 3}, ["load-failure"]),
        ("ctest-not-run", {"passed": 2, "error": 1, "skipped": 2}, []),
        ("header-counts-assertions/failing", {"passed": 2, "failed": 1}, []),
        ("header-counts-assertions/passing", {"passed": 2}, []),
        ("xdist-group-suffix/grouped", {"passed": 4, "failed": 1}, []),
        ("xdist-group-suffix/serial", {"passed": 4, "failed": 1}, []),
        ("last-failed-rerun", {"passed": 3, "failed": 1, "flaky": 1}, []),
        ("spaces-in-names", {"passed": 2, "failed": 1}, []),
    ],
)
def test_counts_and_problems(folder, counts, problems):
    run = shown(MISREAD / folder)

    assert (run.counts, run.codes) == (counts, problems)


@pytest.mark.parametrize(
    ("folder", "causes"),
    [
        ("ggml-backend-ops", 2),
        ("bazel-absltest-shards/log", 2),
        ("bazel-absltest-shards/testlogs", 2),
        ("header-counts-assertions/failing", 1),
        ("last-failed-rerun", 1),
    ],
)
def test_causes(folder, causes):
    failures = [t for t in shown(MISREAD / folder).tests if t["status"] in {"failed", "error"}]

    assert len({test["cause"] for test in failures}) == causes


@pytest.mark.parametrize(
    ("folder", "ops"),
    [
        ("xpu-case-list", "cummax kthvalue lu_unpack"),
        ("ggml-backend-ops", "add norm soft_max sqr"),
        ("ctest-gtest-console", "exp gather pow reshape sqrt"),
        ("nix-log-tail", "cumsum sort tanh"),
        ("bazel-absltest-shards/testlogs", "matmul sort sum transpose"),
        ("spaces-in-names", "hypot"),
    ],
)
def test_ops(folder, ops):
    found = {test["op"].lower() for test in shown(MISREAD / folder).tests if test["op"]}

    assert found == set(ops.split())


@pytest.mark.parametrize(
    ("folder", "status"), [("ctest-not-run", 1), ("header-counts-assertions/passing", 0)]
)
def test_the_gate_ends_as_the_runner_did(folder, status, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    assert command("gate", MISREAD / folder, status=status).exit_code == status


def test_a_group_is_no_part_of_a_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    serial, grouped = (MISREAD / "xdist-group-suffix" / name for name in ("serial", "grouped"))
    changes = json.loads(command("diff", serial, grouped, "--format", "json").stdout)

    assert changes["broke"] == changes["added"] == changes["missing"] == []
    assert {test["op"] for test in shown(grouped).tests} == {"matmul", "abs", "softmax"}
    command("gate", grouped, "--base", serial)


def test_ggml_keeps_its_names_backend_and_errors():
    tests = {test["name"]: test for test in shown(MISREAD / "ggml-backend-ops").tests}
    norm = tests["NORM(type=f32,ne=[32,3,2,2],eps=0.000010)"]

    assert {test["backend"] for test in tests.values()} == {"Vulkan0"}
    assert norm["message"] == "[NORM] NMSE = 0.031250000 > 0.000000100"
