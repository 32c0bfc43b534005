"""Known failures, for a terminal."""

from collections.abc import Sequence

from opboard.analyse.known import Entry, EntryState
from opboard.analyse.known.staleness import Staleness
from opboard.analyse.model import Run
from opboard.analyse.skiplists.updating import Update
from opboard.render.terminal.blocks import problem_lines
from opboard.render.terminal.layout import join_blocks, more
from opboard.render.text.known import KEPT_WORDS, STALE_WORDS, cause_comment, describe_entry
from opboard.render.text.lines import printable
from opboard.render.text.phrases import plural

_MOST_ENTRIES = 20
_MOST_KEPT = 5


def added_text(entries: Sequence[Entry], path: str, tests: int | None = None) -> str:
    if not entries:
        return "Nothing to add.\n"
    purpose = "" if tests is None else f" for {plural(tests, 'test')}"
    lines = [f"Added {_entries(len(entries))}{purpose} to {path}:"]
    lines += (f"  {printable(describe_entry(entry))}" for entry in entries[:_MOST_ENTRIES])
    return join_blocks([lines + more(len(entries) - _MOST_ENTRIES, "  ")])


def list_text(states: Sequence[EntryState], run: Run | None, *, only_stale: bool) -> str:
    stale = sum(state.stale is not None for state in states)
    total = _entries(len(states)) + (
        f", {stale:,} stale." if run else ", not held against any run."
    )
    entries = [
        _entry_lines(s, has_run=run is not None) for s in states if s.stale or not only_stale
    ]
    return join_blocks([*entries, _caveat(run), [total]])


def pruned_text(
    removed: Sequence[tuple[Entry, Staleness | dict[str, Staleness]]], run: Run, *, dry_run: bool
) -> str:
    verb = "Would remove" if dry_run else "Removed"
    lines = []
    for entry, why in removed:
        if isinstance(why, dict):
            lines.append(f"{verb} from {printable(describe_entry(entry))}")
            lines += (f"  {printable(value)} ({STALE_WORDS[word]})" for value, word in why.items())
        else:
            lines.append(f"{verb} {printable(describe_entry(entry))} ({STALE_WORDS[why]})")
    return join_blocks([lines or ["Nothing is stale."], _caveat(run)])


def updated_text(update: Update, run: Run, path: str, *, check: bool) -> str:
    added = [
        line
        for cause, ids in update.added.items()
        for line in (f"+ {cause_comment(cause)}", *(f"+ {printable(id_)}" for id_ in ids))
    ]
    removed = [
        f"- {printable(line.id.text)} ({STALE_WORDS[why]})" for line, why in update.removed.items()
    ]
    kept = []
    for reason, words in KEPT_WORDS.items():
        if ids := [line.id.text for line, why in update.kept.items() if why == reason]:
            kept.append(f"Kept {plural(len(ids), 'line')}, {words}:")
            kept += (f"  {printable(id_)}" for id_ in ids[:_MOST_KEPT])
            kept += more(len(ids) - _MOST_KEPT, "  ")
    new = sum(map(len, update.added.values()))
    if not (added or removed):
        verdict = f"{path} is up to date."
    elif check:
        verdict = f"{path} is out of date: {new:,} to add, {len(removed):,} to remove."
    else:
        verdict = f"Updated {path}: {new:,} added, {len(removed):,} removed."
    return join_blocks([added, removed, kept, _caveat(run), [verdict]])


def not_added(number: int, *, by_cause: bool = False) -> list[str]:
    what = "a suite's failure to load, or fallout" + ", which only --cause adds" * by_cause
    return [f"Not added: {number:,} that are {what}."] if number else []


def left_out(names: Sequence[str], list_name: str) -> list[str]:
    return [f"Left out, as {list_name} cannot skip it alone: {printable(name)}" for name in names]


def never_seen(entries: Sequence[Entry]) -> list[str]:
    return [f"Left out, as it covers no test: {printable(describe_entry(e))}" for e in entries]


def _entry_lines(state: EntryState, *, has_run: bool) -> list[str]:
    entry = state.entry
    sizes = {
        "failing": state.failing,
        "failing differently": state.different,
        "passing": state.passing,
        "deselected": state.not_run,
    }
    facts = [f"{size:,} {words}" for words, size in sizes.items() if size]
    if has_run and not facts:
        facts.append(f"{state.tests:,} with no clear result" if state.tests else "no such test")
    if entry.expires:
        facts.append(f"holds until {entry.expires}")
    if state.stale:
        facts.append(f"STALE: {STALE_WORDS[state.stale]}")
    lines = [printable(describe_entry(entry)), f"  {printable(entry.why())}"]
    return [*lines, f"  {', '.join(facts)}"] if facts else lines


def _caveat(run: Run | None) -> list[str]:
    """The lines that warn of an incomplete run."""
    title = "The run is incomplete, so no test that it lacks counts as gone"
    return list(problem_lines(title, run.problems)) if run else []


def _entries(number: int) -> str:
    return "1 entry" if number == 1 else f"{number:,} entries"
