<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="2" failures="1" disabled="0" errors="0" time="0" timestamp="2027-01-04T16:05:04.737" name="AllTests">
  <testsuite name="MathOpTest" tests="1" failures="1" disabled="0" skipped="0" errors="0" time="0" timestamp="2027-01-04T16:05:04.737">
    <testcase name="Pow" file="ops_test.cc" line="15" status="run" result="completed" time="0" timestamp="2027-01-04T16:05:04.737" classname="MathOpTest">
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
  </testsuite>
  <testsuite name="AddTest/0" tests="1" failures="0" disabled="0" skipped="0" errors="0" time="0" timestamp="2027-01-04T16:05:04.737">
    <testcase name="Halves" type_param="float" file="ops_test.cc" line="27" status="run" result="completed" time="0" timestamp="2027-01-04T16:05:04.737" classname="AddTest/0" />
  </testsuite>
</testsuites>
