import csv
from collections import Counter

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from opboard.analyse.causes import NO_MESSAGE, find_causes
from opboard.load.runs import read_run
from opboard.settings import Settings
from opboard.settings.schema import CauseRule
from support.nights import run_of
from support.real_pytest import run_pytest

COLUMNS = dict.fromkeys(("message", "trace", "name", "op"), pl.String)
SAMPLE = "\n\nCaused by sample input at index 3: SampleInput(input=Tensor[size=(2,)])"
INVALID = "LoweringException: RuntimeError: shape is invalid for this input"
SCRIPT = (
    "RuntimeError: The following operation failed in the TorchScript interpreter.\n"
    "Traceback of TorchScript (most recent call last):\n"
    '  File "<string>", line 3, in f\ndef f(x):\n    return x.view(3)\n           ~~~ <--- HERE\n'
)


def causes_of(*failures, config=None):
    rows = [{"message": f, "name": "test_a"} if isinstance(f, str) else f for f in failures]
    ids, causes = find_causes(pl.DataFrame(rows, COLUMNS), config or Settings())
    return [causes[id_] for id_ in ids]


def traceback(file, function, statement, error, line=7):
    frame = f'  File "{file}", line {line}, in {function}\n    {statement}\n'
    return f"Traceback (most recent call last):\n{frame}{error}"


# Each row is one cause, and no two rows are.
FAMILIES = [
    ["ValueError: expected 1 element, got 2.5e-3", "ValueError: expected 12 elements, got -nan"],
    ["MemoryError: lost 123456789 bytes at 0x7ffd2f99", "MemoryError: lost 2.5 MiB at 0x1"],
    ["OSError: cannot load /tmp/tmpab_3x9kq/k.so", r"OSError: cannot load C:\build\out\k.dll"],
    ["cannot broadcast (2, 3, 4) to 5x6", "cannot broadcast (7,) to 1x2x3"],
    ["a leak in __main__.TestA.test_x_cuda_int8!", "a leak in tests/test_b.py::test_y[1-a]!"],
    ["\"add_cuda\" not implemented for 'Half'", "\"erf\" not implemented for 'ComplexDouble'"],
    ["no lowering for aten.add.Tensor of torch.int8", "no lowering for prims::erf of bf16"],
    ["Cannot find a kernel for Add(14) node", "Cannot find a kernel for RoiAlign(22) node"],
    [
        "RuntimeError: shape is invalid for this input",
        "Exception: shape is invalid for this input" + SAMPLE,
        'failed on setup with "RuntimeError: shape is invalid for this input"',
        "collection failure: RuntimeError: shape is invalid for this input",
        "[rank1]: RuntimeError: shape is invalid for this input\r\nSee the manual.",
        "torch._dynamo.exc.BackendCompilerFailed: backend='inductor' raised:\n" + INVALID,
        SCRIPT + "RuntimeError: shape is invalid for this input",
        "ValueError: Caught ValueError in DataLoader worker process 0.\nOriginal "
        + traceback("a.py", "f", "g()", "ValueError: shape is invalid for this input"),
        f'unknown file\nC++ exception with description "{INVALID}" thrown in the test body.',
    ],
    [SCRIPT + "RuntimeError: index is out of range"],
    [
        "CUDA out of memory. Tried to allocate 2 GiB.",
        "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 512 bytes. Try less.",
    ],
    ["CppCompileError: C++ compile error\n\nOutput:\n/tmp/a/b.cpp:3:1: error: expected a name"],
    ["CppCompileError: C++ compile error\n\nOutput:\n/tmp/a/b.cpp:3:1: error: call is ambiguous"],
    ["ModuleNotFoundError: No module named 'triton'"],
    ["ModuleNotFoundError: No module named 'numpy'"],
    ["KeyError: 'weight'"],
    ["ValueError: 'weight'"],
    ["ValueError: the step must be positive"],
    ["ValueError: the step must be negative"],
    ["RuntimeError: input must be contiguous"],
    ["RuntimeError: input must be square"],
    ["Tensor-likes are not close!\n\nMismatched elements: 1 / 5", "Tensor-likes are not close!"],
    ["Tensor-likes are not equal!"],
    [
        'false INTERNAL ASSERT FAILED at "/a/ir.cpp":1',
        'false INTERNAL ASSERT FAILED at "ir.cpp":92',
    ],
    ['false INTERNAL ASSERT FAILED at "/a/fuser.cpp":1'],
    ["RuntimeError: Error in the graph:\nnode has no inputs"],
    ["RuntimeError: Error in the graph:\ncycle detected"],
    [
        "RuntimeError: Compilation failed.\n/tmp/a.cu:3:1: error: unknown type name half",
        "RuntimeError: Compilation failed.\nIn b.h:\n x\nb.h:9: error: unknown type name bf16",
    ],
    ["RuntimeError: Compilation failed.\nptxas fatal: out of registers"],
    ["RuntimeError: Worker failed\n\nOriginal error: disk full"],
    ["RuntimeError: Worker failed\n\nOriginal error: wrong dtype"],
    ["RuntimeError: The kernel did not build\nSee below.\nerror: no such file"],
    ["RuntimeError: The kernel did not build\nSee below.\nerror: stray token"],
    ["RuntimeError: Failed to export the model.\nThe graph has a cycle"],
    ["RuntimeError: Failed to export the model.\nThe opset is too old"],
    ["RuntimeError: Command failed with exit code 1\nno such file"],
    ["RuntimeError: Command failed with exit code 1\ndisk full"],
    [
        "CUDA error: unspecified launch failure",
        "CUDA error: unspecified launch failure\nKernel errors might be reported later.",
    ],
    ["RuntimeError: cudnn_convolution: failed"],
    ["RuntimeError: nccl_allreduce: failed"],
    ["RuntimeError: zap(): expected a dense input", "RuntimeError: blit: expected a dense input"],
    [
        "AssertionError: the check failed",
        "AssertionError: the check failed\nassert 'left' == 'right'",
        "AssertionError: the check failed\n\nSet TORCHDYNAMO_VERBOSE=1 for more",
    ],
    ["(op_type:Zap, node name: n3): bad rank", "(op_type:_aten_blit, node name: blit_0): bad rank"],
    ["RuntimeError: error 2"],
    ["RuntimeError: error 700"],
    ["RuntimeError: Triton Error [ZE]: 0x78000011"],
    ["RuntimeError: Triton Error [ZE]: 0x70000004"],
    ["worker 1 ended with exit code 137", "worker 4 ended with exit code 137"],
    ["worker 1 ended with exit code 139"],
    ["max error 3 is too large", "max error 0.25 is too large"],
    ["stopped with error 0.5", "stopped with error 3e-05"],
    [
        "zap:build/torch_npu.dir/a.ts:8 NPU function error: call aclnnZap failed, error code is 5",
        "bop:build/torch_npu.dir/a.ts:9 NPU function error: call aclnnBop failed, error code is 5",
    ],
    ["cannot compile triton_poi_fused_add_mul_0", "cannot compile triton_red_fused_sum_12"],
    ["cannot launch gemm_float8_e4m3fn_fwd", "cannot launch gemm_int8_fwd"],
    ["cannot reach gpu-node-a17:2222", "cannot reach gpu-node-b03:22"],
]


