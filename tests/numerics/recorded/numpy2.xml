<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="0" failures="15" skipped="0" tests="15" time="0.292" timestamp="2027-01-04T16:09:10.086356+00:00" hostname="runner"><testcase classname="with_numpy" name="test_near" time="0.002"><failure message="AssertionError: &#10;Not equal to tolerance rtol=1e-07, atol=0&#10;&#10;Mismatched elements: 1 / 4 (25%)&#10;Mismatch at index:&#10; [1]: 2.0000008 (ACTUAL), 2.0 (DESIRED)&#10;Max absolute difference among violations: 8.e-07&#10;Max relative difference among violations: 4.e-07&#10; ACTUAL: array([1.      , 2.000001, 3.      , 4.      ])&#10; DESIRED: array([1., 2., 3., 4.])">with_numpy.py:16: in test_near
    testing.assert_allclose(off(8e-7), WANTED)
E   AssertionError: 
E   Not equal to tolerance rtol=1e-07, atol=0
E   
E   Mismatched elements: 1 / 4 (25%)
E   Mismatch at index:
E    [1]: 2.0000008 (ACTUAL), 2.0 (DESIRED)
E   Max absolute difference among violations: 8.e-07
E   Max relative difference among violations: 4.e-07
E    ACTUAL: array([1.      , 2.000001, 3.      , 4.      ])
E    DESIRED: array([1., 2., 3., 4.])</failure></testcase><testcase classname="with_numpy" name="test_imprecise" time="0.001"><failure message="AssertionError: &#10;Not equal to tolerance rtol=1e-06, atol=1e-08&#10;output 0&#10;of 2&#10;Mismatched elements: 1 / 4 (25%)&#10;Mismatch at index:&#10; [1]: 2.002 (ACTUAL), 2.0 (DESIRED)&#10;Max absolute difference among violations: 0.002&#10;Max relative difference among violations: 0.001&#10; ACTUAL: array([1.   , 2.002, 3.   , 4.   ])&#10; DESIRED: array([1., 2., 3., 4.])">with_numpy.py:20: in test_imprecise
    testing.assert_allclose(off(2e-3), WANTED, rtol=1e-6, atol=1e-8, err_msg="output 0\nof 2")
E   AssertionError: 
E   Not equal to tolerance rtol=1e-06, atol=1e-08
E   output 0
E   of 2
E   Mismatched elements: 1 / 4 (25%)
E   Mismatch at index:
E    [1]: 2.002 (ACTUAL), 2.0 (DESIRED)
E   Max absolute difference among violations: 0.002
E   Max relative difference among violations: 0.001
E    ACTUAL: array([1.   , 2.002, 3.   , 4.   ])
E    DESIRED: array([1., 2., 3., 4.])</failure></testcase><testcase classname="with_numpy" name="test_wrong" time="0.001"><failure message="AssertionError: &#10;Not equal to tolerance rtol=1e-07, atol=0&#10;&#10;Mismatched elements: 4 / 4 (100%)&#10;Mismatch at indices:&#10; [0]: -1.0 (ACTUAL), 1.0 (DESIRED)&#10; [1]: -2.0 (ACTUAL), 2.0 (DESIRED)&#10; [2]: -3.0 (ACTUAL), 3.0 (DESIRED)&#10; [3]: -4.0 (ACTUAL), 4.0 (DESIRED)&#10;Max absolute difference among violations: 8.&#10;Max relative difference among violations: 2.&#10; ACTUAL: array([-1., -2., -3., -4.])&#10; DESIRED: array([1., 2., 3., 4.])">with_numpy.py:24: in test_wrong
    testing.assert_allclose(-WANTED, WANTED)
E   AssertionError: 
E   Not equal to tolerance rtol=1e-07, atol=0
E   
E   Mismatched elements: 4 / 4 (100%)
E   Mismatch at indices:
E    [0]: -1.0 (ACTUAL), 1.0 (DESIRED)
E    [1]: -2.0 (ACTUAL), 2.0 (DESIRED)
E    [2]: -3.0 (ACTUAL), 3.0 (DESIRED)
E    [3]: -4.0 (ACTUAL), 4.0 (DESIRED)
E   Max absolute difference among violations: 8.
E   Max relative difference among violations: 2.
E    ACTUAL: array([-1., -2., -3., -4.])
E    DESIRED: array([1., 2., 3., 4.])</failure></testcase><testcase classname="with_numpy" name="test_nan" time="0.001"><failure message="AssertionError: &#10;Not equal to tolerance rtol=1e-07, atol=0&#10;&#10;nan location mismatch:&#10; ACTUAL: array([ 1., nan,  3.,  4.])&#10; DESIRED: array([1., 2., 3., 4.])">with_numpy.py:28: in test_nan
    testing.assert_allclose(off(np.nan), WANTED)
