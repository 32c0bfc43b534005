"""Known failures and the lines of a skip file, in words."""

from opboard.analyse.known import Entry
from opboard.analyse.known.staleness import Staleness
from opboard.analyse.model import Cause
from opboard.analyse.skiplists.updating import WhyKept
from opboard.render.text.lines import printable
from opboard.render.text.phrases import listing
from opboard.render.text.wording import clip

STALE_WORDS: dict[Staleness, str] = {
    "expired": "expired",
    "passing": "passing again",
    "gone": "gone",
    "different": "failing differently",
}

KEPT_WORDS: dict[WhyKept, str] = {
    "unstable": "passing now, but unstable",
    "partial-run": "not fully shown by this run, which may be incomplete or one shard",
    "deselected": "absent, but the file may be what deselects them",
}


def cause_comment(cause: Cause) -> str:
    """The one line above the ids that fail with a cause. A later update knows it by the id."""
    return f"# {clip(printable(cause.title), 160)} (cause {cause.id})"


def describe_entry(entry: Entry) -> str:
    """What an entry matches, such as `op: add, dtype: int8 and int16`."""
    fields = entry.matchers() | ({"except": entry.exceptions} if entry.exceptions else {})
    fields |= {"size": (entry.size,)} if entry.size else {}
    return ", ".join(
        f"{name.replace('classname', 'class')}: {listing([value or '(none)' for value in values])}"
        for name, values in fields.items()
    )
