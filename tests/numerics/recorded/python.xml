<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="0" failures="13" skipped="0" tests="13" time="0.107" timestamp="2027-01-04T16:09:09.594224+00:00" hostname="runner"><testcase classname="with_python" name="test_approx_near" time="0.001"><failure message="assert 2.000008 == 2.0 ± 2.0e-06&#10;  &#10;  comparison failed&#10;  Obtained: 2.000008&#10;  Expected: 2.0 ± 2.0e-06">with_python.py:13: in test_approx_near
    assert got == approx(2.0)
E   assert 2.000008 == 2.0 ± 2.0e-06
E     
E     comparison failed
E     Obtained: 2.000008
E     Expected: 2.0 ± 2.0e-06</failure></testcase><testcase classname="with_python" name="test_approx_on_the_left" time="0.000"><failure message="assert 2.0 ± 0.001 == 2.04&#10;  &#10;  comparison failed&#10;  Obtained: 2.04&#10;  Expected: 2.0 ± 0.001">with_python.py:17: in test_approx_on_the_left
    assert approx(2.0, abs=1e-3) == 2.04
E   assert 2.0 ± 0.001 == 2.04
E     
E     comparison failed
E     Obtained: 2.04
E     Expected: 2.0 ± 0.001</failure></testcase><testcase classname="with_python" name="test_approx_nan" time="0.000"><failure message="assert nan == 2.0 ± 2.0e-06&#10;  &#10;  comparison failed&#10;  Obtained: nan&#10;  Expected: 2.0 ± 2.0e-06">with_python.py:21: in test_approx_nan
    assert math.nan == approx(2.0)
E   assert nan == 2.0 ± 2.0e-06
E     
E     comparison failed
E     Obtained: nan
E     Expected: 2.0 ± 2.0e-06</failure></testcase><testcase classname="with_python" name="test_approx_list" time="0.000"><failure message="assert [1.0, 2.000008, -3.0, 4.0] == approx([1.0 ±....0 ± 4.0e-06])&#10;  &#10;  comparison failed. Mismatched elements: 2 / 4:&#10;  Max absolute difference: 6.0&#10;  Max relative difference: 2.0&#10;  Index | Obtained | Expected     &#10;  1     | 2.000008 | 2.0 ± 2.0e-06&#10;  2     | -3.0     | 3.0 ± 3.0e-06">with_python.py:26: in test_approx_list
    assert got == approx([1.0, 2.0, 3.0, 4.0])
E   assert [1.0, 2.000008, -3.0, 4.0] == approx([1.0 ±....0 ± 4.0e-06])
E     
E     comparison failed. Mismatched elements: 2 / 4:
E     Max absolute difference: 6.0
E     Max relative difference: 2.0
E     Index | Obtained | Expected     
E     1     | 2.000008 | 2.0 ± 2.0e-06
E     2     | -3.0     | 3.0 ± 3.0e-06</failure></testcase><testcase classname="with_python" name="test_approx_list_near" time="0.000"><failure message="assert [1.0, 2.000008] == approx([1.0 ±....0 ± 2.0e-06])&#10;  &#10;  comparison failed. Mismatched elements: 1 / 2:&#10;  Max absolute difference: 7.999999999785956e-06&#10;  Max relative difference: 3.9999839999569786e-06&#10;  Index | Obtained | Expected     &#10;  1     | 2.000008 | 2.0 ± 2.0e-06">with_python.py:31: in test_approx_list_near
    assert got == approx([1.0, 2.0])
E   assert [1.0, 2.000008] == approx([1.0 ±....0 ± 2.0e-06])
E     
E     comparison failed. Mismatched elements: 1 / 2:
E     Max absolute difference: 7.999999999785956e-06
E     Max relative difference: 3.9999839999569786e-06
E     Index | Obtained | Expected     
E     1     | 2.000008 | 2.0 ± 2.0e-06</failure></testcase><testcase classname="with_python" name="test_approx_list_nan" time="0.000"><failure message="assert [1.000004, nan] == approx([1.0 ±....0 ± 2.0e-06])&#10;  &#10;  comparison failed. Mismatched elements: 2 / 2:&#10;  Max absolute difference: 3.999999999892978e-06&#10;  Max relative difference: 3.9999839999569786e-06&#10;  Index | Obtained | Expected     &#10;  0     | 1.000004 | 1.0 ± 1.0e-06&#10;  1     | nan      | 2.0 ± 2.0e-06">with_python.py:36: in test_approx_list_nan
    assert got == approx([1.0, 2.0])
