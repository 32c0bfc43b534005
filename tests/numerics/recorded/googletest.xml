<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="10" failures="10" disabled="0" errors="0" time="0" timestamp="2027-01-04T16:09:12.290" name="AllTests">
  <testsuite name="Compare" tests="10" failures="10" disabled="0" skipped="0" errors="0" time="0" timestamp="2027-01-04T16:09:12.290">
    <testcase name="near" file="with_googletest.cc" line="5" status="run" result="completed" time="0" timestamp="2027-01-04T16:09:12.290" classname="Compare">
      <failure message="with_googletest.cc:5&#x0A;The difference between 2.004 and 2.0 is 0.0040000000000000036, which exceeds 1e-3, where&#x0A;2.004 evaluates to 2.004,&#x0A;2.0 evaluates to 2, and&#x0A;1e-3 evaluates to 0.001." type=""><![CDATA[with_googletest.cc:5
The difference between 2.004 and 2.0 is 0.0040000000000000036, which exceeds 1e-3, where
2.004 evaluates to 2.004,
2.0 evaluates to 2, and
1e-3 evaluates to 0.001.]]></failure>
    </testcase>
    <testcase name="named" file="with_googletest.cc" line="6" status="run" result="completed" time="0" timestamp="2027-01-04T16:09:12.290" classname="Compare">
      <failure message="with_googletest.cc:6&#x0A;The difference between got and wanted is 4, which exceeds margin, where&#x0A;got evaluates to -2,&#x0A;wanted evaluates to 2, and&#x0A;margin evaluates to 0.001." type=""><![CDATA[with_googletest.cc:6
The difference between got and wanted is 4, which exceeds margin, where
got evaluates to -2,
wanted evaluates to 2, and
margin evaluates to 0.001.]]></failure>
    </testcase>
    <testcase name="nan" file="with_googletest.cc" line="7" status="run" result="completed" time="0" timestamp="2027-01-04T16:09:12.290" classname="Compare">
      <failure message="with_googletest.cc:7&#x0A;The difference between std::nan(&quot;&quot;) and 2.0 is nan, which exceeds 1e-3, where&#x0A;std::nan(&quot;&quot;) evaluates to nan,&#x0A;2.0 evaluates to 2, and&#x0A;1e-3 evaluates to 0.001." type=""><![CDATA[with_googletest.cc:7
The difference between std::nan("") and 2.0 is nan, which exceeds 1e-3, where
std::nan("") evaluates to nan,
2.0 evaluates to 2, and
1e-3 evaluates to 0.001.]]></failure>
    </testcase>
    <testcase name="several" file="with_googletest.cc" line="8" status="run" result="completed" time="0" timestamp="2027-01-04T16:09:12.290" classname="Compare">
      <failure message="with_googletest.cc:8&#x0A;The difference between 2.004 and 2.0 is 0.0040000000000000036, which exceeds 1e-3, where&#x0A;2.004 evaluates to 2.004,&#x0A;2.0 evaluates to 2, and&#x0A;1e-3 evaluates to 0.001." type=""><![CDATA[with_googletest.cc:8
The difference between 2.004 and 2.0 is 0.0040000000000000036, which exceeds 1e-3, where
2.004 evaluates to 2.004,
2.0 evaluates to 2, and
1e-3 evaluates to 0.001.]]></failure>
      <failure message="with_googletest.cc:8&#x0A;The difference between 7.0 and 2.0 is 5, which exceeds 1e-3, where&#x0A;7.0 evaluates to 7,&#x0A;2.0 evaluates to 2, and&#x0A;1e-3 evaluates to 0.001." type=""><![CDATA[with_googletest.cc:8
The difference between 7.0 and 2.0 is 5, which exceeds 1e-3, where
7.0 evaluates to 7,
2.0 evaluates to 2, and
1e-3 evaluates to 0.001.]]></failure>
      <failure message="with_googletest.cc:8&#x0A;The difference between 2.002 and 2.0 is 0.0019999999999997797, which exceeds 1e-3, where&#x0A;2.002 evaluates to 2.0019999999999998,&#x0A;2.0 evaluates to 2, and&#x0A;1e-3 evaluates to 0.001." type=""><![CDATA[with_googletest.cc:8
The difference between 2.002 and 2.0 is 0.0019999999999997797, which exceeds 1e-3, where
2.002 evaluates to 2.0019999999999998,
2.0 evaluates to 2, and
1e-3 evaluates to 0.001.]]></failure>
    </testcase>
    <testcase name="float_near" file="with_googletest.cc" line="9" status="run" result="completed" time="0" timestamp="2027-01-04T16:09:12.290" classname="Compare">
      <failure message="with_googletest.cc:9&#x0A;Expected equality of these values:&#x0A;  got&#x0A;    Which is: 1.000002&#x0A;  1.0f&#x0A;    Which is: 1" type=""><![CDATA[with_googletest.cc:9
Expected equality of these values:
  got
    Which is: 1.000002
  1.0f
    Which is: 1]]></failure>
    </testcase>
    <testcase name="float_wrong" file="with_googletest.cc" line="10" status="run" result="completed" time="0" timestamp="2027-01-04T16:09:12.290" classname="Compare">
      <failure message="with_googletest.cc:10&#x0A;Expected equality of these values:&#x0A;  got&#x0A;    Which is: 3&#x0A;  wanted&#x0A;    Which is: 1.5" type=""><![CDATA[with_googletest.cc:10
Expected equality of these values:
  got
    Which is: 3
  wanted
    Which is: 1.5]]></failure>
    </testcase>
    <testcase name="float_nan" file="with_googletest.cc" line="11" status="run" result="completed" time="0" timestamp="2027-01-04T16:09:12.290" classname="Compare">
      <failure message="with_googletest.cc:11&#x0A;Expected equality of these values:&#x0A;  got&#x0A;    Which is: nan&#x0A;  1.0f&#x0A;    Which is: 1" type=""><![CDATA[with_googletest.cc:11
Expected equality of these values:
  got
    Which is: nan
  1.0f
    Which is: 1]]></failure>
    </testcase>
    <testcase name="double_imprecise" file="with_googletest.cc" line="12" status="run" result="completed" time="0" timestamp="2027-01-04T16:09:12.290" classname="Compare">
      <failure message="with_googletest.cc:12&#x0A;Expected equality of these values:&#x0A;  got&#x0A;    Which is: 1.0000000010000001&#x0A;  1.0&#x0A;    Which is: 1" type=""><![CDATA[with_googletest.cc:12
Expected equality of these values:
  got
    Which is: 1.0000000010000001
  1.0
    Which is: 1]]></failure>
    </testcase>
    <testcase name="integers" file="with_googletest.cc" line="13" status="run" result="completed" time="0" timestamp="2027-01-04T16:09:12.290" classname="Compare">
      <failure message="with_googletest.cc:13&#x0A;Expected equality of these values:&#x0A;  got&#x0A;    Which is: 3&#x0A;  4" type=""><![CDATA[with_googletest.cc:13
Expected equality of these values:
  got
    Which is: 3
  4]]></failure>
    </testcase>
    <testcase name="strings" file="with_googletest.cc" line="14" status="run" result="completed" time="0" timestamp="2027-01-04T16:09:12.290" classname="Compare">
      <failure message="with_googletest.cc:14&#x0A;Expected equality of these values:&#x0A;  got&#x0A;    Which is: &quot;a&quot;&#x0A;  &quot;b&quot;" type=""><![CDATA[with_googletest.cc:14
Expected equality of these values:
  got
    Which is: "a"
  "b"]]></failure>
    </testcase>
  </testsuite>
</testsuites>
