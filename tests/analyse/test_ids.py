import csv
import gzip
import random
import re
import tarfile
from collections import Counter

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from opboard.analyse.ids import dtype_classes, dtype_column, dtype_order, op_spellings, split_ids
from opboard.analyse.ids.parts import PARTS
from opboard.analyse.ids.vocabulary import pytorch_ops, squash
from opboard.settings.schema import Named, Settings

COMMON = "test_ops.TestCommonCUDA"
FORK = "test_acme.TestAcmeCUDA"
ONNX = "test_backend.OnnxBackendNodeModelTest"
THUNDER = "thunder.tests.test_ops"


def split(ids, **settings):
    schema = dict.fromkeys(("suite", "classname", "name"), pl.String)
    tests = pl.DataFrame([("", *one) for one in ids], schema=schema, orient="row")
    return split_ids(tests, Settings(**settings))


def parts(ids, **settings):
    """Each id's parts as `check op device dtype executor`, with a dash for an absent one."""
    rows = split(ids, **settings).select(PARTS).rows()
    return [re.sub(r"( -)+$", "", " ".join(part or "-" for part in row)) for row in rows]


def grid(checks, ops, classname=FORK):
    pairs = [(check, op) for check in checks for op in ops]
    return [(classname, f"test_{check}_{op}_cuda_float32") for check, op in pairs], pairs


