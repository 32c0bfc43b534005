<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="ops/crash_test" tests="1" failures="0" errors="1">
    <testcase name="ops/crash_test" status="run" duration="0" time="0"><error message="exited with error code 134"></error></testcase>
      <system-out>
Generated test.log (if the file is not UTF-8, then this may be unreadable):
<![CDATA[exec ${PAGER:-/usr/bin/less} "$0" || exit 1
Executing tests from //ops:crash_test
-----------------------------------------------------------------------------
Running main() from ./googletest/src/gtest_main.cc
Note: Google Test filter = Math*Exp
[==========] Running 1 test from 1 test suite.
[----------] Global test environment set-up.
[----------] 1 test from MathOpTest
[ RUN      ] MathOpTest.Exp]]>
      </system-out>
    </testsuite>
</testsuites>
