<?xml version="1.0"?>
<testsuites name="" tests="7" failures="3" errors="0" time="0.001" timestamp="2027-01-04T16:05:04.282207+00:00">
<testsuite name="SparseTest" tests="6" failures="3" errors="0" time="0.001" timestamp="2027-01-04T16:05:04.282232+00:00">
  <testcase name="testHypot_(&apos;int8&apos;,&#x20;&apos;bool&apos;)" status="run" result="completed" time="0.001" classname="__main__.SparseTest" timestamp="2027-01-04T16:05:04.282232+00:00">
  <failure message="2&#x20;!=&#x20;1" type="&lt;class&#x20;&apos;AssertionError&apos;&gt;"><![CDATA[Traceback (most recent call last):
  File "/ci/venv/lib/python3.11/site-packages/absl/testing/parameterized.py", line 329, in bound_param_test
    return test_method(self, *testcase_params)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  File "/ci/src/sparse_test.py", line 15, in testHypot
    self.assertEqual(x, 1)
AssertionError: 2 != 1
]]></failure>
  </testcase>
  <testcase name="testMatmul0&#x20;(dtype=&apos;float32&apos;)" status="run" result="completed" time="0.000" classname="__main__.SparseTest" timestamp="2027-01-04T16:05:04.282972+00:00">
  </testcase>
  <testcase name="testPad&#x20;(width=0)" status="run" result="completed" time="0.000" classname="__main__.SparseTest" timestamp="2027-01-04T16:05:04.283406+00:00">
  </testcase>
  <testcase name="testPad&#x20;(width=1)" status="run" result="completed" time="0.000" classname="__main__.SparseTest" timestamp="2027-01-04T16:05:04.283406+00:00">
  <failure message="1&#x20;not&#x20;less&#x20;than&#x20;1" type="&lt;class&#x20;&apos;AssertionError&apos;&gt;"><![CDATA[Traceback (most recent call last):
  File "/ci/src/sparse_test.py", line 20, in testPad
    self.assertLess(width, 1)
AssertionError: 1 not less than 1
]]></failure>
  </testcase>
  <testcase name="testPad&#x20;(width=2)" status="run" result="completed" time="0.000" classname="__main__.SparseTest" timestamp="2027-01-04T16:05:04.283406+00:00">
  <failure message="2&#x20;not&#x20;less&#x20;than&#x20;1" type="&lt;class&#x20;&apos;AssertionError&apos;&gt;"><![CDATA[Traceback (most recent call last):
  File "/ci/src/sparse_test.py", line 20, in testPad
    self.assertLess(width, 1)
AssertionError: 2 not less than 1
]]></failure>
  </testcase>
  <testcase name="testSort" status="notrun" result="suppressed" time="0.000" classname="__main__.SparseTest" timestamp="2027-01-04T16:05:04.283350+00:00">
  </testcase>
</testsuite>
<testsuite name="WeightsTest" tests="1" failures="0" errors="0" time="0.000" timestamp="2027-01-04T16:05:04.283406+00:00">
  <testcase name="testLoads" status="run" result="completed" time="0.000" classname="__main__.WeightsTest" timestamp="2027-01-04T16:05:04.283406+00:00">
  </testcase>
</testsuite>
</testsuites>
