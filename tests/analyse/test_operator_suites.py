"""The general rules, on small suites in the styles of real ones."""

import csv
import json
import re
import tarfile
from itertools import product

import polars as pl
import pytest

from opboard.analyse.ids import split_ids
from opboard.analyse.ids.advice import advise
from opboard.analyse.ids.vocabulary import squash
from opboard.settings.schema import Settings
from support.commands import command
from support.nights import case, run_of, write_report

OPS = ["cumsum", "argmax", "log1p", "matmul", "tanh", "softmax"]


def split(ids, **settings):
    schema = dict.fromkeys(("suite", "classname", "name"), pl.String)
    tests = pl.DataFrame([("", *one) for one in ids], schema=schema, orient="row")
    return split_ids(tests, Settings(**settings))


# A class and a name with a place for the op. `blit`, which no list has, is learnt from the others.
STYLES = """
tests.test_ops.TestOps | test_{op}
tests.test_ops.TestOps | test_{op}_axis
tests.test_ops.TestOps | test_{op}01
tests.test_unary_ops | test_accuracy_{op}[dtype0-shape1]
tests.test_unary | test_unary_{op}_large[h=64]
tests.test_unary | test_acme_{op}_fast
tests.lax_test.LaxTest | test{Op}AgainstNumpy
tests.lax_test.OperatorTests | testOp{n}_{op}_3x4_float32_int8
tests.lax_test.LaxTest | testWeakTypes_{op}
tests.test_special.Test{Op} | test_branch_cut[-0.5]
tests.expr.{op}_test | test_{op}_expr[pandas-expected0]
tests.expr.{op}_test | test_nulls
kernel_tests.{op}_op_test.EdgeTest | testFloat
test_{op}_op.TestWithPad | test_check_output
test_math.TestMath_param_{n}_{{arg=array([1., 2.]), name='{op}'}} | test_binary
tests.test_math | test_binary[_param_{n}_{{name='{op}', order='C'}}]
tests.test_eltwise | test_shapes[fn={op}-dtype=DataType.BFLOAT16]
tests.test_umath | test_types[<ufunc '{op}'>-d]
tests.test_umath | test_types[-1-<built-in function {op}>]
tests.test_sql | test_math[duckdb-{op}]
test-backend-ops | {OP}(type=f16,ne=[6,4,3,2])
{Op}OpTest | Axis_0
MathOpTest | {Op}_float
F32_{OP}__SSE_X4 | batch_eq_4
{OP}_NHWC_QS8 | unit_batch
tests.test_math.Test{Op} | test_{op}1
"""


@pytest.mark.parametrize("style", STYLES.strip().splitlines())
def test_the_op_is_found_wherever_a_suite_puts_it(style):
    ops = [*OPS, "blit"]
    ids = [
        style.format(op=op, Op=op.capitalize(), OP=op.upper(), n=n).split(" | ")
        for n, op in enumerate(ops)
    ]
    assert split(ids)["op"].str.to_lowercase().to_list() == ops


# Tests of an operator suite, each with its op.
CASES = """
t.test_types.TestResultType | test_shuffled | ResultType
t.test_types.TestResultType | test_with_scalars | ResultType
t.test_fft.TestFFT | test_ifft_axes | ifft
t.test_a.TestHyperu | test_negative_x | Hyperu
t.test_boxcox | test_inv_boxcox | inv_boxcox
t.test_boxcox | test_overflow | boxcox
t.join_test | test_cross_join | join
t.str.pad_both_test | test_str_pad_both_series | pad_both
t.test_b | test_empty_sum | sum
t.test_b | test_empty_like | empty_like
t.test_b | test_squeeze1 | squeeze
MathOpTest | Max_8 | Max
t.test_b | test_broadcasted_add | add
t.test_b.SumReductionTest | testFloat32 | Sum
t.test_c.LaxTest | testMedian0 | Median
t.test_c.LaxTest | testMedian1 | Median
t.test_b | test_riemann_zeta_complex | zeta
t.test_b | test_scatter_reduce[amax] | scatter_reduce
t.test_b | test_nan_propagation[max] | max
t.test_b | test_gh22956 | -
t.test_b | test_invalid_blorp | -
t.test_c.LaxTest | testOp84 | -
t.test_io.TestSerialization | test_sort_keys | -
t.test_elementwise_add_op.TestFP16ElementwiseAddOp_1 | test_check_grad | elementwise_add
t.test_activation_op.TestTanhAPI | test_errors | Tanh
t.test_activation_op.TestZorble | test_errors | Zorble
t.test_reduce_op.TestMaxFP16Op | test_check_output | Max
Layers | StridedSlice2dInt16 | StridedSlice
t.test_fused_zap_softmax | test_ignored_rows | fused_zap_softmax
t.test_zap_loss | test_ignored_rows | zap_loss
t.test_b | test_cumsumv2_vector | cumsum
t.test_b | test_add_prefix_add_suffix | add_prefix
t.test_f.TestZapSpline | test_knots | ZapSpline
t.test_f.TestZapSpline | test_periodic | ZapSpline
t.test_f.TestZapSpline | test_read_only | ZapSpline
t.test_b | test_add[__add__(x, s)] | add
t.test_b | test_add[__iadd__(x, s)] | add
t.test_zap_loss.TestBlit | test_blit | Blit
t.test_b | test_resize_bilinear | resize
t.test_b | test_shift_func[fftshift] | fftshift
t.test_b | test_logic_comparison[logical_or-int64] | logical_or
t.test_d.TestArgmaxArgmin | test_out[argmax] | Argmax
t.test_d.TestArgmaxArgmin | test_out[argmin] | argmin
t.test_e.TestJoin | test_concatenate_large | concatenate
t.test_e.TestJoin | test_stack | stack
t.test_e.TestJoin | test_hstack | hstack
"""