# Each row is a class, a name and its parts, separated by bars.
TABLE = f"""
{COMMON} | test_out_T_cuda_float32 | out T cuda float32
{COMMON} | test_out_t_cuda_float32 | out t cuda float32
{COMMON} | test_dtypes_H_cuda | dtypes H cuda
{COMMON} | test_out___getitem___cuda_int8 | out __getitem__ cuda int8
{COMMON} | test_out__masked_amax_cuda_int8 | out _masked_amax cuda int8
{COMMON} | test_out_fill__cuda_int8 | out fill_ cuda int8
{COMMON} | test_out_bool_cuda_bool | out bool cuda bool
{COMMON} | test_out_bfloat16_channels_last_cuda_int8 | out bfloat16_channels_last cuda int8
{COMMON} | test_out_warning_div_floor_rounding_cuda | out_warning div_floor_rounding cuda
{COMMON} | test_out_warning_cuda | out_warning - cuda
{COMMON} | test_out_add_cuda_float8_e4m3fn_int8 | out add cuda float8_e4m3fn,int8
{COMMON} | test_out_my_fused_add_cuda_int8 | out my_fused_add cuda int8
{COMMON} | test_out_zorble_add_cuda_int8 | out zorble_add cuda int8
{COMMON} | test_out_batch_norm_cuda_int8 | out batch_norm cuda int8
{COMMON} | test_out_wider_dtype_add_cuda_int8 | out_wider_dtype add cuda int8
{COMMON} | test_out_zorble__refs_add_cuda_int8 | out_zorble _refs_add cuda int8
{COMMON} | test_zorble_masked_amax_cuda_int8 | zorble masked_amax cuda int8
{COMMON} | test_zorble_my_fused_add_cuda_int8 | zorble my_fused_add cuda int8
{COMMON} | test_python_ref__refs_t_executor_aten_cuda_int8 | python_ref _refs_t cuda int8 aten
TestCommonZIP | test_out_add_zip | out add zip
TestAcmeMYCHIP | test_zorble_cumsum_mychip_int8 | zorble cumsum mychip int8
TestCommonPRIVATEUSE1 | test_out_add_mychip_int8 | out add mychip int8
TestUnaryUfuncsCPU | test_non_contig_index_fill_cpu_int8 | non_contig_index fill cpu int8
TestModuleCPU | test_forward_nn_Zorble_train_mode_cpu_int8 | forward nn_Zorble cpu int8
TestModuleCPU | test_to_nn_GRU_swap_True_cpu_int8 | to nn_GRU cpu int8
TestForeachCPU | test_parity__foreach_zap_slowpath_inplace_cpu_int8 | parity _foreach_zap cpu int8
TestForeachCPU | test_autodiff__foreach_add_outplace_cpu_int8 | autodiff _foreach_add cpu int8
TestForeachCPU | test_zap_is_fastpath_True__foreach_add_cpu_int8 | zap _foreach_add cpu int8
TestMaskedCPU | test_mask_layout_sparse_coo_masked_sum_cpu_int8 | mask_layout masked_sum cpu int8
TestSparseAnyCPU | test_like_fns_ones_like_SparseCSR_cpu_int8 | like_fns ones_like cpu int8
TestXCPU | test_output_match_opinfo__ops_aten__zap_cpu | output_match_opinfo_ ops_aten__zap cpu
{FORK} | test_compare_cpu_zorble_cuda_int8 | compare_cpu zorble cuda int8
{FORK} | test_masked_fill_cuda_int8 | - masked_fill cuda int8
{FORK} | test_zorble_nn_functional_zap_cuda | zorble nn_functional_zap cuda
{FORK} | test_zorble_zap_cuda_int8 | zorble_zap - cuda int8
{FORK} | test_shows_in_trace_cuda | shows_in_trace - cuda
{FORK} | test_buffer_is_empty_cuda_int8 | buffer_is_empty - cuda int8
{FORK} | test_loss_reduction_mean_cuda_int8 | loss_reduction_mean - cuda int8
{FORK} | test_addmm_relu_cuda_int8 | addmm_relu - cuda int8
{FORK} | test_memory_format_shape0_cuda_int8 | memory_format_shape0 - cuda int8
{THUNDER} | test_errors_cuda_torch_cuda_thunder.dtypes.bool8 | errors cuda cuda bool8 torch
{THUNDER} | test_errors_zap_torchcompile_cat_cuda_None | errors zap cuda - torchcompile_cat
{THUNDER} | test_errors_batch_norm_acme_cpu_thunder::dtypes::int8 | errors batch_norm cpu int8 acme
{THUNDER} | test_errors_squeeze_torch_torch_cpu_int8 | errors squeeze_torch cpu int8 torch
{THUNDER} | test_zorble_gelu_torch_cpu_None | zorble gelu cpu - torch
test_grad | test_vjp_correctness_a_manual_b_torch_cpu_None | vjp_correctness_a_manual b cpu - torch
test_core | test_fused_trace_nvfuser_cuda_None[True] | fused_trace - cuda - nvfuser
{ONNX} | test_reduce_log_sum_exp_keepdims_cpu | - reduce_log_sum_exp cpu
{ONNX} | test_cast_FLOAT_to_STRING_cpu | - cast cpu FLOAT,STRING
{ONNX} | test_constant_pad_axes_cuda | - pad cuda
{ONNX} | test_and2d_cpu | - and cpu
{ONNX} | test_top_k_uint64_cpu | - top_k cpu uint64
{ONNX} | test_zorble_zap_3d_expanded_cpu | - zorble_zap cpu
OnnxBackendRealModelTest | test_resnet50_cpu | resnet50 - cpu
array_api_tests.test_creation_functions | test_asarray_scalars | scalars asarray
array_api_tests.test_functions | test_add[__iadd__(x, s)] | - add
array_api_tests.test_signatures | test_func_signature[linalg.slogdet] | func_signature slogdet
array_api_tests.test_special_cases | test_iop[__iadd__(x1_i is -0) -> -0] | iop __iadd__
array_api_tests.test_linalg | test_linalg_matmul | linalg matmul
array_api_tests.test_constants | test_pi | pi
ZapLayerTest/1 | TestForward, where TypeParam = caffe::GPUDevice<float> | Forward Zap GPU float
NeuronLayerTest/0 | TestReLUGradient, where TypeParam = float | Gradient ReLU - float
Reduce/3 | Test_all_true, where TypeParam = struct af::af_cdouble | - all_true - af_cdouble
Zorble/0 | Square, where TypeParam = float | Square Zorble - float
Transpose/0 | Square | Square Transpose
ZorbleTest/0 | Wide, where TypeParam = float | Wide - - float
Queue/0 | Push, where TypeParam = int | Push - - int
ReductionOpTest | ReduceL1_keepdims | keepdims ReduceL1
TensorOpTest | Reshape_WithZero | WithZero Reshape
MathOpTest | Add_float | - Add - float
MathOpTest | ZeroSizedInputs | ZeroSizedInputs
ConvOpTest | Add_bias | Add_bias Conv
PoolTest/1 | MaxPool3D, where TypeParam = acme::MLFloat16 | - MaxPool3D - MLFloat16
smoke/ZapLayerTest | Inference/IS=(1.2)_netPRC=f16_trgDev=GPU | Inference Zap GPU f16
tests.test_a.TestZap | test_shape[cuda:0-float16-shape0] | shape Zap cuda:0 float16
tests.test_a.TestZap | test_dynamo[inductor-cpu] | dynamo Zap cpu - inductor
tests.test_a.TestOps | test_forward[torch.half-exp-cpu] | forward exp cpu half
tests.core.test_a.TestZap | test_shape[cpu-float16] | shape - cpu float16
tests.test_a | test_zap[1-int8-<class 'numpy.int16'>] | - zap - int8,int16
tests.test_a | test_unary_op[sqrt-dtype0] | unary_op sqrt
tests.test_a | test_accuracy_zap[dtype0-shape1] | accuracy zap
tests.test_a | test_cumsum[longdouble] | - cumsum - longdouble
tests.test_a | test_int_promotion[float32] | int_promotion - - float32
tests.test_a | test_softmax[32-64] | - softmax
tests.test_a | test_serialize[float32] | serialize - - float32
tests.test_a | test_add[1-2-3] | add
tests.test_a | test_parse[sum] | parse
tests.test_a | test_cumsum_float32 | - cumsum - float32
tests.test_a | test_max_int8 | - max - int8
tests.test_a | test_to_float32 | to - - float32
tests.test_a | test_multiply[2-3] | multiply
tests.test_a | test_trains_multi_gpu | trains_multi_gpu
tests.test_a | test_add | add
tests.test_wib_wob.TestWibWob | test_edges[cpu] | edges WibWob cpu
tests.test_a | test_parse_bool | parse_bool
tests.test_a | test_is_cuda | is_cuda
tests.test_a | test_heavy_metal | heavy_metal
tests.test_a.TestURL | test_parse_url | parse_url
SweepInputsCpuTest | test_cpu_dense_int | dense_int - cpu
Cluster suite | [gpu] pods run [Slow] | [gpu] pods run [Slow]
tests.test_a | test_cumsum_large_cuda | large cumsum cuda
com.acme.CartTest | adds an item | adds an item
"""
ROWS = [tuple(line.split(" | ")) for line in TABLE.strip().splitlines()]


