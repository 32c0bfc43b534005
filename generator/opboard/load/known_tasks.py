"""What `opboard known` does: add, import, prune and export entries."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import msgspec
import polars as pl

from opboard.analyse.counting import IS_FAILING
from opboard.analyse.known import Entry, mark_known, review
from opboard.analyse.known.describing import cover
from opboard.analyse.known.importing import import_entries
from opboard.analyse.known.skipping import Skips, find_skips
from opboard.analyse.known.staleness import Staleness, listed_field, split, stale_values
from opboard.analyse.model import Run
from opboard.analyse.node_ids import IS_WHOLE_SUITE
from opboard.analyse.timeline.compare import with_losses
from opboard.errors import InputError, SettingsError
from opboard.history import History
from opboard.load.board import load_board, load_timeline
from opboard.load.gate import timeline_before, today
from opboard.load.known_file import add_entries, load_known, remove_entries
from opboard.load.runs import find_runs
from opboard.progress import Progress, silent
from opboard.settings import Settings
from opboard.settings.yaml_file import read_text


@dataclass(frozen=True)
class Evidence:
    """Where to find the run that entries are held against."""

    inputs: Sequence[str]
    history_location: str
    settings: Settings
    backend: str = ""
    progress: Progress = silent

    def exists(self) -> bool:
        return bool(self.inputs or History(self.history_location).runs())

    def run(self) -> Run:
        """The inputs, else the newest stored run, with what the history shows it to have lost."""
        if not self.exists():
            raise InputError(f"Name a run, or store one in {self.history_location} first.")
        location, settings = self.history_location, self.settings
        if not self.inputs:
            return load_board(location, settings).latest
        name = self.inputs[0] if len(self.inputs) == 1 else self.inputs
        (run,) = find_runs([name], location, settings, backend=self.backend, progress=self.progress)
        timeline = timeline_before(run, location, settings)
        return run if timeline is None else with_losses(run, timeline, settings)


@dataclass(frozen=True)
class Terms:
    """What the user says of new entries. An empty field leaves each entry's own value."""

    reason: str = ""
    issue: str = ""
    expires: date | None = None
    deselected: bool = False

    def apply(self, entry: Entry) -> Entry:
        given = {key: value for key, value in vars(self).items() if value}
        try:
            return Entry(**msgspec.structs.asdict(entry) | given)
        except ValueError as error:
            raise SettingsError(f"Cannot add an entry: {error}") from None


@dataclass(frozen=True)
class Added:
    entries: list[Entry]
    tests: int
    passed_over: int  # fallout, and suites that failed to load


def add_failures(run: Run, settings: Settings, terms: Terms, causes: Sequence[str] = ()) -> Added:
    """Add the failures that are not yet known: all, or those with the given causes."""
    open_ = IS_FAILING & pl.col("known").is_null()
    # These fail in place of tests that never ran, and knowing of them would not run those.
    stand_in = IS_WHOLE_SUITE if causes else IS_WHOLE_SUITE | pl.col("victim")
    if causes:
        open_ &= pl.col("cause").is_in([_cause_id(text, run) for text in causes])
    marked = mark_known(run.tests, load_known(settings), today())
    wanted, passed_over = marked.select(wanted=open_ & ~stand_in, passed_over=open_ & stand_in)
    # Once tests are deselected no run shows them, so their entry must name them.
    entries = [terms.apply(entry) for entry in cover(run, wanted, by_name=terms.deselected)]
    if entries:
        add_entries(settings, entries)
    return Added(entries, int(wanted.sum()), int(passed_over.sum()))


def import_list(source: str, settings: Settings, terms: Terms, backend: str = "") -> list[Entry]:
    """Add what a skip list holds and the file does not."""
    name = "the standard input" if source == "-" else Path(source).name
    found = import_entries(read_text(None if source == "-" else Path(source)), name)
    if not found:
        raise InputError(f"{name} lists no test.")
    if backend:
        found = [msgspec.structs.replace(entry, backend=(backend,)) for entry in found]
    listed = {key for entry in load_known(settings) for key in _listed(entry).values()}
    entries = []
    for entry in found:
        new = tuple(value for value, key in _listed(entry).items() if key not in listed)
        if new:
            entries.append(
                terms.apply(msgspec.structs.replace(entry, **{listed_field(entry): new}))
            )
    if entries:
        add_entries(settings, entries)
    return entries


def prune(
    run: Run, settings: Settings, *, dry_run: bool = False
) -> list[tuple[Entry, Staleness | dict[str, Staleness]]]:
    """Remove what is stale. Each entry comes with why it, or some of its values, went."""
    entries = load_known(settings)
    standings = review(entries, run, today())
    values = stale_values(entries, run, today())
    whole, parts = {}, {}
    for index, (standing, stale) in enumerate(zip(standings, values, strict=True)):
        if stale and len(stale) == len(split(standing.entry)):
            whole[index] = standing.stale or next(iter(stale.values()))
        elif stale:
            parts[index] = stale
    if (whole or parts) and not dry_run:
        remove_entries(settings, whole, parts)
    return [(entries[index], why) for index, why in sorted((whole | parts).items())]


def skips_for(evidence: Evidence, backend: str) -> Skips:
    """The history remembers the tests that an earlier list has already taken out of the runs."""
    settings = evidence.settings
    entries = [entry for entry in load_known(settings) if not entry.is_expired(today())]
    seen = [evidence.run().tests] if evidence.exists() else []
    timeline = load_timeline(evidence.history_location, settings)
    return find_skips(
        entries, seen if timeline is None else [*seen, timeline.tests], settings, backend
    )


def _cause_id(text: str, run: Run) -> str:
    """A cause by its id, or by words of its title that no other cause has."""
    wanted = text.strip().lower()
    found = [id_ for id_ in run.causes if id_ == wanted] or [
        id_ for id_, cause in run.causes.items() if wanted in cause.title.lower()
    ]
    if len(found) != 1:
        choices = "".join(
            f"\n  {id_}  {run.causes[id_].title[:100]!r}"
            for id_ in (found or list(run.causes))[:20]
        )
        raise SettingsError(f"{text!r} fits {len(found) or 'none'} of the run's causes.{choices}")
    return found[0]


def _listed(entry: Entry) -> dict[str, object]:
    return {value: tuple(item.matchers().items()) for value, item in split(entry).items()}
