"""What every page may ask about the board: its latest run, its names and its links."""

from functools import cache, cached_property

import polars as pl
from msgspec.structs import replace

from opboard.analyse.backends.twins import failing_only_here, twin_keys
from opboard.analyse.causes import NO_MESSAGE
from opboard.analyse.gate.accounts import with_accounts
from opboard.analyse.ids import dtype_order, per_dtype
from opboard.analyse.known import Entry
from opboard.analyse.model import DEFAULT_BACKEND, Board, Cause, Finding
from opboard.analyse.owners import has_owners, ranked_owners
from opboard.analyse.tables import beside, is_among
from opboard.analyse.timeline import letters, support
from opboard.analyse.timeline.flakiness import HAS_RECOVERED, rank_flaky
from opboard.analyse.timeline.night import failures_when_last_seen
from opboard.history import History
from opboard.history.notes import IssueLink, IssuesNote, read_note
from opboard.load.board import load_board
from opboard.load.known.file import load_known, today
from opboard.progress import Progress, silent
from opboard.read.rows.secrets import mask
from opboard.records import FAILING, Job
from opboard.render.rerun import RERUN_GROUP, join_pieces, recorded_slots, rerun_pieces
from opboard.render.site import urls
from opboard.render.site.views.charts import Chart
from opboard.render.site.views.error_trends import error_trends
from opboard.render.site.views.listing import Row, fitting_in_full
from opboard.render.site.views.losses import touched
from opboard.render.site.views.outside import OutsideLinks
from opboard.render.text.findings import label, unquoted_error
from opboard.render.text.verdict import verdict
from opboard.render.text.worded import worded
from opboard.settings import Settings

# Past these, the explorer stands in for a page.
MOST_CAUSES = 500
MOST_SUITES = 1_000
MOST_DTYPES = 60


# The order of failures: new ones first, the most recent of them ahead, and fallout last.
NEWS_FIRST = (pl.col("victim"), pl.col("account") != "new", -pl.col("first_bad").cast(int))

RECENT_RUNS = 12  # in the history beside a test or cell
RECENT = letters.LETTERS.str.tail(RECENT_RUNS)


def load_site(history_location: str, settings: Settings, progress: Progress = silent) -> "Site":
    # The file may be private, and the site is not.
    known = tuple(
        replace(e, reason=mask(e.reason), issue=mask(e.issue)) for e in load_known(settings)
    )
    board = load_board(history_location, settings, progress=progress)
    return Site(board, settings, known, History(history_location))


