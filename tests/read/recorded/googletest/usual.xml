<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="9" failures="2" disabled="1" errors="0" time="0" timestamp="2027-01-04T16:02:59.089" name="AllTests">
  <testsuite name="MathOpTest" tests="4" failures="1" disabled="1" skipped="1" errors="0" time="0" timestamp="2027-01-04T16:02:59.089">
    <testcase name="Sqrt" file="ops_test.cc" line="14" status="run" result="completed" time="0" timestamp="2027-01-04T16:02:59.089" classname="MathOpTest" />
    <testcase name="Pow" file="ops_test.cc" line="15" status="run" result="completed" time="0" timestamp="2027-01-04T16:02:59.089" classname="MathOpTest">
      <failure message="ops_test.cc:15&#x0A;The difference between 8.5 and 8.0 is 0.5, which exceeds 1e-3, where&#x0A;8.5 evaluates to 8.5,&#x0A;8.0 evaluates to 8, and&#x0A;1e-3 evaluates to 0.001." type=""><![CDATA[ops_test.cc:15
The difference between 8.5 and 8.0 is 0.5, which exceeds 1e-3, where
8.5 evaluates to 8.5,
8.0 evaluates to 8, and
1e-3 evaluates to 0.001.]]></failure>
      <failure message="ops_test.cc:15&#x0A;Expected equality of these values:&#x0A;  1&#x0A;  2" type=""><![CDATA[ops_test.cc:15
Expected equality of these values:
  1
  2]]></failure>
    </testcase>
    <testcase name="Exp" file="ops_test.cc" line="16" status="run" result="skipped" time="0" timestamp="2027-01-04T16:02:59.089" classname="MathOpTest">
      <skipped message="ops_test.cc:16&#x0A;no kernel"><![CDATA[ops_test.cc:16
no kernel]]></skipped>
    </testcase>
    <testcase name="DISABLED_Log" file="ops_test.cc" line="17" status="notrun" result="suppressed" time="0" timestamp="1970-01-01T00:00:00.000" classname="MathOpTest" />
  </testsuite>
  <testsuite name="ConvTest" tests="1" failures="0" disabled="0" skipped="0" errors="0" time="0" timestamp="2027-01-04T16:02:59.089">
    <testcase name="Pads" file="ops_test.cc" line="22" status="run" result="completed" time="0" timestamp="2027-01-04T16:02:59.089" classname="ConvTest" />
  </testsuite>
  <testsuite name="AddTest/0" tests="1" failures="0" disabled="0" skipped="0" errors="0" time="0" timestamp="2027-01-04T16:02:59.089">
    <testcase name="Halves" type_param="float" file="ops_test.cc" line="27" status="run" result="completed" time="0" timestamp="2027-01-04T16:02:59.089" classname="AddTest/0" />
  </testsuite>
  <testsuite name="AddTest/1" tests="1" failures="1" disabled="0" skipped="0" errors="0" time="0" timestamp="2027-01-04T16:02:59.089">
    <testcase name="Halves" type_param="int" file="ops_test.cc" line="27" status="run" result="completed" time="0" timestamp="2027-01-04T16:02:59.089" classname="AddTest/1">
      <failure message="unknown file&#x0A;C++ exception with description &quot;truncated&quot; thrown in the test body." type=""><![CDATA[unknown file
C++ exception with description "truncated" thrown in the test body.]]></failure>
    </testcase>
  </testsuite>
  <testsuite name="Small/PoolTest" tests="2" failures="0" disabled="0" skipped="0" errors="0" time="0" timestamp="2027-01-04T16:02:59.090">
    <testcase name="Strides/0" value_param="1" file="ops_test.cc" line="30" status="run" result="completed" time="0" timestamp="2027-01-04T16:02:59.090" classname="Small/PoolTest" />
    <testcase name="Strides/1" value_param="2" file="ops_test.cc" line="30" status="run" result="completed" time="0" timestamp="2027-01-04T16:02:59.090" classname="Small/PoolTest" />
  </testsuite>
</testsuites>
