"""The two steps of `opboard build`. Each imports what it needs only once it has to run."""

from pathlib import Path

from opboard.cli.output import progress
from opboard.cli.unchanged import Outcome
from opboard.records import Origin, RunInfo
from opboard.watched import cannot_watch, watch_below


def store(
    history_location: str,
    settings_file: Path | None,
    inputs: tuple[str, ...],
    run: RunInfo,
    origin: Origin,
) -> Outcome:
    from opboard.read.files.walk import STDIN
    from opboard.read.parsing import Parsing

    if STDIN in inputs:
        cannot_watch()
    for given in inputs:
        watch_below(Path(given))
    parsing = Parsing(inputs)

    from opboard.history import History
    from opboard.history.ingest import ingest, ingested_again
    from opboard.render.terminal.history import describe_ingest
    from opboard.settings import load_settings

    settings = load_settings(settings_file)
    stored = ingest(parsing, history_location, settings, run=run, origin=origin, progress=progress)
    History(history_location).watch()
    again = ingested_again(stored, history_location, run)
    return Outcome(stored.info.id, describe_ingest(stored), text_if_repeated=describe_ingest(again))


def build_from_history(
    history_location: str, settings_file: Path | None, out: Path, *, allow_empty: bool
) -> Outcome:
    from opboard.history import History
    from opboard.plugin.build import build_empty_site, build_site
    from opboard.render.site.site import load_site
    from opboard.render.text.lines import printable
    from opboard.settings import load_settings

    settings, history = load_settings(settings_file), History(history_location)
    history.watch()
    front = out / "index.html"
    if allow_empty and not history.runs():
        warnings = build_empty_site(settings, out)
        return Outcome("", f"No runs are stored yet, and {front} says so.", warnings)
    site = load_site(history_location, settings, progress)
    warnings = build_site(site, out, progress)
    text = f"{printable(site.verdict)}\nBuilt the site. Open {front}"
    return Outcome(site.run.info.id, text, warnings)
