"""The digest: one chat message that reads the same in Slack, Mattermost and Discord.

The three share only code spans and bare links, so it uses nothing else.
"""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from opboard.analyse.model import Finding, RunSummary
from opboard.analyse.timeline.news import news_of
from opboard.render.github.markdown import code, prose
from opboard.render.site import urls
from opboard.render.site.site import Site
from opboard.render.text.findings import unquoted_error
from opboard.render.text.phrases import listing, plural
from opboard.render.text.wording import clip, date

LONGEST = 2_000  # Discord's limit, and the lowest of the three
_MOST_FINDINGS = 5
_MOST_PROBLEMS = 2
_LONGEST_URL = 300

# Slack reads `<!channel>` even in code, and the others would show an escaped `<` as `&lt;`.
_LOOKALIKES = str.maketrans("<>`", "‹›'")
# A space without width keeps these from starting a mention or a link.
_TO_BREAK = re.compile(r"(?<=@)|(?<=:)(?=//)|(?<=www)(?=\.)|(?<=\])(?=\()", re.IGNORECASE)


def digest(site: Site, earlier: Sequence[int], *, overdue: bool) -> str:
    """The message about the latest run, and about the `earlier` ones that were never posted.

    `earlier` holds indexes in the board's runs.
    """
    info = site.run.info
    head = [
        *([_overdue(site)] if overdue else []),
        _plain(f"{clip(site.settings.title, 60)}, run {clip(info.id, 60)}: {site.verdict}"),
    ]
    home = urls.published(site.settings.site_url, urls.HOME)
    links = [*_link("Site", home), *_link("CI", site.links.ci(info))]
    items = list(_items(site.board.runs[-1], site.board.findings))
    for index in reversed(earlier):
        run = site.board.runs[index]
        items += _items(run, news_of(site.board, index), f"In run {clip(run.info.id, 60)}: ")

    def with_items(count: int) -> str:
        more = [f"And {len(items) - count:,} more."] if items[count:] else []
        return "\n".join([*head, *items[:count], *more, *links])

    drafts = map(with_items, range(_MOST_FINDINGS + _MOST_PROBLEMS, 0, -1))
    return next((text for text in drafts if _length(text) <= LONGEST), with_items(0))


def _overdue(site: Site) -> str:
    last = date(site.run.info.time, clock=True)
    hours = plural(site.settings.stale_after_hours, "hour")
    return f"A run is overdue: none has arrived since {last}, and one was due within {hours}."


def _items(run: RunSummary, findings: Sequence[Finding], prefix: str = "") -> Iterator[str]:
    """A line for the first problems that no finding covers, and for each finding."""
    covered = {problem for finding in findings for problem in finding.problems}
    for problem in [one for one in run.problems if one not in covered][:_MOST_PROBLEMS]:
        yield f"• {_plain(prefix + problem.message)}"
    for finding in findings:
        error = unquoted_error(finding)
        parts = [_plain(prefix + finding.summary), error and _plain(f"“{_in_one_quote(error)}”")]
        if finding.owners:
            names = [code(clip(name, 60).translate(_LOOKALIKES)) for name in finding.owners]
            parts.append(f"For {listing(names)}.".replace("&", "&amp;"))
        yield f"• {' '.join(filter(None, parts))}"


def _in_one_quote(error: str) -> str:
    return re.sub("[“”]", '"', clip(error, 160))


def _plain(text: str) -> str:
    """The text, unable to mention, link or format anything."""
    return _TO_BREAK.sub("\u200b", prose(text.translate(_LOOKALIKES))).replace("&", "&amp;")


def _link(label: str, url: str) -> list[str]:
    url = quote(url, safe=":/?=&#%")
    return [f"{label}: {url}"] if 0 < len(url) <= _LONGEST_URL else []


def _length(text: str) -> int:
    """The text's length as JavaScript counts it, with two for an emoji."""
    return len(text.encode("utf-16-le")) // 2