@pytest.mark.parametrize(("classname", "name", "expected"), ROWS)
def test_a_lone_id(classname, name, expected):
    assert parts([(classname, name)]) == [expected]


def test_families_mix_in_one_run():
    # Beside the others, an op that one id reveals is rightly found in a second.
    revealed = {"test_zorble_zap_cuda_int8", "test_add", "test_add[1-2-3]", "test_multiply[2-3]"}
    rows = [row for row in ROWS if row[1] not in {*revealed, "test_parse[sum]"}]
    found = parts([row[:2] for row in rows])
    assert [text.lower() for text in found] == [row[2].lower() for row in rows]


@pytest.mark.parametrize(
    ("others", "devices"),
    [
        (["test_login"], 0),
        (["test_shape[cpu-float32]"], 4),
        (["test_shape[cuda]"], 4),
        ([f"test_case{n}[cpu]" for n in range(9)], 12),
    ],
)
def test_cpu_and_gpu_are_devices_only_in_a_suite_that_runs_on_devices(others, devices):
    names = ["test_usage_cpu", "test_usage_gpu", "test_limit[cpu]", *others]
    found = split([("tests.test_monitor", name) for name in names])
    assert found["device"].count() == devices
    assert found["check"][0] == ("usage" if devices else "usage_cpu")


KNOWN = ["abs", "add", "masked_amax", "view", "t", "_refs_sum", "index_add", "sort", "trace", "cat"]
UNKNOWN = ["zap", "wib_wob", "my_fused_add", "quux_norm", "zap_backward", "blit", "frob", "glom"]


