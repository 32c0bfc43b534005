"""The list of runs, and a page for each with its findings, changes, environment and problems."""

from collections.abc import Iterator

from opboard.render.site import urls
from opboard.render.site.data.nights import earlier_changes
from opboard.render.site.page import Page
from opboard.render.site.pages.changes import changed_tests
from opboard.render.site.site import Site
from opboard.render.site.views.listing import Listing

_MOST_LISTED = 1_500


def pages(site: Site) -> Iterator[Page]:
    runs = site.board.runs
    data = {"runs": Listing([(run, run.counts) for run in runs[::-1][:_MOST_LISTED]], len(runs))}
    yield Page(urls.RUNS, "runs.md", "Runs", data, tab="Runs")
    changes = earlier_changes(site) | {len(runs) - 1: changed_tests(site, most=50)}
    for index, run in enumerate(runs):
        page = {
            "run": run,
            "previous": runs[index - 1] if index else None,
            "range_url": site.links.between(index - 1, index) if index else "",
            "is_latest": run is runs[-1],
            "index": index,
            "night": site.board.nights.get(index),
            "changes": changes.get(index, {}),
        }
        aliases = (run.info.commit,) if run.info.commit else ()
        yield Page(urls.run(run.info.id), "run.md", run.info.id, page, kind="Run", aliases=aliases)
    for run in site.board.other_series:
        page = {"run": run, "previous": None, "range_url": "", "is_latest": False, "index": None}
        yield Page(urls.run(run.info.id), "run.md", run.info.id, page, kind="Run")
