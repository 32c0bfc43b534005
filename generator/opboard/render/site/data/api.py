"""The JSON API. `schema.json`, beside this file, is its published contract."""

from collections.abc import Iterator
from importlib.resources import files as package_files
from itertools import islice

import polars as pl
from msgspec import Raw, json

from opboard.analyse.gate.accounts import count_accounts
from opboard.analyse.model import CHANGES, Counts, RunSummary
from opboard.analyse.tables import IDENTITY
from opboard.render.exports.json import cause_object, finding_objects
from opboard.render.site import urls
from opboard.render.site.data import badges, downloads, nights
from opboard.render.site.data.columns import by_row
from opboard.render.site.site import Site

VERSION = 1
# Keeps a file well under the 100 MB that GitHub accepts, on a night when everything fails.
MOST_ROWS = 50_000

_RESOURCES = ("runs", "failures", "causes", "changes", "schema")


def files(site: Site) -> Iterator[tuple[str, bytes]]:
    run = {"run": site.run.info.id, "complete": site.run.complete}
    changes = _changes(site)
    failures = by_row(nights.published_failures(site, site.failures.head(MOST_ROWS)))
    documents: dict[str, dict[str, object]] = {
        "api/index.json": _index(site),
        "api/runs.json": {"runs": _runs(site)},
        "api/failures.json": run | {"total": site.failures.height, "failures": failures},
        "api/causes.json": run | {"total": len(site.run.causes), "causes": _causes(site)},
        "api/changes.json": run
        | {"total": changes.height, "changes": by_row(changes.head(MOST_ROWS))},
    }
    for index, own in (*nights.earlier_failures(site), (-1, failures)):
        summary = site.board.runs[index]
        documents[urls.run_json(summary.info.id)] = _night(summary, own)
    support = downloads.support_table(site)
    for backend in site.backends:
        pairs = support.filter(backend=backend).drop("backend")
        documents[_support_path(backend)] = run | {"backend": backend, "support": by_row(pairs)}
    for path, document in documents.items():
        yield path, json.encode({"version": VERSION} | document) + b"\n"
    yield "api/schema.json", package_files(__package__).joinpath("schema.json").read_bytes()


def _support_path(backend: str) -> str:
    return f"api/support/{urls.slug(backend)}.json"


def _index(site: Site) -> dict[str, object]:
    latest = site.board.runs[-1]
    return {
        "title": site.settings.title,
        "verdict": site.verdict,
        "complete": latest.complete,
        "stale_after_hours": site.settings.stale_after_hours,
        "run": _run(site, latest),
        "other_series": [_run(site, summary) for summary in site.board.other_series],
        "accounts": count_accounts(site.failures),
        "findings": finding_objects(site.board.findings),
        "backends": [
            {
                "name": name,
                "title": site.backend_title(name),
                "counts": latest.by_backend.get(name, Counts()),
                "page": urls.backend(name),
                "badge": badges.path(name),
                "csv": downloads.path(name),
                "support": _support_path(name),
            }
            for name in site.backends
        ],
        "links": {name: f"api/{name}.json" for name in _RESOURCES},
    }


def _run(site: Site, run: RunSummary) -> dict[str, object]:
    return {
        "id": run.info.id,
        "time": run.info.time,
        "commit": run.info.commit or None,
        "branch": run.info.branch or None,
        "series": run.info.series or None,
        "release": site.board.releases.get(run.info.id),
        "page": urls.run(run.info.id),
        "complete": run.complete,
        "problems": [
            {key: getattr(problem, key) for key in ("code", "kind", "message", "source")}
            for problem in run.problems
        ],
        "counts": run.counts,
        "backends": run.by_backend,
        "changes": dict(sorted(run.changes.items())),
        "environment": dict(sorted(run.environment.items())),
    }


def _runs(site: Site) -> list[dict[str, object]]:
    kept = {index: urls.run_json(site.board.runs[index].info.id) for index in site.board.nights}
    return [_run(site, run) | {"details": kept.get(i)} for i, run in enumerate(site.board.runs)]


def _night(run: RunSummary, failures: Raw) -> dict[str, object]:
    return {
        "run": run.info.id,
        "complete": run.complete,
        "findings": finding_objects(run.findings),
        "total": run.counts.failing,
        "failures": failures,
    }


def _causes(site: Site) -> list[dict[str, object]]:
    failures = site.board.runs[-1].causes
    return [
        cause_object(cause) | {"failures": failures.get(key, 0)}
        for key, cause in islice(site.run.causes.items(), MOST_ROWS)
    ]


def _changes(site: Site) -> pl.DataFrame:
    if site.board.comparison is None:
        return pl.DataFrame()
    # A missing test comes as it last was, which must not read as its result now.
    now = pl.when(pl.col("change") != "missing").then(pl.col("status", "cause"))
    changes = site.board.comparison.changes
    changes = changes.select(*IDENTITY, "op", "dtype", "change", "old_status", now)
    return changes.sort(pl.col("change").cast(pl.Enum(CHANGES)), maintain_order=True)
