"""The recorded runs, whose right readings are in the examples' READMEs."""

from itertools import pairwise

import pytest

from opboard.analyse.counting import count_by
from opboard.api import compare
from opboard.settings import Settings
from support.nights import run_of


@pytest.fixture(scope="module")
def nights(examples):
    return {n: run_of(examples / f"pytorch/night-{n}.tar.xz") for n in (1, 2, 3, 4)}


def test_the_first_night(nights):
    counts = nights[1].counts
    assert (counts.tests, counts.passed, counts.failed, counts.skipped) == (
        22_022,
        20_289,
        395,
        1_065,
    )
    assert (counts.xfailed, counts.xpassed, counts.flaky) == (241, 32, 20)
    assert nights[1].complete
    assert not nights[1].fallouts


def test_the_tf32_break_leads(nights):
    finding = compare(nights[1], nights[2], Settings()).findings[0]
    assert finding.pattern == "dtype"
    assert "complex64 and float32" in finding.summary
    assert "allow_tf32 changed from 0 to 1" in finding.summary


def test_both_injected_faults_lead(nights):
    comparison = compare(nights[3], nights[4], Settings())
    assert {(f.pattern, f.backend, f.first_test) for f in comparison.findings[:2]} == {
        ("fallout", "eager", "test_strided_inputs_index_select_cuda_float32"),
        ("fallout", "aot_eager", "test_matches_reference_cumsum_cuda_float32"),
    }
    assert len(comparison.head.problems) == 1


def test_the_onnx_history(examples):
    runs = [run_of(examples / f"onnx/run-{n}") for n in (1, 2, 3, 4)]
    passed = [{b: c.passed for b, c in count_by(run.tests, "backend").items()} for run in runs]
    assert [row["onnxruntime"] for row in passed] == [869, 1064, 1064, 1247]
    assert [row["openvino"] for row in passed] == [1046, 1047, 1048, 1062]
    comparisons = [compare(base, head, Settings()) for base, head in pairwise(runs)]
    assert [c.tests("fixed").height for c in comparisons] == [196, 4, 198]
    assert [c.tests("broke").height for c in comparisons] == [0, 3, 1]
    assert not any(run.fallouts for run in runs)
