"""The title and text of an issue that opboard keeps for a family of causes."""

from collections.abc import Sequence

import polars as pl

from opboard.analyse.causes import family_title
from opboard.analyse.model import Cause
from opboard.analyse.owners import ranked_owners
from opboard.analyse.tables import is_among
from opboard.analyse.timeline.breaks import PASSES_TO_CLOSE
from opboard.render.github.markdown import code, one_line
from opboard.render.site.issue import issue_text
from opboard.render.site.site import Site
from opboard.render.site.views.causes import cause_rows, failures_in
from opboard.render.text.phrases import listing


def issue_title(causes: Sequence[Cause]) -> str:
    """The family's title, unable to mention anyone."""
    return one_line(family_title(causes), 120).replace("@", "@\u200b")


def failing_text(site: Site, causes: list[Cause], keys: Sequence[int]) -> str:
    """The text about the tests with these keys, which fail with the causes in the latest run."""
    group = {site.family_name(causes[0].family) or causes[0].id: causes}
    is_broken = is_among(pl.Series(keys, dtype=pl.UInt64))
    failures = failures_in(site, group).filter(is_broken | pl.col("victim"))
    (row,) = cause_rows(site, group, failures)
    owners = [code(name) for name in ranked_owners(failures.filter(is_broken))]
    parts = (
        issue_text(site, row),
        owners and f"Owners: {listing(owners, 10)}",
        "opboard keeps this text up to date. Close the issue as not planned to stop that.",
    )
    return "\n\n".join(part for part in parts if part)


def fixed_text(site: Site, text: str) -> str:
    """The issue's last text, under a line that says that it is fixed."""
    run = code(site.run.info.id)
    return f"**Fixed:** by run {run}, these tests had passed in {PASSES_TO_CLOSE} runs.\n{text}"
