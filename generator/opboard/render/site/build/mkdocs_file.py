"""The project's own mkdocs.yml: whether it has one, and what the site takes from it."""

import io
import json
import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from logging.handlers import BufferingHandler
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml
from mkdocs.config import load_config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import MkDocsException
from mkdocs.utils.yaml import get_yaml_loader, yaml_load

from opboard.errors import SettingsError
from opboard.render.site.build.content import content_files
from opboard.settings import Settings
from opboard.watched import cannot_watch, watch, watch_below

_THEME_SETTINGS = {"name", "custom_dir", "language", "logo", "favicon"}
# These read no file but the pages.
_SELF_CONTAINED_PLUGINS = {"opboard", "search", "material/search"}
_SELF_CONTAINED_EXTENSION = re.compile(
    r"abbr|admonition|attr_list|def_list|fenced_code|footnotes|md_in_html|tables|toc"
    r"|pymdownx\.(?!snippets|b64|emoji)\w+"
)


@contextmanager
def load_mkdocs_config(
    settings: Settings, site_dir: Path
) -> Iterator[tuple[MkDocsConfig, list[str]]]:
    """The settings to build with, and a list that has MkDocs's warnings once the block ends."""
    os.environ.setdefault("NO_MKDOCS_2_WARNING", "1")  # a banner about a version that we exclude
    handler = BufferingHandler(capacity=1_000_000)
    handler.setLevel(logging.WARNING)
    logger = logging.getLogger("mkdocs")
    logger.addHandler(handler)
    warnings: list[str] = []
    try:
        with TemporaryDirectory() as empty:
            mkdocs_config = _load(settings, site_dir, empty)
            if notice := without_effect(mkdocs_config):
                warnings.append(notice)
            yield mkdocs_config, warnings
        warnings += (record.getMessage() for record in handler.buffer)
    except MkDocsException as error:
        reasons = [record.getMessage() for record in handler.buffer] or [error.format_message()]
        raise SettingsError("\n".join(reasons)) from error
    finally:
        logger.removeHandler(handler)


def _load(settings: Settings, site_dir: Path, empty: str) -> MkDocsConfig:
    """The project's mkdocs.yml if our pages are its whole site, else settings for them alone."""
    content = Path(settings.content)
    for own in filter(Path.is_file, map(watch, (Path("mkdocs.yml"), Path("mkdocs.yaml")))):
        written = _plain_values(own)
        if (options := _plugin_options(written)) is None:
            continue
        if not options.get("section"):
            return _load_own(own, written, site_dir)
        content = Path(written.get("docs_dir", "docs"), options["section"].strip("/"))
    mkdocs_config = {
        "site_name": "opboard",
        "docs_dir": str(content.resolve()) if watch_below(content).is_dir() else empty,
        "theme": "material",
        "plugins": ["opboard"],
    }
    text = io.StringIO(json.dumps(mkdocs_config, ensure_ascii=False))
    return load_config(text, site_name=settings.title, site_dir=str(site_dir))


def _load_own(file: Path, written: dict[str, Any], site_dir: Path) -> MkDocsConfig:
    mkdocs_config = load_config(str(file.resolve()), site_dir=str(site_dir))
    for folder in filter(None, (mkdocs_config.docs_dir, mkdocs_config.theme.custom_dir)):
        watch_below(Path(folder))
    # Hooks, which count as plugins, and other people's code may read anything.
    if (
        mkdocs_config.plugins.keys() - _SELF_CONTAINED_PLUGINS
        or not all(map(_SELF_CONTAINED_EXTENSION.fullmatch, mkdocs_config.markdown_extensions))
        or "INHERIT" in written
        or b"!python/" in file.read_bytes()
    ):
        cannot_watch()
    return mkdocs_config


def _plain_values(file: Path) -> dict[str, Any]:
    """The file's keys with no tag followed, as the project's other plugins may not be installed."""
    try:
        written = yaml.BaseLoader(file.read_bytes()).get_single_data()
    except yaml.YAMLError as error:
        raise SettingsError(f"{file} is not valid YAML: {error}") from error
    return written if isinstance(written, dict) else {}


def _plugin_options(written: dict[str, Any]) -> dict[str, Any] | None:
    """Our plugin's options, or None if the file does not list it."""
    plugins = written.get("plugins", [])
    for plugin in plugins if isinstance(plugins, list) else [plugins]:
        if plugin == "opboard":
            return {}
        if isinstance(plugin, dict) and "opboard" in plugin:
            return plugin["opboard"] if isinstance(plugin["opboard"], dict) else {}
    return None


def section_of(mkdocs_config: MkDocsConfig) -> str:
    """The folder of our pages, such as `status/`, or nothing if they are the whole site."""
    plugin = mkdocs_config.plugins.get("opboard")
    folder = plugin.config["section"].strip("/") if plugin else ""
    if folder and not re.fullmatch(r"\w[\w.-]*(?:/\w[\w.-]*)*", folder):
        raise SettingsError(
            f"mkdocs.yml: the section must be a folder such as status, not {folder!r}."
        )
    return folder and f"{folder}/"


def name_site(mkdocs_config: MkDocsConfig, settings: Settings) -> None:
    """Settle what both mkdocs.yml and opboard.yml can say."""
    if settings.title != Settings().title:
        mkdocs_config.site_name = settings.title
    mkdocs_config.site_url = mkdocs_config.site_url or settings.site_url or None


def published(mkdocs_config: MkDocsConfig) -> dict[str, Path]:
    """The hand-written files that lie among our pages, less those that mkdocs.yml holds back."""
    hidden = list(filter(None, (mkdocs_config.exclude_docs, mkdocs_config.draft_docs)))
    section = section_of(mkdocs_config)
    return {
        name: path
        for name, path in content_files(Path(mkdocs_config.docs_dir, section)).items()
        if not any(patterns.match_file(section + name) for patterns in hidden)
    }


def as_written(mkdocs_config: MkDocsConfig) -> dict[str, Any]:
    """The file's own keys, with `theme` in its long form."""
    written: dict[str, Any] = {}
    if mkdocs_config.config_file_path:
        with Path(mkdocs_config.config_file_path).open("rb") as file:
            written = yaml_load(file, get_yaml_loader(config=mkdocs_config))
    theme = written.get("theme") or {}
    return written | {"theme": theme if isinstance(theme, dict) else {"name": theme}}


def without_effect(mkdocs_config: MkDocsConfig) -> str:
    """A sentence on the settings that the site cannot follow, if the file has any."""
    written = as_written(mkdocs_config)
    theme = written["theme"]
    keys = [f"theme.{key}" for key, value in theme.items() if value and key not in _THEME_SETTINGS]
    keys += [key for key in ("use_directory_urls", "edit_uri", "extra") if written.get(key)]
    if theme.get("name", "material") != "material":
        keys.append("theme.name")
    if not keys:
        return ""
    return (
        f"mkdocs.yml: opboard's pages do not follow {', '.join(keys)}. "
        "Change their look with extra_css or templates/."
    )
