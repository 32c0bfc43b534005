"""A log in which a runner was started, but that ends before any result that can be read."""

import re

from opboard.read.formats.logs.model import Log
from opboard.read.formats.logs.tracebacks import final_error, find_death

_MARKS = re.compile(r"[FEsxXRu]*+\.[.FEsxXRu]*+[ \[\d%]*+")
_CUT_CLOSING = re.compile(r"\n-{1,70}+(?:\s++R.{0,40}+\s*+[A-Z]{0,6}+)?\s*+\Z")  # unittest's
_CUT_BANNER = re.compile(r"\n=++ t[a-z ]{0,19}+\Z|\A\n++=++\Z")
# After a shell's or a CI service's prompt, and with its output not sent elsewhere.
_COMMAND = re.compile(
    r"\n(?:\$|\++|Run) (?:\w++=\S*+ |\S++ run |\S*?python[\d.]*+ -m )*+(?:\S*?/)?"
    r"(?:pytest|unittest)(?: (?!--version|--help)(?:2>&1|[^>\n])*+)?$",
    re.MULTILINE,
)
_NOT_INSTALLED = re.compile(r"No module named '?pytest\b|pytest: (?:command )?not found")
# An exception that left the runner, or a test file that was run as a script.
_UNCAUGHT = re.compile(
    r'\nTraceback \(most recent call last\):(?:\n *+File "[^"\n]{0,500}runpy.*(?:\n {4}.*)*+)*+'
    r'\n *+File "(?:[^"\n]{0,500}[/\\])?'
    r'(?:py\.?test|(?:pytest|pytest\.exe|unittest)[/\\]__main__\.py|test_\w++\.py)", line'
)


def read(log: Log) -> None:
    if not log.is_unread():
        return
    text = log.text.rstrip()
    before, _, last = _CUT_CLOSING.sub("", text).rstrip().rpartition("\n")
    after_command = len(last) > 3 and ("pytest" in before or "unittest" in before)
    command = _COMMAND.search(text)
    if _MARKS.fullmatch(last) and (after_command or not before.strip()):
        log.problem("cut-log", reason="marks")
    elif reason := _why_not_started(text, command):
        log.problem("no-start", detail=reason[:300])
    elif _CUT_BANNER.search(text) or (command and not text[command.end() :].strip("=\n ")):
        log.problem("cut-log", reason="start")


def _why_not_started(text: str, command: re.Match[str] | None) -> str:
    if found := _UNCAUGHT.search(text):
        return final_error(text[found.start() :]).partition("\n")[0] or "an uncaught exception"
    if found := _NOT_INSTALLED.search(text):
        return found[0]
    return find_death(text[command.end() :])[0] if command else ""