E   assert [1.000004, nan] == approx([1.0 ±....0 ± 2.0e-06])
E     
E     comparison failed. Mismatched elements: 2 / 2:
E     Max absolute difference: 3.999999999892978e-06
E     Max relative difference: 3.9999839999569786e-06
E     Index | Obtained | Expected     
E     0     | 1.000004 | 1.0 ± 1.0e-06
E     1     | nan      | 2.0 ± 2.0e-06</failure></testcase><testcase classname="with_python" name="test_approx_dict" time="0.000"><failure message="AssertionError: assert {'loss': 0.501} == approx({'loss....5 ± 5.0e-07})&#10;  &#10;  comparison failed. Mismatched elements: 1 / 1:&#10;  Max absolute difference: 0.0010000000000000009&#10;  Max relative difference: 0.0020000000000000018&#10;  Index | Obtained | Expected     &#10;  loss  | 0.501    | 0.5 ± 5.0e-07">with_python.py:41: in test_approx_dict
    assert got == approx({"loss": 0.5})
E   AssertionError: assert {'loss': 0.501} == approx({'loss....5 ± 5.0e-07})
E     
E     comparison failed. Mismatched elements: 1 / 1:
E     Max absolute difference: 0.0010000000000000009
E     Max relative difference: 0.0020000000000000018
E     Index | Obtained | Expected     
E     loss  | 0.501    | 0.5 ± 5.0e-07</failure></testcase><testcase classname="with_python" name="test_approx_complex" time="0.000"><failure message="assert (3+4.00002j) == (3+4j) ± 5.0e-06 ∠ ±180°&#10;  &#10;  comparison failed&#10;  Obtained: (3+4.00002j)&#10;  Expected: (3+4j) ± 5.0e-06 ∠ ±180°">with_python.py:46: in test_approx_complex
    assert got == approx(3 + 4j)
E   assert (3+4.00002j) == (3+4j) ± 5.0e-06 ∠ ±180°
E     
E     comparison failed
E     Obtained: (3+4.00002j)
E     Expected: (3+4j) ± 5.0e-06 ∠ ±180°</failure></testcase><testcase classname="with_python" name="test_places" time="0.000"><failure message="AssertionError: 2.0000002 != 2.0 within 7 places (2.0000000011677344e-07 difference)">with_python.py:50: in test_places
    case.assertAlmostEqual(2.0000002, 2.0)
/venv/unittest/case.py:927: in assertAlmostEqual
    raise self.failureException(msg)
E   AssertionError: 2.0000002 != 2.0 within 7 places (2.0000000011677344e-07 difference)</failure></testcase><testcase classname="with_python" name="test_delta" time="0.000"><failure message="AssertionError: 5.0 != 2.0 within 0.01 delta (3.0 difference)">with_python.py:54: in test_delta
    case.assertAlmostEqual(5.0, 2.0, delta=0.01)
/venv/unittest/case.py:927: in assertAlmostEqual
    raise self.failureException(msg)
E   AssertionError: 5.0 != 2.0 within 0.01 delta (3.0 difference)</failure></testcase><testcase classname="with_python" name="test_places_nan" time="0.000"><failure message="AssertionError: nan != 2.0 within 7 places (nan difference)">with_python.py:58: in test_places_nan
    case.assertAlmostEqual(math.nan, 2.0)
/venv/unittest/case.py:927: in assertAlmostEqual
    raise self.failureException(msg)
E   AssertionError: nan != 2.0 within 7 places (nan difference)</failure></testcase><testcase classname="with_python" name="test_approx_long_list" time="0.001"><failure message="AssertionError: assert [1.000004, 1....1.000004, ...] == approx([1.0 ±....0 ± 1.0e-06])&#10;  &#10;  comparison failed. Mismatched elements: 21 / 21:&#10;  Max absolute difference: 8.0&#10;  Max relative difference: 0.8888888888888888&#10;  Index | Obtained | Expected     &#10;  0     | 1.000004 | 1.0 ± 1.0e-06&#10;  1     | 1.000004 | 1.0 ± 1.0e-06...&#10;  &#10;  ...Full output truncated, use '-vv' to show">with_python.py:63: in test_approx_long_list
    assert got == approx([1.0] * 21)
E   AssertionError: assert [1.000004, 1....1.000004, ...] == approx([1.0 ±....0 ± 1.0e-06])
E     
E     comparison failed. Mismatched elements: 21 / 21:
E     Max absolute difference: 8.0
E     Max relative difference: 0.8888888888888888
E     Index | Obtained | Expected     
E     0     | 1.000004 | 1.0 ± 1.0e-06
E     1     | 1.000004 | 1.0 ± 1.0e-06...
E     
E     ...Full output truncated, use '-vv' to show</failure></testcase><testcase classname="with_python" name="test_plain" time="0.000"><failure message="assert 2 == 3&#10; +  where 2 = &lt;built-in function floor&gt;(2.5)&#10; +    where &lt;built-in function floor&gt; = math.floor">with_python.py:67: in test_plain
    assert math.floor(2.5) == 3
E   assert 2 == 3
E    +  where 2 = &lt;built-in function floor&gt;(2.5)
E    +    where &lt;built-in function floor&gt; = math.floor</failure></testcase></testsuite></testsuites>