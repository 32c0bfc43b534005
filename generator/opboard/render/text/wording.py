"""How the pages put states, times and sizes into words."""

from datetime import datetime
from itertools import groupby

from opboard.analyse.model import EnvironmentChange, RateMove
from opboard.analyse.timeline import letters
from opboard.records import RunInfo
from opboard.render.text.phrases import listing

# A state's symbol and words. The symbol carries the meaning, and colour only repeats it.
STATES = {
    "works": ("✓", "works"),
    "partial": ("◐", "partly works"),
    "fails": ("✕", "fails"),
    "xfail": ("△", "expected to fail"),
    "skipped": ("–", "skipped"),
    "missing": ("?", "no result"),
}

ACCOUNTS = {"new": "new", "base": "old", "flaky": "flaky", "known": "known"}

CHANGES = {
    "broke": "broke",
    "worse": "far worse",
    "flaky": "flaked",
    "fixed": "fixed",
    "silenced": "silenced",
    "missing": "missing",
    "added": "added",
    "different": "failing differently",
    "slower": "slower",
}

PATTERNS = {
    "op": "One op",
    "dtype": "By dtype",
    "backend": "One backend",
    "suite": "One suite",
    "all-backends": "All backends",
    "worse": "Far worse",
    "different": "New error",
    "lost": "Lost results",
}


def date(time: datetime | None, *, clock: bool = False) -> str:
    """A date such as `4 Jan 2027`, with the time of day if `clock`; empty for no time."""
    if time is None:
        return ""
    return f"{time.day} {time:%b %Y}" + (f", {time:%H:%M} UTC" if clock else "")


def run_and_date(info: RunInfo) -> str:
    return ", ".join(filter(None, (clip(info.id, 24), date(info.time))))


def duration(seconds: float | None) -> str:
    """A time in seconds, minutes or hours, whichever reads best."""
    if seconds is None:
        return ""
    if seconds < 100:
        return f"{seconds:.2f} s" if seconds < 10 else f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def rate_reasons(move: RateMove | None) -> list[tuple[str, str]]:
    """What moved the pass rate, and by how many percentage points."""
    if move is None:
        return []
    reasons = {
        "Fixes": move.fixes,
        "Breaks": move.breaks,
        "New skips": move.new_skips,
        "Vanished tests": move.vanished,
        "New or returning tests": move.added,
    }
    return [(label, _points(number)) for label, number in reasons.items() if abs(number) > 1e-9]


def _points(number: float) -> str:
    sign = "+" if number > 0 else "−"
    return f"{sign}{abs(number):.2f} points" if abs(number) >= 0.005 else f"{sign}<0.01 points"


def setting(change: EnvironmentChange) -> str:
    """The key that changed, with the backends if it changed on only some: `numpy on strict`."""
    is_plain = [name.lower() for name in change.backends] in ([], [change.key.lower()])
    return change.key if is_plain else f"{change.key} on {listing(change.backends)}"


def clip(text: str | None, length: int) -> str:
    """The text, cut to `length` characters with `…` as the last."""
    text = text or ""
    return text if len(text) <= length else f"{text[: length - 1]}…"


def stretches(history: str) -> list[tuple[str, int]]:
    """A test's letters as words, each with the number of runs in a row that had it."""
    return [(word, len(list(same))) for word, same in groupby(history, letters.WORDS.__getitem__)]
