"""Join reading, the history and analysis, and hand the result to the commands and the site.

`runs` loads single runs and `board` the whole history, which `stored/` analyses. `known/` and
`owners` read the project's own files. Each other module gathers what one command needs.
"""
