"""The text of a tracker issue about a cause, or about a family of causes."""

from opboard.analyse.model import RunSummary
from opboard.render.github.markdown import code_block
from opboard.render.site import urls
from opboard.render.site.site import Site
from opboard.render.site.views.causes import CauseRow
from opboard.render.site.views.listing import Row
from opboard.render.text.mismatches import split
from opboard.render.text.phrases import listing, plural
from opboard.render.text.wording import clip, date, setting

_MOST_NAMES = 12
_MOST_KEYS = 40  # of the environment


def issue_text(site: Site, row: CauseRow) -> str:
    """The issue in GitHub's Markdown, with users' text in code blocks, where it mentions nobody."""
    example = row.example
    message = example["message"] if example else next((job.message for job in row.jobs), "")
    sections = {
        "Error": clip(message, 2_000) or row.cause.title,
        "Where": _lines(_where(row)),
        "When": _lines(_when(site, row)),
        "To reproduce": _reproducer(site, example) if example else "",
        "Environment": _environment(site, example),
    }
    parts = [f"### {title}\n\n{code_block([text])}" for title, text in sections.items() if text]
    if link := urls.published(site.settings.site_url, urls.cause(row.cause.id)):
        parts.append(link)
    return "\n\n".join(parts)


def _where(row: CauseRow) -> dict[str, str]:
    own = row.tests - row.fallout
    tallies = {"Backends": row.backends, "Dtypes": row.dtypes, "Ops": row.ops}
    return {
        "Tests": f"{own:,}" if own else "",
        "Of which": split(row.sizes),
        "Fallout": f"{plural(row.fallout, 'later test')} of the same process" * bool(row.fallout),
        "Jobs": listing([job.name for job in row.jobs], 5),
        **{label: listing([n for n, _ in tally], _MOST_NAMES) for label, tally in tallies.items()},
    }


def _when(site: Site, row: CauseRow) -> dict[str, str]:
    """The cause's first run, the range in which its example broke, and the latest run."""
    runs = site.board.runs
    facts = {"First seen": _run(runs[row.first_seen])}
    good, bad = (row.example["last_good"], row.example["first_bad"]) if row.example else (None,) * 2
    if good is not None and bad is not None:
        changes = [
            f"{setting(change)} from {change.old or 'unset'} to {change.new}"
            for run in runs[good + 1 : bad + 1]
            for change in run.environment_changes
            if change.touches(name for name, _ in row.backends)
        ]
        facts |= {
            "Last good": _run(runs[good]),
            "First bad": _run(runs[bad]),
            "Commits between": site.links.between(good, bad),
            "Changed between": listing([clip(change, 200) for change in changes], _MOST_NAMES),
        }
    return facts | {"Latest run": _run(runs[-1]) + ("" if site.run.complete else " (incomplete)")}


def _run(run: RunSummary) -> str:
    info = run.info
    return ", ".join(
        filter(None, (info.id, date(info.time), info.commit and f"commit {info.commit}"))
    )


def _reproducer(site: Site, test: Row) -> str:
    """The command that reruns the test; empty for fallout, which passes by itself."""
    command = "" if test["victim"] else site.rerun(test)
    warning = "# This test has come and gone lately, so it may pass.\n" * test["unsteady"]
    return command and warning + command


def _environment(site: Site, example: Row | None) -> str:
    """The environment of the example's backend, or else of the run, a line for each key."""
    own = site.run.environments.get(example["backend"]) if example else None
    lines = [clip(f"{key}={value}", 200) for key, value in (own or site.run.environment).items()]
    if len(lines) > _MOST_KEYS:
        lines[_MOST_KEYS:] = [f"# and {len(lines) - _MOST_KEYS:,} more, on the run's page"]
    return "\n".join(lines)


def _lines(facts: dict[str, str]) -> str:
    return "\n".join(f"{label}: {value}" for label, value in facts.items() if value)
