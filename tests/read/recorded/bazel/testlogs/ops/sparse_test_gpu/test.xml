<?xml version="1.0"?>
<testsuites name="" tests="1" failures="0" errors="0" time="0.000" timestamp="2027-01-04T16:05:04.642395+00:00">
<testsuite name="SparseTest" tests="1" failures="0" errors="0" time="0.000" timestamp="2027-01-04T16:05:04.642421+00:00">
  <testcase name="testSum" status="run" result="completed" time="0.000" classname="__main__.SparseTest" timestamp="2027-01-04T16:05:04.642421+00:00">
  </testcase>
</testsuite>
</testsuites>
