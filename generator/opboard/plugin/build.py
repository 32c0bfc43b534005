"""Run MkDocs for `opboard build`, and swap the result in for the previous site."""

from pathlib import Path

from mkdocs.commands.build import build

from opboard.errors import SettingsError
from opboard.plugin.plugin import OpboardPlugin
from opboard.progress import Progress, silent
from opboard.render.site.build.mkdocs_file import load_mkdocs_config
from opboard.render.site.build.output import replacing
from opboard.render.site.build.sources import make_records
from opboard.render.site.site import Site
from opboard.settings import Settings


def build_site(site: Site, out: Path, progress: Progress = silent) -> list[str]:
    """Build the site, and return MkDocs's warnings, such as a broken link in a user's page."""
    return _build(site, site.settings, out, progress)


def build_empty_site(settings: Settings, out: Path) -> list[str]:
    """As `build_site`, for a history with no runs."""
    return _build(None, settings, out, silent)


def _build(site: Site | None, settings: Settings, out: Path, progress: Progress) -> list[str]:
    inputs = (Path(settings.content), Path(settings.templates))
    with (
        replacing(out, inputs) as folder,
        load_mkdocs_config(settings, folder) as (mkdocs_config, warnings),
    ):
        plugin = mkdocs_config.plugins.get("opboard")
        if not isinstance(plugin, OpboardPlugin):
            raise SettingsError("mkdocs.yml does not list opboard under plugins.")
        plugin.given = settings, make_records(site)
        plugin.progress = progress
        mkdocs_config.plugins.on_startup(command="build", dirty=False)
        try:
            build(mkdocs_config)
        finally:
            mkdocs_config.plugins.on_shutdown()
    return warnings
