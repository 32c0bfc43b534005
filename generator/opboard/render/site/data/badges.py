"""An SVG badge for each backend, and one for the whole run."""

from collections.abc import Iterator
from html import escape
from unicodedata import east_asian_width

from opboard.analyse.model import Counts, Run
from opboard.render.exports.characters import spell_controls_in
from opboard.render.site import urls
from opboard.render.site.site import Site
from opboard.render.text.phrases import plural

WHOLE_RUN = "badges/index.svg"  # no backend's slug is "index"

GREEN, RED, AMBER = "#1f7a3d", "#b0300b", "#8a5d00"

_PADDING = 7
_SVG = """\
<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="20" role="img" aria-label="{title}">
<title>{title}</title>
<clipPath id="round"><rect width="{width}" height="20" rx="3"/></clipPath>
<g clip-path="url(#round)">
<rect width="{width}" height="20" fill="#444c56"/>
<rect x="{split}" width="{width}" height="20" fill="{colour}"/>
</g>
<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">{texts}</g>
</svg>
"""


def path(backend: str) -> str:
    return f"badges/{urls.slug(backend)}.svg"


def files(site: Site) -> Iterator[tuple[str, str]]:
    yield WHOLE_RUN, _badge("tests", *_status(site.run, site.run.counts))
    for name in site.backends:
        counts = site.board.runs[-1].by_backend.get(name, Counts())
        yield path(name), _badge(site.backend_title(name), *_status(site.run, counts))


def _status(run: Run, counts: Counts) -> tuple[str, str]:
    """A badge's text and colour. A problem or a failed job counts against every backend."""
    if not counts.tests:
        return "no results", AMBER
    if counts.failing:
        return f"{counts.failing:,} failing" + ("" if run.complete else ", incomplete"), RED
    if not run.complete:
        return "incomplete", AMBER
    if run.failed_jobs:
        return f"{plural(len(run.failed_jobs), 'job')} failed", AMBER
    if not counts.passing:
        return "nothing passed", AMBER
    idle = counts.tests - counts.passing
    return f"{counts.passing:,} passed" + (f", {idle:,} skipped or xfailed" if idle else ""), GREEN


def _badge(label: str, message: str, colour: str) -> str:
    label = spell_controls_in(label)
    split = _width(label) + 2 * _PADDING
    texts = (
        f'<text x="{start + _PADDING}" y="14" textLength="{_width(text)}">{escape(text)}</text>'
        for start, text in ((0, label), (split, message))
    )
    return _SVG.format(
        title=escape(f"{label}: {message}"),
        width=split + _width(message) + 2 * _PADDING,
        split=split,
        colour=colour,
        texts="".join(texts),
    )


def _width(text: str) -> int:
    """An estimate in pixels; `textLength` makes the text fit it in any font."""

    def width(letter: str) -> int:
        if letter in "mwMW@%" or east_asian_width(letter) in "WF":
            return 11
        return 4 if letter in " ,.:;!|'fijlrt" else 7

    return sum(map(width, text))
