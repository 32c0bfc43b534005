<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="4" failures="1" disabled="1" errors="0" time="0" timestamp="2027-01-04T16:05:04.709" name="AllTests">
  <testsuite name="MathOpTest" tests="2" failures="0" disabled="1" skipped="0" errors="0" time="0" timestamp="2027-01-04T16:05:04.709">
    <testcase name="Sqrt" file="ops_test.cc" line="14" status="run" result="completed" time="0" timestamp="2027-01-04T16:05:04.709" classname="MathOpTest" />
    <testcase name="DISABLED_Log" file="ops_test.cc" line="17" status="notrun" result="suppressed" time="0" timestamp="1970-01-01T00:00:00.000" classname="MathOpTest" />
  </testsuite>
  <testsuite name="ConvTest" tests="1" failures="0" disabled="0" skipped="0" errors="0" time="0" timestamp="2027-01-04T16:05:04.709">
    <testcase name="Pads" file="ops_test.cc" line="22" status="run" result="completed" time="0" timestamp="2027-01-04T16:05:04.709" classname="ConvTest" />
  </testsuite>
  <testsuite name="AddTest/1" tests="1" failures="1" disabled="0" skipped="0" errors="0" time="0" timestamp="2027-01-04T16:05:04.709">
    <testcase name="Halves" type_param="int" file="ops_test.cc" line="27" status="run" result="completed" time="0" timestamp="2027-01-04T16:05:04.709" classname="AddTest/1">
      <failure message="unknown file&#x0A;C++ exception with description &quot;truncated&quot; thrown in the test body." type=""><![CDATA[unknown file
C++ exception with description "truncated" thrown in the test body.]]></failure>
    </testcase>
  </testsuite>
</testsuites>
