"""What a job's log says about its uploads, and about why the job ended."""

import re

_TAIL_CHARACTERS = 200_000
_LONGEST_LINE = 300
_DECORATION = re.compile(
    r"\x1b\[[0-9;]*[A-Za-z]|^\d{4}-\d\d-\d\dT[\d:.]+Z (?:[0-9a-f]{2}[OE][ +])?", re.MULTILINE
)
_RUNNER_ERROR = re.compile(r"(?:##\[error\]|ERROR: (?=Job failed))(.+)")
_PROGRAM_ERROR = re.compile(
    r"^(?:E +)?[\w.]*(?:Error|Exception): |^(?:fatal|error|ERROR): |Fatal Python error|\bKilled\b"
    r"|Segmentation fault|core dumped|command not found|No space left on device"
)
# An error that the tests outlived did not end the job.
_TEST_RESULT = re.compile(r"\b(?:PASSED|FAILED|SKIPPED|XFAIL)\b|\.\.\. (?:ok|FAIL|skipped)")
# The warnings of GitHub's and GitLab's uploaders.
_NO_REPORT = re.compile(
    r"No files were found with the provided path: .*(?:xml|junit|report)"
    r"|(?:xml|junit|report)\S{0,200}: no matching files"
)
_UPLOADED = re.compile(r"Artifact ID (?:is )?(\d+)")


def uploads_in(log: str) -> list[str]:
    """The artifact ids that upload-artifact printed."""
    return _UPLOADED.findall(log)


def found_no_report(log: str) -> bool:
    """Whether the job meant to upload a report, and had none."""
    return bool(_NO_REPORT.search(log[-_TAIL_CHARACTERS:]))


def cause_in(log: str) -> str:
    """The last error that a program printed, followed by the runner's first."""
    program = runner = ""
    for whole_line in _DECORATION.sub("", log[-_TAIL_CHARACTERS:]).splitlines():
        line = whole_line.strip()[:_LONGEST_LINE]
        if match := _RUNNER_ERROR.search(line):
            runner = match[1]
            break
        if _PROGRAM_ERROR.search(line):
            program = line
        elif _TEST_RESULT.search(line):
            program = ""
    return "; ".join(filter(None, (program, runner)))