def test_each_test_of_an_operator_suite():
    rows = [line.split(" | ") for line in CASES.strip().splitlines()]
    found = split([row[:2] for row in rows])["op"].fill_null("-")
    assert list(found) == [row[2] for row in rows]


def test_a_parameter_is_an_op_where_like_functions_run_over_ops():
    ids = [(f"test_{kind}_signature", op) for kind in ("func", "method", "ext") for op in OPS]
    ids += [("test_info_signature", "capabilities"), ("test_border", "wrapped")]
    found = split([("t.test_a", f"{function}[{value}]") for function, value in ids])
    assert found["op"].to_list()[-2:] == ["capabilities", None]


SHOP = [
    (f"tests.test_{thing}", f"test_{action}_{thing}")
    for thing in ("cart", "user", "order", "invoice")
    for action in ("add", "sort", "sum", "create", "login", "rejects", "renders", "mails", "pays")
]


def test_an_op_is_spelled_as_in_its_id_but_counts_as_one(tmp_path):
    ids = [("t.test_a.TestLogExpit", "test_large"), ("t.test_b", "test_log_expit_nan")]
    report = write_report(tmp_path / "r.xml", [case(name, "pass", owner) for owner, name in ids])
    shown = json.loads(command("show", report, "--format=json").stdout)
    assert [test["op"] for test in shown["tests"]] == ["LogExpit", "log_expit"]
    assert set(run_of(report).tests["op"]) == {"log_expit"}


@pytest.mark.parametrize(
    ("classname", "name", "op"),
    [("t.test_svd", "test_empty", "svd"), ("t.test_exp", "test_exp_out", "exp")]
    + [("t.test_math", f"test_{name}", None) for name in ("add", "sum", "pow", "pad")],
)
def test_a_first_try_on_one_file(classname, name, op):
    assert split([(classname, name)])["op"].item() == op


def test_an_ordinary_project_has_no_ops():
    strays = [("tests.test_report", name) for name in ("test_median", "test_blit[float32]")]
    assert split(SHOP + strays)["op"].count() == 0


def test_a_module_of_operators_in_an_ordinary_project():
    ids = (
        SHOP + [(f"other.{c}", n) for c, n in SHOP] + [("tests.test_np", f"test_{o}") for o in OPS]
    )
    assert split(ids)["op"].drop_nulls().to_list() == OPS


@pytest.mark.parametrize(
    ("name", "dtype"),
    [
        ("test_hypot_('float16', 'uint16')", "float16,uint16"),
        ("test_hypot_('bfloat16', none)", "bfloat16"),
        ("testOp144_fmax_complex128_bfloat16", "complex128,bfloat16"),
        ("test_hypot[dtype=DataType.BFLOAT16-3]", "BFLOAT16"),
        ("test_hypot[<class 'numpy.int16'>]", "int16"),
        ("test_hypot[torch.long]", "long"),
        ("MUL_MAT(type_a=q4_K,type_b=f32,m=16)", "q4_K,f32"),
        ("testHypotFloat64", "Float64"),
        ("test_hypot[long-dtype0]", None),
        ("test_hypot[i8]", None),
        ("test_hypot[x: bool = 1]", None),
    ],
)
def test_dtypes(name, dtype):
    assert split([("tests.test_a", name)])["dtype"].item() == dtype


@pytest.mark.parametrize(
    ("values", "functions", "are_backends"),
    [
        (["pandas", "duckdb", "polars[lazy]", "acme"], 1, True),
        (["acme", "zenith"], 12, True),
        (["duckdb"], 12, True),
        (["acme", "zenith"], 3, False),
        (["acme"], 12, False),
        (["numpy"], 1, False),
        (["mean", "sum"], 12, False),
        (["True", "False"], 12, False),
        (["shape0", "shape1"], 12, False),
    ],
)
def test_a_parameter_that_is_the_backend(values, functions, are_backends):
    cases = list(product(range(functions), values))
    ids = [("tests.test_a", f"test_{'abcdefghijkl'[n]}x[3-{value}]") for n, value in cases]
    ids += [("tests.test_a", f"test_plain{letter}") for letter in "abcde"]
    expected = [value if are_backends else None for _, value in cases] + [None] * 5
    assert split(ids)["executor"].to_list() == expected


@pytest.mark.parametrize(
    "style",
    ["t.test_a | test_{case}[{op}-3]", "t.test_a.Test{op} | test_{case}", "a | {op} {case}"],
)
def test_the_advised_settings_find_the_ops(style):
    cases = product(["Zap", "Blit", "Frob"], ["works_once", "works_twice"])
    ids = [style.format(op=op, case=case).split(" | ") for op, case in cases]
    advice = advise(split(ids))
    assert set(split(ids, id_patterns=(advice.pattern,))["op"]) == {"Zap", "Blit", "Frob"}
    assert set(split(ids, ops=tuple(advice.ops))["op"]) == {"Zap", "Blit", "Frob"}


@pytest.mark.parametrize("suite", ["jax", "keras", "scipy"])
def test_the_labelled_suites(shared, suite):
    with (shared / "data/suites/ops.tsv").open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        labels = [row for row in rows if row["suite"] == suite]
    with tarfile.open(shared / f"data/suites/{suite}.tar.xz") as archive:
        xml = archive.extractfile(f"{suite}/{labels[0]['report']}").read().decode()
    found = split(set(re.findall(r'<testcase classname="([^"]*)" name="([^"]*)"', xml)))
    ops = {(c, n): op or "" for c, n, op in found.select("classname", "name", "op").rows()}
    right = sum(squash(ops[row["classname"], row["name"]]) == squash(row["op"]) for row in labels)
    assert right >= 0.98 * len(labels)