@pytest.mark.parametrize(
    ("checks", "ops"),
    [
        (["layout7"], KNOWN),
        (["golden", "golden_twice", "via_index"], KNOWN),
        (["golden"], KNOWN + UNKNOWN),
        (["golden"], [*KNOWN, "acme_add", "acme_mul", "acme_sub"]),
        (["compare_cpu", "out"], ["fused_add", "fused_mul", "fused_sub", *KNOWN[:3]]),
        (["holds_up", "replays"], UNKNOWN),
        (["holds_up", "replays"], ["acme_zap", "acme_blit", "acme_frob"]),
        (["fwd_parity", "bwd_parity"], UNKNOWN),
        (["holds", "holds_twice", "replays"], UNKNOWN),
        (["holds_up"], UNKNOWN),
        (["holds_up"], [f"custom_op{n}" for n in range(20)]),
    ],
)
def test_checks_and_ops_are_learnt_from_the_run(checks, ops):
    ids, pairs = grid(checks, ops)
    assert split(ids).select("check", "op").rows() == pairs


def test_an_op_learnt_in_one_class_is_known_in_another():
    ids = [(COMMON, "test_out_zap_add_cuda_int8"), (FORK, "test_golden_zap_add_cuda_int8")]
    assert split(ids)["op"].to_list() == ["zap_add", "zap_add"]


def test_endings_that_vary_behind_every_op_are_parameters():
    ops = ["abs", "add", "sort", "cat"]
    ids, _ = grid(["out"], [f"{op}_{way}" for op in ops for way in ("hot", "cold")], COMMON)
    assert set(split(ids)["op"]) == set(ops)


@pytest.mark.parametrize(
    "stems",
    [
        [f"{thing}_{case}" for thing in ("pool", "cache") for case in ("empty", "large", "grad")],
        [f"resize_size_{size}" for size in range(20)],
        [f"{test}_flag_{on}_mode_{n}" for test in "ab" for on in (True, False) for n in "xyz"],
        [f"conv2d_{case}" for case in UNKNOWN],
        [f"weird_{op}" for op in ("view", "trace", "empty")] + [f"own{n}" for n in range(9)],
    ],
)
def test_hand_written_tests_are_no_grid(stems):
    assert split([(FORK, f"test_{stem}_cuda_float32") for stem in stems])["op"].count() == 0


@pytest.mark.parametrize("seed", range(4))
def test_a_lost_shard_changes_no_op(seed):
    ops = [*sorted(pytorch_ops())[::9], *UNKNOWN]
    ids, pairs = grid(["golden", "golden_twice", "replays"], ops)
    kept = random.Random(seed).sample(range(len(ids)), len(ids) // 2)
    assert split([ids[i] for i in kept])["op"].to_list() == [pairs[i][1] for i in kept]


def test_one_case_shows_that_its_function_names_an_op():
    ids = [("tests.test_a", name) for name in ("test_blit[bf16]", "test_blit[e2m1]")]
    assert parts(ids) == ["- blit - bf16", "- blit"]


UFUNCS = ["add", "arctan2", "cbrt", "cos", "exp2", "floor", "hypot", "log2", "rint", "my_ufunc"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("test_ufunc_types[{}]", "ufunc_types {}"),
        ("test_ufunc_types[np.{}]", "ufunc_types {}"),
        ("test_spurious_flags[data1-d-{}]", "spurious_flags {}"),
        ("test_subclass_deferral[float16-__{0}__-{0}]", "subclass_deferral {} - float16"),
        ("test_scatter_reduce[{}-float32]", "- scatter_reduce - float32"),
    ],
)
def test_a_parameter_that_runs_over_ops_names_them(name, expected):
    ids = [("tests.test_umath", name.format(op)) for op in UFUNCS]
    assert parts(ids) == [expected.format(op) for op in UFUNCS]


def test_the_number_that_pytest_adds_to_equal_ids_is_no_part_of_the_op():
    names = [*UFUNCS, "invert0", "invert1", "log10", "None"]
    ids = [("tests.test_umath", f"test_types[{name}]") for name in names]
    assert split(ids)["op"].to_list() == [*UFUNCS, "invert", "invert", "log10", None]


