<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="9" failures="0" disabled="1" errors="0" time="0" timestamp="2027-01-04T16:02:59.097" name="AllTests">
  <testsuite name="MathOpTest" tests="4" failures="0" disabled="1" skipped="3" errors="0" time="0" timestamp="1970-01-01T00:00:00.000">
    <testcase name="Sqrt" file="ops_test.cc" line="14" status="run" result="skipped" time="0" timestamp="1970-01-01T00:00:00.000" classname="MathOpTest">
      <skipped message="ops_test.cc:14&#x0A;"><![CDATA[ops_test.cc:14
]]></skipped>
    </testcase>
    <testcase name="Pow" file="ops_test.cc" line="15" status="run" result="skipped" time="0" timestamp="1970-01-01T00:00:00.000" classname="MathOpTest">
      <skipped message="ops_test.cc:15&#x0A;"><![CDATA[ops_test.cc:15
]]></skipped>
    </testcase>
    <testcase name="Exp" file="ops_test.cc" line="16" status="run" result="skipped" time="0" timestamp="1970-01-01T00:00:00.000" classname="MathOpTest">
      <skipped message="ops_test.cc:16&#x0A;"><![CDATA[ops_test.cc:16
]]></skipped>
    </testcase>
    <testcase name="DISABLED_Log" file="ops_test.cc" line="17" status="notrun" result="suppressed" time="0" timestamp="1970-01-01T00:00:00.000" classname="MathOpTest" />
  </testsuite>
  <testsuite name="ConvTest" tests="1" failures="0" disabled="0" skipped="1" errors="0" time="0" timestamp="1970-01-01T00:00:00.000">
    <testcase name="Pads" file="ops_test.cc" line="22" status="run" result="skipped" time="0" timestamp="1970-01-01T00:00:00.000" classname="ConvTest">
      <skipped message="ops_test.cc:22&#x0A;"><![CDATA[ops_test.cc:22
]]></skipped>
    </testcase>
  </testsuite>
  <testsuite name="AddTest/0" tests="1" failures="0" disabled="0" skipped="1" errors="0" time="0" timestamp="1970-01-01T00:00:00.000">
    <testcase name="Halves" type_param="float" file="ops_test.cc" line="27" status="run" result="skipped" time="0" timestamp="1970-01-01T00:00:00.000" classname="AddTest/0">
      <skipped message="ops_test.cc:27&#x0A;"><![CDATA[ops_test.cc:27
]]></skipped>
    </testcase>
  </testsuite>
  <testsuite name="AddTest/1" tests="1" failures="0" disabled="0" skipped="1" errors="0" time="0" timestamp="1970-01-01T00:00:00.000">
    <testcase name="Halves" type_param="int" file="ops_test.cc" line="27" status="run" result="skipped" time="0" timestamp="1970-01-01T00:00:00.000" classname="AddTest/1">
      <skipped message="ops_test.cc:27&#x0A;"><![CDATA[ops_test.cc:27
]]></skipped>
    </testcase>
  </testsuite>
  <testsuite name="Small/PoolTest" tests="2" failures="0" disabled="0" skipped="2" errors="0" time="0" timestamp="1970-01-01T00:00:00.000">
    <testcase name="Strides/0" value_param="1" file="ops_test.cc" line="30" status="run" result="skipped" time="0" timestamp="1970-01-01T00:00:00.000" classname="Small/PoolTest">
      <skipped message="ops_test.cc:30&#x0A;"><![CDATA[ops_test.cc:30
]]></skipped>
    </testcase>
    <testcase name="Strides/1" value_param="2" file="ops_test.cc" line="30" status="run" result="skipped" time="0" timestamp="1970-01-01T00:00:00.000" classname="Small/PoolTest">
      <skipped message="ops_test.cc:30&#x0A;"><![CDATA[ops_test.cc:30
]]></skipped>
    </testcase>
  </testsuite>
  <testsuite name="NonTestSuiteFailure" tests="1" failures="1" disabled="0" skipped="0" errors="0" time="0" timestamp="1970-01-01T00:00:00.000">    <testcase name="" status="run" result="completed" classname="" time="0" timestamp="1970-01-01T00:00:00.000">
      <failure message="ops_test.cc:9&#x0A;Failed&#x0A;no device" type=""><![CDATA[ops_test.cc:9
Failed
no device]]></failure>
    </testcase>
  </testsuite>
</testsuites>
