import random

import polars as pl
import pytest

from opboard.analyse.causes import family_title, find_causes, find_families
from opboard.settings import Settings
from support.nights import board_of

ADVICE = "Set LOGS=1 for more details, and if the problem goes on then file an issue with the log."
NONDETERMINISTIC = (
    "RuntimeError: {} does not have a deterministic implementation, but you set "
    "'torch.use_deterministic_algorithms(True)'. You can turn off determinism for this operation."
)


def causes_of(*messages):
    return find_causes(pl.DataFrame({"message": messages}), Settings())[1]


def families_of(*messages):
    causes = find_families(causes_of(*messages), {})
    assert len(causes) == len(messages)
    return {cause.family for cause in causes.values()}


@pytest.mark.parametrize(
    ("template", "names"),
    [
        (NONDETERMINISTIC, ["max_unpool_out", "median CUDA with indices output", "histogram"]),
        ("RuntimeError: no kernel image was found for {}", ["conv_fwd_nhwc", "GemmSplitK"]),
        ("Kernel '{}' uses more shared memory than the device has", ["softmax_tile", "welford"]),
        ("{0} was launched with an empty grid; see {0}_args", ["bn_collect", "pool_reduce"]),
        ("inductor/test_codegen.py::{}", ["CpuTests::test_abs", "GpuTests::test_add"]),
    ],
)
def test_errors_that_differ_in_a_name_are_one_family(template, names):
    assert len(families_of(*map(template.format, names))) == 1


@pytest.mark.parametrize(
    ("template", "parts"),
    [
        (
            "AttributeError: 'Tensor' object from the test has no attribute '{}'",
            ["mT", "is_nested"],
        ),
        ("ImportError: cannot import name '{}' from 'scipy' in this build", ["tanhsinh", "nsum"]),
        ("TypeError: f() of this module got an unexpected keyword argument '{}'", ["axis", "k"]),
        ("AssertionError: expected the mode of the result to be '{}'", ["row_major", "strided"]),
        ("AssertionError: out=1, but should be {} [f()]", ["-infinity", "x2_i", "True"]),
        ("The values for attribute '{}' do not match in the two results", ["dtype", "shape"]),
        ("Expected all the input tensors to have the same {}", ["device", "layout"]),
        ("RuntimeError: {}. " + ADVICE, ["Bad stride", "Graph break"]),
        ("The compiler gave up on the whole graph after its last pass because of this: {}", "xy"),
        ("{} when calling the library's matrix product", ["LIB_STATUS_BUSY", "LIB_STATUS_STALE"]),
        ("The helper of the compiler ended with exit code {}. " + ADVICE, ["1", "139"]),
        ("The output of this operation is {}contiguous in memory. " + ADVICE, ["", "not "]),
        ("{}.py::CpuTests::test_abs", ["inductor/test_codegen", "export/test_export"]),
    ],
)
def test_unrelated_errors_stay_apart(template, parts):
    assert len(families_of(*map(template.format, parts))) == len(parts)


def test_a_family_is_titled_by_its_template():
    causes = causes_of(*(f"ValueError: cannot fuse {name} into a loop" for name in ("a_b", "c_d")))
    assert family_title(list(causes.values())) == "ValueError: cannot fuse <name> into a loop"


def test_families_do_not_depend_on_the_order_of_the_failures():
    messages = [NONDETERMINISTIC.format(f"kernel_{letter}{letter}") for letter in "bcdefg"]
    messages += [f"no kernel image was found for conv_{letter}{letter}" for letter in "bcd"]
    expected = families_of(*messages)
    for seed in range(5):
        assert families_of(*random.Random(seed).sample(messages, len(messages))) == expected
    assert len(expected) == 2


def test_a_family_keeps_its_id_while_its_causes_come_and_go(tmp_path):
    def night(**kernels):
        return lambda _, o, __: NONDETERMINISTIC.format(kernels[o]) if o in kernels else "pass"

    nights = [night(add="put_out"), night(), night(cos="scan_rows", exp="fill_bins")]
    board = board_of(tmp_path, *nights)
    (founder,) = board.runs[0].causes
    assert [cause.family for cause in board.causes.values()] == [founder] * 3
    assert [(f.count, f.family, f.cause) for f in board.findings] == [(48, founder, None)]
