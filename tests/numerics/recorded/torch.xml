<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="0" failures="14" skipped="0" tests="14" time="4.104" timestamp="2027-01-04T16:09:03.916911+00:00" hostname="runner"><testcase classname="with_torch" name="test_near" time="1.794"><failure message="AssertionError: Tensor-likes are not close!&#10;&#10;Mismatched elements: 1 / 4 (25.0%)&#10;Greatest absolute difference: 8.000000000230045e-07 at index (1,) (up to 1e-07 allowed)&#10;Greatest relative difference: 4.0000000001150227e-07 at index (1,) (up to 1e-07 allowed)">with_torch.py:14: in test_near
    assert_close(off(8e-7), WANTED)
E   AssertionError: Tensor-likes are not close!
E   
E   Mismatched elements: 1 / 4 (25.0%)
E   Greatest absolute difference: 8.000000000230045e-07 at index (1,) (up to 1e-07 allowed)
E   Greatest relative difference: 4.0000000001150227e-07 at index (1,) (up to 1e-07 allowed)</failure></testcase><testcase classname="with_torch" name="test_imprecise" time="0.001"><failure message="AssertionError: Tensor-likes are not close!&#10;&#10;Mismatched elements: 1 / 4 (25.0%)&#10;Greatest absolute difference: 0.0019999999999997797 at index (1,) (up to 1e-07 allowed)&#10;Greatest relative difference: 0.0009999999999998899 at index (1,) (up to 1e-07 allowed)">with_torch.py:18: in test_imprecise
    assert_close(off(2e-3), WANTED)
E   AssertionError: Tensor-likes are not close!
E   
E   Mismatched elements: 1 / 4 (25.0%)
E   Greatest absolute difference: 0.0019999999999997797 at index (1,) (up to 1e-07 allowed)
E   Greatest relative difference: 0.0009999999999998899 at index (1,) (up to 1e-07 allowed)</failure></testcase><testcase classname="with_torch" name="test_wrong" time="0.001"><failure message="AssertionError: Tensor-likes are not close!&#10;&#10;Mismatched elements: 4 / 4 (100.0%)&#10;Greatest absolute difference: 8.0 at index (3,) (up to 1e-07 allowed)&#10;Greatest relative difference: 2.0 at index (0,) (up to 1e-07 allowed)">with_torch.py:22: in test_wrong
    assert_close(-WANTED, WANTED)
E   AssertionError: Tensor-likes are not close!
E   
E   Mismatched elements: 4 / 4 (100.0%)
E   Greatest absolute difference: 8.0 at index (3,) (up to 1e-07 allowed)
E   Greatest relative difference: 2.0 at index (0,) (up to 1e-07 allowed)</failure></testcase><testcase classname="with_torch" name="test_nan" time="0.001"><failure message="AssertionError: Tensor-likes are not close!&#10;&#10;Mismatched elements: 1 / 4 (25.0%)&#10;Greatest absolute difference: nan at index (1,) (up to 1e-07 allowed)&#10;Greatest relative difference: nan at index (1,) (up to 1e-07 allowed)">with_torch.py:26: in test_nan
    assert_close(off(torch.nan), WANTED)
E   AssertionError: Tensor-likes are not close!
E   
E   Mismatched elements: 1 / 4 (25.0%)
E   Greatest absolute difference: nan at index (1,) (up to 1e-07 allowed)
E   Greatest relative difference: nan at index (1,) (up to 1e-07 allowed)</failure></testcase><testcase classname="with_torch" name="test_infinity" time="0.001"><failure message="AssertionError: Tensor-likes are not close!&#10;&#10;Mismatched elements: 1 / 4 (25.0%)&#10;Greatest absolute difference: inf at index (1,) (up to 1e-07 allowed)&#10;Greatest relative difference: inf at index (1,) (up to 1e-07 allowed)">with_torch.py:30: in test_infinity
    assert_close(off(torch.inf), WANTED)
E   AssertionError: Tensor-likes are not close!
E   
E   Mismatched elements: 1 / 4 (25.0%)
E   Greatest absolute difference: inf at index (1,) (up to 1e-07 allowed)
E   Greatest relative difference: inf at index (1,) (up to 1e-07 allowed)</failure></testcase><testcase classname="with_torch" name="test_noise_for_zero" time="0.001"><failure message="AssertionError: Tensor-likes are not close!&#10;&#10;Mismatched elements: 1 / 2 (50.0%)&#10;Greatest absolute difference: 0.0005000000237487257 at index (0,) (up to 1e-05 allowed)&#10;Greatest relative difference: inf at index (0,) (up to 1.3e-06 allowed)">with_torch.py:34: in test_noise_for_zero
    assert_close(torch.tensor([5e-4, 1]), torch.tensor([0.0, 1]))
E   AssertionError: Tensor-likes are not close!
E   
E   Mismatched elements: 1 / 2 (50.0%)
E   Greatest absolute difference: 0.0005000000237487257 at index (0,) (up to 1e-05 allowed)
E   Greatest relative difference: inf at index (0,) (up to 1.3e-06 allowed)</failure></testcase><testcase classname="with_torch" name="test_scalars" time="0.000"><failure message="AssertionError: Scalars are not close!&#10;&#10;Expected 2.0 but got 2.0000008.&#10;Absolute difference: 8.000000000230045e-07 (up to 1e-07 allowed)&#10;Relative difference: 4.0000000001150227e-07 (up to 1e-07 allowed)">with_torch.py:38: in test_scalars
    assert_close(2.0000008, 2.0)
