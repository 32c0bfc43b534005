"""Users' text in GitHub's Markdown, where it must not mention, link or format anything."""

import re

from opboard.render.text.lines import printable

# Words that mean nothing to Markdown, to GitHub's links (GH-12, a commit's hash) or to mentions.
_PLAIN_WORD = re.compile(
    r"\(?(?![0-9a-fA-F]{7})(?:[A-Za-z0-9]+(?:[-'][a-z]+)*|\d+(?:[.,]\d+)*%?)[),.:;]*"
)
_WORD_OR_QUOTATION = re.compile(r"“[^“”]+”[,.:;]?(?!\S)|\S+")


def one_line(text: str, length: int = 300) -> str:
    """One printable line of at most `length` characters."""
    line = printable(text[: 4 * length])
    return line if len(line) <= length and len(text) <= 4 * length else line[: length - 1] + "…"


def code(text: str) -> str:
    """The text as a code span, on one line."""
    line = one_line(text) or " "
    ticks = _fence_for(line, 1)
    return f"{ticks} {line} {ticks}" if "`" in line else f"`{line}`"


def prose(text: str) -> str:
    """A sentence in which each word that could mean something to GitHub is set as code."""
    return " ".join(map(_word, _WORD_OR_QUOTATION.findall(one_line(text, 500))))


def code_block(lines: list[str]) -> str:
    """The lines as a fenced block of shell commands."""
    body = "\n".join(lines)
    fence = _fence_for(body, 3)
    return f"{fence}sh\n{body}\n{fence}"


def _word(word: str) -> str:
    if _PLAIN_WORD.fullmatch(word):
        return word
    stem = word.rstrip(",.:;") or word
    # A bracket that spans several words belongs to the sentence.
    if re.fullmatch(r"\([^()]+", stem):
        return "(" + _word(word[1:])
    if "(" not in stem:
        stem = stem.rstrip(")") or stem
    return code(stem.removeprefix("“").removesuffix("”")) + word.removeprefix(stem)


def _fence_for(text: str, least: int) -> str:
    """At least `least` backticks, and more than the text has in a row."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
