"""Run MkDocs for `opboard build`, and swap the result in for the previous site."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mkdocs.commands.build import build

from opboard.errors import ConfigError
from opboard.plugin.plugin import OpboardPlugin
from opboard.progress import Progress, silent
from opboard.render.site.build.background import in_background
from opboard.render.site.build.mkdocs_file import mkdocs_settings
from opboard.render.site.build.output import replacing
from opboard.render.site.build.sources import make_records
from opboard.render.site.build.templates import compile_ahead
from opboard.render.site.site import Site
from opboard.settings import Config


@contextmanager
def warming_up(config: Config) -> Iterator[None]:
    """Compile templates for `build_site` while the caller waits for polars."""
    compiling = in_background(lambda: compile_ahead(Path(config.templates)))
    yield
    compiling.result()


def build_site(site: Site, out: Path, progress: Progress = silent) -> list[str]:
    """Returns MkDocs's warnings, such as a broken link in a hand-written page."""
    inputs = (Path(site.config.content), Path(site.config.templates))
    with (
        replacing(out, inputs) as folder,
        mkdocs_settings(site.config, folder) as (settings, warnings),
    ):
        plugin = settings.plugins.get("opboard")
        if not isinstance(plugin, OpboardPlugin):
            raise ConfigError("mkdocs.yml does not list opboard under plugins.")
        plugin.given = site.config, make_records(site)
        plugin.progress = progress
        settings.plugins.on_startup(command="build", dirty=False)
        try:
            build(settings)
        finally:
            settings.plugins.on_shutdown()
    return warnings