class Site:
    """The board and the settings, and all that pages derive from them: `site` in templates."""

    def __init__(
        self,
        board: Board,
        settings: Settings,
        known: tuple[Entry, ...] = (),
        history: History | None = None,
    ) -> None:
        """What is made of each night is cached in `history`."""
        self.history = history
        self.board = board = worded(board)
        self.settings = self.config = settings  # users' templates know them as `config`
        self.known = known
        self.run = board.latest
        self.links = OutsideLinks(board, settings.links)
        self._rerun_pieces: dict[int, list[str]] = {}
        self._touched: dict[str, set[str] | None] = {}
        self._recorded_slots = cache(self._slots_of)
        self.verdict = verdict(board.latest)
        self.today = today()

    @cached_property
    def backends(self) -> list[str]:
        """The latest run's backends, then those that are expected or that earlier runs had."""
        earlier = sorted({name for run in self.board.runs for name in run.by_backend})
        return list(dict.fromkeys([*self.run.backends, *self.settings.expected.backends, *earlier]))

    @property
    def has_backends(self) -> bool:
        """Whether the project names any backend."""
        return bool(set(self.backends) - {DEFAULT_BACKEND})

    @cached_property
    def run_ids(self) -> set[str]:
        """The ids of the runs that have a page."""
        return {run.info.id for run in (*self.board.runs, *self.board.other_series)}

    @cached_property
    def ops(self) -> list[str]:
        names = self.board.timeline["op"].unique().drop_nulls()
        return sorted(names, key=lambda name: (name.casefold().lstrip("_"), name))

    @cached_property
    def dtypes(self) -> list[str]:
        """The dtypes that have a page, with those of one class together."""
        dtypes = per_dtype(self.board.timeline.select("dtype_column"))
        sizes = dtypes.group_by("dtype_column").len().drop_nulls()
        largest = sizes.sort("len", "dtype_column", descending=[True, False]).head(MOST_DTYPES)
        return sorted(largest["dtype_column"], key=dtype_order)

    @cached_property
    def suites(self) -> set[str]:
        """The suites that have a page, which holds their tests that have no op."""
        tests = self.board.timeline.lazy().filter(pl.col("op").is_null())
        failing = letters.LETTERS.str.contains(f"[{letters.FAILING}]$").sum()
        sizes = tests.group_by("suite").agg(failing.alias("failing"), pl.len())
        ranked = sizes.sort("failing", "len", "suite", descending=[True, True, False])
        return set(ranked.head(MOST_SUITES).collect()["suite"])

    @cached_property
    def causes(self) -> dict[str, int]:
        """The causes that have a page, each with its failures now. Past causes come last."""
        largest_first = (cause for run in reversed(self.board.runs) for cause in run.causes)
        now, kept = self.board.runs[-1].causes, {}
        for cause in largest_first:
            kept[cause] = now.get(cause, 0)
            if len(kept) == MOST_CAUSES:
                break
        return kept

    @cached_property
    def families(self) -> dict[str, list[Cause]]:
        """The causes of each family that has a page, by its name. The largest cause is first."""
        causes, now = self.board.causes, self.run.cause_sizes
        members: dict[str, list[Cause]] = {causes[id_].family: [] for id_ in self.causes}
        for cause in causes.values():
            if cause.family in members:
                members[cause.family].append(cause)
        return {
            urls.family_name(family): sorted(some, key=lambda cause: -now.get(cause.id, 0))
            for family, some in members.items()
            if len(some) > 1
        }

    @cached_property
    def owners(self) -> list[str]:
        timeline = self.board.timeline
        return sorted(ranked_owners(timeline), key=str.casefold) if has_owners(timeline) else []

    @cached_property
    def issues(self) -> dict[str, IssueLink]:
        """The tracker issue of each family that has one, as `opboard issues` last saw it."""
        noted = read_note(self.history.location, IssuesNote).issues if self.history else ()
        causes = self.board.causes
        return {
            causes[id_].family: issue
            for issue in sorted(noted, key=lambda issue: (issue.is_open, -issue.number))
            for id_ in causes.keys() & issue.causes
            if self.links.given(issue.url)
        }

    @cached_property
    def failures(self) -> pl.DataFrame:
        """The latest run's failures with their history and account, in `NEWS_FIRST` order.

        An `unsteady` one has lately passed after failing. One that is `only_here` fails on no other
        backend.
        """
        board = self.board
        failing = with_accounts(
            self.run, board.comparison, board.failed_tries, self.known, self.today
        )
        failing = failing.with_columns(rerun_group=pl.struct(RERUN_GROUP).hash())
        only_here = failing_only_here(board.timeline, self.twins["twin"], self.removed)
        failing = self.with_history(failing).with_columns(
            unsteady=HAS_RECOVERED,
            only_here=is_among(only_here),
        )
        order = failing.select(pl.arg_sort_by(NEWS_FIRST, maintain_order=True)).to_series()
        return failing if order.is_sorted() else failing[order]  # a copy of millions is dear

    @cached_property
    def past_failures(self) -> pl.DataFrame:
        """For each cause that the latest run lacks, its failures in the last `run` that had it."""
        gone = {cause for cause, failures in self.causes.items() if not failures}
        found = failures_when_last_seen(self.board, gone)
        none = self.failures.clear().with_columns(run=0)
        past = pl.concat([none, *found], how="diagonal_relaxed").drop("letters")
        past = beside(past, self.board.timeline.select("key", "letters"))
        return past.with_columns(rerun_group=pl.struct(RERUN_GROUP).hash(), recent=RECENT)

    @cached_property
    def victims(self) -> pl.DataFrame:
        """The failures that are only fallout."""
        return self.failures.filter("victim")

    @cached_property
    def flaky(self) -> pl.DataFrame:
        """The tests whose history shows them to come and go, the worst first."""
        return rank_flaky(self.board.timeline).with_columns(recent=RECENT)

    @cached_property
    def tags(self) -> dict[int, str]:
        """The word beside each flaky test and known failure, by `key`."""
        known = self.failures["key"].filter(self.failures["account"] == "known")
        return dict.fromkeys(self.flaky["key"], "flaky") | dict.fromkeys(known, "known")

    @cached_property
    def error_trends(self) -> dict[int, Chart]:
        return error_trends(self.board, self.failures)

    @cached_property
    def shown_in_full(self) -> set[int]:
        """The keys of the failures that fit on their op's or suite's page."""
        return fitting_in_full(self.failures, self.suites)

    @cached_property
    def missing(self) -> pl.DataFrame:
        """The tests that are lost or lately went missing, the most recently seen first."""
        seen = letters.LETTERS.str.strip_chars_end(letters.ABSENT).str.len_bytes() - 1
        absent = self.board.timeline.filter(pl.col("age") > 0, letters.IS_EXPECTED)
        return absent.with_columns(last_seen=seen, status=pl.lit("missing"), recent=RECENT).sort(
            "last_seen", descending=True, maintain_order=True
        )

    @cached_property
    def twins(self) -> pl.DataFrame:
        """Each `key` of the timeline with its `twin`, a number that it shares with its twins."""
        return self.board.timeline.select("key", twin_keys(self.board.timeline))

    @cached_property
    def removed(self) -> pl.Series:
        """For each test of the timeline, whether it is gone for good."""
        return support.is_removed(self.board.timeline, self.run, self.settings.expected)

    @cached_property
    def op_tests(self) -> pl.DataFrame:
        return support.op_tests(self.board.timeline, self.removed)

    @cached_property
    def pair_histories(self) -> pl.DataFrame:
        return support.pair_histories(self.op_tests)

    @cached_property
    def pairs(self) -> pl.DataFrame:
        """The `state` of each op in each dtype on each backend, and `since` when."""
        return support.support(self.pair_histories)

    @cached_property
    def op_states(self) -> pl.DataFrame:
        """The `state` of each op on each backend, over all its dtypes."""
        return support.support(self.pair_histories, ("op", "backend"))

    @cached_property
    def failed_jobs(self) -> list[Job]:
        return [job for job in self.run.jobs if job.status in FAILING]

    def is_spared(self, column: str, name: str) -> bool:
        """Whether all that the latest run lacks is known, and none of it has this op or suite."""
        if column not in self._touched:
            self._touched[column] = touched(self.run.problems, self.missing.filter("lost"), column)
        names = self._touched[column]
        return names is not None and name not in names

    def with_history(self, tests: pl.DataFrame) -> pl.DataFrame:
        """The tests with their `letters`, the `recent` ones, `first_bad` and `last_good`."""
        tests = beside(tests, self.board.timeline.select("key", "letters"))
        return tests.with_columns(letters.first_bad(), letters.last_good(), recent=RECENT)

    def backend_title(self, name: str) -> str:
        return next((b.title for b in self.settings.backends if b.name == name and b.title), name)

    def config_title(self, name: str) -> str:
        return next((c.title for c in self.settings.configs if c.name == name and c.title), name)

    def rerun(self, test: Row) -> str:
        """The command for a row of `failures` or `past_failures`."""
        group = test["rerun_group"]
        if group not in self._rerun_pieces:
            self._rerun_pieces[group] = rerun_pieces(test, self.settings)
        slots = self._recorded_slots(self.index_of(test), test["backend"])
        return join_pieces(self._rerun_pieces[group], test, slots)

    def _slots_of(self, index: int, backend: str) -> dict[str, str]:
        return recorded_slots(self.settings, self.board.runs[index], backend)

    def index_of(self, test: Row) -> int:
        """The index of the run that a row is from: its `run`, else the latest."""
        index: int | None = test.get("run")
        return len(self.board.runs) - 1 if index is None else index

    def explorer_url(self, index: int, **filters: str | None) -> str:
        """The explorer's address for the run at `index`, with these filters."""
        run = self.board.runs[index]
        return urls.explorer(run=None if run is self.board.runs[-1] else run.info.id, **filters)

    def cause_url(self, cause: str) -> str:
        return urls.cause(cause) if cause in self.causes else urls.explorer(cause=cause)

    def family_name(self, family: str | None) -> str:
        """The name of the family's page, or nothing if it has none."""
        name = urls.family_name(family or "")
        return name if name in self.families else ""

    def dtype_url(self, dtype: str) -> str:
        return urls.dtype(dtype) if dtype in self.dtypes else urls.explorer(dtype=dtype)

    def test_url(self, test: Row) -> str:
        if test.get("run") is not None or test["key"] not in self.shown_in_full:
            index = self.index_of(test)
            return self.explorer_url(index, q=test["name"][:200], backend=test["backend"])
        page = urls.suite(test["suite"]) if test["op"] is None else urls.op(test["op"])
        return f"{page}#{urls.anchor(test)}"

    def finding_label(self, finding: Finding) -> str:
        return label(finding)

    def finding_error(self, finding: Finding) -> str:
        return unquoted_error(finding)

    def finding_links(self, finding: Finding, index: int = -1) -> list[tuple[str, str]]:
        """Labels and addresses of the pages that a finding of the run at `index` is about."""
        run, links = self.board.runs[index], []
        # The address names even the latest run, as tomorrow's findings have the same numbers.
        has_tests = finding.packed_keys and finding in run.findings
        own = (
            {"run": run.info.id, "finding": str(run.findings.index(finding) + 1)}
            if has_tests
            else {}
        )
        if own:
            links.append(("The tests", urls.explorer(**own)))
        elif finding.problems and self.missing.height:
            url = self.explorer_url(index, status="missing", backend=finding.backend)
            links.append(("Missing tests", url))
        if own and finding.example and run is not self.board.runs[-1]:
            links.append(("The error", urls.explorer(**own, open="first")))
        elif finding.cause and finding.cause != NO_MESSAGE.id:
            links.append(("The error", self.cause_url(finding.cause)))
        elif not finding.cause and (name := self.family_name(finding.family)):
            links.append(("The errors", urls.cause(name)))
        if finding.first_test and (self.board.timeline["name"] == finding.first_test).any():
            url = self.explorer_url(index, q=finding.first_test, backend=finding.backend)
            links.append(("First test", url))
        if finding.op in self.ops:
            links.append((finding.op, urls.op(finding.op)))
        if finding.dtype in self.dtypes:
            links.append((finding.dtype, urls.dtype(finding.dtype)))
        if finding.backend in self.backends and len(self.backends) > 1:
            links.append((self.backend_title(finding.backend), urls.backend(finding.backend)))
        return links + [(f"Owner: {name}", urls.owner(name)) for name in finding.owners[:3]]