E   AssertionError: Scalars are not close!
E   
E   Expected 2.0 but got 2.0000008.
E   Absolute difference: 8.000000000230045e-07 (up to 1e-07 allowed)
E   Relative difference: 4.0000000001150227e-07 (up to 1e-07 allowed)</failure></testcase><testcase classname="with_torch" name="test_integers" time="0.001"><failure message="AssertionError: Tensor-likes are not equal!&#10;&#10;Mismatched elements: 1 / 2 (50.0%)&#10;Greatest absolute difference: 1 at index (1,)&#10;Greatest relative difference: 0.0004997501382604241 at index (1,)">with_torch.py:42: in test_integers
    assert_close(torch.tensor([1000, 2000]), torch.tensor([1000, 2001]))
E   AssertionError: Tensor-likes are not equal!
E   
E   Mismatched elements: 1 / 2 (50.0%)
E   Greatest absolute difference: 1 at index (1,)
E   Greatest relative difference: 0.0004997501382604241 at index (1,)</failure></testcase><testcase classname="with_torch" name="test_equal_floats" time="0.001"><failure message="AssertionError: Tensor-likes are not equal!&#10;&#10;Mismatched elements: 1 / 4 (25.0%)&#10;Greatest absolute difference: 4.440892098500626e-16 at index (1,)&#10;Greatest relative difference: 2.220446049250313e-16 at index (1,)">with_torch.py:46: in test_equal_floats
    assert_close(off(2**-51), WANTED, rtol=0, atol=0)
E   AssertionError: Tensor-likes are not equal!
E   
E   Mismatched elements: 1 / 4 (25.0%)
E   Greatest absolute difference: 4.440892098500626e-16 at index (1,)
E   Greatest relative difference: 2.220446049250313e-16 at index (1,)</failure></testcase><testcase classname="with_torch" name="test_booleans" time="0.000"><failure message="AssertionError: Tensor-likes are not equal!&#10;&#10;Mismatched elements: 1 / 2 (50.0%)&#10;Greatest absolute difference: 1 at index (1,)&#10;Greatest relative difference: 1.0 at index (1,)">with_torch.py:50: in test_booleans
    assert_close(torch.tensor([True, False]), torch.tensor([True, True]))
E   AssertionError: Tensor-likes are not equal!
E   
E   Mismatched elements: 1 / 2 (50.0%)
E   Greatest absolute difference: 1 at index (1,)
E   Greatest relative difference: 1.0 at index (1,)</failure></testcase><testcase classname="with_torch" name="test_sparse" time="0.001"><failure message="AssertionError: Sparse COO values are not close!&#10;&#10;Mismatched elements: 1 / 4 (25.0%)&#10;Greatest absolute difference: 8.000000000230045e-07 at index (1,) (up to 1e-07 allowed)&#10;Greatest relative difference: 4.0000000001150227e-07 at index (1,) (up to 1e-07 allowed)">with_torch.py:54: in test_sparse
    assert_close(off(8e-7).to_sparse(), WANTED.to_sparse())
E   AssertionError: Sparse COO values are not close!
E   
E   Mismatched elements: 1 / 4 (25.0%)
E   Greatest absolute difference: 8.000000000230045e-07 at index (1,) (up to 1e-07 allowed)
E   Greatest relative difference: 4.0000000001150227e-07 at index (1,) (up to 1e-07 allowed)</failure></testcase><testcase classname="with_torch" name="test_wrapped" time="0.000"><failure message="RuntimeError: sample 3 failed">with_torch.py:59: in test_wrapped
    assert_close(off(2e-3), WANTED)
E   AssertionError: Tensor-likes are not close!
E   
E   Mismatched elements: 1 / 4 (25.0%)
E   Greatest absolute difference: 0.0019999999999997797 at index (1,) (up to 1e-07 allowed)
E   Greatest relative difference: 0.0009999999999998899 at index (1,) (up to 1e-07 allowed)

The above exception was the direct cause of the following exception:
with_torch.py:61: in test_wrapped
    raise RuntimeError("sample 3 failed") from error
E   RuntimeError: sample 3 failed</failure></testcase><testcase classname="with_torch" name="test_handled" time="0.001"><failure message="MemoryError">with_torch.py:66: in test_handled
    assert_close(off(8e-7), WANTED)
E   AssertionError: Tensor-likes are not close!
E   
E   Mismatched elements: 1 / 4 (25.0%)
E   Greatest absolute difference: 8.000000000230045e-07 at index (1,) (up to 1e-07 allowed)
E   Greatest relative difference: 4.0000000001150227e-07 at index (1,) (up to 1e-07 allowed)

During handling of the above exception, another exception occurred:
with_torch.py:68: in test_handled
    raise_another()
with_torch.py:72: in raise_another
    raise MemoryError
E   MemoryError</failure></testcase><testcase classname="with_torch" name="test_shapes" time="0.000"><failure message="AssertionError: The values for attribute 'shape' do not match: torch.Size([2]) != torch.Size([4]).">with_torch.py:76: in test_shapes
    assert_close(WANTED[:2], WANTED)
E   AssertionError: The values for attribute 'shape' do not match: torch.Size([2]) != torch.Size([4]).</failure></testcase></testsuite></testsuites>