@pytest.mark.parametrize(
    "values",
    [
        ["relu", "gelu", "silu", "tanh", "sigmoid"],
        ["copy", "sort", "split", "fill", "log", "max", "min", "put", "view", "zeros"],
        UFUNCS + [f"word{letter}" for letter in "abcdefghijkl"],
    ],
)
def test_a_few_ops_or_everyday_words_among_the_values_are_no_sweep(values):
    ids = [("tests.test_app", f"test_option[{value}]") for value in values]
    assert parts(ids) == ["option"] * len(values)


def test_one_test_shows_that_its_class_names_an_op():
    ids = [("tests.test_a.TestZap", name) for name in ("test_gradcheck[cpu]", "test_shape[cpu]")]
    assert split(ids)["op"].to_list() == ["Zap", "Zap"]


@pytest.mark.parametrize(
    ("classname", "name", "expected"),
    [
        (FORK, "test_golden_wib_add_cuda", "golden wib_add cuda"),
        (COMMON, "test_out_zero_wib_add_cuda", "out_zero wib_add cuda"),
        ("tests.test_a", "test_golden_wib_add", "golden wib_add"),
        ("tests.test_a", "test_golden[wib.add-3]", "golden wib.add"),
        ("tests.test_a", "test_wib_add[3]", "- wib_add"),
        (ONNX, "test_wib_add_twice_cpu", "- wib_add cpu"),
    ],
)
def test_ops_from_the_settings(classname, name, expected):
    assert parts([(classname, name)], ops=("wib.add",)) == [expected]


@pytest.mark.parametrize(
    ("classname", "name"),
    [
        ("TestCommonPRIVATEUSE1", "test_out_add_privateuse1_int8"),
        ("TestCommonPRIVATEUSE1", "test_out_add_mychip_int8"),
        ("TestCommon", "test_out_add_mychip_int8"),
    ],
)
def test_device_aliases(classname, name):
    assert parts([(classname, name)], devices={"PRIVATEUSE1": "mychip"}) == ["out add mychip int8"]


def test_a_listed_backend_in_a_parameter_is_the_executor():
    ids = [("tests.test_a", "test_zap[acme-int8]")]
    assert parts(ids, backends=(Named("acme"),)) == ["- zap - int8 acme"]


def test_a_pattern_outranks_the_rules_and_keeps_the_parts_that_it_does_not_name():
    patterns = (
        r"^(?P<op>\w+) in (?P<dtype>\S+)(?: on (?P<backend>\w+))?$",
        r"Op(?P<op>\w+)\.test_(?P<check>[a-z]+)",
        r"_mul_(?P<op>)",
    )
    ids = [
        ("a", "zap in torch.half on acme"),
        ("a", "zap in int8"),
        ("a.OpZap", "test_out_add_cuda_int8"),
        (COMMON, "test_out_add_cuda_int8"),
        (COMMON, "test_out_mul_cuda_int8"),
    ]
    expected = ["- zap - half acme", "- zap - int8", "out Zap cuda int8", "out add cuda int8"]
    expected.append("out - cuda int8")
    assert parts(ids, id_patterns=patterns) == expected


def test_no_ids():
    assert split([]).schema == dict.fromkeys(("suite", "classname", "name", *PARTS), pl.String)


PIECES = sorted({piece for row in ROWS for piece in re.findall(r"[^\W_]+|.", row[1])} | {"é", "\n"})
NAMES = st.builds(
    lambda name, at, pieces: name[:at] + "".join(pieces) + name[at:],
    st.sampled_from(["", *(row[1] for row in ROWS)]),
    st.integers(0, 50),
    st.lists(st.sampled_from(PIECES), max_size=4),
)
IDS = st.lists(st.tuples(st.sampled_from(["", *(row[0] for row in ROWS)]), NAMES), unique=True)


