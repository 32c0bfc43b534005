<?xml version="1.0"?>
<testsuites name="" tests="4" failures="0" errors="1" time="0.001" timestamp="2027-01-04T16:05:04.401600+00:00">
<testsuite name="SparseTest" tests="4" failures="0" errors="1" time="0.001" timestamp="2027-01-04T16:05:04.401625+00:00">
  <testcase name="testHypot_a&#x20;-&#x20;b&#x20;(1.5)" status="run" result="completed" time="0.000" classname="__main__.SparseTest" timestamp="2027-01-04T16:05:04.401625+00:00">
  </testcase>
  <testcase name="testMatmul1&#x20;(dtype=&apos;complex64&apos;)" status="run" result="completed" time="0.001" classname="__main__.SparseTest" timestamp="2027-01-04T16:05:04.401717+00:00">
  <error message="no&#x20;lowering" type="&lt;class&#x20;&apos;NotImplementedError&apos;&gt;"><![CDATA[Traceback (most recent call last):
  File "/ci/venv/lib/python3.11/site-packages/absl/testing/parameterized.py", line 327, in bound_param_test
    return test_method(self, **testcase_params)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  File "/ci/src/sparse_test.py", line 11, in testMatmul
    raise NotImplementedError("no lowering")
NotImplementedError: no lowering
]]></error>
  </testcase>
  <testcase name="testQr" status="run" result="completed" time="0.000" classname="__main__.SparseTest" timestamp="2027-01-04T16:05:04.402303+00:00">
  </testcase>
  <testcase name="testSum" status="run" result="completed" time="0.000" classname="__main__.SparseTest" timestamp="2027-01-04T16:05:04.402417+00:00">
  </testcase>
</testsuite>
</testsuites>
