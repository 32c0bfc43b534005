"""Turn page records into Markdown, with the user's templates before our own."""

import traceback
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path
from types import SimpleNamespace

import jinja2
from markupsafe import Markup

import opboard
from opboard.errors import SettingsError
from opboard.render.site import urls
from opboard.render.site.build import escape
from opboard.render.site.build.compiled import compiled_templates
from opboard.render.site.build.content import Content, Text
from opboard.render.site.data import badges, downloads
from opboard.render.site.page import Page
from opboard.render.site.site import Site
from opboard.render.text import mismatches, phrases, wording
from opboard.watched import state_below, watch_below

BUILT_IN = Path(opboard.__file__).parent / "site_templates"

# Each is a file of macros in parts/, and a variable of the same name in every page's template.
PARTS = ("ui.html", "matrix.html", "charts.html", "errors.html", "failures.html", "counts.md")

Macro = Callable[[object], str]


def static_files(folder: str, overrides: Path) -> dict[str, Path]:
    """The files of `assets`, `theme` or `section`, by their path inside site_templates/."""
    paths = (path for path in sorted((BUILT_IN / folder).rglob("*")) if path.is_file())
    names = (path.relative_to(BUILT_IN).as_posix() for path in paths)
    return {
        name: overrides / name if (overrides / name).is_file() else BUILT_IN / name
        for name in names
    }


def material_stylesheet() -> Path:
    """Published under a name of our own, as its name changes with each release and builder."""
    package = Path(str(files("material")))
    return min(package.glob("templates/assets/stylesheets/main.*.css"))


def templates_for(overrides: Path, site: Site | None) -> "Templates":
    """The same as last time if nothing differs, so that `mkdocs serve` renders only edits."""
    return _last_templates(overrides, site, state_below(watch_below(overrides)) or object())


@lru_cache(maxsize=1)
def _last_templates(overrides: Path, site: Site | None, _state: object) -> "Templates":
    return Templates(overrides, site)


class Templates:
    def __init__(self, overrides: Path, site: Site | None) -> None:
        self._overrides = overrides
        self._site = site
        self._environment = _environment(overrides)
        self._shared: dict[str, dict[str, object]] = {}
        self._rendered: dict[str, tuple[object, str]] = {}  # by path, with the notes in it

    def markdown(self, page: Page, content: Content) -> str:
        notes = content.notes.get(page.path), content.footnote
        if page.path not in self._rendered or self._rendered[page.path][0] != notes:
            self._rendered[page.path] = notes, self._render(page, *notes)
        return self._rendered[page.path][1]

    def _render(self, page: Page, note: Text | None, footnote: Text | None) -> str:
        try:
            text = self._environment.get_template(page.template).render(
                self._variables(page.root),
                page=page,
                note=_trusted(note.body if note else ""),
                footnote=_trusted(footnote.body if footnote else ""),
                **page.data,
            )
        except UnicodeDecodeError as error:
            raise SettingsError(f"A template in {self._overrides} is not UTF-8 text.") from error
        except Exception as error:
            if place := self._place(error):
                raise SettingsError(f"{place}: {error}") from error
            raise
        return f'---\ntitle: "{escape.prose(page.title)}"\n---\n\n{text}'

    def _variables(self, root: str) -> dict[str, object]:
        """What all pages at one depth share, so that macros are loaded once."""
        if root not in self._shared:
            variables: dict[str, object] = {"root": root, "site": self._site}
            for name in PARTS if self._site else ():
                variables[Path(name).stem] = self._macros(f"parts/{name}", variables)
            self._shared[root] = variables
        return self._shared[root]

    def _macros(self, path: str, variables: dict[str, object]) -> object:
        """What a part defines. The user's copy may be an earlier release's, which had less."""
        module = _part(self._environment, path).make_module(variables)
        if not (self._overrides / path).is_file():
            return module
        original = _part(self._environment, f"opboard/{path}").make_module(variables)
        own = {name: _ignoring_new_arguments(value) for name, value in vars(module).items()}
        return SimpleNamespace(**vars(original) | own)

    def _place(self, error: Exception) -> str:
        """The line of the user's template at which an error arose."""
        frames = reversed(traceback.extract_tb(error.__traceback__))
        own = (f for f in frames if Path(f.filename).is_relative_to(self._overrides))
        return next((f"{frame.filename}, line {frame.lineno}" for frame in own), "")


def _environment(overrides: Path) -> jinja2.Environment:
    built_in = jinja2.FileSystemLoader(BUILT_IN)
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(
            [
                jinja2.FileSystemLoader(overrides, encoding="utf-8-sig"),
                built_in,
                jinja2.PrefixLoader({"opboard": built_in}),  # lets an override extend the original
            ]
        ),
        autoescape=jinja2.select_autoescape(["html"]),
        finalize=escape.finalize,
        extensions=[escape.HtmlTag],
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
        bytecode_cache=compiled_templates("prose"),
        optimized=False,  # folding constants takes longer than it saves
    )
    environment.globals.update(
        urls=urls, words=wording, mismatches=mismatches, badges=badges, downloads=downloads
    )
    environment.filters.update(
        html_block=escape.html_block,
        remembered=cache,  # for a macro that is called again and again with the same arguments
        each=_each,
        rows=_rows,
        percent=phrases.percent,
        plural=phrases.plural,
        number="{:,}".format,
        duration=wording.duration,
        date=wording.date,
    )
    return environment


def _part(environment: jinja2.Environment, path: str) -> jinja2.Template:
    if path.endswith(".html"):  # it prints no prose, and so saves a call for each value
        environment = environment.overlay(finalize=None, bytecode_cache=compiled_templates("html"))
    return environment.get_template(path)


def _ignoring_new_arguments(macro: object) -> object:
    if not isinstance(macro, jinja2.runtime.Macro) or macro.catch_varargs or macro.catch_kwargs:
        return macro

    def call(*arguments: object, **named: object) -> object:
        taken = {key: value for key, value in named.items() if key in {*macro.arguments, "caller"}}
        return macro(*arguments[: len(macro.arguments)], **taken)

    return call


def _each(items: Iterable[object], macro: Macro) -> Markup:
    return _trusted("".join(map(macro, items)))


def _rows(rows: Iterable[tuple[object, Iterable[object]]], head: Macro, cell: Macro) -> Markup:
    """A matrix has too many cells for a loop in a template."""
    return _trusted(
        "".join(f"<tr>{head(first)}{''.join(map(cell, cells))}</tr>\n" for first, cells in rows)
    )


def _trusted(text: str) -> Markup:
    return Markup(text)  # noqa: S704 - the site owner's Markdown, or what a macro has escaped
