"""Our pages inside a project's own Material site."""

import shutil
from pathlib import Path

from mkdocs.commands.build import build
from mkdocs.config import load_config
from playwright.sync_api import expect

from support import sites
from support.browsing import tally
from support.reports import write

KEPT = Path(__file__).parents[1] / "released" / "0.1.0"
MKDOCS = b"""
site_name: Acme
theme: {name: material, font: false, palette: {scheme: slate}}
plugins: [search, {opboard: {section: status}}]
"""


def test_the_section_works_in_the_colours_and_search_of_its_site(tmp_path, open_site):
    write(tmp_path, {"mkdocs.yml": MKDOCS, "docs/index.md": b"# Welcome"})
    shutil.copytree(KEPT / "history", tmp_path / "history")
    build(load_config(str(tmp_path / "mkdocs.yml"), strict=True))
    with sites.served(tmp_path / "site") as url:
        page = open_site(url, "status/explorer.html?op=sin&status=failing")
        assert tally(page).startswith("2 ")
        colours = "part => getComputedStyle(part).backgroundColor"
        assert page.locator(".tests").evaluate(colours) == page.locator("body").evaluate(colours)
        page.locator("[data-md-component=search-query]").click()
        page.keyboard.type("sin")
        page.goto(page.locator(".md-search-result__link").first.get_attribute("href"))
        expect(page.locator("#opboard h1")).to_have_text("sin")
