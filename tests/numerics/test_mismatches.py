"""Reading how far off a failure was, from what the testing libraries really print."""

import json
from collections import Counter
from functools import cache
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from opboard.analyse.numerics.mismatches import find_mismatches
from opboard.analyse.numerics.sizes import SIZES, is_worse, worst_of
from opboard.api import read_run
from opboard.settings import Settings
from support.commands import command

RECORDED = Path(__file__).parent / "recorded"
KEYS = ("size", "abs", "rel", "atol", "rtol", "share")

NUMPY = {
    "near": ("near", 8e-7, 4e-7, 0, 1e-7, 0.25),
    "imprecise": ("imprecise", 2e-3, 1e-3, 1e-8, 1e-6, 0.25),
    "wrong": ("wrong", 8, 2, 0, 1e-7, 1),
    "nan": ("non-finite", None, None, 0, 1e-7, None),
    "infinity": ("non-finite", None, None, 0, 1e-7, None),
    "noise_for_zero": ("imprecise", 1e-17, None, 0, 1e-7, 1),
    "small_and_wrong": ("wrong", 1e-20, 1, 0, 1e-7, 1),
    "wrong_for_zero": ("wrong", 100, None, 0, 1e-7, 1),
    "equal_integers": ("wrong", 1, 5e-4, 0, 0, 0.5),
    "equal_floats": ("imprecise", 4.44e-16, 2.22e-16, 0, 0, 0.25),
    "almost_equal_arrays": ("near", 6e-6, 3e-6, 1.5e-6, None, 0.25),
    "almost_equal_scalars": ("imprecise", 1e-3, 1e-3, 1.5e-7, None, None),
    "equal_scalars": ("non-finite", None, None, 0, 0, None),
    "shapes": None,
    "strings": None,
}
EXPECTED = {
    "numpy1": NUMPY,
    "numpy2": NUMPY,
    "torch": {
        "near": ("near", 8e-7, 4e-7, 1e-7, 1e-7, 0.25),
        "imprecise": ("imprecise", 2e-3, 1e-3, 1e-7, 1e-7, 0.25),
        "wrong": ("wrong", 8, 2, 1e-7, 1e-7, 1),
        "nan": ("non-finite", None, None, 1e-7, 1e-7, 0.25),
        "infinity": ("non-finite", None, None, 1e-7, 1e-7, 0.25),
        "noise_for_zero": ("imprecise", 5e-4, None, 1e-5, 1.3e-6, 0.5),
        "scalars": ("near", 8e-7, 4e-7, 1e-7, 1e-7, None),
        "integers": ("wrong", 1, 5e-4, 0, 0, 0.5),
        "equal_floats": ("imprecise", 4.44e-16, 2.22e-16, 0, 0, 0.25),
        "booleans": ("wrong", 1, 1, 0, 0, 0.5),
        "sparse": ("near", 8e-7, 4e-7, 1e-7, 1e-7, 0.25),
        "wrapped": ("imprecise", 2e-3, 1e-3, 1e-7, 1e-7, 0.25),
        "handled": None,
        "shapes": None,
    },
    "python": {
        "approx_near": ("near", 8e-6, 4e-6, 2e-6, None, None),
        "approx_on_the_left": ("imprecise", 0.04, 0.02, 1e-3, None, None),
        "approx_nan": ("non-finite", None, None, 2e-6, None, None),
        "approx_list": ("wrong", 6, 2, 3e-6, None, 0.5),
        "approx_list_near": ("near", 8e-6, 4e-6, 2e-6, None, 0.5),
        "approx_list_nan": ("non-finite", None, None, 2e-6, None, 1),
        "approx_long_list": ("wrong", 8, 0.889, 1e-6, None, 1),
        "approx_dict": ("imprecise", 1e-3, 2e-3, 5e-7, None, 1),
        "approx_complex": ("near", 2e-5, 4e-6, 5e-6, None, None),
        "places": ("near", 2e-7, 1e-7, 5e-8, None, None),
        "delta": ("wrong", 3, 1.5, 0.01, None, None),
        "places_nan": ("non-finite", None, None, 5e-8, None, None),
        "plain": None,
    },
    "googletest": {
        "near": ("near", 4e-3, 2e-3, 1e-3, None, None),
        "named": ("wrong", 4, 2, 1e-3, None, None),
        "nan": ("non-finite", None, None, 1e-3, None, None),
        "several": ("wrong", 5, 2.5, 1e-3, None, None),
        "float_near": ("near", 2e-6, 2e-6, None, 4.77e-7, None),
        "float_wrong": ("wrong", 1.5, 1, None, 4.77e-7, None),
        "float_nan": ("non-finite", None, None, None, 4.77e-7, None),
        "double_imprecise": ("imprecise", 1e-9, 1e-9, None, 8.88e-16, None),
        "integers": None,
        "strings": None,
    },
}

