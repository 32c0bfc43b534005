"""The tests that the settings call removed on purpose.

expected:
  retired: [inductor, test_old_api, "*_complex32", 2027-01-03T02:00:01]
"""

import re
from datetime import datetime, timedelta

import polars as pl

from opboard.analyse.completeness.renames import OWNER
from opboard.analyse.model import OWN_CLASS, Run
from opboard.read.naming import module_of_file
from opboard.settings.schema import Expected


def without_retired(
    absent: pl.DataFrame, present: pl.DataFrame, head: Run, expected: Expected
) -> pl.DataFrame:
    """The absent tests that the run should still have."""
    if expected.backends:
        absent = absent.filter(pl.col("backend").is_in([*expected.backends, *head.backends]))
    for name in expected.retired_names():
        # A name that is back in use must not hide that some of its tests are lost.
        in_use = pl.struct(OWNER).is_in(_owners(present.filter(has_name(name))))
        absent = absent.remove(has_name(name), ~in_use)
    now = head.info.time
    if times := [time for time in expected.retired_times() if not now or time <= now]:
        # Only its name retires a whole backend.
        has_results = pl.struct(OWNER).is_in(_owners(present))
        absent = absent.remove(pl.col("seen_time") < max(times), has_results)
    return absent


def has_name(name: str) -> pl.Expr:
    """Whether a test's backend, configuration, suite, class or own name is `name`, with `*`."""
    spellings = (re.escape(one).replace(r"\*", ".*") for one in {name, module_of_file(name)})
    pattern = f"^(?:{'|'.join(spellings)})$"
    owner = pl.concat_str(OWNER, separator=" ")
    names = (*map(pl.col, (*OWNER, "suite", "name")), owner, OWN_CLASS)
    return pl.any_horizontal(one.str.contains(pattern) for one in names)


def time_to_retire(seen_time: datetime | None) -> str:
    """The entry of `expected.retired` for tests that last ran at this time, if that is known."""
    return f"{seen_time + timedelta(seconds=1):%Y-%m-%dT%H:%M:%S}" if seen_time else ""


def _owners(tests: pl.DataFrame) -> pl.Series:
    return tests.select(OWNER).unique().to_struct().implode()
