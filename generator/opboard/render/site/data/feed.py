"""An Atom feed of findings, newest run first."""

from collections.abc import Iterator
from datetime import UTC, datetime
from uuid import NAMESPACE_URL, uuid5
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from opboard.analyse.model import RunSummary
from opboard.render.exports.characters import spell_controls_in
from opboard.render.site import urls
from opboard.render.site.site import Site

PATH = "feed.xml"

_MOST_RUNS = 14
_MOST_PROBLEMS = 10
_UNKNOWN_TIME = datetime.fromtimestamp(0, UTC)


def files(site: Site) -> Iterator[tuple[str, str]]:
    settings = site.settings
    # Without a site_url, links are relative to the feed, which Atom allows.
    base = urls.published(settings.site_url, "")
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    _describe(
        feed, f"{settings.title}: findings", _urn(base or settings.title), site.board.runs[-1]
    )
    SubElement(SubElement(feed, "author"), "name").text = settings.title
    SubElement(feed, "subtitle").text = site.verdict
    SubElement(feed, "link", href=base + urls.HOME)
    SubElement(feed, "link", href=base + PATH, rel="self")
    for run in reversed(site.board.runs[-_MOST_RUNS:]):
        for category, title, text in _news(run):
            entry = SubElement(feed, "entry")
            _describe(entry, title, _urn(base or settings.title, run.info.id, title, text), run)
            SubElement(entry, "link", href=base + urls.run(run.info.id))
            SubElement(entry, "category", term=category)
            SubElement(entry, "summary").text = text
    indent(feed)
    xml = tostring(feed, encoding="unicode")
    yield PATH, spell_controls_in(f'<?xml version="1.0" encoding="utf-8"?>\n{xml}\n')


def _news(run: RunSummary) -> Iterator[tuple[str, str, str]]:
    """The category, title and text of each entry about a run."""
    if not run.complete:
        problems = "\n".join(problem.message for problem in run.problems[:_MOST_PROBLEMS])
        yield "incomplete", f"Run {run.info.id} is incomplete", problems
    context = f"In run {run.info.id}" + ("." if run.complete else ", which is incomplete.")
    for finding in run.findings:
        text = f"{context} Cause: {finding.error}" if finding.error else context
        yield finding.pattern, finding.summary, text


def _describe(element: Element, title: str, urn: str, run: RunSummary) -> None:
    SubElement(element, "title").text = title
    SubElement(element, "id").text = urn
    SubElement(element, "updated").text = (run.info.time or _UNKNOWN_TIME).isoformat()


def _urn(*parts: str) -> str:
    """The same in every build, so that a reader shows each finding once."""
    return uuid5(NAMESPACE_URL, "\n".join(parts)).urn
