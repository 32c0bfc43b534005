"""Take off what terminals, CI services, schedulers and web pages put around a program's lines.

Every pattern over a whole log starts with a literal, mostly the newline before a line. That lets
the regex engine skip ahead, and keeps the cost linear however long a line is.
"""

import re
from collections import defaultdict
from datetime import UTC, datetime

_ESCAPE = re.compile(
    r"\x1b(?:\[[0-?]{0,40}[ -/]?[@-~]|[\]_][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)|\(B)"
)
# A copied log keeps the colour codes but loses their escape character, or shows a stand-in.
# Test ids hold such text too, so it is colour only in a log that has it after a runner's words.
_STAND_IN = r"(?:\^\[|[\u241b\ufffd])?"
_COPIED_COLOUR = re.compile(rf"{_STAND_IN}(?<!\\x1b)\[\d{{1,3}}(?:;\d{{1,3}}){{0,6}}m(?!\])")
_COLOURED = re.compile(rf"(?:[A-Z]{{4}}|%\]|[=_]{{2}}|[\dm][.sF]|ok){_STAND_IN}\[0m")
_GITLAB_SECTION = re.compile(r"section_(?:start|end):\d++:[\w.-]++(?:\[[\w=,]++\])?\r?")

_DATE_TIME = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d++)?"
_UTC = rf"{_DATE_TIME}Z"
_FIRST_TIMESTAMP = re.compile(rf"(?:^\ufeff?|\t)({_UTC}) ", re.MULTILINE)
_GITLAB_CONTINUATION = re.compile(rf"\n{_UTC} [0-9a-f]{{2}}[OE]\+")
# GitHub Actions and Azure; GitLab adds the number of the stream.
_TIMESTAMP = re.compile(rf"\n{_UTC}(?: [0-9a-f]{{2}}[OE](?= |\n)|) ?", re.ASCII)
_JOB_AND_STEP = re.compile(rf"\n[^\t\n]{{1,300}}+\t[^\t\n]{{0,300}}+\t(?={_UTC})")  # gh run view
_COMMAND = re.compile(r"##\[(?:group|endgroup|error|warning|section|command)\]")

# These prefixes could be a program's own words, so one counts only where it stands before a
# line that a test runner wrote. A `stream` tells apart processes that wrote at the same time.
_PREFIXES = (
    rf"\[?{_DATE_TIME}(?:Z|[+-]\d\d:?\d\d)?\]?:? ",  # Jenkins and others
    r"\[?(?:[A-Z][a-z]{2} [ \d]\d )?\d\d:\d\d:\d\d(?:\.\d++)?\]? ",  # ts
    r"(?P<stream>\[(?:rank|default)\d++\]|\[\d++,\d++\]<std(?:out|err)>): ?",  # torchrun, mpirun
    r" {0,4}(?P<stream>\d{1,5}): ",  # srun --label, CTest
    r"(?P<stream>#\d++) \d++\.\d++ ",  # docker build
    r"(?P<stream>[a-z0-9_.-]{1,60}+) ++\| ",  # docker compose
    r"(?P<stream>[^ \n:]{1,300}+)(?<=\.log|\.txt|\.out):(?:\d++:)?",  # grep over several files
    r"\d++:",  # grep -n
    r" {1,7}\d{1,6}[ \t]",  # cat -n, uniq -c
    r" {0,7}+[a-z0-9.+_-]{0,60}+>(?: |(?=\n))",  # a Markdown quotation, Nix
)
_CTEST_LINE = r" *+(?:\d++/\d++ Test ++#|Start ++)\d++: "
_RUNNER_LINE = (
    r"(?:=++ (?:test session starts|short test summary|\d++ (?:passed|failed))"
    r"|Ran \d++ tests? in |(?:FAIL|ERROR): \w++ \(|FAILED (?:\[[\d.]++s\] )?[^\s:]++::"
    r"|\[gw\d++\] |[^\s:]++::\S++ (?:PASSED|FAILED)|test\w*+ \([\w.]++\) \.\.\. "
    r"|\[(?:={10}| RUN ++| ++(?:OK|FAILED) ++)\] |Backend \d++/\d|Executed \d++ out of "
    rf"| *+[A-Z][A-Z_\d]*+\(type|//\S*+ ++[A-Z(]|{_CTEST_LINE})"
)
_ANY_PREFIX = "|".join(prefix.replace("?P<stream>", "?:") for prefix in _PREFIXES)
_PLAIN_START = r"[a-zA-Z0-9_/]++\.py::|\n| {8}"  # most lines start so, and have no prefix
_PREFIXED = re.compile(rf"\n(?!{_PLAIN_START})(?:{_ANY_PREFIX}){{1,2}}{_RUNNER_LINE}", re.ASCII)
_CTEST = re.compile(rf"\n{_CTEST_LINE}")
_NIX_TAIL = re.compile(r"ast \d++ log lines:(?:\n *+>(?P<last>.*))++")
_FLUSH = re.compile(rf"\n{_RUNNER_LINE}")
_INDENTED = re.compile(rf"\n([ \t]{{0,16}}+[-*] |[ \t]{{1,16}}+){_RUNNER_LINE}")