@pytest.mark.parametrize("messages", FAMILIES)
def test_messages_that_differ_only_in_what_varies_are_one_cause(messages):
    assert len(set(causes_of(*messages))) == 1


def test_different_errors_stay_apart():
    assert len({cause.id for cause in causes_of(*(row[0] for row in FAMILIES))}) == len(FAMILIES)


def test_ids_are_fixed_because_known_failures_quote_them():
    (cause,) = causes_of("AssertionError: Tensor-likes are not close!")
    assert cause.id == "c1eb37735b97"


@given(st.lists(st.none() | st.text() | st.sampled_from(FAMILIES[8]), min_size=2, max_size=4))
def test_an_id_depends_on_its_failure_alone(texts):
    rows = [
        {"message": text, "trace": texts[0], "op": texts[1], "name": texts[1]} for text in texts
    ]
    assert causes_of(*rows)[-1].id == causes_of(rows[-1])[0].id


@pytest.mark.parametrize(
    "template",
    [
        "RuntimeError: no kernel for {op} on this device",
        "RuntimeError: {op}: expected all tensors to be where the empty input is",
        "RuntimeError: {op}() received a bad argument",
        "NotImplementedError: The operator '{op}' is not available",
        "RuntimeError: \"{op}_cuda\" not implemented for 'bool'",
        "LoweringException: no lowering for aten.{op} with strides (3, 1)",
        "RuntimeError: CUDA out of memory. Tried to allocate 2 GiB in {op}.",
        "RuntimeError: failed to launch {op}_kernel_float32: invalid configuration",
        "RuntimeError: launch_{op}_fwd returned nothing",
        "CompileError: cannot compile triton_poi_fused_{op}_0 for sm_90",
        "RuntimeError: {op}: failed",
        "RuntimeError: Tracing a list of arbitrary type is not supported, add it to all views",
    ],
)
def test_no_op_splits_a_cause(shared, template):
    with (shared / "data/names/pytorch_ops.tsv").open() as file:
        ops = [row["op"] for row in csv.DictReader(file, delimiter="\t") if row["db"] == "op_db"]
    rows = [{"message": template.format(op=op), "op": op, "name": f"test_{op}"} for op in ops]
    by_cause = {cause: op for op, cause in zip(ops, causes_of(*rows), strict=True)}
    assert len(by_cause) == 1, by_cause


