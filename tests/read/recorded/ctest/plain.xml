<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="(empty)"
	tests="11"
	failures="5"
	disabled="1"
	skipped="3"
	hostname=""
	time="0"
	timestamp="2027-01-04T16:02:59"
	>
	<testcase name="test_relu" classname="test_relu" time="0.00577675" status="run">
		<system-out></system-out>
	</testcase>
	<testcase name="test_softmax" classname="test_softmax" time="0.00310821" status="fail">
		<failure message=""/>
		<system-out>sum is 0.9
</system-out>
	</testcase>
	<testcase name="test_lstm" classname="test_lstm" time="0" status="disabled">
		<system-out>Disabled</system-out>
	</testcase>
	<testcase name="test_conv3d" classname="test_conv3d" time="0.00366034" status="notrun">
		<skipped message="SKIP_RETURN_CODE=77"/>
		<system-out></system-out>
	</testcase>
	<testcase name="test_gemm" classname="test_gemm" time="0" status="notrun">
		<skipped message="Unable to find executable"/>
		<system-out>Unable to find executable: ./test_gemm</system-out>
	</testcase>
	<testcase name="test_fft" classname="test_fft" time="0.00326178" status="fail">
		<failure message=""/>
		<system-out></system-out>
	</testcase>
	<testcase name="test_svd" classname="test_svd" time="0.202795" status="fail">
		<failure message=""/>
		<system-out></system-out>
	</testcase>
	<testcase name="test_solve" classname="test_solve" time="0" status="notrun">
		<skipped message="Fixture dependency failed"/>
		<system-out>Failed test dependencies: test_softmax</system-out>
	</testcase>
	<testcase name="test_sort" classname="test_sort" time="0.00955205" status="fail">
		<failure message=""/>
		<system-out></system-out>
	</testcase>
	<testcase name="ops_test" classname="ops_test" time="0.00496966" status="fail">
		<failure message=""/>
		<system-out>Running main() from ./googletest/src/gtest_main.cc
[==========] Running 8 tests from 5 test suites.
[----------] Global test environment set-up.
[----------] 3 tests from MathOpTest
[ RUN      ] MathOpTest.Sqrt
no newline[       OK ] MathOpTest.Sqrt (0 ms)
[ RUN      ] MathOpTest.Pow
chatter
ops_test.cc:15: Failure
The difference between 8.5 and 8.0 is 0.5, which exceeds 1e-3, where
8.5 evaluates to 8.5,
8.0 evaluates to 8, and
1e-3 evaluates to 0.001.
ops_test.cc:15: Failure
Expected equality of these values:
  1
  2
[  FAILED  ] MathOpTest.Pow (0 ms)
[ RUN      ] MathOpTest.Exp
ops_test.cc:16: Skipped
no kernel
[  SKIPPED ] MathOpTest.Exp (0 ms)
[ DISABLED ] MathOpTest.DISABLED_Log
[----------] 3 tests from MathOpTest (0 ms total)

[----------] 1 test from ConvTest
[ RUN      ] ConvTest.Pads
[       OK ] ConvTest.Pads (0 ms)
[----------] 1 test from ConvTest (0 ms total)

[----------] 1 test from AddTest/0, where TypeParam = float
[ RUN      ] AddTest/0.Halves
[       OK ] AddTest/0.Halves (0 ms)
[----------] 1 test from AddTest/0 (0 ms total)

[----------] 1 test from AddTest/1, where TypeParam = int
[ RUN      ] AddTest/1.Halves
unknown file: Failure
C++ exception with description "truncated" thrown in the test body.
[  FAILED  ] AddTest/1.Halves, where TypeParam = int (0 ms)
[----------] 1 test from AddTest/1 (0 ms total)

[----------] 2 tests from Small/PoolTest
[ RUN      ] Small/PoolTest.Strides/0
[       OK ] Small/PoolTest.Strides/0 (0 ms)
[ RUN      ] Small/PoolTest.Strides/1
[       OK ] Small/PoolTest.Strides/1 (0 ms)
[----------] 2 tests from Small/PoolTest (0 ms total)

[----------] Global test environment tear-down
[==========] 8 tests from 5 test suites ran. (0 ms total)
[  PASSED  ] 5 tests.
[  SKIPPED ] 1 test, listed below:
[  SKIPPED ] MathOpTest.Exp
[  FAILED  ] 2 tests, listed below:
[  FAILED  ] MathOpTest.Pow
[  FAILED  ] AddTest/1.Halves, where TypeParam = int

 2 FAILED TESTS
  YOU HAVE 1 DISABLED TEST

</system-out>
	</testcase>
	<testcase name="MathOpTest.Sqrt" classname="MathOpTest.Sqrt" time="0.00372439" status="run">
		<system-out>Running main() from ./googletest/src/gtest_main.cc
Note: Google Test filter = MathOpTest.Sqrt
[==========] Running 1 test from 1 test suite.
[----------] Global test environment set-up.
[----------] 1 test from MathOpTest
[ RUN      ] MathOpTest.Sqrt
no newline[       OK ] MathOpTest.Sqrt (0 ms)
[----------] 1 test from MathOpTest (0 ms total)

[----------] Global test environment tear-down
[==========] 1 test from 1 test suite ran. (0 ms total)
[  PASSED  ] 1 test.
</system-out>
	</testcase>
</testsuite>