def unwrap(text: str) -> str:
    """The program's own lines, each after a newline and without spaces at its end."""
    text = "\n" + text.replace("\ufeff", "").replace("\xa0", " ").replace("\0", "")
    if "\x1b" in text:
        text = _ESCAPE.sub("", text)
    if "[0m" in text and _COLOURED.search(text):
        text = _COPIED_COLOUR.sub("", text)
    text = _GITLAB_SECTION.sub("", text)
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if "| |" in text or "\n|  | " in text:
        text = "\n".join(map(_without_bars, text.split("\n")))
    if "\t" in text and "Z " in text:
        text = _JOB_AND_STEP.sub("\n", text)
    text = _TIMESTAMP.sub("\n", _GITLAB_CONTINUATION.sub("", text))
    text = _COMMAND.sub("", text)
    text = _NIX_TAIL.sub(_unless_repeated, text) if " log lines:" in text else text
    for _ in range(2):
        prefixed = _PREFIXED.search(text)
        # ctest's own reader takes off the numbers that it puts before its programs' lines.
        if prefixed and not (prefixed[0][1].isdigit() and _CTEST.search(text)):
            text = _without_prefix(text, prefixed[0])
    if not _FLUSH.search(text) and (indented := _INDENTED.search(text)):
        text = text.replace("\n" + indented[1], "\n")
    return "\n".join(map(str.rstrip, text.split("\n")))


def first_timestamp(text: str) -> datetime | None:
    """When the CI service logged the first line."""
    match = _FIRST_TIMESTAMP.search(text, 0, 1000)
    try:
        return datetime.fromisoformat(match[1]).astimezone(UTC) if match else None
    except ValueError:
        return None


def _unless_repeated(tail: re.Match[str]) -> str:
    """Nix's quotation of a build's last lines, or nothing if the whole build stands above it."""
    last = tail["last"].strip()
    return "" if last and tail.string.rfind(last, 0, tail.start()) >= 0 else tail[0]


def _without_bars(line: str) -> str:
    """A line of a gist, without the table cells that copying its page puts around it."""
    row = line.rstrip()
    if row.startswith("| ") and row.endswith(" | |"):
        return row[2:-4]
    if row.startswith(("| | ", "|  | ")) and row.endswith(" |"):
        return row[1:-2].partition("| ")[2]
    return line


def _without_prefix(text: str, example: str) -> str:
    patterns = (re.compile(rf"\n{prefix}") for prefix in _PREFIXES)
    prefix = next(pattern for pattern in patterns if pattern.match(example))
    if "stream" not in prefix.groupindex:
        return prefix.sub("\n", text)
    head, *parts = prefix.split(text)
    streams = defaultdict(list)
    for stream, lines in zip(parts[::2], parts[1::2], strict=True):
        streams[stream].append(lines)
    return "\n".join([head, *("\n".join(lines) for lines in streams.values())])
