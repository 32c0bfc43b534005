"""Bring a project's own skip or xfail file up to date with a run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import polars as pl

from opboard.analyse.counting import IS_FAILING, IS_PASSING
from opboard.analyse.known.entry import escape
from opboard.analyse.known.matching import has_suite, is_on_backend, match
from opboard.analyse.known.staleness import are_unstable, is_whole_on
from opboard.analyse.model import DEFAULT_BACKEND, Cause, Run
from opboard.analyse.node_ids import IS_WHOLE_SUITE, dotted_name
from opboard.analyse.skiplists.exporting import ID
from opboard.analyse.skiplists.importing import IdLine, entry_of
from opboard.analyse.skiplists.spelling import spelling_of, with_lines
from opboard.analyse.tables import is_among
from opboard.analyse.timeline import letters
from opboard.analyse.timeline.flakiness import RECENT_RUNS
from opboard.analyse.timeline.record import Timeline
from opboard.errors import SettingsError

WhyRemoved = Literal["passing", "gone"]
# Why a line stays although the run shows none of its tests to need it.
WhyKept = Literal["unstable", "partial-run", "deselected"]

# A strict xpass has the status failed, though the test itself passed.
_IS_XPASS = IS_FAILING & pl.col("message").str.contains(
    r"^(?:\[XPASS\(strict\)\]|(?:Failed: )?Unexpected success)"
).fill_null(value=False)
# Files that lack this many of a list's ids, and this share of them, are taken for one shard.
_MANY_ABSENT, _ABSENT_SHARE = 5, 1 / 3


@dataclass(frozen=True)
class Update:
    added: dict[Cause, list[str]]  # new lines
    removed: dict[IdLine, WhyRemoved]
    kept: dict[IdLine, WhyKept]
    left_out: list[str]  # failures that no line in the file's spelling can list alone
    passed_over: int  # fallout, and suites that failed to load


def plan_update(
    lines: Sequence[IdLine],
    run: Run,
    timeline: Timeline | None,
    backend: str,
    *,
    deselects: bool | None,
) -> Update:
    """The lines to add and remove. `deselects` is None unless it is known what the file does."""
    own = _is_of_backend(run, backend)
    tests = run.tests.with_columns(is_own=own, is_load_error=IS_WHOLE_SUITE, is_xpass=_IS_XPASS)
    tests = tests.with_columns(
        passes=IS_PASSING | pl.col("is_xpass"),
        is_unstable=pl.col("flaky") | _has_come_and_gone(tests, timeline),
    )
    pairs = match([entry_of(line) for line in lines], tests)
    listed = tests[pairs["row"]].with_columns(pairs["entry"])
    # Lines that an update with this run has added must not change what the next one does.
    results = listed.select("entry", "cause").drop_nulls().iter_rows()
    fresh = {index for index, cause in results if cause in lines[index].comment}
    present = len(set(listed["entry"]) - fresh)
    if deselects is None:
        deselects = not present or any("--deselect" in line.id.before for line in lines)
    absent = 0 if deselects else len(lines) - len(fresh) - present
    is_whole = is_whole_on(run, [escape(backend)] if backend else [])
    is_whole &= not _may_be_a_shard(run, present, absent)
    verdicts = dict(_passing(lines, listed, is_whole=is_whole))
    verdicts |= dict(_absent(lines, listed, run, is_whole=is_whole, deselects=deselects))

    is_listed = pl.int_range(pl.len(), dtype=pl.UInt32).is_in(pairs["row"].implode())
    failures = tests.filter("is_own", IS_FAILING, ~pl.col("is_xpass"), ~is_listed)
    wanted = failures.remove(pl.col("victim") | pl.col("is_load_error"))
    spared = tests.filter("is_own", "passes").join(wanted, ID, "anti")
    new = with_lines(wanted, spared, spelling_of(lines, tests))
    written = new.drop_nulls("line").unique("line", keep="first", maintain_order=True)
    added = dict(written.group_by("cause").agg("line").rows())
    return Update(
        added={cause: added[id_] for id_, cause in run.causes.items() if id_ in added},
        removed={line: why for line, why in verdicts.items() if why in ("passing", "gone")},
        kept={line: why for line, why in verdicts.items() if why not in ("passing", "gone")},
        left_out=list(map(dotted_name, new.filter(pl.col("line").is_null()).to_dicts())),
        passed_over=failures.height - wanted.height,
    )


def _is_of_backend(run: Run, backend: str) -> pl.Expr:
    """Whether a test is one that the file is for. A choice is needed where backends share ids."""
    lost = {problem.origin.backend for problem in run.problems} - {"", *run.backends}
    names = sorted({*run.backends, *lost})
    if backend and names != [DEFAULT_BACKEND]:
        return is_on_backend(backend, names)
    backends_of_id = pl.col("backend").n_unique().over(ID)
    if len(names) > 1 and (lost or run.tests.select((backends_of_id > 1).any()).item()):
        raise SettingsError(
            "The run's backends share test ids, and a file is for one of them. "
            f"Choose it with --for-backend: {', '.join(names)}."
        )
    return pl.lit(value=True)


def _has_come_and_gone(tests: pl.DataFrame, timeline: Timeline | None) -> pl.Expr:
    """Whether a test is unstable, or has had its strict xpass before and failed since."""
    if timeline is None:
        return pl.lit(value=False)
    since = letters.LETTERS.str.slice(pl.col("run"))
    relapsed = (
        timeline.failed_tries.filter(pl.col("run") >= len(timeline.run_ids) - RECENT_RUNS)
        .join(tests.filter("is_xpass"), ["key", "cause"], "semi")
        .join(timeline.tests.select("key", "letters"), "key")
        .filter(since.str.contains(letters.BY_STATUS["xfailed"]))
    )
    return is_among(relapsed["key"]) | are_unstable(tests, timeline.tests)


def _may_be_a_shard(run: Run, present: int, absent: int) -> bool:
    """Whether the run is files of one numbered shard, or that lack many of a list's ids."""
    is_sparse = absent >= max(_MANY_ABSENT, _ABSENT_SHARE * (present + absent))
    return not run.info.id and (is_sparse or run.tests["shard"].drop_nulls().n_unique() == 1)


def _passing(
    lines: Sequence[IdLine], listed: pl.DataFrame, *, is_whole: bool
) -> Iterator[tuple[IdLine, WhyRemoved | WhyKept]]:
    """Each line whose tests all pass, and what becomes of it."""
    by_line = listed.filter("is_own").group_by("entry", maintain_order=True)
    results = by_line.agg(pl.all("passes"), pl.any("is_unstable"), "name", "config")
    for index, _, is_unstable, names, configs in results.filter("passes").iter_rows():
        line = lines[index]
        # What the run lacks may hold the line's other tests, or this one in another configuration.
        is_all_seen = is_whole or (set(names) == {line.id.name} and not any(configs))
        yield line, "unstable" if is_unstable else "passing" if is_all_seen else "partial-run"


def _absent(
    lines: Sequence[IdLine], listed: pl.DataFrame, run: Run, *, is_whole: bool, deselects: bool
) -> Iterator[tuple[IdLine, WhyRemoved | WhyKept]]:
    """Each line of which the run has no test, and what becomes of it."""
    present, suites = set(listed["entry"]), run.tests.select("suite").unique()
    for index, line in enumerate(lines):
        may_be_a_heading = not (line.id.file or line.id.classname or line.id.name[:4] == "test")
        if index in present or may_be_a_heading:
            continue
        is_gone = is_whole and (run.info.id or has_suite(entry_of(line), suites))
        yield line, "deselected" if deselects else "gone" if is_gone else "partial-run"
