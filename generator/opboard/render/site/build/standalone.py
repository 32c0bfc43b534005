"""Write a MkDocs project that needs no opboard to build."""

from pathlib import Path
from typing import Any

import yaml
from mkdocs.config.defaults import MkDocsConfig

from opboard.progress import Progress, silent
from opboard.render.site.build.content import content_files
from opboard.render.site.build.mkdocs_file import (
    as_written,
    load_mkdocs_config,
    name_site,
    published,
)
from opboard.render.site.build.output import replacing
from opboard.render.site.build.sources import (
    MARKDOWN_EXTENSIONS,
    make_records,
    make_sources,
    write_files,
)
from opboard.render.site.build.templates import static_files
from opboard.render.site.site import Site

# What the project's own mkdocs.yml hands on. Its plugins and hooks stay behind.
_CARRIED = (
    *("site_description", "site_author", "copyright", "repo_url", "repo_name"),
    *("extra_css", "extra_javascript"),
)


def write_project(site: Site, out: Path, progress: Progress = silent) -> list[str]:
    """Returns warnings about the project's own mkdocs.yml."""
    overrides = Path(site.settings.templates)
    with (
        replacing(out, inputs=(Path(site.settings.content), overrides)) as folder,
        load_mkdocs_config(site.settings, folder) as (mkdocs_config, warnings),
    ):
        name_site(mkdocs_config, site.settings)
        own = published(mkdocs_config)
        sources = make_sources(make_records(site), own, overrides, progress)
        merged = sources.content.merged
        unmerged = {name: path for name, path in own.items() if name not in merged}
        write_files(folder / "docs", {**unmerged, **sources.files(), **sources.pages})
        write_files(folder, static_files("theme", overrides))
        if mkdocs_config.theme.custom_dir:
            write_files(folder / "theme", content_files(Path(mkdocs_config.theme.custom_dir)))
        write_files(
            folder, {"mkdocs.yml": _mkdocs_file(mkdocs_config, sources.nav(mkdocs_config.nav))}
        )
        if left := [*mkdocs_config.plugins.keys() - {"opboard"}]:
            warnings.append(f"mkdocs.yml: not carried over: {', '.join(sorted(left))}.")
    return warnings


def _mkdocs_file(mkdocs_config: MkDocsConfig, nav: list[Any]) -> str:
    written = as_written(mkdocs_config)
    names = dict.fromkeys([*MARKDOWN_EXTENSIONS, *mkdocs_config.markdown_extensions])
    options = mkdocs_config.mdx_configs
    document = {
        "site_name": mkdocs_config.site_name,
        **({"site_url": mkdocs_config.site_url} if mkdocs_config.site_url else {}),
        **{key: written[key] for key in _CARRIED if key in written},
        "use_directory_urls": False,
        "theme": written["theme"] | {"name": "material", "custom_dir": "theme"},
        "plugins": [],
        "markdown_extensions": [{n: options[n]} if options.get(n) else n for n in names],
        "not_in_nav": "*",
        "nav": nav,
    }
    return yaml.dump(document, sort_keys=False, allow_unicode=True)