def test_an_op_is_masked_in_any_spelling():
    spellings = {
        "nn_functional_max_pool2d": "MaxPool2d",
        "linalg_eigh": "linalg.eigh",
        "erf": "erf",
    }
    rows = [{"message": f"tracing {text} went wrong", "op": op} for op, text in spellings.items()]
    assert {cause.title for cause in causes_of(*rows)} == {"tracing <op> went wrong"}


def test_a_bare_assertion_is_known_by_its_statement_not_its_line():
    def bare(file, statement, line):
        trace = traceback(file, "check", statement, "AssertionError", line)
        return {"message": "AssertionError", "trace": trace, "name": "test_a"}

    first, moved, other, elsewhere = causes_of(
        bare("/ci/1/ops.py", "assert x.ndim", 7),
        bare("/ci/2/ops.py", "assert x.ndim", 9),
        bare("/ci/1/ops.py", "assert y.ndim", 8),
        bare("/ci/1/nn.py", "assert x.ndim", 7),
    )
    assert first == moved
    assert len({first, other, elsewhere}) == 3
    assert first.title == "AssertionError: assert x.ndim, in check (ops.py)"


@pytest.mark.parametrize("error", ["AssertionError", "RuntimeError: the rank is too high"])
def test_the_error_behind_pytorchs_sample_note_is_found(error):
    real = traceback("ops.py", "check", "assert x", error)
    outer = "Exception: " + SAMPLE.strip()
    trace = (
        f"{real}\n\nThe above exception was the direct cause of the following exception:\n\n"
        + traceback("common_device_type.py", "test_wrapper", "raise e_tracked from e", outer)
    )
    wrapped, plain = causes_of(
        {"message": outer, "trace": trace}, {"message": error, "trace": real}
    )
    assert wrapped == plain


SUITE = """
import unittest, pytest

@pytest.mark.parametrize("n", [1, 2])
def test_first(n):
    assert n == 0

def test_second(n=1):
    assert n == 0

def test_raises():
    raise ValueError("the rank 3 is too high")

class TestOld(unittest.TestCase):
    def test_third(self):
        self.assertEqual(1, 0)

    def test_fourth(self):
        self.assertTrue(False)
"""


def test_every_traceback_style_and_the_log_give_the_same_causes(tmp_path):
    (tmp_path / "test_some.py").write_text(SUITE)
    found = []
    for style in ("long", "short", "native"):
        output = run_pytest(tmp_path, "-v", f"--tb={style}", "--junitxml=report.xml")
        (tmp_path / "log.txt").write_text(output)
        runs = [run_of(tmp_path / name) for name in ("report.xml", "log.txt")]
        found += [dict(run.tests["name", "cause"].rows()) for run in runs]
    assert all(causes == found[0] for causes in found)
    assert found[0]["test_first[1]"] == found[0]["test_first[2]"]
    assert len(set(found[0].values())) == 5


