"""The few patterns that explain what happened in a run, most important first.

`ranking` is the way in. `pattern` says what a pattern is, `patterns/` has a file for each, and
`search` finds the shapes among failures, which `cells` sets against the passing tests.
"""
