"""The codes of the problems that make a run incomplete, each with its kind.

To add one, list it here, word it in `render/text/problems.py` and give it an entry in
docs/troubleshooting.md. Codes are stored and published, so they are never renamed.
"""

_CODES = {
    # A file or a process's output ends early.
    "cut": ("cut-file", "empty-file", "cut-log", "stopped-early"),
    # A file is damaged or past a limit.
    "unreadable": (
        "damaged-file",
        "refused-file",
        "unread-failures",
        "failed-download",
        "damaged-history",
    ),
    # A job, suite, shard or backend left no results.
    "lost": (
        "no-results",
        "lost-job",
        "lost-artifact",
        "unfinished-collection",
        "lost-backend",
        "lost-shard",
        "lost-suite",
        "lost-file",
        "shorter-file",
        "fewer-tests",
        "all-skipped",
        "leftover-report",
    ),
    # A module or class failed to load.
    "load": ("load-failure", "no-start"),
    # A test process ended before its tests did.
    "died": ("process-died", "stopped-job"),
    # The input names only some of its tests.
    "partial": ("unlisted-tests", "failures-only", "nested-run"),
}

KINDS = {code: kind for kind, codes in _CODES.items() for code in codes}

# The reason of a failure to load that kept other suites from running, as pytest's does.
WHOLE_SESSION = "session"

# The code of a problem from another release, such as 0.1.0, which brings its kind and sentence.
QUOTED = "quoted"
