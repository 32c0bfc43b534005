<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="2" failures="0" disabled="0" errors="0" time="0" timestamp="2027-01-04T16:05:04.179" name="AllTests">
  <testsuite name="Small/PoolTest" tests="2" failures="0" disabled="0" skipped="0" errors="0" time="0" timestamp="2027-01-04T16:05:04.179">
    <testcase name="Strides/0" value_param="1" file="ops_test.cc" line="30" status="run" result="completed" time="0" timestamp="2027-01-04T16:05:04.179" classname="Small/PoolTest" />
    <testcase name="Strides/1" value_param="2" file="ops_test.cc" line="30" status="run" result="completed" time="0" timestamp="2027-01-04T16:05:04.179" classname="Small/PoolTest" />
  </testsuite>
</testsuites>
