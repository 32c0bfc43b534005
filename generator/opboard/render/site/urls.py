"""Where each page lives, relative to the site's root. An address depends on the name alone."""

import re
from collections.abc import Mapping
from functools import cache
from hashlib import sha256
from operator import itemgetter
from typing import Any
from urllib.parse import quote, urlencode

from opboard.analyse.tables import IDENTITY

HOME = "index.html"
CHANGES = "changes.html"
BACKENDS = "backends/index.html"
CAUSES = "causes/index.html"
NUMERICS = "numerics.html"
OPS = "ops/index.html"
DTYPES = "dtypes/index.html"
SUITES = "suites/index.html"
OWNERS = "owners/index.html"
RUNS = "runs/index.html"
RELEASES = "releases/index.html"
TRENDS = "trends.html"
FLAKY = "flaky.html"
KNOWN = "known.html"
EXPLORER = "explorer.html"
COMPARE = "compare.html"
TROUBLESHOOTING = "help/problems.html"  # it has a heading for each problem code

_PLAIN = re.compile(r"[a-z0-9](?:[a-z0-9_.]|-(?!-)){0,79}")
# MkDocs gives the first two a meaning, and Windows the rest.
_RESERVED = re.compile(r"(index(-\d+)?|readme|con|prn|aux|nul|com\d|lpt\d)(\..*)?")
_identity = itemgetter(*IDENTITY)


def published(site_url: str, path: str) -> str:
    """A page's address on the published site; empty if the site's own is unknown."""
    return site_url and f"{site_url.rstrip('/')}/{path}"


@cache
def slug(name: str) -> str:
    """A file name that no other name shares, even on a disk that ignores letter case."""
    if _PLAIN.fullmatch(name) and not _RESERVED.fullmatch(name):
        return name
    readable = "-".join(re.findall(r"[a-z0-9]+", name.lower()))[:60] or "x"
    return f"{readable}--{_digest(name)}"


@cache
def op(name: str) -> str:
    return f"ops/{slug(name)}.html"


def backend(name: str) -> str:
    return f"backends/{slug(name)}.html"


def dtype(name: str) -> str:
    return f"dtypes/{slug(name)}.html"


def suite(name: str) -> str:
    return f"suites/{slug(name)}.html"


def owner(name: str) -> str:
    return f"owners/{slug(name)}.html"


def cause(cause_id: str) -> str:
    return f"causes/{slug(cause_id)}.html"


def family_name(family: str) -> str:
    """What stands for a whole family where a cause's id may: in `cause` and `explorer`."""
    return f"family-{family}"


def run(run_id: str) -> str:
    return f"runs/{slug(run_id)}.html"


def run_json(run_id: str) -> str:
    return f"api/runs/{slug(run_id)}.json"


def release(label: str) -> str:
    return f"releases/{slug(label)}.html"


def explorer(**filters: str | None) -> str:
    """The explorer, filtered and ordered by the parameters that docs/explorer.md lists."""
    query = urlencode({key: value for key, value in filters.items() if value}, quote_via=quote)
    return f"{EXPLORER}?{query}" if query else EXPLORER


def compare(base: str, head: str, **more: str) -> str:
    return f"{COMPARE}?{urlencode({'base': base, 'head': head, **more}, quote_via=quote)}"


def anchor(test: Mapping[str, Any]) -> str:
    """The id of a failure on its op's or suite's page."""
    return "t-" + _digest("\0".join(_identity(test)))


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:10]
