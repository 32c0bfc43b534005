# Failures that `opboard gate` accepts. See `opboard known --help`.

- suite: test_ops
  class: TestCommonCPU
  check: out
  op: mul
  dtype: float16
  reason: Half precision rounds differently
  issue: https://example.org/issues/1
  cause: c1eb37735b97
