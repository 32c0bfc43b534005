"""Tell where each run of pytest starts and ends in a log."""

import re
from typing import NamedTuple

SECTION = re.compile(
    r"\n=++ (FAILURES|ERRORS|PASSES|XFAILURES|XPASSES|RERUNS|warnings summary|slowest"
    r"|short test summary|rerun test summary)[\w ()]*+=++"
)
_BANNER = re.compile("= test session starts =")
_COUNT = r"\d{1,9} [a-z-]++(?: (?!in )[a-z]++){0,2}"
_CLOSING = re.compile(
    r"\n(?P<rule>=++ )?"
    rf"(?P<counts>(?:no tests \w++|(?:\d++/)?{_COUNT})(?:, {_COUNT})*+(?: \({_COUNT}\))?)"
    r" in \d[\d.]*+(?:s| seconds)(?: \([\w:, ]++\))?(?: =.*)?$",
    re.MULTILINE,
)
_CAPTURED = "- Captured "
_CLOSING_WORD = re.compile("passed|failed|error|skipped|deselected|collected|warning|no tests")


class Span(NamedTuple):
    start: int
    end: int
    banner: bool  # -q prints none
    closing: str | None  # the counts on its closing line


def find_spans(text: str) -> tuple[str, list[Span]]:
    """All of the text in spans, and the text with the runs that a failing test quotes blanked."""
    banners = [line for line in _BANNER.finditer(text) if not _is_in_trace(text, line.start())]
    closings = [line for line in _CLOSING.finditer(text) if _CLOSING_WORD.search(line["counts"])]
    lines = sorted([*banners, *closings], key=re.Match.start)
    # A run is inside another only if there is a closing line to spare for the outer one.
    spare = sum(bool(line["rule"]) for line in closings) - len(banners)
    spans, edges = [], [0]
    start, previous, depth, banner, in_sections = 0, 0, 0, False, False
    for index, line in enumerate(lines):
        opens = line.re is _BANNER
        in_sections = in_sections or bool(SECTION.search(text, previous, line.start()))
        if not opens and banner and not line["rule"]:  # of a quoted -q run
            captured = text.rfind(_CAPTURED, previous, line.start())
            edges += [captured, line.end()] if captured >= 0 and not depth else []
        elif depth or (opens and in_sections and spare > 0):
            edges += [] if depth else [line.start()]
            depth += 1 if opens else -1
            edges += [] if depth else [line.end()]
        elif opens or not (
            _is_captured(text, start, line.start()) and _goes_on(lines, index, banner=banner)
        ):
            end = line.start() if opens else line.end()
            spans.append(Span(start, end, banner, None if opens else line["counts"]))
            start, banner, in_sections = end, opens, False
        previous = line.end()
        spare += 1 if opens else -bool(line["rule"])
    spans.append(Span(start, len(text), banner, None))
    return _blanked(text, edges), spans


def _is_captured(text: str, start: int, at: int) -> bool:
    """Whether `at` may be in a test's captured output. With -rN the run's closing line is too."""
    captured = text.rfind(_CAPTURED, start, at)
    return captured >= 0 and not SECTION.search(text, captured, at)


def _goes_on(lines: list[re.Match[str]], index: int, *, banner: bool) -> bool:
    """Whether the run has another closing line before a new run begins."""
    closing = lines[index]
    for later in (lines[n] for n in range(index + 1, len(lines))):
        if later.re is _BANNER:
            return False
        if not banner:
            return "%]" not in closing.string[closing.end() : later.start()]
        if later["rule"]:
            return True
    return False


def _is_in_trace(text: str, at: int) -> bool:
    return text[max(at - 200, 0) : at].rpartition("\n")[2].startswith(("E ", "    ", ">"))


def _blanked(text: str, edges: list[int]) -> str:
    """The text with spaces for every second stretch between the edges, so offsets still hold."""
    stretches = zip(edges, [*edges[1:], len(text)], strict=True)
    return "".join(" " * (b - a) if n % 2 else text[a:b] for n, (a, b) in enumerate(stretches))