E   AssertionError: 
E   Not equal to tolerance rtol=1e-07, atol=0
E   
E   nan location mismatch:
E    ACTUAL: array([ 1., nan,  3.,  4.])
E    DESIRED: array([1., 2., 3., 4.])</failure></testcase><testcase classname="with_numpy" name="test_infinity" time="0.000"><failure message="AssertionError: &#10;Not equal to tolerance rtol=1e-07, atol=0&#10;&#10;inf location mismatch:&#10; ACTUAL: array([ 1., inf,  3.,  4.])&#10; DESIRED: array([1., 2., 3., 4.])">with_numpy.py:32: in test_infinity
    testing.assert_allclose(off(np.inf), WANTED)
E   AssertionError: 
E   Not equal to tolerance rtol=1e-07, atol=0
E   
E   inf location mismatch:
E    ACTUAL: array([ 1., inf,  3.,  4.])
E    DESIRED: array([1., 2., 3., 4.])</failure></testcase><testcase classname="with_numpy" name="test_noise_for_zero" time="0.001"><failure message="AssertionError: &#10;Not equal to tolerance rtol=1e-07, atol=0&#10;&#10;Mismatched elements: 1 / 1 (100%)&#10;Max absolute difference among violations: 1.e-17&#10;Max relative difference among violations: inf&#10; ACTUAL: array(1.e-17)&#10; DESIRED: array(0.)">with_numpy.py:36: in test_noise_for_zero
    testing.assert_allclose(1e-17, 0.0)
E   AssertionError: 
E   Not equal to tolerance rtol=1e-07, atol=0
E   
E   Mismatched elements: 1 / 1 (100%)
E   Max absolute difference among violations: 1.e-17
E   Max relative difference among violations: inf
E    ACTUAL: array(1.e-17)
E    DESIRED: array(0.)</failure></testcase><testcase classname="with_numpy" name="test_small_and_wrong" time="0.000"><failure message="AssertionError: &#10;Not equal to tolerance rtol=1e-07, atol=0&#10;&#10;Mismatched elements: 1 / 1 (100%)&#10;Max absolute difference among violations: 1.e-20&#10;Max relative difference among violations: 1.&#10; ACTUAL: array(1.e-30)&#10; DESIRED: array(1.e-20)">with_numpy.py:40: in test_small_and_wrong
    testing.assert_allclose(1e-30, 1e-20)
E   AssertionError: 
E   Not equal to tolerance rtol=1e-07, atol=0
E   
E   Mismatched elements: 1 / 1 (100%)
E   Max absolute difference among violations: 1.e-20
E   Max relative difference among violations: 1.
E    ACTUAL: array(1.e-30)
E    DESIRED: array(1.e-20)</failure></testcase><testcase classname="with_numpy" name="test_wrong_for_zero" time="0.001"><failure message="AssertionError: &#10;Not equal to tolerance rtol=1e-07, atol=0&#10;&#10;Mismatched elements: 2 / 2 (100%)&#10;Mismatch at indices:&#10; [0]: 100.0 (ACTUAL), 0.0 (DESIRED)&#10; [1]: 1.0000003 (ACTUAL), 1.0 (DESIRED)&#10;Max absolute difference among violations: 100.&#10;Max relative difference among violations: 3.e-07&#10; ACTUAL: array([100.,   1.])&#10; DESIRED: array([0., 1.])">with_numpy.py:44: in test_wrong_for_zero
    testing.assert_allclose([100, 1.0000003], [0.0, 1.0])
E   AssertionError: 
E   Not equal to tolerance rtol=1e-07, atol=0
E   
E   Mismatched elements: 2 / 2 (100%)
E   Mismatch at indices:
E    [0]: 100.0 (ACTUAL), 0.0 (DESIRED)
E    [1]: 1.0000003 (ACTUAL), 1.0 (DESIRED)
E   Max absolute difference among violations: 100.
E   Max relative difference among violations: 3.e-07
E    ACTUAL: array([100.,   1.])
E    DESIRED: array([0., 1.])</failure></testcase><testcase classname="with_numpy" name="test_equal_integers" time="0.001"><failure message="AssertionError: &#10;Arrays are not equal&#10;&#10;Mismatched elements: 1 / 2 (50%)&#10;Mismatch at index:&#10; [1]: 2000 (ACTUAL), 2001 (DESIRED)&#10;Max absolute difference among violations: 1&#10;Max relative difference among violations: 0.00049975&#10; ACTUAL: array([1000, 2000])&#10; DESIRED: array([1000, 2001])">with_numpy.py:48: in test_equal_integers
    testing.assert_array_equal([1000, 2000], [1000, 2001])