CLOSE = (
    "AssertionError: Tensor-likes are not close!\n\nMismatched elements: 1 / 4 (25.0%)\n"
    "Greatest absolute difference: {} at index (1,) (up to 1e-05 allowed)\n"
    "Greatest relative difference: {} at index (1,) (up to 1.3e-06 allowed)"
)
NEAR, WRONG = CLOSE.format(4e-5, 1e-3), CLOSE.format(7.0, 2.0)
OLD_TORCH = (
    "With rtol=1.3e-06 and atol=1e-05, found 2 element(s) (out of 4) whose difference(s) exceeded "
    "the margin of error (including {} nan comparisons). The greatest difference was 3e-05 "
    "(1.00003 vs. 1.0), which occurred at index (1, 1)."
)


def mismatches(*messages, trace=None):
    rows = [{"message": message, "trace": trace} for message in messages]
    return find_mismatches(pl.DataFrame(rows, {"message": pl.String, "trace": pl.String}))


def roughly(value):
    return pytest.approx(value, rel=0.01, abs=0) if isinstance(value, float) else value


@pytest.mark.parametrize("producer", EXPECTED)
def test_real_output(producer):
    shown = json.loads(command("show", RECORDED / f"{producer}.xml", "--format", "json").stdout)
    found = {test["name"].removeprefix("test_"): test["mismatch"] for test in shown["tests"]}
    assert found == {
        name: values and dict(zip(KEYS, map(roughly, values), strict=True))
        for name, values in EXPECTED[producer].items()
    }


@pytest.mark.parametrize(
    ("message", "trace", "size"),
    [
        ("[MUL_MAT] NMSE = 0.000700000 > 0.000500000 ", None, "near"),
        ("[SOFT_MAX] ERR = 0.000400000 > 0.000000100 ", None, "imprecise"),
        ("[ROPE] NMSE = 1.900000000 > 0.000000100 ", None, "wrong"),
        ("[ADD] NaN at index 3 (CUDA0=nan CPU=0.500000) ", None, "non-finite"),
        ("[ADD] inf sign mismatch: CUDA0=inf CPU=-inf ", None, "non-finite"),
        (OLD_TORCH.format(0), None, "near"),
        (OLD_TORCH.format(10), None, "non-finite"),
        (
            (
                "Comparing 4.0 and 7.0 gives a difference of 3.0, but the allowed difference with "
                "rtol=1.3e-06 and atol=1e-05 is only 1.91e-05!"
            ),
            None,
            "wrong",
        ),
        ("assert nan == 0", None, "non-finite"),
        ("assert 2.000008 == 2.0 ± 2.0e-06", None, "near"),
        ("assert 2.000008 == 2.0 ± 2.0e-0...", None, None),
        ("AssertionError: Tensor-likes are not close!", None, None),
        (NEAR.replace("\n", " "), None, "near"),
        (repr(NEAR), None, "near"),
        (f"{NEAR}\n{WRONG}\n{NEAR}", None, "wrong"),
        (None, f"Traceback (most recent call last):\n  File 'a.py'\n{WRONG}", "wrong"),
        (CLOSE.format(0.4, 1e-3)[:150], CLOSE.format(0.4, 1e-3), "imprecise"),
        ("TypeError: x", f'    """{NEAR}\n    """\n>   f()\nE   TypeError: x', None),
    ],
)
def test_other_wordings_and_places(message, trace, size):
    assert mismatches(message, trace=trace).struct.field("size").item() == size


