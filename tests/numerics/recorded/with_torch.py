"""Comparisons that fail on purpose. `record.sh` runs them."""

import torch
from torch.testing import assert_close

WANTED = torch.tensor([1.0, 2.0, 3.0, 4.0], dtype=torch.float64)


def off(by):
    return WANTED + torch.tensor([0, by, 0, 0], dtype=torch.float64)


def test_near():
    assert_close(off(8e-7), WANTED)


def test_imprecise():
    assert_close(off(2e-3), WANTED)


def test_wrong():
    assert_close(-WANTED, WANTED)


def test_nan():
    assert_close(off(torch.nan), WANTED)


def test_infinity():
    assert_close(off(torch.inf), WANTED)


def test_noise_for_zero():
    assert_close(torch.tensor([5e-4, 1]), torch.tensor([0.0, 1]))


def test_scalars():
    assert_close(2.0000008, 2.0)


def test_integers():
    assert_close(torch.tensor([1000, 2000]), torch.tensor([1000, 2001]))


def test_equal_floats():
    assert_close(off(2**-51), WANTED, rtol=0, atol=0)


def test_booleans():
    assert_close(torch.tensor([True, False]), torch.tensor([True, True]))


def test_sparse():
    assert_close(off(8e-7).to_sparse(), WANTED.to_sparse())


def test_wrapped():
    try:
        assert_close(off(2e-3), WANTED)
    except AssertionError as error:
        raise RuntimeError("sample 3 failed") from error


def test_handled():
    try:
        assert_close(off(8e-7), WANTED)
    except AssertionError:
        raise_another()


def raise_another():
    raise MemoryError


def test_shapes():
    assert_close(WANTED[:2], WANTED)
