"""Build a site from stored runs, and read its pages as a visitor would."""

import re
from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit

from opboard.plugin.build import build_site
from opboard.render.site.site import load_site
from opboard.settings import Settings


def build(folder, config=None):
    """From `folder`/history into `folder`/site. The working folder has no mkdocs.yml."""
    assert (
        build_site(load_site(str(folder / "history"), config or Settings()), folder / "site") == []
    )
    return folder / "site"


def snapshot(folder):
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


class Html(HTMLParser):
    """A page's title, text, links, ids, tags, and tables by their label."""

    def __init__(self, path):
        super().__init__()
        self.links, self.ids, self.tags, self.tables = [], set(), set(), {}
        self._pieces, self._rows, self._in_cell = [], None, False
        self.feed(path.read_text("utf-8"))
        self.raw_text = "".join(self._pieces)
        self.text = " ".join(self.raw_text.split())
        self.title = self.raw_text.strip().partition(" · ")[0]

    def handle_starttag(self, tag, attrs):
        attributes = dict(attrs)
        self.tags.add(tag)
        self.ids.add(attributes.get("id"))
        self.links += [attributes[name] for name in ("href", "src") if name in attributes]
        if attributes.get("role") == "region":
            self._rows = self.tables[attributes["aria-label"]] = []
        elif tag == "tr" and self._rows is not None:
            self._rows.append([])
        elif tag in {"th", "td"} and self._rows:
            self._rows[-1].append("")
            self._in_cell = True
        elif tag in {"dt", "dd"}:
            self._pieces.append(" ")

    def handle_endtag(self, tag):
        if tag in {"th", "td"} and self._in_cell:
            self._rows[-1][-1] = re.sub(r"\s+", " ", self._rows[-1][-1]).strip()
            self._in_cell = False
        elif tag == "table":
            self._rows = None

    def handle_data(self, data):
        self._pieces.append(data)
        if self._in_cell:
            self._rows[-1][-1] += data

    def rows(self, label):
        """Each row by its first cell, as cells by heading."""
        headings, *rows = self.tables[label]
        return {row[0]: dict(zip(headings, row, strict=False)) for row in rows}


def broken_links(site):
    pages = {path: Html(path) for path in site.resolve().rglob("*.html")}
    broken = []
    for path, page in pages.items():
        for link in set(page.links):
            url = urlsplit(link)
            target = (path.parent / unquote(url.path)).resolve() if url.path else path
            if url.scheme in {"http", "https", "data"}:
                continue
            if not target.is_file() or (url.fragment and url.fragment not in pages[target].ids):
                broken.append((path.name, link))
    return broken
