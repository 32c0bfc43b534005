"""Read and edit the lists that people keep by hand: known failures, and skip or xfail files."""