@given(IDS)
def test_any_ids_come_back_in_order_and_their_order_changes_nothing(ids):
    found = split(ids)
    assert found.select("classname", "name").rows() == ids
    assert split(ids[::-1]).reverse().equals(found)
    assert all(
        squash(op) in squash(classname + name)
        for classname, name, op in found.select("classname", "name", "op").drop_nulls().rows()
    )


def test_a_line_break_after_a_suite_stays_out_of_the_op():
    ids = [("ZapLayerTest\n/2", "TestForward, where TypeParam = float")]
    assert parts(ids) == ["Forward Zap - float"]


def test_a_very_long_name():
    op = "is_" * 100_000 + "z"
    assert split([(COMMON, f"test_out_{op}_cuda_int8")])["op"].item() == op


@pytest.mark.parametrize(
    ("column", "spellings"),
    [
        ("float16", ["half", "fp16", "torch.float16", "FLOAT16", "f16", "float16,half"]),
        ("bool", ["bool8", "thunder.dtypes.bool8", "thunder::dtypes::bool8"]),
        ("float32", ["float", "Float", "np.float32"]),
        ("uint8", ["unsigned char", "uint8_t"]),
        ("complex64", ["cfloat", "struct af::af_cfloat", "std::complex<float>"]),
        ("float8_e4m3fn", ["FLOAT8E4M3FN", "float8e4nv"]),
        ("float16,int8", ["half,int8", "FLOAT16, INT8"]),
        ("posit8", ["posit8", "acme.Posit8"]),
    ],
)
def test_spellings_share_a_column(column, spellings):
    assert {dtype_column(spelling) for spelling in [column, *spellings]} == {column}


def test_columns_are_ordered_by_kind_and_width():
    columns = ["bool", "int8", "int16", "float16", "float64", "complex64", "posit8", "bool,int8"]
    assert sorted(sorted(columns), key=dtype_order) == columns


def test_families_hold_columns():
    assert dtype_classes["reduced precision"] == {"float16", "bfloat16"}
    assert all(dtype_column(name) == name for family in dtype_classes.values() for name in family)


@pytest.mark.parametrize(
    "spellings",
    [
        ("nn_functional_conv2d", "nn.functional.conv2d", "conv2d"),
        ("nn_functional_zap_zip", "nn.functional.zap_zip", "zap_zip"),
        ("div_floor_rounding", "div"),
        ("reduce_sum", "ReduceSum"),
        ("__getitem__",),
        ("t",),
        ("batchnorm", "BatchNormalization"),
    ],
)
def test_op_spellings(spellings):
    found = op_spellings(spellings[0])
    assert tuple(one for one in found if not one.startswith(("torch.", "aten::"))) == spellings


def ids_in(xml):
    return set(re.findall(r'<testcase classname="([^"]*)" name="([^"]*)"', xml.decode()))


def table(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def test_the_recorded_night(examples, shared):
    with tarfile.open(examples / "pytorch" / "night-1.tar.xz") as archive:
        reports = [archive.extractfile(m).read() for m in archive if m.name.endswith(".xml")]
    found = split(sorted(ids_in(b"".join(reports))))
    assert set(found["check"]) == {"matches_reference", "strided_inputs"}
    assert set(found["op"]) <= {
        row["op_in_test_id"] for row in table(shared / "data/opinfo/ops.tsv")
    }


def test_each_onnx_op_has_one_op_type(examples, shared):
    report = gzip.decompress((examples / "onnx/run-1/reference/report.xml.gz").read_bytes())
    types = {row["name"]: row["op_under_test"] for row in table(shared / "data/onnx/onnx_ops.tsv")}
    pairs = {(op, types[name]) for name, op in split(ids_in(report)).select("name", "op").rows()}
    assert len(pairs) == len(dict(pairs))
    assert sum(squash(op) == squash(kind) for op, kind in pairs) > 0.9 * len(pairs)


def test_labelled_ids(shared):
    rows = table(shared / "data/names/ids.tsv")
    found = split([(row["classname"], row["name"]) for row in rows])["op"].fill_null("")
    every = Counter(row["family"] for row in rows)
    right = Counter(row["family"] for row, op in zip(rows, found, strict=True) if op == row["op"])
    assert {family for family in every if right[family] < 0.98 * every[family]} == set()
