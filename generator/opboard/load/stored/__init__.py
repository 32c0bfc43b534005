"""Analyse the stored runs.

`followed` is the way in. It sorts the runs into `series`, and has each analysed by a `replay`,
which starts from the `cache` and takes each run's parts from `readings`.
"""
