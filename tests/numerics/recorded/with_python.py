"""Comparisons that fail on purpose. `record.sh` runs them."""

import math
from unittest import TestCase

from pytest import approx

case = TestCase()


def test_approx_near():
    got = 2.000008
    assert got == approx(2.0)


def test_approx_on_the_left():
    assert approx(2.0, abs=1e-3) == 2.04


def test_approx_nan():
    assert math.nan == approx(2.0)


def test_approx_list():
    got = [1.0, 2.000008, -3.0, 4.0]
    assert got == approx([1.0, 2.0, 3.0, 4.0])


def test_approx_list_near():
    got = [1.0, 2.000008]
    assert got == approx([1.0, 2.0])


def test_approx_list_nan():
    got = [1.000004, math.nan]
    assert got == approx([1.0, 2.0])


def test_approx_dict():
    got = {"loss": 0.501}
    assert got == approx({"loss": 0.5})


def test_approx_complex():
    got = 3 + 4.00002j
    assert got == approx(3 + 4j)


def test_places():
    case.assertAlmostEqual(2.0000002, 2.0)


def test_delta():
    case.assertAlmostEqual(5.0, 2.0, delta=0.01)


def test_places_nan():
    case.assertAlmostEqual(math.nan, 2.0)


def test_approx_long_list():
    got = [1.000004] * 20 + [9.0]
    assert got == approx([1.0] * 21)


def test_plain():
    assert math.floor(2.5) == 3
