"""What `opboard known` does: add, import, prune and export entries, and update a list of ids."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path

import msgspec

from opboard.analyse.known import Entry, EntryState, review
from opboard.analyse.known.adding import Added, find_additions, held_against
from opboard.analyse.known.staleness import Staleness, listed_field, split, stale_values
from opboard.analyse.model import Run
from opboard.analyse.skiplists.exporting import Skips, find_skips, last_results
from opboard.analyse.skiplists.importing import import_entries
from opboard.analyse.skiplists.updating import Update, plan_update
from opboard.analyse.timeline.compare import with_losses
from opboard.analyse.timeline.record import Timeline, blank
from opboard.errors import InputError, SettingsError
from opboard.history import History
from opboard.load.board import load_board
from opboard.load.gate import timeline_before
from opboard.load.known.file import add_entries, load_known, remove_entries, today
from opboard.load.known.id_file import IdFile
from opboard.load.runs import find_run
from opboard.load.stored.followed import Followed
from opboard.progress import Progress, silent
from opboard.read.parsing import name_or_inputs
from opboard.settings import Settings
from opboard.settings.yaml_file import read_text


@dataclass(frozen=True)
class ChosenRun:
    """The run that a command was given, or else the newest stored one."""

    inputs: Sequence[str]
    history_location: str
    settings: Settings
    backend: str = ""
    progress: Progress = silent

    def exists(self) -> bool:
        return bool(self.inputs or History(self.history_location).runs())

    @cached_property
    def run(self) -> Run:
        """The run, with what the history shows it to have lost."""
        if self.inputs and self.timeline:
            return with_losses(self._as_read, self.timeline, self.settings)
        return self._as_read

    @cached_property
    def timeline(self) -> Timeline | None:
        """The runs before it."""
        return timeline_before(self._as_read, self.history_location, self.settings)

    @cached_property
    def _as_read(self) -> Run:
        location, settings = self.history_location, self.settings
        if not self.exists():
            raise InputError(f"Name a run, or store one in {location} first.")
        if not self.inputs:
            return load_board(location, settings).latest
        name = name_or_inputs(self.inputs)
        return find_run(name, location, settings, backend=self.backend, progress=self.progress)


@dataclass(frozen=True)
class EntryOptions:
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


def add_failures(chosen: ChosenRun, options: EntryOptions, causes: Sequence[str] = ()) -> Added:
    """Add the failures that are not yet known: all, or those with the given causes."""
    run = chosen.run
    failed_tries = (chosen.timeline or blank(run)).failed_tries
    found = find_additions(
        held_against(run, failed_tries, load_known(chosen.settings), today()),
        causes=[_cause_id(text, run) for text in causes],
        by_name=options.deselected,  # no later run will show their ops and dtypes
    )
    entries = list(map(options.apply, found.entries))
    if entries:
        add_entries(chosen.settings, entries)
    return Added(entries, found.tests, found.passed_over)


def entry_states(chosen: ChosenRun) -> tuple[EntryState, ...]:
    entries = load_known(chosen.settings)
    if not chosen.exists():
        return review(entries, None, today())
    return review(entries, chosen.run, today(), chosen.timeline.tests if chosen.timeline else None)


def import_list(
    source: str, settings: Settings, options: EntryOptions, backend: str = ""
) -> list[Entry]:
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
                options.apply(msgspec.structs.replace(entry, **{listed_field(entry): new}))
            )
    if entries:
        add_entries(settings, entries)
    return entries


def prune(
    chosen: ChosenRun, *, dry_run: bool = False
) -> list[tuple[Entry, Staleness | dict[str, Staleness]]]:
    """Remove what is stale. Each entry comes with why it, or some of its values, went."""
    past = chosen.timeline.tests if chosen.timeline else None
    states = entry_states(chosen)
    entries = [state.entry for state in states]
    values = stale_values(entries, chosen.run, today(), past)
    whole, parts = {}, {}
    for index, (state, stale) in enumerate(zip(states, values, strict=True)):
        if stale and len(stale) == len(split(state.entry)):
            whole[index] = state.stale or next(iter(stale.values()))
        elif stale:
            parts[index] = stale
    if (whole or parts) and not dry_run:
        remove_entries(chosen.settings, whole, parts)
    return [(entries[index], why) for index, why in sorted((whole | parts).items())]


def skips_for(chosen: ChosenRun, backend: str) -> Skips:
    """What a skip list must hold. The history has the tests that an earlier list took out."""
    settings = chosen.settings
    entries = [entry for entry in load_known(settings) if not entry.is_expired(today())]
    seen = [chosen.run.tests] if chosen.exists() else []
    followed = Followed(History(chosen.history_location), settings)
    if followed.lead:
        rollup = followed.replay(followed.lead.runs).rollup
        seen.append(last_results(rollup.timeline, rollup.causes))
    return find_skips(entries, seen, settings, backend)


def update_for(file: IdFile, chosen: ChosenRun, backend: str, *, deselected: bool) -> Update:
    """What a file of ids must gain and lose. One that is named for xfails deselects nothing."""
    deselects = deselected or (False if "xfail" in file.path.name.lower() else None)
    return plan_update(file.ids, chosen.run, chosen.timeline, backend, deselects=deselects)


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
