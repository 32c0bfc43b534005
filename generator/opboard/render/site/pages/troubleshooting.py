"""The manual's troubleshooting entries, so that a problem can link to its own."""

from collections.abc import Iterator

from opboard.render.site import urls
from opboard.render.site.page import Page
from opboard.render.site.site import Site
from opboard.render.text.troubleshooting import entries


def pages(_site: Site) -> Iterator[Page]:
    data = {"entries": entries()}
    yield Page(urls.TROUBLESHOOTING, "troubleshooting.md", "Troubleshooting", data, is_spared=True)
