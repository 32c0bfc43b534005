"""Known failures, for a terminal."""

from collections.abc import Sequence

from opboard.analyse.known import Entry, Standing
from opboard.analyse.known.staleness import STALE_WORDS, Staleness
from opboard.analyse.model import Run
from opboard.render.terminal import printable
from opboard.render.terminal.blocks import join_blocks, more, problem_lines
from opboard.render.text.gate import describe_entry
from opboard.render.text.phrases import plural

_MOST_ENTRIES = 20


def added_text(entries: Sequence[Entry], path: str, tests: int | None = None) -> str:
    if not entries:
        return "Nothing to add.\n"
    purpose = "" if tests is None else f" for {plural(tests, 'test')}"
    lines = [f"Added {_entries(len(entries))}{purpose} to {path}:"]
    lines += (f"  {printable(describe_entry(entry))}" for entry in entries[:_MOST_ENTRIES])
    return join_blocks([lines + more(len(entries) - _MOST_ENTRIES, "  ")])


def list_text(standings: Sequence[Standing], run: Run | None, *, only_stale: bool) -> str:
    stale = sum(standing.stale is not None for standing in standings)
    total = _entries(len(standings)) + (
        f", {stale:,} stale." if run else ", not held against any run."
    )
    entries = [
        _entry_lines(s, has_run=run is not None) for s in standings if s.stale or not only_stale
    ]
    return join_blocks([*entries, _caveat(run), [total]])


def pruned_text(
    removed: Sequence[tuple[Entry, Staleness | dict[str, Staleness]]], run: Run, verb: str
) -> str:
    lines = []
    for entry, why in removed:
        if isinstance(why, dict):
            lines.append(f"{verb} from {printable(describe_entry(entry))}")
            lines += (f"  {printable(value)} ({STALE_WORDS[word]})" for value, word in why.items())
        else:
            lines.append(f"{verb} {printable(describe_entry(entry))} ({STALE_WORDS[why]})")
    return join_blocks([lines or ["Nothing is stale."], _caveat(run)])


def _entry_lines(standing: Standing, *, has_run: bool) -> list[str]:
    entry = standing.entry
    sizes = {
        "failing": standing.failing,
        "failing differently": standing.different,
        "passing": standing.passing,
        "deselected": standing.not_run,
    }
    facts = [f"{size:,} {words}" for words, size in sizes.items() if size]
    if has_run and not facts:
        facts.append(
            f"{standing.tests:,} with no clear result" if standing.tests else "no such test"
        )
    if entry.expires:
        facts.append(f"holds until {entry.expires}")
    if standing.stale:
        facts.append(f"STALE: {STALE_WORDS[standing.stale]}")
    lines = [printable(describe_entry(entry)), f"  {printable(entry.why())}"]
    return [*lines, f"  {', '.join(facts)}"] if facts else lines


def _caveat(run: Run | None) -> list[str]:
    title = "The run is incomplete, so no test that it lacks counts as gone"
    return list(problem_lines(title, run.problems)) if run else []


def _entries(number: int) -> str:
    return "1 entry" if number == 1 else f"{number:,} entries"
