"""Each test's record over the runs, and all that is read from it.

`letters` spells a result and `record` holds the tables. `rollup` adds one run at a time, which
`flakiness` judges and `compare` sets against its past. The other modules each answer one question.
"""
