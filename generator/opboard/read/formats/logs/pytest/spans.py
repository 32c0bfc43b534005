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
    banners = [mark for mark in _BANNER.finditer(text) if not _is_in_trace(text, mark.start())]
    closings = [mark for mark in _CLOSING.finditer(text) if _CLOSING_WORD.search(mark["counts"])]
    marks = sorted([*banners, *closings], key=re.Match.start)
    # A run is inside another only if there is a closing line to spare for the outer one.
    spare = sum(bool(mark["rule"]) for mark in closings) - len(banners)
    spans, edges = [], [0]
    start, previous, depth, banner, in_sections = 0, 0, 0, False, False
    for index, mark in enumerate(marks):
        opens = mark.re is _BANNER
        in_sections = in_sections or bool(SECTION.search(text, previous, mark.start()))
        if not opens and banner and not mark["rule"]:  # of a quoted -q run
            captured = text.rfind(_CAPTURED, previous, mark.start())
            edges += [captured, mark.end()] if captured >= 0 and not depth else []
        elif depth or (opens and in_sections and spare > 0):
            edges += [] if depth else [mark.start()]
            depth += 1 if opens else -1
            edges += [] if depth else [mark.end()]
        elif opens or not (
            _is_captured(text, start, mark.start()) and _goes_on(marks, index, banner=banner)
        ):
            end = mark.start() if opens else mark.end()
            spans.append(Span(start, end, banner, None if opens else mark["counts"]))
            start, banner, in_sections = end, opens, False
        previous = mark.end()
        spare += 1 if opens else -bool(mark["rule"])
    spans.append(Span(start, len(text), banner, None))
    return _blanked(text, edges), spans


def _is_captured(text: str, start: int, at: int) -> bool:
    """Whether `at` may be in a test's captured output. With -rN the run's closing line is too."""
    captured = text.rfind(_CAPTURED, start, at)
    return captured >= 0 and not SECTION.search(text, captured, at)


def _goes_on(marks: list[re.Match[str]], index: int, *, banner: bool) -> bool:
    """Whether the run has another closing line before a new run begins."""
    closing = marks[index]
    for later in (marks[n] for n in range(index + 1, len(marks))):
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
    """Every second stretch between the edges becomes spaces, so that offsets stay as they are."""
    stretches = zip(edges, [*edges[1:], len(text)], strict=True)
    return "".join(" " * (b - a) if n % 2 else text[a:b] for n, (a, b) in enumerate(stretches))
