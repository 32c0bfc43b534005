"""Our pages as one section of a project's own site, with its theme, navigation and search."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from html import escape
from pathlib import Path

import jinja2
from mkdocs.structure.nav import Navigation, Section
from mkdocs.structure.toc import AnchorLink, TableOfContents

from opboard.plugin.quick_page import QuickPage
from opboard.render.site.build.sources import FileContent
from opboard.render.site.build.templates import BUILT_IN, static_files
from opboard.render.site.page import Page

_STYLES = "assets/section.css"
_SCRIPT = "assets/section.js"
_FRAME_ONLY = ("search/", "assets/theme/")
_TEMPLATE_NAME = "opboard-section.html"
_TEMPLATE = (
    '{% extends "main.html" %}{% block site_nav %}{{ opboard_site_nav(page, super) }}{% endblock %}'
)
_MATERIAL_REM = 1.25  # of ours


def framed(page: Page, html: str) -> str:
    """The page's HTML with the styles and scripts that the project's theme does not load."""
    return (
        f'<link rel="stylesheet" href="{page.root}{_STYLES}">\n'
        f'<div id="opboard" data-root="{page.root}">'
        f'<div class="md-typeset">\n{html}\n</div></div>\n'
        f'<script src="{page.root}{_SCRIPT}"></script>\n'
    )


def share_navigation(env: jinja2.Environment, nav: Navigation, pages: Sequence[QuickPage]) -> None:
    """Have the theme draw its navigation once for each folder of ours, and not for each page."""
    drawn: dict[str, list[str]] = defaultdict(list)

    def site_nav(page: QuickPage, draw: Callable[[], str]) -> str:
        earlier = drawn[page.record.url.rpartition("/")[0]]
        # A theme may say something about the page there, so two pages must agree first.
        if len(earlier) < 2:
            earlier.append(draw())
            return earlier[-1]
        return earlier[0] if earlier[0] == earlier[1] else draw()

    listed = {page.url for page in nav.pages}
    for page in pages:
        if not (page.record.tab or page.url in listed or "template" in page.meta):
            page.meta["template"] = _TEMPLATE_NAME
            # The contents are hidden, but their first entry is where "Skip to content" leads.
            page.toc = TableOfContents([AnchorLink("", "opboard", 1)])
    ours = jinja2.DictLoader({_TEMPLATE_NAME: _TEMPLATE})
    env.loader = jinja2.ChoiceLoader([*filter(None, [env.loader]), ours])
    env.globals["opboard_site_nav"] = site_nav


def searched(page: Page) -> str:
    """What the project's search indexes of a page: its names, and none of its tables."""
    return f"<p>{escape(' '.join((page.kind or page.title, *page.aliases)))}</p>"


def add_to_nav(nav: Navigation, title: str, pages: Sequence[QuickPage]) -> None:
    """Put our tabs where the project lists our front page, else last.

    A project that lists other tabs too has made its own choice, which stays.
    """
    front, *others = tabs = [page for page in pages if page.record.tab]
    if any(tab in nav.pages for tab in others):
        return
    section = front.parent
    if not section or len(section.children) > 1:
        siblings = front.parent.children if front.parent else nav.items
        section = Section(title, [])
        section.parent = front.parent
        if front in siblings:
            siblings[siblings.index(front)] = section
        else:
            siblings.append(section)
    section.children = list(tabs)
    for page in pages:  # so that the section is open on every page
        page.parent = section


def files(published: Mapping[str, FileContent], overrides: Path) -> dict[str, FileContent]:
    """A whole site's data and scripts, less its frame, with styles confined to the section."""
    assets, own = static_files("assets", overrides), static_files("section", overrides)
    sheets = re.findall(r"assets/\S+\.css", _text(BUILT_IN / "theme/main.html"))
    styles = _confined("\n".join(_text(assets[name]) for name in sheets))
    return {name: file for name, file in published.items() if not name.startswith(_FRAME_ONLY)} | {
        _STYLES: styles + _text(own["section/colours.css"]),
        _SCRIPT: _text(own["section/start.js"]) + _text(assets["assets/js/main.js"]),
    }


def _confined(styles: str) -> str:
    """The rules nested in `#opboard`, where they outrank Material's and touch nothing else."""
    styles = re.sub(r"@import .*", "", styles).replace(":root", "&")
    styles = re.sub(r"([\d.]+)rem\b", lambda size: f"{float(size[1]) / _MATERIAL_REM:g}rem", styles)
    return f"#opboard {{\n{styles}\n}}\n"


def _text(path: Path) -> str:
    return path.read_text("utf-8-sig")
