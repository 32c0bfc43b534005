"""A generated page, converted without showing its tables to the Markdown parser."""

import re
from dataclasses import dataclass
from html import unescape

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

from opboard.plugin import quick_table
from opboard.render.site.build import escape
from opboard.render.site.build.escape import BLOCK_END, BLOCK_START
from opboard.render.site.page import Page as Record

_HOLE = "<div>opboard-block</div>"
_TITLE_HOLE = "Top"
_TITLE = re.compile(rf"(?:\s|{_HOLE})*# (.+)")


@dataclass(frozen=True)
class Outline:
    """A page's HTML around its title and blocks. Most pages of one kind share theirs."""

    html: str
    anchors: set[str]


class QuickPage(Page):
    def __init__(
        self, record: Record, file: File, config: MkDocsConfig, outlines: dict[str, Outline]
    ) -> None:
        super().__init__(escape.prose(record.tab) or None, file, config)
        self.record = record
        self._outlines = outlines
        self._blocks: list[str] = []

    def read_source(self, config: MkDocsConfig) -> None:  # noqa: ARG002
        """Other plugins get only the prose, so that none takes a test's message for a macro."""
        self.markdown, self._blocks = _take_blocks(self.file.content_string.partition("\n\n")[2])
        # The front matter is this title alone, so it needs no YAML parser.
        self.meta = {"title": escape.prose(self.record.title), "hide": ["toc"]}

    def render(self, config: MkDocsConfig, files: Files) -> None:
        prose = self.markdown or ""
        title = _TITLE.match(prose)
        if title and escape.prose(unescape(title[1])) != title[1]:
            title = None  # it has markup, so it does not read the same as HTML
        if title:
            prose = f"{prose[: title.start(1)]}{_TITLE_HOLE}{prose[title.end(1) :]}"
        key = f"{self.file.src_uri.rpartition('/')[0]}\n{prose}"  # links depend on the folder
        self.markdown = prose
        if key not in self._outlines:
            super().render(config, files)
            self._outlines[key] = Outline(self.content or "", self.present_anchor_ids or set())
        outline = self._outlines[key]
        html = outline.html
        if title:
            html = re.sub(f"(<h1[^>]*>){_TITLE_HOLE}", lambda h1: h1[1] + title[1], html, count=1)
        pieces = zip(html.split(_HOLE), [*self._blocks, ""], strict=True)
        self._blocks = []  # frees a copy of the whole page
        self.content = "".join(piece for pair in pieces for piece in pair)
        self.present_anchor_ids = outline.anchors


def _take_blocks(markdown: str) -> tuple[str, list[str]]:
    """The prose, with a hole for each block of HTML or table of counts, and the holes' HTML."""
    prose: list[str] = []
    blocks: list[str] = []
    for piece in markdown.split(BLOCK_END):
        before, start, block = piece.partition(BLOCK_START)
        parts = quick_table.TABLE.split(before)
        prose += parts[::2]
        blocks += map(quick_table.to_html, parts[1::2])
        if start:
            blocks.append(start + block + BLOCK_END)
    return _HOLE.join(prose), blocks
