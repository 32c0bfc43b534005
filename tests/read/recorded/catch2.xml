<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="kernels_test" errors="1" failures="3" tests="8" hostname="tbd" time="0.000" timestamp="2027-01-04T16:03:47Z">
    <testcase classname="kernels_test.global" name="relu" time="0.000" status="run"/>
    <testcase classname="kernels_test.global" name="cumsum" time="0.000" status="run">
      <failure message="i * 2 == i" type="CHECK">
FAILED:
  CHECK( i * 2 == i )
with expansion:
  2 == 1
at kernels_test.cc:4
      </failure>
      <failure message="i * 2 == i" type="CHECK">
FAILED:
  CHECK( i * 2 == i )
with expansion:
  4 == 2
at kernels_test.cc:4
      </failure>
      <failure message="i * 2 == i" type="CHECK">
FAILED:
  CHECK( i * 2 == i )
with expansion:
  6 == 3
at kernels_test.cc:4
      </failure>
    </testcase>
    <testcase classname="kernels_test.global" name="pad/left" time="0.000" status="run"/>
    <testcase classname="kernels_test.global" name="pad/right" time="0.000" status="run">
      <error type="TEST_CASE">
FAILED:
wide
at kernels_test.cc:5
      </error>
    </testcase>
    <system-out/>
    <system-err/>
  </testsuite>
</testsuites>
