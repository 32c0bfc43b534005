"""The MkDocs plugin."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

import jinja2
from mkdocs.config import base, config_options
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.plugins import BasePlugin, CombinedEvent, event_priority, get_plugin_logger
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page
from mkdocs.theme import Theme
from mkdocs.utils.templates import TemplateContext

from opboard.errors import OpboardError
from opboard.plugin import section
from opboard.plugin.project import Project
from opboard.plugin.quick_page import Outline, QuickPage
from opboard.progress import Progress, silent
from opboard.render.site.build.mkdocs_file import name_site, published, section_of, without_effect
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
    section = config_options.Type(str, default="")


class OpboardPlugin(BasePlugin[Options]):  # type: ignore[no-untyped-call]
    _sources: Sources
    _settings: Settings
    _section: str  # the folder of our pages within the project's own site, or nothing
    _material: list[str]
    _pages: list[QuickPage]
    _nav: Navigation

    def __init__(self) -> None:
        # `opboard build` sets these two, in place of the options.
        self.given: tuple[Settings, Records] | None = None
        self.progress: Progress = silent
        self._project: Project | None = None
        self._dirty = False
        self._html = ""

    def on_startup(self, *, command: Literal["build", "gh-deploy", "serve"], dirty: bool) -> None:  # noqa: ARG002
        """Having this event keeps the plugin, and what it has loaded, between rebuilds."""
        self._dirty = dirty

    @event_priority(-100)  # other plugins may still need Material's folder
    def on_config(self, config: MkDocsConfig) -> MkDocsConfig:
        folder = Path(config.config_file_path).parent
        project = Project(folder, self.config.history, self.config.config)
        if not self._project or self._project != project:
            self._project = project
        # MkDocs keeps this plugin for the process's next build, which must not inherit it.
        given, self.given = self.given, None
        try:
            self._section = section_of(config)
            self._settings, records = given or self._project.load()
            self._sources = make_sources(
                records, published(config), Path(self._settings.templates), self.progress
            )
        except OpboardError as error:
            raise PluginError(str(error)) from error
        config.markdown_extensions += [
            name for name in MARKDOWN_EXTENSIONS if name not in config.markdown_extensions
        ]
        if not self._section:
            self._take_whole_site(config)
        return config

    def _take_whole_site(self, config: MkDocsConfig) -> None:
        if notice := without_effect(config):
            log.info(notice)  # a warning would fail --strict over a matter of looks
        name_site(config, self._settings)
        config.use_directory_urls = False  # so that the site also works from disk
        config.nav = self._sources.nav(config.nav)
        if config.theme.name != "material":
            config.theme = Theme("material", custom_dir=config.theme.custom_dir)
        own = 1 if config.theme.custom_dir else 0
        # MkDocs would list Material's 14,000 icons and copy scripts that no page loads.
        self._material = config.theme.dirs[own:]
        config.theme.dirs[own:] = [
            str(Path(self._settings.templates, "theme")),
            str(BUILT_IN / "theme"),
        ]

    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> Files:
        sources = self._sources
        for path in (*sources.content.merged, *sources.pages):
            if file := files.get_file_from_path(self._section + path):
                files.remove(file)
        own: dict[str, str] = {}  # the project's files, by address
        if self._section:
            own = {file.dest_uri: file.src_uri for file in files}
        else:
            for text in sources.content.pages:
                file = files.get_file_from_path(text.path)
                if file and file.inclusion is InclusionLevel.INCLUDED:
                    file.inclusion = InclusionLevel.NOT_IN_NAV
        outlines: dict[str, Outline] = {}
        self._pages = []
        for record in sources.records:
            file = File.generated(
                config,
                self._section + record.path,
                content=sources.pages[record.path],
                inclusion=InclusionLevel.NOT_IN_NAV,
            )
            file.use_directory_urls = False  # an address is the same in every kind of site
            if file.dest_uri in own:
                raise PluginError(
                    f"{own[file.dest_uri]} has an address in the section. Rename either."
                )
            self._pages.append(QuickPage(record, file, config, outlines))
            files.append(file)
        return files

    @event_priority(-100)  # after the plugins that write the navigation
    def on_nav(self, nav: Navigation, /, **_: object) -> Navigation:
        if self._section:
            section.add_to_nav(nav, self._settings.title, self._pages)
        self._nav = nav
        return nav

    def on_env(
        self, env: jinja2.Environment, /, *, config: MkDocsConfig, **_: object
    ) -> jinja2.Environment:
        if self._section:
            section.share_navigation(env, self._nav, self._pages)
        else:
            env.loader = jinja2.FileSystemLoader(config.theme.dirs + self._material)
        return env

    @event_priority(100)
    def _hide_tables(self, _context: TemplateContext, /, *, page: Page, **_: object) -> None:
        """A search plugin reads the page between this event and the next."""
        if isinstance(page, QuickPage):
            self._html, page.content = page.content or "", section.searched(page.record)

    @event_priority(-100)
    def _show_tables(self, _context: TemplateContext, /, *, page: Page, **_: object) -> None:
        if isinstance(page, QuickPage):
            page.content = section.framed(page.record, self._html) if self._section else self._html

    on_page_context = CombinedEvent(_hide_tables, _show_tables)

    @event_priority(-100)  # so that our search index is the one that stays
    def on_post_build(self, *, config: MkDocsConfig) -> None:
        folder, files = Path(config.site_dir), self._sources.files()
        if self._section:
            files = section.files(files, Path(self._settings.templates))
        write_files(folder / self._section, files)
        if not self._dirty:  # so MkDocs began by removing all but hidden files
            claim(folder, (name for name in files_in(folder) if not name.startswith(".")))

    def on_serve(self, server: "LiveReloadServer", /, **_: object) -> "LiveReloadServer":
        for path in self._project.watched() if self._project else ():
            server.watch(str(path))
        return server
