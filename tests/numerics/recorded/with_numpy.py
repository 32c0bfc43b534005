"""Comparisons that fail on purpose. `record.sh` runs them."""

import numpy as np
from numpy import testing

WANTED = np.array([1.0, 2.0, 3.0, 4.0])


def off(by, at=1):
    got = WANTED.copy()
    got[at] += by
    return got


def test_near():
    testing.assert_allclose(off(8e-7), WANTED)


def test_imprecise():
    testing.assert_allclose(off(2e-3), WANTED, rtol=1e-6, atol=1e-8, err_msg="output 0\nof 2")


def test_wrong():
    testing.assert_allclose(-WANTED, WANTED)


def test_nan():
    testing.assert_allclose(off(np.nan), WANTED)


def test_infinity():
    testing.assert_allclose(off(np.inf), WANTED)


def test_noise_for_zero():
    testing.assert_allclose(1e-17, 0.0)


def test_small_and_wrong():
    testing.assert_allclose(1e-30, 1e-20)


def test_wrong_for_zero():
    testing.assert_allclose([100, 1.0000003], [0.0, 1.0])


def test_equal_integers():
    testing.assert_array_equal([1000, 2000], [1000, 2001])


def test_equal_floats():
    testing.assert_array_equal(off(2**-51), WANTED)


def test_almost_equal_arrays():
    testing.assert_array_almost_equal(off(6e-6), WANTED)


def test_almost_equal_scalars():
    testing.assert_almost_equal(1.001, 1.0)


def test_equal_scalars():
    testing.assert_equal(0.0, np.nan)


def test_shapes():
    testing.assert_allclose(WANTED[:2], WANTED)


def test_strings():
    testing.assert_array_equal(["a", "b"], ["a", "c"])
