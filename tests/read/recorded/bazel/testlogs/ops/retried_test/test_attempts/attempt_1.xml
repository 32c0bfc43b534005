<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="2" failures="1" disabled="0" errors="0" time="0" timestamp="2027-01-04T16:05:04.145" name="AllTests">
  <testsuite name="Small/PoolTest" tests="2" failures="1" disabled="0" skipped="0" errors="0" time="0" timestamp="2027-01-04T16:05:04.145">
    <testcase name="Strides/0" value_param="1" file="ops_test.cc" line="30" status="run" result="completed" time="0" timestamp="2027-01-04T16:05:04.145" classname="Small/PoolTest">
      <failure message="ops_test.cc:30&#x0A;Expected equality of these values:&#x0A;  GetParam() % 2&#x0A;    Which is: 1&#x0A;  0" type=""><![CDATA[ops_test.cc:30
Expected equality of these values:
  GetParam() % 2
    Which is: 1
  0]]></failure>
    </testcase>
    <testcase name="Strides/1" value_param="2" file="ops_test.cc" line="30" status="run" result="completed" time="0" timestamp="2027-01-04T16:05:04.145" classname="Small/PoolTest" />
  </testsuite>
</testsuites>
