"""The MkDocs plugin."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

import jinja2
from mkdocs.config import base, config_options
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.plugins import BasePlugin, event_priority, get_plugin_logger
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.theme import Theme

from opboard.errors import OpboardError
from opboard.plugin.project import Project
from opboard.plugin.quick_page import Outline, QuickPage
from opboard.progress import Progress, silent
from opboard.render.site.build.mkdocs_file import name_site, published, without_effect
from opboard.render.site.build.output import claim, files_in
from opboard.render.site.build.sources import (
    MARKDOWN_EXTENSIONS,
    Records,
    Sources,
    make_sources,
    write_files,
)
from opboard.render.site.build.templates import BUILT_IN
from opboard.settings import Settings

if TYPE_CHECKING:
    from mkdocs.livereload import LiveReloadServer

log = get_plugin_logger("opboard")


class Options(base.Config):  # type: ignore[no-untyped-call]
    history = config_options.Type(str, default="history")
    config = config_options.Type(str, default="opboard.yml")


class OpboardPlugin(BasePlugin[Options]):  # type: ignore[no-untyped-call]
    _sources: Sources
    _material: list[str]

    def __init__(self) -> None:
        # `opboard build` sets these two, in place of the options.
        self.given: tuple[Settings, Records] | None = None
        self.progress: Progress = silent
        self._project: Project | None = None
        self._dirty = False

    def on_startup(self, *, command: Literal["build", "gh-deploy", "serve"], dirty: bool) -> None:  # noqa: ARG002
        """Having this event keeps the plugin, and what it has loaded, between rebuilds."""
        self._dirty = dirty

    @event_priority(-100)  # other plugins may still need Material's folder
    def on_config(self, config: MkDocsConfig) -> MkDocsConfig:
        if self._project is None:
            folder = Path(config.config_file_path).parent
            self._project = Project(folder, self.config.history, self.config.config)
        try:
            settings, records = self.given or self._project.load()
            self._sources = make_sources(
                records, published(config), Path(settings.templates), self.progress
            )
        except OpboardError as error:
            raise PluginError(str(error)) from error
        if notice := without_effect(config):
            log.info(notice)  # a warning would fail --strict over a matter of looks
        name_site(config, settings)
        config.use_directory_urls = False  # so that the site also works from disk
        config.nav = self._sources.nav(config.nav)
        config.markdown_extensions += [
            name for name in MARKDOWN_EXTENSIONS if name not in config.markdown_extensions
        ]
        self._set_theme(config, Path(settings.templates))
        return config

    def _set_theme(self, config: MkDocsConfig, overrides: Path) -> None:
        if config.theme.name != "material":
            config.theme = Theme("material", custom_dir=config.theme.custom_dir)
        own = 1 if config.theme.custom_dir else 0
        # MkDocs would list Material's 14,000 icons and copy scripts that no page loads.
        self._material = config.theme.dirs[own:]
        config.theme.dirs[own:] = [str(overrides / "theme"), str(BUILT_IN / "theme")]

    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> Files:
        for path in (*self._sources.content.merged, *self._sources.pages):
            if file := files.get_file_from_path(path):
                files.remove(file)
        for text in self._sources.content.pages:
            file = files.get_file_from_path(text.path)
            if file and file.inclusion is InclusionLevel.INCLUDED:
                file.inclusion = InclusionLevel.NOT_IN_NAV
        outlines: dict[str, Outline] = {}
        for path, markdown in self._sources.pages.items():
            file = File.generated(
                config, path, content=markdown, inclusion=InclusionLevel.NOT_IN_NAV
            )
            QuickPage(self._sources.tabs.get(path), file, config, outlines)
            files.append(file)
        return files

    def on_env(
        self, env: jinja2.Environment, /, *, config: MkDocsConfig, **_: object
    ) -> jinja2.Environment:
        env.loader = jinja2.FileSystemLoader(config.theme.dirs + self._material)
        return env

    @event_priority(-100)  # so that our search index is the one that stays
    def on_post_build(self, *, config: MkDocsConfig) -> None:
        folder = Path(config.site_dir)
        write_files(folder, self._sources.files())
        if not self._dirty:  # so MkDocs began by removing all but hidden files
            claim(folder, (name for name in files_in(folder) if not name.startswith(".")))

    def on_serve(self, server: "LiveReloadServer", /, **_: object) -> "LiveReloadServer":
        for path in self._project.watched() if self._project else ():
            server.watch(str(path))
        return server
