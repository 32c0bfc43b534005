import pytest
from hypothesis import given
from hypothesis import strategies as st

from opboard.collect import naming
from opboard.collect.job_log import cause_in
from opboard.collect.model import Artifact, CiJob


def job(name):
    return CiJob("1", name, 1, "failed")


@pytest.mark.parametrize(
    ("lost", "sibling", "artifact", "expected"),
    [
        ("test (cuda, 2)", "test (cuda, 1)", "reports-cuda-1", "reports-cuda-2"),
        ("test (aot_eager, 2)", "test (eager, 2)", "junit-eager-2.xml", "junit-aot_eager-2"),
        ("t (3.1, gpu-box, cuda, 2)", "t (3.1, box, cpu, 1)", "r-3.1-cpu-1", "r-3.1-cuda-2"),
        ("test (aot_eager, 2)", "test (inductor, 1)", "r-inductor-1-attempt-2", "r-aot_eager-2"),
        ("test (rocm)", "test (cuda)", "results", "test (rocm) results"),
        ("test (rocm)", "test (cuda)", "ops", "test (rocm)"),
        ("bench (rocm)", "test (cuda)", "results-cuda", "bench (rocm)"),
    ],
)
def test_a_log_is_named_as_its_report_would_be(lost, sibling, artifact, expected):
    assert naming.stem_for_log(job(lost), [(job(sibling), Artifact("1", artifact, ""))]) == expected


@pytest.mark.parametrize(
    ("name", "matrix", "shard", "shards"),
    [
        ("test cuda 3/16", "test cuda", 3, 16),
        ("test: [cuda, 1]", "test", None, None),
        ("test (py3.11, shard 2 of 4)", "test", 2, 4),
        ("ops / test (3.11/12)", "ops / test", None, None),
    ],
)
def test_job_names(name, matrix, shard, shards):
    origin = naming.job_origin(job(name))
    assert (naming.matrix_of(name), origin.shard, origin.shards) == (matrix, shard, shards)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("test-reports-test-default-1-3-linux.2xlarge_55.zip", ("linux.2xlarge", "", 1, 3)),
        (
            "test-reports-runattempt2-test-dynamo_wrapped-2-2-macos-m1-14_55.zip",
            ("macos-m1-14", "dynamo_wrapped", 2, 2),
        ),
        ("test-reports-test-osdc-slow-1-5-lf.g5.4xlarge_55.zip", ("lf.g5.4xlarge", "slow", 1, 5)),
    ],
)
def test_pytorchs_uploads(name, expected):
    artifact = Artifact("1", name, "")
    origin = naming.artifact_origin(artifact, 1)
    assert (origin.backend, origin.config, origin.shard, origin.shards) == expected
    assert naming.pytorch_job_id(artifact) == "55"


@given(st.lists(st.tuples(st.text(), st.integers(1, 3))))
def test_entries_are_distinct_plain_file_names(artifacts):
    taken = set()
    entries = [naming.entry_name(name, attempt, ".zip", taken) for name, attempt in artifacts * 2]
    assert len({entry.casefold() for entry in entries}) == len(entries)
    assert not any(entry.startswith(".") or {"/", "\\", "\0"} & set(entry) for entry in entries)


@pytest.mark.parametrize(
    ("log", "cause"),
    [
        (
            "KeyError: 'x'\n##[error]Process completed with exit code 1.\n",
            "KeyError: 'x'; Process completed with exit code 1.",
        ),
        (
            "ValueError: logged\nt.py::test_a PASSED\n##[error]The operation was canceled.\n",
            "The operation was canceled.",
        ),
        (
            "\x1b[31;1mERROR: Job failed: execution took longer than 1h0m0s seconds\n\x1b[0;m",
            "Job failed: execution took longer than 1h0m0s seconds",
        ),
        ("nothing to see\n", ""),
    ],
)
def test_the_cause_of_a_job(log, cause):
    assert cause_in(log) == cause