@pytest.mark.parametrize(
    ("message", "kind", "sticky"),
    [
        ("torch.OutOfMemoryError: HIP out of memory.", "infrastructure", False),
        ("RuntimeError: Found no NVIDIA driver on your system.", "infrastructure", False),
        ("ModuleNotFoundError: No module named 'triton'", "infrastructure", False),
        ("Failed: Timeout >300.0s", "infrastructure", False),
        ("The process was killed by signal 9", "infrastructure", False),
        ("AssertionError: Scalars are not close!", "wrong-result", False),
        ("AssertionError: \nNot equal to tolerance rtol=0.001", "wrong-result", False),
        ("NotImplementedError", "unsupported", False),
        ("RuntimeError: \"erf\" not implemented for 'Half'", "unsupported", False),
        ("RuntimeError: CUDA error: invalid configuration argument", "other", False),
        ("RuntimeError: CUDA error: an illegal memory access was encountered", "other", True),
        ("RuntimeError: HIP error: unspecified launch failure", "other", True),
        ("Memory access fault by GPU node-2 on address 0x7f00", "other", True),
        ("level_zero backend failed with error: 20 (UR_RESULT_ERROR_DEVICE_LOST)", "other", True),
        ("RuntimeError: ACL stream synchronize failed, error code:507015", "other", True),
        ("Error: command buffer exited with error status.", "other", True),
        ("RuntimeError: TPU device was lost", "other", True),
        ("HIP error: operation failed due to a previous error during capture", "other", True),
        ("Native API failed. Native API returns: -999 (Unknown PI error)", "other", True),
        ("Native API failed. It returns: -5 (PI_ERROR_OUT_OF_RESOURCES)", "infrastructure", False),
        ("RuntimeError: cuDNN error: CUDNN_STATUS_EXECUTION_FAILED", "other", True),
        ("RuntimeError: CUDA error: CUBLAS_STATUS_INTERNAL_ERROR", "other", True),
        ("RuntimeError: CUDA error: CUBLAS_STATUS_NOT_SUPPORTED", "unsupported", False),
        ("RuntimeError: cuDNN error: CUDNN_STATUS_BAD_PARAM", "other", False),
        ("RuntimeError: MUSA error: unknown error", "other", True),
        ("NPU function error: call aclnnZap failed, error code is 507011", "other", True),
        ("NPU function error: call aclnnZap failed, error code is 561103", "other", False),
        ("OutOfResources: out of resource: shared memory", "infrastructure", False),
        ("The difference between a[i] and b[i] is 3, which exceeds 0.1", "wrong-result", False),
    ],
)
def test_kinds(message, kind, sticky):
    (cause,) = causes_of(message)
    assert (cause.kind, cause.sticky) == (kind, sticky)


def test_the_first_rule_that_matches_stands_and_hides_no_sticky_error():
    rules = (CauseRule("NCCL|side assert", "Cluster", "infrastructure"), CauseRule("NCCL|rank"))
    first, second, third = causes_of(
        "NCCL broke",
        "CUDA error: device-side assert triggered",
        "bad rank",
        config=Settings(causes=rules),
    )
    assert first == second
    assert (first.title, first.kind, first.sticky) == ("Cluster", "infrastructure", True)
    assert third.title == "NCCL|rank"


def test_a_title_shows_that_a_statement_goes_on():
    trace = traceback("test_a.py", "test_a", "self.assertEqual(found, [", "AssertionError: 1 != 2")
    [cause] = causes_of({"message": "AssertionError: 1 != 2", "trace": trace})
    assert cause.title == "AssertionError: self.assertEqual(found, [ …, in test_a (test_a.py)"


def test_a_module_that_fails_to_load_has_one_cause_in_the_xml_and_the_log(tmp_path):
    (tmp_path / "test_a.py").write_text("from os import no_such_name\n")
    (tmp_path / "a.log").write_text(run_pytest(tmp_path, "-v", "--junitxml=a.xml"))
    xml, log = (read_run([str(tmp_path / name)], Settings()).causes for name in ("a.xml", "a.log"))
    assert xml == log
    assert [cause.title for cause in xml.values()] == [
        "ImportError: cannot import name 'no_such_name' from 'os' (<path>)"
    ]


def test_a_job_that_only_names_a_test_is_known_by_that_name():
    names = ["a.py::T::test_x", "'a.py::T::test_x'", "a.py::T::test_y", "vgg16", "vgg19"]
    assert len(set(causes_of(*({"message": name} for name in names)))) == 4


def test_failures_without_a_message():
    assert causes_of({"name": "test_a"}, "") == [NO_MESSAGE, NO_MESSAGE]


def test_the_first_recorded_night(examples):
    run = run_of(examples / "pytorch/night-1.tar.xz")
    assert 20 <= len(run.causes) <= 45
    assert sum("observable data dependence" in cause.title for cause in run.causes.values()) == 1


def test_the_leaks_of_nvfuser_are_one_cause(shared):
    run = run_of(shared / "data/logs/nvfuser-unittest.txt")
    assert sorted(Counter(run.tests["cause"].drop_nulls()).values()) == [1, 2, 2, 2, 3, 4, 25]
