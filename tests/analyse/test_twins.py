import polars as pl
import pytest

from opboard.analyse.backends.twins import twin_keys


def groups(*rows):
    """The twins among tests written as `backend device suite class name`, by their positions."""
    columns = ["backend", "device", "suite", "classname", "name"]
    tests = pl.DataFrame([row.split() for row in rows], columns, orient="row")
    keys = twin_keys(tests.with_columns(pl.col("device").replace("-", None), config=pl.lit("")))
    return [keys.to_list().index(key) for key in keys]


@pytest.mark.parametrize(
    ("one", "other", "are_twins"),
    [
        ("eager - m m.T test_add", "inductor - m m.T test_add", True),
        ("eager - m m.T test_eager_mode", "inductor - m m.T test_eager_mode", True),
        ("eager - m m.T test_add", "inductor - m m.Other test_add", False),
        ("eager - m m.T test_add", "inductor - n n.T test_add", False),
        ("cuda cuda m m.TCUDA test_add_cuda_int8", "xpu xpu m m.TXPU test_add_xpu_int8", True),
        ("cuda cuda m m.TCUDA test_add_cuda_int8", "xpu xpu m m.TXPU test_add_xpu_bool", False),
        ("a cuda m m.TCUDA test_add_cuda", "b xpu m_xpu m_xpu.TXPU test_add_xpu", True),
        ("a cuda m m.T test_cuda_graph_cuda", "b xpu m m.T test_cuda_graph_xpu", True),
        (
            "torch cuda m m test_vs_torch_abs_torch",
            "nvfuser cuda m m test_vs_torch_abs_nvfuser",
            True,
        ),
        ("pandas - m m test_sum[pandas-int8]", "duckdb - m m test_sum[duckdb-int8]", True),
        ("c++ - m m test_sum[1-c++]", "rust - m m test_sum[1-rust]", True),
    ],
)
def test_two_tests(one, other, are_twins):
    assert groups(one, other) == [0, 0 if are_twins else 1]


def test_a_backend_with_two_devices_pairs_each_with_its_like():
    rows = [f"{b} {d} m m.T{d.upper()} test_add_{d}" for b in "ab" for d in ("cpu", "cuda")]
    assert groups(*rows) == [0, 1, 0, 1]


def test_one_id_on_two_backends_meets_a_third_that_spells_another_device():
    rows = [
        "eager cuda m m.T test_a_cuda",
        "jit cuda m m.T test_a_cuda",
        "xpu xpu m m.T test_a_xpu",
    ]
    assert groups(*rows) == [0, 0, 0]