E   AssertionError: 
E   Arrays are not equal
E   
E   Mismatched elements: 1 / 2 (50%)
E   Mismatch at index:
E    [1]: 2000 (ACTUAL), 2001 (DESIRED)
E   Max absolute difference among violations: 1
E   Max relative difference among violations: 0.00049975
E    ACTUAL: array([1000, 2000])
E    DESIRED: array([1000, 2001])</failure></testcase><testcase classname="with_numpy" name="test_equal_floats" time="0.001"><failure message="AssertionError: &#10;Arrays are not equal&#10;&#10;Mismatched elements: 1 / 4 (25%)&#10;Mismatch at index:&#10; [1]: 2.0000000000000004 (ACTUAL), 2.0 (DESIRED)&#10;Max absolute difference among violations: 4.4408921e-16&#10;Max relative difference among violations: 2.22044605e-16&#10; ACTUAL: array([1., 2., 3., 4.])&#10; DESIRED: array([1., 2., 3., 4.])">with_numpy.py:52: in test_equal_floats
    testing.assert_array_equal(off(2**-51), WANTED)
E   AssertionError: 
E   Arrays are not equal
E   
E   Mismatched elements: 1 / 4 (25%)
E   Mismatch at index:
E    [1]: 2.0000000000000004 (ACTUAL), 2.0 (DESIRED)
E   Max absolute difference among violations: 4.4408921e-16
E   Max relative difference among violations: 2.22044605e-16
E    ACTUAL: array([1., 2., 3., 4.])
E    DESIRED: array([1., 2., 3., 4.])</failure></testcase><testcase classname="with_numpy" name="test_almost_equal_arrays" time="0.001"><failure message="AssertionError: &#10;Arrays are not almost equal to 6 decimals&#10;&#10;Mismatched elements: 1 / 4 (25%)&#10;Mismatch at index:&#10; [1]: 2.000006 (ACTUAL), 2.0 (DESIRED)&#10;Max absolute difference among violations: 6.e-06&#10;Max relative difference among violations: 3.e-06&#10; ACTUAL: array([1.      , 2.000006, 3.      , 4.      ])&#10; DESIRED: array([1., 2., 3., 4.])">with_numpy.py:56: in test_almost_equal_arrays
    testing.assert_array_almost_equal(off(6e-6), WANTED)
E   AssertionError: 
E   Arrays are not almost equal to 6 decimals
E   
E   Mismatched elements: 1 / 4 (25%)
E   Mismatch at index:
E    [1]: 2.000006 (ACTUAL), 2.0 (DESIRED)
E   Max absolute difference among violations: 6.e-06
E   Max relative difference among violations: 3.e-06
E    ACTUAL: array([1.      , 2.000006, 3.      , 4.      ])
E    DESIRED: array([1., 2., 3., 4.])</failure></testcase><testcase classname="with_numpy" name="test_almost_equal_scalars" time="0.000"><failure message="AssertionError: &#10;Arrays are not almost equal to 7 decimals&#10; ACTUAL: 1.001&#10; DESIRED: 1.0">with_numpy.py:60: in test_almost_equal_scalars
    testing.assert_almost_equal(1.001, 1.0)
E   AssertionError: 
E   Arrays are not almost equal to 7 decimals
E    ACTUAL: 1.001
E    DESIRED: 1.0</failure></testcase><testcase classname="with_numpy" name="test_equal_scalars" time="0.000"><failure message="AssertionError: &#10;Items are not equal:&#10; ACTUAL: 0.0&#10; DESIRED: nan">with_numpy.py:64: in test_equal_scalars
    testing.assert_equal(0.0, np.nan)
E   AssertionError: 
E   Items are not equal:
E    ACTUAL: 0.0
E    DESIRED: nan</failure></testcase><testcase classname="with_numpy" name="test_shapes" time="0.000"><failure message="AssertionError: &#10;Not equal to tolerance rtol=1e-07, atol=0&#10;&#10;(shapes (2,), (4,) mismatch)&#10; ACTUAL: array([1., 2.])&#10; DESIRED: array([1., 2., 3., 4.])">with_numpy.py:68: in test_shapes
    testing.assert_allclose(WANTED[:2], WANTED)
E   AssertionError: 
E   Not equal to tolerance rtol=1e-07, atol=0
E   
E   (shapes (2,), (4,) mismatch)
E    ACTUAL: array([1., 2.])
E    DESIRED: array([1., 2., 3., 4.])</failure></testcase><testcase classname="with_numpy" name="test_strings" time="0.000"><failure message="AssertionError: &#10;Arrays are not equal&#10;&#10;Mismatched elements: 1 / 2 (50%)&#10;Mismatch at index:&#10; [1]: b (ACTUAL), c (DESIRED)&#10; ACTUAL: array(['a', 'b'], dtype='&lt;U1')&#10; DESIRED: array(['a', 'c'], dtype='&lt;U1')">with_numpy.py:72: in test_strings
    testing.assert_array_equal(["a", "b"], ["a", "c"])
E   AssertionError: 
E   Arrays are not equal
E   
E   Mismatched elements: 1 / 2 (50%)
E   Mismatch at index:
E    [1]: b (ACTUAL), c (DESIRED)
E    ACTUAL: array(['a', 'b'], dtype='&lt;U1')
E    DESIRED: array(['a', 'c'], dtype='&lt;U1')</failure></testcase></testsuite></testsuites>