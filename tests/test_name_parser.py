import pytest

from opboard import names
from opboard.analyse.backends.places import place_sources
from opboard.collect.model import Artifact, CiJob
from opboard.collect.naming import artifact_origin, job_origin
from opboard.settings import Settings


@pytest.mark.parametrize(
    ("name", "shard", "shards"),
    [
        ("shard-2", 2, None),
        ("reports-Shard_02", 2, None),
        ("2-of-4", 2, 4),
        ("ops.0-of-4", 0, 4),
        ("py3.11-part1of4", 1, 4),
        ("shard 2 of 4", 2, 4),
        ("5-of-4", None, None),
        ("0-of-0", None, None),
        ("resharding-2", None, None),
        ("shard-3f9a1c07", None, None),
        ("reports-cuda-3", None, None),
    ],
)
def test_jobs_artifacts_and_paths_state_the_same_shard(name, shard, shards):
    path = f"{name}/junit.xml"
    found = (
        job_origin(CiJob("1", name, 1, "passed")),
        artifact_origin(Artifact("1", name, ""), 1),
        place_sources([path], frozenset(), Settings())[path],
    )
    assert {(one.shard, one.shards) for one in found} == {(shard, shards)}


@pytest.mark.parametrize(
    ("name", "shard"),
    [
        ("test 2/4", (2, 4)),
        ("test (shard 2/4)", (2, 4)),
        ("test 5/4", None),
        ("test (3.11/12)", None),
        ("test (cuda11/12)", None),
        ("nightly 1/4/2027", None),
    ],
)
def test_a_fraction_is_a_shard(name, shard):
    assert names.shard_in(name) == shard


@pytest.mark.parametrize(
    ("name", "stem", "attempt", "extension"),
    [
        ("reports-cuda-attempt-2", "reports-cuda", 2, ""),
        ("reports.attempt-2.3.zip", "reports", 2, ".zip"),
        ("junit.xml-run_attempt3", "junit", 3, ""),
        ("junit-py3.11.XML.gz", "junit-py3.11", None, ".XML.gz"),
    ],
)
def test_stems_and_attempts(name, stem, attempt, extension):
    assert (names.stem(name), names.attempt_in(name)) == (stem, attempt)
    assert names.extension(name) == extension


def test_pytorchs_names():
    job = names.pytorch_job("linux / test (slow, 1, 3, linux.2xlarge, rerun_disabled_tests)")
    assert job == ("linux", "slow", (1, 3), ("rerun_disabled_tests",))
    upload = names.pytorch_upload("logs-runattempt2-test-slow-1-3-4-core-ubuntu_55.zip")
    assert upload == ("logs", "test-slow-1-3-4-core-ubuntu", "55", "slow", (1, 3), "4-core-ubuntu")
