"""Hand-written Markdown: notes that join a generated page, and pages of their own."""

import posixpath
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from mkdocs.utils.meta import get_data

from opboard.render.site.page import Page
from opboard.settings.yaml_file import read_text

FOOTNOTE = "every-page.md"

_TITLE = re.compile(r"\A\s*# +(.+)\n?")


@dataclass(frozen=True)
class Text:
    path: str
    title: str
    body: str

    @property
    def url(self) -> str:
        return quote(re.sub(r"\bREADME\.md$", "index.md", self.path).removesuffix(".md")) + ".html"


@dataclass(frozen=True)
class Content:
    notes: dict[str, Text]  # by the path of the page that each joins
    footnote: Text | None  # joins every generated page
    pages: tuple[Text, ...]

    @property
    def merged(self) -> set[str]:
        """The files that are not pages of their own."""
        return {text.path for text in self.notes.values()} | {FOOTNOTE}


def content_files(folder: Path) -> dict[str, Path]:
    """All but hidden files and the folder's own README, by their path inside the folder."""
    files = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*"))}
    files.pop("README.md", None)
    return {name: path for name, path in files.items() if path.is_file() and "/." not in f"/{name}"}


def read_content(files: Mapping[str, Path], pages: Iterable[Page]) -> Content:
    """A file is a note if it lies where a page does, under the page's file name, title or alias."""
    texts = {name: _read(name, path) for name, path in files.items() if name.endswith(".md")}
    if not texts:
        return Content({}, None, ())
    pages = list(pages)
    notes = {page.path: texts.pop(page.path) for page in pages if page.path in texts}
    # Every title is tried before any alias, as one op's short name may be another's full name.
    names = [(page, page.title) for page in pages if page.kind]
    names += [(page, alias) for page in pages for alias in page.aliases]
    paths = [(page, posixpath.join(posixpath.dirname(page.path), f"{n}.md")) for page, n in names]
    # Letter case counts first, as `T` and `t` are two ops.
    for spelled in (str, str.casefold):
        left = {spelled(name): name for name in texts}
        for page, path in paths:
            if left.get(spelled(path), "") in texts and page.path not in notes:
                notes[page.path] = texts.pop(left[spelled(path)])
    footnote = texts.pop(FOOTNOTE, None)
    return Content(notes, footnote, tuple(texts.values()))


def _read(name: str, path: Path) -> Text:
    body, meta = get_data("\n".join(read_text(path).splitlines()))
    heading = _TITLE.match(body)
    title = meta.get("title") or (heading[1] if heading else path.stem.capitalize())
    return Text(name, str(title).strip(), _TITLE.sub("", body).strip())
