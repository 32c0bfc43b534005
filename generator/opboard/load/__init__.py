"""Load a run or a whole history, analysed, with the cache and the known-failures file."""
