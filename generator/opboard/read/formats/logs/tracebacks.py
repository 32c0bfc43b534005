"""Find the error in a trace, and the sign of a dead process in a log."""

import re

_CHAINED = re.compile(r"\n(?:The above exception was the direct|During handling of the above) .*")
_MARKED_LINES = re.compile(r"\nE .*(?:\n++E(?: .*|(?=\n)|\Z))*+")
_TRACEBACK = "Traceback (most recent call last):"
_UNINDENTED = re.compile(r"\n(?=\S)")
_EXCEPTION = re.compile(r"\n(?=(?:[a-z_<][\w<>]*+\.)*+_?[A-Z][\w.]*+(?::|$))", re.MULTILINE)
_GROUP = re.compile(r"\n *+\| ((?:\w++\.)*+\w*ExceptionGroup: .*)")

# Searched one by one, since plain `find` is many times faster than a regex of alternatives.
_DEATHS = (
    "Fatal Python error",
    "Windows fatal exception",
    "+ Timeout +",
    "\nTimeout (",
    "INTERNALERROR> ",
    "Segmentation fault",
    "Bus error",
    "Illegal instruction",
    "(core dumped)",
    "terminate called ",
    "\nAborted",
    " Aborted\n",
    "Killed\n",
    " Killed  ",
    "Terminated\n",
    "\nKeyboardInterrupt",
    "oom-kill",
    "oom_kill",
    " CANCELLED AT ",
    "Received signal: ",
    "Command took >",
    "Got exit code ",
    "Exited with exit code ",
    "Process completed with exit code ",
    "The operation was canceled",
    "has exceeded the maximum execution time",
    "has timed out after ",
    "-- Test timed out at ",
    "ERROR: Job failed",
)
_TEST_FRAME = re.compile(r'", line \d++,? in (test\w++)')


def final_error(trace: str) -> str:
    """The last exception of a chain with the lines that follow it, as JUnit XML has it."""
    last = _CHAINED.split("\n" + trace)[-1]
    marked = _MARKED_LINES.findall(last)
    if marked and not last.lstrip().startswith(_TRACEBACK):
        lines = [line[1:] for line in marked[-1].split("\n") if line]
        indent = " " * (len(lines[0]) - len(lines[0].lstrip()))
        return "\n".join(line.removeprefix(indent) for line in lines).strip()
    if group := _GROUP.search(last):
        return group[1]
    _, found, frames = last.partition(_TRACEBACK)
    if not found:
        return last.strip()
    # A web page drops the indentation that sets the frames apart from the exception.
    error = (_EXCEPTION if frames.lstrip("\n").startswith("File ") else _UNINDENTED).search(frames)
    return frames[error.end() :].strip() if error else ""


def find_death(text: str) -> tuple[str, str]:
    """The line of `text` that shows a process dying, and the test on its stack; or nothing."""
    text += "\n"
    for sign in _DEATHS:
        # The last of pytest's own error lines is the one that names the exception.
        at = text.rfind(sign) if sign == "INTERNALERROR> " else text.find(sign)
        if at >= 0:
            line = text[text.rfind("\n", 0, at + 1) + 1 : text.find("\n", at + 1)]
            frame = _TEST_FRAME.search(text, at)
            return line.strip("+ ")[:300], frame[1] if frame else ""
    return "", ""
