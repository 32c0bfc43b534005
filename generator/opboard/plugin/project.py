"""A project's settings and history, analysed again only when they change."""

from dataclasses import dataclass, field
from pathlib import Path

from opboard.history import History, layout
from opboard.load.known.file import load_known, today
from opboard.render.site.build.sources import Records, make_records
from opboard.render.site.site import load_site
from opboard.settings import Settings, load_settings
from opboard.watched import Watched, watching


@dataclass
class Project:
    """The project that `mkdocs serve` follows. Its paths start at the folder of mkdocs.yml."""

    folder: Path
    history: str
    config_file: str
    _loaded: tuple[object, Watched, Records] | None = field(default=None, init=False, compare=False)

    def load(self) -> tuple[Settings, Records]:
        settings = self._settings()
        runs = History(self._location()).runs()
        inputs = (settings, load_known(settings), runs, today())
        if not (self._loaded and self._loaded[0] == inputs and self._loaded[1].is_unchanged()):
            with watching() as files:  # such as CODEOWNERS and issue links
                History(self._location()).watch()
                site = load_site(self._location(), settings) if runs else None
            self._loaded = inputs, files, make_records(site)
        return settings, self._loaded[2]

    def watched(self) -> list[Path]:
        """What to watch besides the content. Not the history's cache, which a build writes."""
        settings = self._settings()
        paths = [
            self.folder / self.config_file,
            Path(settings.templates),
            Path(settings.known_failures),
        ]
        if "://" not in self.history:
            runs = self.folder / self.history / layout.RUNS
            runs.mkdir(parents=True, exist_ok=True)  # so that the first run is noticed
            paths.append(runs)
        return [path for path in paths if path.exists()]

    def _location(self) -> str:
        return self.history if "://" in self.history else str(self.folder / self.history)

    def _settings(self) -> Settings:
        path = self.folder / self.config_file
        if path.exists():
            return load_settings(path)
        return Settings(
            templates=str(self.folder / Settings().templates),
            known_failures=str(self.folder / Settings().known_failures),
        )
