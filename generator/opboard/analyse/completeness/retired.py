"""The tests that the settings call removed on purpose, or that known failures deselect.

expected:
  retired: [inductor, test_old_api, "*_complex32", 2027-01-03T02:00:01]
"""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta

import polars as pl

from opboard.analyse.completeness.renames import has_backend_in
from opboard.analyse.known import Entry, match
from opboard.analyse.model import Run
from opboard.analyse.tables import BACKEND_CONFIG, OWN_CLASS
from opboard.read.naming import module_of_file
from opboard.settings.schema import Expected

_NAMES = (*map(pl.col, (*BACKEND_CONFIG, "suite", "name")), OWN_CLASS)


def without_retired(
    absent: pl.DataFrame, present: pl.DataFrame, head: Run, expected: Expected
) -> pl.DataFrame:
    """The absent tests that the run should still have."""
    if expected.backends:
        absent = absent.filter(pl.col("backend").is_in([*expected.backends, *head.backends]))
    for pattern in map(_pattern, expected.retired_names()):
        has_name = pl.any_horizontal(name.str.contains(pattern) for name in _NAMES)
        # A name that is back in use must not hide that some of its tests are lost.
        backend = pl.col("backend")
        in_use = has_backend_in(present.filter(has_name)) | (
            backend.is_in(head.backends) & backend.str.contains(pattern)
        )
        absent = absent.remove(has_name, ~in_use)
    now = head.info.time
    if times := [time for time in expected.retired_times() if not now or time <= now]:
        # Only its name retires a whole backend.
        absent = absent.remove(pl.col("seen_time") < max(times), has_backend_in(present))
    return absent


def without_deselected(past: pl.DataFrame, head: Run, entries: Sequence[Entry]) -> pl.DataFrame:
    """The earlier tests, less those that `head` lacks because an entry deselects them."""
    if not entries:
        return past
    # No skip list explains a backend that left nothing at all.
    absent = past.join(head.tests.select("key"), "key", "anti").filter(has_backend_in(head.tests))
    left_out = absent[match(entries, absent)["row"]].select("key")
    return past.join(left_out, "key", "anti", maintain_order="left")


def time_to_retire(seen_time: datetime | None) -> str:
    """The entry of `expected.retired` for tests that last ran at this time, if that is known."""
    return f"{seen_time + timedelta(seconds=1):%Y-%m-%dT%H:%M:%S}" if seen_time else ""


def _pattern(name: str) -> str:
    """A name with `*` as a regular expression. A suite may be spelled as its file."""
    spellings = (re.escape(one).replace(r"\*", ".*") for one in (name, module_of_file(name)))
    return f"^(?:{'|'.join(spellings)})$"