def test_a_message_cut_anywhere_is_never_milder_than_the_whole():
    for producer in EXPECTED:
        tests = read_run([str(RECORDED / f"{producer}.xml")], Settings()).tests
        whole = tests.filter(pl.col("size") == "wrong", ~pl.col("name").str.contains("list|zero"))
        texts = whole.filter(pl.col("name") != "several")["message"]
        cuts = [f"{text[:length]}..." for text in texts for length in range(len(text))]
        assert set(mismatches(*cuts).struct.field("size").drop_nulls()) <= {"wrong"}


@given(st.floats(1e-4, 1e300), st.floats(1e-5, 1e300), st.floats(1, 1e6))
def test_a_larger_error_never_has_a_milder_size(absolute, relative, factor):
    texts = CLOSE.format(absolute, relative), CLOSE.format(absolute * factor, relative * factor)
    smaller, larger = mismatches(*texts).to_list()
    assert (smaller["abs"], smaller["rel"]) == (absolute, relative)
    assert SIZES.index(smaller["size"]) <= SIZES.index(larger["size"])


@pytest.mark.parametrize(
    ("before", "now", "worse"),
    [
        ([(4e-5, 1e-3)], ("nan", "nan"), True),
        ([(7.0, 2.0)], ("inf", "inf"), True),
        ([(4e-5, 1e-3)], (0.06, 0.06), True),
        ([(4e-5, 1e-5)], (0.01, 0.01), True),
        ([(7.0, 2.0)], (1e15, 1e15), True),
        ([(0.01, "inf")], (3.0, "inf"), True),
        ([(4e-5, 1e-3)], (4e-4, 1e-2), False),
        ([(0.02, 2e-6)], (15.0, 2e-6), False),
        ([(0.03, 0.27)], (0.06, 0.2), False),
        ([(4e-5, 1e-3), (7.0, 2.0), (4e-5, 1e-3)], (9.0, 3.0), False),
        ([("nan", "nan")], (1e15, 1e15), False),
    ],
)
def test_worse(before, now, worse):
    found = mismatches(*(CLOSE.format(*error) for error in (*before, now))).to_frame()
    column = pl.col("mismatch")
    assert found.select(is_worse(column.last(), worst_of(column.head(len(before))))).item() == worse


@cache
def night(examples, number):
    return read_run([str(examples / "pytorch" / f"night-{number}.tar.xz")], Settings()).tests


def test_the_night_that_turned_on_tf32(examples):
    tests = night(examples, 2)
    not_close = tests.filter(pl.col("message").str.contains("Tensor-likes are not close"))
    sizes = Counter(not_close["size"].drop_nulls())
    assert sizes == {"near": 32, "imprecise": 88, "wrong": 33, "non-finite": 21}
    passed = night(examples, 1).filter(status="passed")
    broke = tests.filter(status="failed").join(passed, on="key", how="semi")
    assert set(broke["size"]) == {"near", "imprecise"}
    unsound = tests.filter(pl.col("op").str.contains("scaled_dot_product_attention|linalg_eigh$"))
    assert set(unsound["size"].drop_nulls()) == {"wrong"}


def test_other_peoples_failures(shared):
    log = read_run([str(shared / "data/logs/nvfuser-unittest.txt")], Settings()).tests
    assert log["size"].drop_nulls().to_list() == ["wrong"] * 4
